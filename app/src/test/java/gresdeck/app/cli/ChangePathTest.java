package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules of the change path that do not depend on how Slurm behaves. */
class ChangePathTest extends WithGresdeck {
    private String stateOf(String node) {
        return Gresdeck.node(gresdeck.run("map", "--json", "--demo").json(), node)
                .get("state")
                .toString();
    }

    private Path onlyJournalFile() throws IOException {
        try (Stream<Path> files = Files.list(home.resolve(".local/state/gresdeck/journal"))) {
            return files.findFirst().orElseThrow();
        }
    }

    @Test
    void nothingRunsWithoutAYes() {
        assertThat(gresdeck.run("drain", "h01", "--reason", "x", "--demo", "--dry-run")
                        .succeeded()
                        .out())
                .contains("scontrol update NodeName=h01 State=DRAIN Reason=x");
        gresdeck.run("drain", "h01", "--reason", "x", "--demo").failedWith(1);
        gresdeck.answering("n\n", "drain", "h01", "--reason", "x", "--demo").failedWith(1);
        assertThat(stateOf("h01")).doesNotContain("DRAIN");
        gresdeck.answering("y\n", "drain", "h01", "--reason", "x", "--demo").succeeded();
        assertThat(stateOf("h01")).contains("DRAIN");
    }

    @Test
    void undoingAgainGoesFurtherBack() {
        gresdeck.run("drain", "h01", "--reason", "x", "--demo", "--yes").succeeded();
        gresdeck.run("drain", "h02", "--reason", "y", "--demo", "--yes").succeeded();
        gresdeck.run("undo", "--demo", "--yes").succeeded();
        assertThat(stateOf("h01")).contains("DRAIN");
        assertThat(stateOf("h02")).doesNotContain("DRAIN");
        gresdeck.run("undo", "--demo", "--yes").succeeded();
        assertThat(stateOf("h01")).doesNotContain("DRAIN");
        assertThat(gresdeck.run("undo", "--demo", "--yes").failedWith(1)).contains("nothing to undo");
    }

    @Test
    void readOnlyProfilesAndSnapshotsChangeNothing() {
        gresdeck.run("profile", "save", "look", "--demo", "--read-only").succeeded();
        assertThat(gresdeck.run("drain", "h01", "--reason", "x", "--profile", "look", "--yes")
                        .failedWith(1))
                .contains("read-only");
        assertThat(gresdeck.run("undrain", "gpu02", "--from", Checkout.testdata("slurm-22.05"), "--yes")
                        .failedWith(1))
                .contains("saved output");
        assertThat(stateOf("h01")).doesNotContain("DRAIN");
    }

    @Test
    void badInputIsNamed() {
        assertThat(gresdeck.run("drain", "h1", "--reason", "x", "--demo").failedWith(2))
                .contains("no node 'h1'", "Did you mean h01?");
        assertThat(gresdeck.run("drain", "h01", "--reason", "a\nb", "--demo").failedWith(2))
                .contains("one line");
        assertThat(gresdeck.run("drain", "h01", "--reason", " ", "--demo").failedWith(2))
                .contains("needs a reason");
        assertThat(gresdeck.run("drain", "h01", "--reason", "x", "--yes").failedWith(2))
                .contains("name the source");
        assertThat(gresdeck.run("map", "--demo", "--local").failedWith(2)).contains("only one of");
        assertThat(gresdeck.run().failedWith(1)).contains("no display", "map --demo");
    }

    @Test
    void aChangeThatWasCutShortIsKnownAndCanBeFinished() throws IOException {
        gresdeck.run("drain", "h01", "--reason", "x", "--demo", "--yes").succeeded();
        Path file = onlyJournalFile();
        Files.writeString(
                file,
                Files.readAllLines(file).get(0).replaceFirst("\"processStart\":\"\\d{4}", "\"processStart\":\"1999")
                        + "\n{\"at\":\"20");
        assertThat(gresdeck.run("journal").succeeded().out()).contains("[interrupted]", "not run");
        gresdeck.run("finish", "--demo", "--yes").succeeded();
        assertThat(stateOf("h01")).contains("DRAIN");
        assertThat(gresdeck.run("journal").succeeded().out()).contains("interrupted, finished later");
    }

    @ParameterizedTest
    @CsvSource({"'{\"format\": 99}', newer Gresdeck", "'{\"format\": 1, \"pro', damaged", "'{\"format\": 1}', damaged"})
    void aDamagedOrNewerFileIsReportedAndKept(String content, String cause) throws IOException {
        gresdeck.run("drain", "h01", "--reason", "x", "--demo", "--yes").succeeded();
        Path profiles = Files.writeString(
                Files.createDirectories(home.resolve(".config/gresdeck")).resolve("profiles.json"), content);
        Path journal = Files.writeString(onlyJournalFile(), content);
        assertThat(gresdeck.run("profile", "save", "x", "--demo").failedWith(1)).contains(cause);
        assertThat(gresdeck.run("journal").failedWith(1)).contains(cause);
        assertThat(List.of(profiles, journal))
                .allSatisfy(file -> assertThat(file).hasContent(content));
    }
}
