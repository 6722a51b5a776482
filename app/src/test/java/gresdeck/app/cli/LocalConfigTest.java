package gresdeck.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.connectors.snapshot.LocalConfig;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The config commands on files alone. */
class LocalConfigTest extends WithGresdeck {
    private Path checkout(String slurmEnd, String gres) throws IOException {
        Path folder = Files.createDirectories(home.resolve("check out"));
        Files.writeString(
                folder.resolve("slurm.conf"),
                "ClusterName=x\nGresTypes=gpu\nNodeName=gpu[01-64] Gres=gpu:a100:4 # é\n" + slurmEnd);
        Files.writeString(folder.resolve("gres.conf"), gres);
        return folder;
    }

    private static List<Path> folders(Path parent) throws IOException {
        try (Stream<Path> folders = Files.list(parent)) {
            return folders.sorted().toList();
        }
    }

    static Stream<Arguments> verdicts() throws IOException {
        return folders(Checkout.testdata("config/verdicts")).stream()
                .flatMap(folder -> Stream.of("22.05", "26.05")
                        .map(version -> Arguments.of(folder.getFileName().toString(), version)));
    }

    @ParameterizedTest
    @MethodSource("verdicts")
    void checkAgreesWithWhatSlurmDid(String name, String version) throws IOException {
        Path folder = Checkout.testdata("config/verdicts/" + name);
        boolean usable = JsonMapper.shared()
                .readTree(folder.resolve("verdict-" + version + ".json"))
                .get("usable")
                .asBoolean();
        assertThat(gresdeck.run("check", "--json", "--from", folder, "--slurm-version", version)
                        .errorRules())
                .isEqualTo(usable ? List.of() : Files.readAllLines(folder.resolve("rule.txt")));
    }

    @Test
    void bareCarriageReturnsAreNamed() throws IOException {
        Path folder =
                checkout("", "Name=gpu Type=a100 File=/dev/nvidia[0-1]\rName=gpu Type=a100 File=/dev/nvidia[2-3]\r");
        assertThat(gresdeck.run("check", "--from", folder).out()).contains("error: gres.conf:1", "carriage return");
    }

    /** Most of these files were written for an older Slurm. The sites that are not listed have no error. */
    @Test
    void otherSitesFilesBreakExactlyTheseRules() throws IOException {
        assertThat(folders(Checkout.publicFiles("conf")).stream()
                        .map(site -> site.getFileName() + ": "
                                + String.join(
                                        " ",
                                        gresdeck.run("check", "--json", "--from", site, "--slurm-version", "26.05")
                                                .errorRules()))
                        .filter(line -> !line.endsWith(": ")))
                .containsExactly(
                        "aws-pcluster: missing-key",
                        "count-zero: bad-value",
                        "crane: bad-value cores-split-socket",
                        "dgx1-ubuntu: bad-value cores-beyond-node",
                        "gpu27: bad-value cores-beyond-node cores-split-socket too-few-gpus",
                        "harrier: bad-value removed-key removed-value unknown-key",
                        "home-nvml: unknown-key",
                        "ibnodo: bad-value",
                        "interleaved-cpus: bad-value cores-split-socket",
                        "k80-mps: count-differs",
                        "mig-multiplefiles: syntax",
                        "nec-vector-engine: cores-split-socket",
                        "slac: removed-key unknown-key",
                        "tty-test: cores-beyond-node removed-key unknown-key",
                        "ubccr-sim: gpu-without-file");
    }

    @Test
    void otherSitesFilesAreKeptByteForByteThroughAnEditAndItsUndo() throws IOException {
        for (Path site : folders(Checkout.publicFiles("conf"))) {
            ConfigSet files = new LocalConfig(List.of(site)).read();
            Path copy = home.resolve(site.getFileName().toString());
            for (ConfigFile file : files.files()) {
                Files.createDirectories(copy.resolve(file.name()).getParent());
                assertThat(Files.write(copy.resolve(file.name()), file.bytes()))
                        .hasSameBinaryContentAs(site.resolve(file.name()));
            }
            Stream.concat(files.slurmLines().stream(), files.gresLines().stream())
                    .filter(line -> !line.settings().isEmpty())
                    .forEach(line -> assertThat(line.rewritten(Map.of(), true))
                            .isEqualTo(line.file()
                                    .text()
                                    .substring(line.start(), line.end())
                                    .replaceFirst("\r?\n\\z", "")));

            if (files.has(ConfigSet.SLURM)) {
                gresdeck.run(
                                "features",
                                files.nodes().keySet().iterator().next(),
                                "--add",
                                "probe",
                                "--from",
                                copy,
                                "--yes")
                        .succeeded();
                gresdeck.run("undo", "--from", copy, "--yes").succeeded();
                files.files()
                        .forEach(file -> assertThat(copy.resolve(file.name()))
                                .hasSameBinaryContentAs(site.resolve(file.name())));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", ""})
    void gitAppliesThePatchAndGetsWhatAnEditInPlaceWrites(String end) throws IOException {
        Path folder = checkout("", "NodeName=gpu[01-64] Name=gpu Type=a100 File=/dev/nvidia[0-3]" + end);
        Gresdeck.Result patch = gresdeck.run("retype", "gpu[03-05]", "a100", "big", "--from", folder, "--patch")
                .succeeded();
        assertThat(patch.err()).contains("State=DRAIN", "slurmd -G", "scontrol reconfigure");
        Process git = new ProcessBuilder(
                        "git",
                        "apply",
                        Files.writeString(home.resolve("p"), patch.out()).toString())
                .directory(folder.toFile())
                .start();
        assertThat(git.onExit().join().exitValue()).isZero();
        List<String> patched =
                List.of(Files.readString(folder.resolve("slurm.conf")), Files.readString(folder.resolve("gres.conf")));
        assertThat(patched.get(1)).contains("gpu[01-02,06-64] Name=gpu Type=a100", "gpu[03-05] Name=gpu Type=big");

        checkout("", "NodeName=gpu[01-64] Name=gpu Type=a100 File=/dev/nvidia[0-3]" + end);
        gresdeck.run("retype", "gpu[03-05]", "a100", "big", "--from", folder, "--yes")
                .succeeded();
        assertThat(List.of(
                        Files.readString(folder.resolve("slurm.conf")), Files.readString(folder.resolve("gres.conf"))))
                .isEqualTo(patched);
    }

    @ParameterizedTest
    @CsvSource({
        "Include gone.conf, does not exist",
        "Include slurm.conf, circular",
        "NodeName=x Features=a b, Syntax error",
        "NodeName=x[1-, never closed"
    })
    void aFaultNamesFileAndLineAndStopsEveryEdit(String line, String cause) throws IOException {
        Path folder = checkout(line + "\n", "");
        String before = Files.readString(folder.resolve("slurm.conf"));
        assertThat(gresdeck.run("check", "--from", folder).failedWith(1)).contains("slurm.conf:4", cause);
        assertThat(gresdeck.run("features", "gpu01", "--add", "x", "--from", folder, "--yes")
                        .failedWith(2))
                .contains("slurm.conf:4", cause);
        assertThat(folder.resolve("slurm.conf")).content(UTF_8).isEqualTo(before);
    }

    @Test
    void anEditOfSlurmConfTakesGresConfAlongOrSaysThatItIsMissing() throws IOException {
        Path folder = checkout("", "Name=gpu Type=a100 File=/dev/nvidia[0-3]\n");
        gresdeck.run("retype", "gpu01", "a100", "big", "--from", folder.resolve("slurm.conf"), "--yes")
                .succeeded();
        assertThat(folder.resolve("gres.conf")).content().contains("NodeName=gpu01 Name=gpu Type=big");
        Files.delete(folder.resolve("gres.conf"));
        assertThat(gresdeck.run("retype", "gpu02", "a100", "big", "--from", folder, "--dry-run")
                        .out())
                .contains("Warning: There is no gres.conf here");
    }

    @Test
    void aPatchComesWithTheCautionsOfAPlan() throws IOException {
        Path folder = checkout(
                "NodeName=x Features=ib\nNodeSet=fast Feature=ib\nPartitionName=p"
                        + " Nodes=fast\nAccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageTRES=gres/gpu:a100\n",
                "AutoDetect=nvml\n");
        assertThat(gresdeck.run("features", "x", "--remove", "ib", "--from", folder, "--patch")
                        .succeeded()
                        .err())
                .contains("x: leaves the partition p");
        Gresdeck.Result retyped = gresdeck.run("retype", "gpu01", "a100", "big", "--from", folder, "--patch")
                .succeeded();
        assertThat(retyped.out()).contains("+AccountingStorageTRES=gres/gpu:a100,gres/gpu:big");
        assertThat(retyped.err()).contains("gpu01: under AutoDetect, big must be part of the name");
    }

    @Test
    void aPatchNamesTheFileThatALinkPointsTo() throws IOException {
        Path folder = checkout("", "AutoDetect=nvml\n");
        Files.move(folder.resolve("slurm.conf"), folder.resolve("real.conf"));
        Files.createSymbolicLink(folder.resolve("slurm.conf"), Path.of("real.conf"));
        assertThat(gresdeck.run("features", "gpu01", "--add", "x", "--from", folder, "--patch")
                        .succeeded()
                        .out())
                .startsWith("--- a/real.conf");
    }

    @Test
    void autoDetectIsSaidToBeUnknown() throws IOException {
        JsonNode findings = gresdeck.run("check", "--json", "--from", checkout("", "AutoDetect=nvml\n"))
                .json()
                .get("findings");
        assertThat(findings).singleElement().satisfies(finding -> {
            assertThat(finding.get("severity").asString()).isEqualTo("note");
            assertThat(finding.get("message").asString()).contains("unknown");
            assertThat(finding.get("nodes")).hasSize(64);
        });
    }

    @Test
    void anAbsoluteIncludeIsFoundInTheCheckoutAndSurvivesASnapshot() throws IOException {
        Path folder = checkout("Include /etc/slurm/more/nodes.conf\nJobCompPass=secret\n", "");
        Files.writeString(
                Files.createDirectory(folder.resolve("more")).resolve("nodes.conf"), "NodeName=c[1-2] CPUs=4\n");
        gresdeck.run("snapshot", home.resolve("s"), "--from", folder).succeeded();
        assertThat(gresdeck.run("export", "slurm", "c2", "--from", home.resolve("s"))
                        .succeeded()
                        .out())
                .isEqualTo("GresTypes=gpu\nNodeName=c2 CPUs=4\n");
        assertThat(home.resolve("s/slurm.conf")).content(UTF_8).doesNotContain("secret");
    }

    @Test
    void snapshotsAndExportOnlyProfilesPreviewButNeverWrite() {
        Path snapshot = Checkout.testdata("slurm-26.05");
        assertThat(gresdeck.run("features", "gpu02", "--add", "x", "--from", snapshot, "--dry-run")
                        .succeeded()
                        .out())
                .contains("+NodeName=gpu02");
        assertThat(gresdeck.run("features", "gpu02", "--add", "x", "--from", snapshot, "--yes")
                        .failedWith(1))
                .contains("saved output");
        assertThat(gresdeck.run("features", "h01", "--add", "x", "--demo", "--export-only", "--yes")
                        .failedWith(1))
                .contains("export-only");
        gresdeck.run("features", "h01", "--add", "x", "--to", "running", "--demo", "--export-only", "--yes")
                .succeeded();
        assertThat(gresdeck.run("check", "--demo").succeeded().out()).contains("drops the feature x");
    }
}
