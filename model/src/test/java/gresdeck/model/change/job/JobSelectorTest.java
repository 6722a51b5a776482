package gresdeck.model.change.job;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.Job;
import gresdeck.model.text.BadInputException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobSelectorTest {
    private static final List<Job> JOBS =
            List.of(job(8, "8_[3-9:2%2]"), job(11, "8_1"), job(80, "80"), job(100, "100+0"), job(101, "100+1"));

    private static Job job(long id, String label) {
        return new Job(
                id,
                label,
                "",
                new Job.Owner("a", ""),
                "",
                "PENDING",
                "",
                new Job.Timing(null, null, null, null),
                "",
                List.of(),
                Map.of(),
                Job.Evidence.EXACT);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "8 | 8_[3,5,7,9] 8_1",
                "8_[1-5] | 8_[3,5] 8_1",
                "8_4 | ''",
                "11 | 8_1",
                "100 | 100 100",
                "101 | 100+1",
                "100+0 | 100+0"
            })
    void onlyTheNamedPartIsGivenToSlurm(String text, String targets) {
        JobSelector selector = JobSelector.parse(text).get(0);
        assertThat(selector.in(JOBS).stream().map(selector::targetFor).collect(joining(" ")))
                .isEqualTo(targets);
    }

    @Test
    void whatIsAcceptedCannotBeAnOption() {
        Random random = new Random(2);
        for (int i = 0; i < 3000; i++) {
            try {
                assertThat(JobSelector.parse(random.ints(1 + random.nextInt(7), 0, 10)
                                .mapToObj(n -> "8_[]-,+1u ".substring(n, n + 1))
                                .collect(joining())))
                        .allMatch(selector -> selector.toString().matches("\\d[\\d_\\[\\],+-]*")
                                && selector.in(JOBS).size() < 3);
            } catch (BadInputException refused) {
                assertThat(refused).hasMessageContaining("job");
            }
        }
    }
}
