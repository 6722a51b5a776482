package gresdeck.app.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class SavedHealthTest extends WithGresdeck {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
[1.0] NVRM: Xid (PCI:0000:3b:00): 31, pid=5, name=a, MMU Fault | 0 | The job is to blame
[1.0] NVRM: Xid (PCI:0000:3b:00): 92, high single-bit rate | 0 | warning: A GPU with a minor fault
[1.0] NVRM: Xid (PCI:0000:3b:00): 79, gone | 1 | PCI 0000:3b:00: Xid 79
[1.0] NVRM: Xid (PCI:0000:3b:00): 7 | 1 | could not be understood
            -- No entries -- | 2 | may not read the kernel log
            [1.0] eth0: link up | 0 | 0 events
=NVSMI LOG=~GPU 00000000:07:00.0~  Remapped Rows~    Pending : Yes | 1 | Row remapping pending
=NVSMI LOG=~GPU 00000000:07:00.0~  Remapped Rows~    Pending : N/A | 0 | does not report ECC errors or remapped rows
=NVSMI LOG=~GPU 00000000:07:00.0~Remapped Rows~Pending : Yes | 1 | not in the section
uuid, remapped_rows.failure~GPU-1, Yes | 1 | Row remapping failed
<gpu id='x'> | 2 | cut off or malformed
            hello | 2 | neither a kernel log
~ | 2 | It is empty
""")
    void aSavedFileIsReadOrRefusedWithItsCause(String lines, int status, String expected) throws IOException {
        Path file = Files.writeString(home.resolve("saved"), lines.replace("~", "\r\n"));
        assertThat(gresdeck.run("health", "--from", file).failedWith(status)).contains(expected);
    }

    @Test
    void whatALogCannotTellIsNull() throws IOException {
        Path file = Files.writeString(
                home.resolve("log"),
                "[1.0] NVRM: Xid (PCI:0000:3b:00): 13, a\n[1.1] NVRM: Xid (PCI:0000:3b:00): 43, b\n");
        JsonNode events =
                gresdeck.run("health", "--json", "--from", file).json().get("events");
        assertThat(events).hasSize(2);
        assertThat(events.get(0).toString())
                .contains("\"node\":null,\"xid\":13", "\"index\":null,\"uuid\":null", "\"at\":null,\"fault\":\"job\"");
    }

    @Test
    void aRealH200IsHealthy() {
        assertThat(gresdeck.run("health", "--from", Checkout.testdata("h200/busy.xml"))
                        .succeeded()
                        .out())
                .contains("1 card read")
                .doesNotContain("Not checked");
    }

    @Test
    void everyXidOfTheCatalogueHasItsName() throws IOException {
        Path log = Files.writeString(
                home.resolve("log"),
                IntStream.rangeClosed(1, 172)
                        .filter(xid -> xid != 154)
                        .mapToObj(xid ->
                                "[" + 1000 * xid + ".0] NVRM: Xid (PCI:0000:3b:00): " + xid + ", Fatal XC0 i0 Link 1\n")
                        .collect(joining()));
        assertThat(gresdeck.run("health", "--from", log).failedWith(1))
                .contains("171 events")
                .doesNotContain("not in Gresdeck's list");
    }

    @Test
    void aFileAboveTheLimitIsRefusedUnread() throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(home.resolve("huge").toFile(), "rw")) {
            file.setLength(600L << 20);
        }
        assertThat(gresdeck.run("health", "--from", home.resolve("huge")).failedWith(2))
                .contains("512 MiB");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "n2: dmesg: read kernel buffer failed: Operation not permitted",
                "n2: ssh: connect to host n2 port 22: No route to host",
                "n2: bash: nvidia-smi: command not found",
                "clush: n2: exited with exit code 255",
                "pdsh@head: n2: ssh exited with exit code 255"
            })
    void aHostThatDidNotAnswerIsNotChecked(String line) throws IOException {
        Path saved = Files.writeString(
                home.resolve("clush"),
                "n1: [ 1.0] NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.54.15\n" + line + "\n");

        assertThat(gresdeck.run("health", "--from", saved).failedWith(1)).containsPattern("Not checked: .*n2");
    }
}
