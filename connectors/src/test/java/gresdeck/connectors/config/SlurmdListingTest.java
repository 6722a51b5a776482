package gresdeck.connectors.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.IdxTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Output of Slurm 26.05.5 with its NVML plugin. */
class SlurmdListingTest {
    @ParameterizedTest
    @CsvSource({
        "gpu02,   a100 nvidia2 8-15; a100 nvidia3 8-15; a100 nvidia0 0-7; a100 nvidia1 0-7",
        "mixed01, a100 nvidia1 0-7; rtx_3090 nvidia0 0-7; a100 nvidia2 8-15",
        "mig01,   a100-sxm4-80gb nvidia0 0-7; 3g.40gb nvidia1 0-7; 1g.10gb nvidia1 0-7; 1g.10gb nvidia1 0-7",
        "shard01, l40s nvidia1 0-7; l40s nvidia0 0-7"
    })
    void eachIdxHasItsTypeFileAndCores(String node, String expected) throws IOException {
        IdxTable table = SlurmdListing.parse(Files.readString(Path.of(
                System.getProperty("gresdeck.checkout", ".."), "testdata/autodetect-26.05/slurmd-G-" + node + ".txt")));
        assertThat(table.isDetected()).isTrue();
        assertThat(table.entries().stream()
                        .map(gpu -> gpu.type() + " " + gpu.files().get(0).replace("/dev/", "") + " " + gpu.cores())
                        .collect(joining("; ")))
                .isEqualTo(expected);
    }
}
