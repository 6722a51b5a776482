package gresdeck.app.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

class SavedOutputTest extends WithGresdeck {
    private static final Path RECORDED = Checkout.testdata("slurm-26.05");

    private static Map<String, Map<String, List<String>>> truth(Path folder) {
        return JsonMapper.shared().readValue(folder.resolve("held.json"), new TypeReference<>() {});
    }

    @ParameterizedTest
    @CsvSource({"22.05, txt", "23.11, txt", "23.11, json", "24.11, txt", "24.11, json", "26.05, txt", "26.05, json"})
    void holdersEqualWhatTheJobsThemselvesSaw(String version, String form) {
        Path folder = Checkout.testdata("slurm-" + version);
        Gresdeck.Result files = gresdeck.run(
                "map", "--json", "--from", folder.resolve("jobs." + form), "--from", folder.resolve("nodes." + form));
        assertThat(Gresdeck.held(files.json())).isEqualTo(truth(folder));
        assertThat(files.err()).isEmpty();
        assertThat(Gresdeck.node(files.json(), "gpu02").get("reason").asString())
                .isEqualTo("Xid 79 on GPU 3, ticket=4711");
        assertThat(Gresdeck.uses(files.json(), "mps01")).containsExactly("whole", "shared", "free");
        assertThat(gresdeck.run("map", "--json", "--from", folder).json().get("nodes"))
                .isEqualTo(files.json().get("nodes"));
    }

    static Stream<Arguments> manglings() {
        return Stream.of(
                mangling("CRLF and a byte-order mark", text -> ("\ufeff" + text.replace("\n", "\r\n")).getBytes(UTF_8)),
                mangling("UTF-16 from PowerShell", text -> ("\ufeff" + text).getBytes(StandardCharsets.UTF_16LE)),
                mangling("Latin-1", text -> text.getBytes(ISO_8859_1)),
                mangling(
                        "lost indentation and blank lines",
                        text -> text.replaceAll("(?m)^\\s+", "").getBytes(UTF_8)),
                mangling("indented as a whole", text -> text.indent(8).getBytes(UTF_8)),
                mangling(
                        "non-breaking spaces",
                        text -> text.replace(' ', '\u00a0').getBytes(UTF_8)),
                mangling(
                        "colour codes",
                        text -> text.replace("State=", "\u001b[01;31m\u001b[KState\u001b[m\u001b[K=")
                                .getBytes(UTF_8)),
                mangling(
                        "one line a record",
                        text -> text.replaceAll("\n +", " ")
                                .replace("\n\n", "\n")
                                .getBytes(UTF_8)));
    }

    private static Arguments mangling(String name, Function<String, byte[]> mangle) {
        return Arguments.of(Named.of(name, mangle));
    }

    @ParameterizedTest
    @MethodSource("manglings")
    void aPasteReadsLikeCleanFiles(Function<String, byte[]> mangle) throws IOException {
        String paste = "me@head:~$ scontrol -d show job\n" + Files.readString(RECORDED.resolve("jobs.txt"))
                + "me@head:~$ scontrol -d show node\n" + Files.readString(RECORDED.resolve("nodes.txt"))
                + "me@head:~$ ";
        Path file = Files.write(home.resolve("paste"), mangle.apply(paste));
        assertThat(gresdeck.run("map", "--json", "--from", file).json().get("nodes"))
                .isEqualTo(
                        gresdeck.run("map", "--json", "--from", RECORDED).json().get("nodes"));
    }

    @ParameterizedTest
    @CsvSource({
        "nodes.txt, IDX:0",
        "nodes.txt, Partitions=gpu",
        "nodes.txt, Reason=Xid",
        "jobs.txt, CPU_IDs=8",
        "jobs.txt, JobName=uneven",
        "jobs.json, gres_detail",
        "nodes.json, gres_used"
    })
    void aCutOffFileIsRefused(String name, String cutAfter) throws IOException {
        String text = Files.readString(RECORDED.resolve(name));
        Path file =
                Files.writeString(home.resolve(name), text.substring(0, text.indexOf(cutAfter) + cutAfter.length()));
        Gresdeck.Result result = gresdeck.run("map", "--from", file);
        assertThat(result.failedWith(2)).contains(name, "cut off");
        assertThat(result.out()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "'', empty",
        "Dear colleague, not the output of",
        "'{\"a\": 1}', not the output of",
        "slurm_load_node error: Unable to contact slurm controller, Unable to contact"
    })
    void anUnrelatedFileIsRefusedWithItsCause(String text, String cause) throws IOException {
        assertThat(gresdeck.run("map", "--from", Files.writeString(home.resolve("file"), text))
                        .failedWith(2))
                .contains(cause);
    }

    @Test
    void aSnapshotReadsBackTheSameAndNeverOverwrites() {
        Path folder = home.resolve("snapshot");
        gresdeck.run("snapshot", folder, "--demo").succeeded();
        assertThat(gresdeck.run("map", "--json", "--from", folder).json().get("nodes"))
                .isEqualTo(gresdeck.run("map", "--json", "--demo").json().get("nodes"));
        assertThat(gresdeck.run("snapshot", folder, "--from", RECORDED).failedWith(2))
                .contains("not an empty folder");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpu[01-02] mig01        | gpu01 gpu02 mig01
            type:a100 free>=2       | gpu03
            free>=2 -type:a100      | mig01
            user:bob type:a100 gpu  | gpu01 gpu02 gpu03
            state:drain             | gpu02
            job:12                  | mps01
            feature:VOLTA           | mps01
            type:mi* partition:gpu  | mig01 mixed01
            reason:"xid 79"         | gpu02
            """)
    void theFilterPicksNodes(String filter, String expected) {
        assertThat(gresdeck.run("map", "--json", "--from", RECORDED, "--filter", filter)
                        .json()
                        .get("nodes")
                        .findValuesAsString("name"))
                .containsExactly(expected.split(" "));
    }

    @Test
    void exportsKeepUserTextAsText() throws IOException {
        Path jobs = Files.writeString(
                home.resolve("jobs"),
                Files.readString(RECORDED.resolve("jobs.txt")).replace("JobName=uneven", "JobName==cmd|\"a\",b\u0007"));
        assertThat(gresdeck.run("map", "--csv", "--from", jobs).succeeded().out())
                .contains("gpu01,2,a100,whole,3,3,bob,,\"'=cmd|\"\"a\"\",b\\u0007\",,");
        Files.writeString(
                jobs, Files.readString(RECORDED.resolve("jobs.txt")).replace("JobName=uneven", "JobName=a;b"));
        assertThat(gresdeck.run("map", "--csv", "--from", jobs).succeeded().out())
                .contains(",bob,,\"a;b\",,\r\n");
        assertThat(gresdeck.run("map", "--hosts", "--from", RECORDED)
                        .succeeded()
                        .out())
                .startsWith("gpu01,0,2,3\ngpu02,0,2\n");
    }

    @Test
    void severalOutputsInOneFileAreAllRead() throws IOException {
        Path json = Files.writeString(
                home.resolve("json"),
                Files.readString(RECORDED.resolve("nodes.json")) + "\n$ scontrol --json show job\n"
                        + Files.readString(RECORDED.resolve("jobs.json")));
        Path appended = Files.write(home.resolve("appended"), Files.readAllBytes(RECORDED.resolve("nodes.txt")));
        Files.writeString(
                appended,
                Files.readString(RECORDED.resolve("jobs.txt")).replace("\n", "\r\n"),
                StandardCharsets.UTF_16LE,
                StandardOpenOption.APPEND);
        assertThat(List.of(json, appended))
                .allSatisfy(file -> assertThat(Gresdeck.held(
                                gresdeck.run("map", "--json", "--from", file).json()))
                        .isEqualTo(truth(RECORDED)));
    }

    @Test
    void timesInAnotherFormatAndScriptsThatSbatchReadsOtherwiseAreNamed() throws IOException {
        Path jobs = Files.writeString(
                home.resolve("jobs.txt"),
                Files.readString(RECORDED.resolve("jobs.txt")).replaceAll("EndTime=\\d\\S+", "EndTime=Mon 07:42"));
        Path script = Files.writeString(home.resolve("job.sh"), "#!/bin/sh\r\n  #SBATCH --gres=gpu:1\r\n");
        assertThat(gresdeck.run(
                                "place",
                                "--script",
                                script,
                                "--from",
                                jobs,
                                "--from",
                                RECORDED.resolve("nodes.txt"),
                                "--from",
                                RECORDED.resolve("partitions.txt"))
                        .succeeded()
                        .out())
                .contains("SLURM_TIME_FORMAT=standard", "sbatch ignores it", "Windows line ends");
    }
}
