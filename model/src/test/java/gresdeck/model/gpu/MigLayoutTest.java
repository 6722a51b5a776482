package gresdeck.model.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.text.BadInputException;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MigLayoutTest {
    private static final List<MigProfile> A100 = MigProfile.documentedFor("NVIDIA A100-SXM4-40GB");

    @Test
    void largeInstancesGoFirstAndLeaveRoomForTheRest() {
        assertThat(MigLayout.of(List.of("19", "1g.5gb", "2g.10gb", "3g.20gb"), A100)
                        .arguments(true))
                .isEqualTo("9:4,14:0,19:2,19:3");
        assertThatThrownBy(() -> MigLayout.of(List.of("3g.20gb", "3g.20gb", "1g.5gb"), A100))
                .hasMessageContaining("do not fit");
        assertThatThrownBy(() -> MigLayout.of(Collections.nCopies(8, "1g.5gb"), A100))
                .hasMessageContaining("At most 7");
    }

    @Test
    void everyLayoutThatIsAcceptedHasNoOverlapAndIsStoredWhole() {
        Random random = new Random(3);
        int accepted = 0;
        for (int i = 0; i < 2000; i++) {
            try {
                MigLayout layout = MigLayout.of(
                        random.ints(1 + random.nextInt(5), 0, A100.size())
                                .mapToObj(n -> A100.get(n).name())
                                .toList(),
                        A100);
                assertThat(layout.instances().stream()
                                .flatMap(one -> IntStream.range(
                                                one.start(),
                                                one.start()
                                                        + A100.stream()
                                                                .filter(profile -> profile.id() == one.id())
                                                                .findFirst()
                                                                .orElseThrow()
                                                                .size())
                                        .boxed()))
                        .doesNotHaveDuplicates()
                        .allMatch(slice -> slice < 8);
                assertThat(MigLayout.parse(layout.text())).isEqualTo(layout);
                accepted++;
            } catch (BadInputException refused) {
                assertThat(refused).hasMessageContaining("fit on the card");
            }
        }
        assertThat(accepted).isBetween(500, 1500);
    }

    @Test
    void theCardsOwnListIsRead() {
        assertThat(MigProfile.parse("|   0  MIG 1g.24gb+gfx   47     4/4        23.62      No     46     1"
                        + "     1   |\r\n|      1     1     0   |\r\nGPU  0 Profile ID 47 Placements:"
                        + " {0,3,6,9}:3\r\n"))
                .containsExactly(new MigProfile("1g.24gb+gfx", 47, 4, List.of(0, 3, 6, 9), 3));
        assertThat(MigProfile.parse("No MIG-enabled devices found.")).isEmpty();
    }

    @Test
    void underAutoDetectOnlySlurmConfNamesTheInstances() {
        Deployment files = Deployment.local(ConfigSet.of(
                "",
                ConfigFile.of("slurm.conf", "GresTypes=gpu\nNodeName=g[1-2] Gres=gpu:a100:2\n"),
                ConfigFile.of("gres.conf", "AutoDetect=nvml\n")));
        Draft draft = Draft.of(
                files,
                List.of(new ConfigEdit.SetDetected(
                        List.of("g1"), List.of("a100", "3g.20gb", "3g.20gb"), List.of("/dev/nvidia1"))),
                SlurmVersion.NEWEST);
        assertThat(draft.editedFiles())
                .singleElement()
                .extracting(ConfigFile::text)
                .asString()
                .contains("NodeName=g1 Gres=gpu:a100:1,gpu:3g.20gb:2", "NodeName=g2 Gres=gpu:a100:2");
    }
}
