package gresdeck.model.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostlistTest {
    @Test
    void aDashInThePrefixIsNotARange() {
        assertThat(Hostlist.expand("r04-[09-10]")).containsExactly("r04-09", "r04-10");
    }

    @Test
    void commasInsideBracketsDoNotSplit() {
        assertThat(Hostlist.expand("a,b[001,003],c")).containsExactly("a", "b001", "b003", "c");
    }

    @Test
    void severalBracketsMultiply() {
        assertThat(Hostlist.expand("r[1-2]n[9-10]")).containsExactly("r1n9", "r1n10", "r2n9", "r2n10");
    }

    @Test
    void widthsStayApartWhenFolding() {
        assertThat(Hostlist.expand(Hostlist.fold(List.of("n007", "n01")))).containsExactlyInAnyOrder("n007", "n01");
    }

    @Test
    void foldsTightly() {
        assertThat(Hostlist.fold(List.of("gpu10", "gpu09", "login", "gpu08", "gpu12", "c9", "c10")))
                .isEqualTo("c[9-10],gpu[08-10,12],login");
    }

    @Test
    void foldingThenExpandingGivesTheSameNames() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            List<String> names = Stream.generate(
                            () -> List.of("n", "n0", "r1-n", "gpu").get(random.nextInt(4))
                                    + "0".repeat(random.nextInt(3))
                                    + random.nextInt(14)
                                    + (random.nextInt(9) == 0 ? "x" : ""))
                    .limit(random.nextInt(25))
                    .distinct()
                    .toList();
            assertThat(Hostlist.expand(Hostlist.fold(names))).containsExactlyInAnyOrderElementsOf(names);
            assertThat(Hostlist.expand(Hostlist.foldInOrder(names))).isEqualTo(names);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "n[1-999999999], more than",
        "n[1-1000][1-1000], more than",
        "n[3-1], backwards",
        "n[1, never closed",
        "n]1, do not pair",
        "n[a], not a number"
    })
    void namesWhatIsWrong(String hostlist, String cause) {
        assertThatThrownBy(() -> Hostlist.expand(hostlist))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }
}
