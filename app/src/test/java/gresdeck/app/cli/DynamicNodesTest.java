package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Variations on the cases about dynamic and invalid nodes. */
class DynamicNodesTest extends WithGresdeck {
    private Path snapshot(String state, String gres, String reason, String gresConf) throws IOException {
        Path source = Checkout.testdata("cases/dynamic-node/snapshot");
        Path folder = Files.createDirectory(home.resolve("snapshot"));
        for (String name : List.of("config.txt", "slurm.conf", "jobs.txt", "partitions.txt")) {
            Files.copy(source.resolve(name), folder.resolve(name));
        }
        Files.writeString(folder.resolve("gres.conf"), gresConf + "\n");
        Files.writeString(
                folder.resolve("nodes.txt"),
                Files.readString(source.resolve("nodes.txt"))
                        .replace("IDLE+DRAIN+DYNAMIC_NORM+INVALID_REG", state + "+DYNAMIC_NORM")
                        .replace("Gres=gpu:2", "Gres=" + gres)
                        .replaceFirst("Reason=.* \\[", "Reason=" + reason + " ["));
        return folder;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        IDLE                   | gpu:h100:4(S:0) | Name=gpu Type=h100 File=/dev/nvidia[0-3] Cores=0-7 |
        IDLE                   | (null)          | Name=gpu Type=h100 File=/dev/nvidia[0-3] Cores=0-3 |
        IDLE                   | gpu:h100:4      | NodeName=other Name=gpu File=/dev/nvidia0          |
        IDLE                   | gpu:h100:4      | AutoDetect=nvml                                    |
        IDLE                   | gpu:h100:4      | Name=gpu Type=h100 File=/dev/nvidia[0-3] Cores=0-3 | cores-split-socket
        IDLE                   | gpu:h100:4      | NodeName=dyn[1-9] Name=gpu Type=h100 File=/dev/nvidia0 | too-few-gpus
        IDLE+DRAIN+INVALID_REG | gpu:2           | AutoDetect=nvml                                    | invalid-node
        """)
    void gresConfIsCheckedAgainstADynamicNode(String state, String gres, String gresConf, @Nullable String rule)
            throws IOException {
        assertThat(gresdeck.run("check", "--json", "--from", snapshot(state, gres, "some", gresConf))
                        .errorRules())
                .isEqualTo(Stream.ofNullable(rule).toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Low RealMemory (reported:1 < 100.00% of configured:2)  | invalid-node  | slurmd -C
        Low socket*core*thread count, Low CPUs                 | invalid-node  | sockets, cores and threads
        Low TmpDisk                                            | invalid-node  | TmpFS
        Invalid GRES Links value (-1,,0) on node dyn1          | invalid-node  | one number for each GPU
        gres/gpu:a100 count too low (0 < 2)                    | invalid-node  | types and counts
        gres/gpu count changed and jobs are using them (4 != 2) | invalid-node | jobs have ended
        gres/gpu count reported lower than configured (0 < 2)  | invalid-node  | no GPU at all
        gres/gpu count reported lower than configured (1 < 2)  | unhealthy-gpu | missing card
        new fan                                                | invalid-node  | log names the cause
        """)
    void theDoctorExplainsSlurmsReason(String reason, String rule, String advice) throws IOException {
        Path nodes = snapshot("IDLE+DRAIN+INVALID_REG", "gpu:2", reason, "").resolve("nodes.txt");
        assertThat(gresdeck.run("doctor", "--from", nodes).failedWith(1))
                .contains("[" + rule + "]", reason, advice, "Found 1 error");
    }

    @ParameterizedTest
    @ValueSource(strings = {"map --json", "map --csv", "check", "doctor"})
    void aClusterWithoutNodesIsNoFault(String command) {
        gresdeck.run(List.of(command.split(" ")), "--from", Checkout.testdata("cases/no-nodes/snapshot"))
                .succeeded();
    }
}
