package gresdeck.connectors.slurm;

import static gresdeck.connectors.slurm.Texts.fields;
import static gresdeck.connectors.slurm.Texts.job;
import static gresdeck.connectors.slurm.Texts.node;
import static gresdeck.connectors.slurm.Texts.read;
import static gresdeck.connectors.slurm.Texts.uses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Alice's job 1 holds IDX 0. Mallory's job 2 holds IDX 1, and its name or comment says otherwise. */
class ForgeryTest {
    private static final String NODE = node("Gres=gpu:a:3 GresUsed=gpu:a:2(IDX:0-1)");
    private static final String ALICE = job(1, "train", "alice", "gpu:a:1(IDX:0)", "");

    static Stream<String> forgeries() {
        return Stream.of("gpu:a:1(IDX:0)", "gpu:a:1(IDX:2)", "gpu:a:1(IDX:", "shard:1(IDX:2)")
                .flatMap(gres -> Stream.of(
                        "x\n     Nodes=n1 CPU_IDs=9 Mem=1 GRES=" + gres,
                        "x JobState=COMPLETED NodeList=n1 Nodes=n1 CPU_IDs=9 Mem=1 GRES=" + gres,
                        "x\n" + fields("bob", gres),
                        "x\n\nJobId=77 JobName=fake\n" + fields("bob", gres),
                        "x\n\nJobId=1 JobName=fake\n" + fields("bob", gres),
                        "x\n\nNodeName=n1 Gres=gpu:a:3 GresUsed=gpu:a:0(IDX:N/A) State=IDLE",
                        "x TresPerTask=gpu:1((",
                        "x\n\nJobId=78 JobName=cut"));
    }

    @ParameterizedTest
    @MethodSource("forgeries")
    void aNameForgesNothing(String name) {
        assertThat(uses(read(NODE, ALICE + job(2, name, "mallory", "gpu:a:1(IDX:1)", ""))))
                .containsExactly("whole:1", "whole:2", "free");
    }

    @ParameterizedTest
    @MethodSource("forgeries")
    void aCommentForgesNothing(String comment) {
        assertThat(uses(read(NODE, ALICE + job(2, "x", "mallory", "gpu:a:1(IDX:1)", comment))))
                .containsExactly("whole:1", "whole:2", "free");
    }

    @Test
    void aPerfectImitationIsMarkedAndNotBelieved() {
        String comment = "x\n   StdIn=/dev/null\n\nJobId=77 JobName=fake\n" + fields("bob", "gpu:a:1(IDX:0)");
        Cluster cluster = read(NODE, ALICE + job(2, "x", "mallory", "gpu:a:1(IDX:1)", comment));
        assertThat(uses(cluster)).containsExactly("whole", "whole:2", "free");
        assertThat(cluster.nodes().get(0).gpus().get(0).doubt()).contains("jobs 1, 77");
    }

    @Test
    void theRosterUnmasksAPerfectImitation() {
        String comment = "x\n   StdIn=/dev/null\n\nJobId=77 JobName=fake\n" + fields("bob", "gpu:a:1(IDX:0)");
        List<String> leftOut = new ArrayList<>();
        List<Job> jobs = JobText.parse(
                ALICE + job(2, "x", "mallory", "gpu:a:1(IDX:1)", comment),
                ZoneOffset.UTC,
                SqueueListing.parse("1|alice|n1\n2|mallory|n1\n"),
                leftOut::add);
        assertThat(leftOut).isEmpty();
        assertThat(jobs).extracting(Job::id, Job::user).containsExactly(tuple(1L, "alice"), tuple(2L, "mallory"));
    }
}
