package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class WaitsAndReportTest extends WithGresdeck {
    private static final String HEADER =
            "JobID|User|Account|Partition|Submit|Eligible|Start|End|State|NodeList|ReqTRES|AllocTRES\n";
    private static final List<String> DAY = List.of("--since", "2026-03-01T00:00", "--until", "2026-03-02T00:00");

    /** Each job is its user, state, and the hours at which it became eligible, started and ended. A dash is none. */
    private Path saved(String... jobs) throws IOException {
        StringBuilder text = new StringBuilder(HEADER);
        for (String job : jobs) {
            List<String> cells = List.of(job.split(" "));
            List<String> times = cells.stream()
                    .skip(2)
                    .map(hour -> hour.equals("-") ? "Unknown" : "2026-03-01T" + hour + ":00:00")
                    .toList();
            boolean ran = !cells.get(3).equals("-");
            text.append(String.join(
                    "|",
                    Integer.toString(text.length()),
                    cells.get(0),
                    "lab",
                    "gpu",
                    "2026-03-01T00:00:00",
                    String.join("|", times),
                    cells.get(1),
                    ran ? "g1" : "None assigned",
                    "gres/gpu=2",
                    ran ? "gres/gpu=2\n" : "\n"));
        }
        return Files.writeString(home.resolve("sacct.txt"), text);
    }

    @Test
    void waitsRunFromEligibleAndJobsThatNeverStartedAreCounted() throws IOException {
        Path file = saved(
                "ann COMPLETED 02 03 04",
                "ann COMPLETED 02 04 05",
                "ann FAILED 02 12 13",
                "ann CANCELLED 01 - 21",
                "ben PENDING 23 - -");

        JsonNode waits = gresdeck.run("waits", "--json", "--from", file, DAY).json();

        assertThat(Stream.of("key", "jobs", "medianSeconds", "p95Seconds", "cancelled", "longestUnstartedSeconds")
                        .map(field -> waits.at("/rows/0/" + field).asString()))
                .containsExactly("ann", "3", "7200", "36000", "1", "72000");
        assertThat(waits.at("/rows/1/stillWaiting").asInt()).isOne();
        assertThat(waits.at("/rows/1/medianSeconds").isNull()).isTrue();
        assertThat(waits.at("/total/hoursWithFreeGpus").isNull()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"table.txt", "jobs.json"})
    void everyWayOfSavingSacctGivesTheSameFigures(String name) {
        Path folder = Checkout.testdata("sacct-24.11");
        for (String command : List.of("usage", "waits")) {
            Function<String, JsonNode> rows = file -> gresdeck.run(
                            command,
                            "--json",
                            "--from",
                            folder.resolve(file),
                            "--since",
                            "2027-01-01T01:00",
                            "--until",
                            "2027-01-01T02:00")
                    .json()
                    .get("rows");

            assertThat(rows.apply(name)).hasSize(5).isEqualTo(rows.apply("parsable.txt"));
        }
    }

    @Test
    void usersTextStaysTextInTheReportWhichLoadsNothing() throws IOException {
        Path report = home.resolve("week.html");

        gresdeck.run("report", report, "--from", saved("<script>x</script>${body} COMPLETED 02 03 05"), DAY)
                .succeeded();

        assertThat(report)
                .content()
                .contains("&lt;script&gt;x&lt;/script&gt;${body}", "<svg", "4.0")
                .doesNotContain("<script", "src=", "href=");
    }

    @Test
    void aHeldJobIsShownButAddsNoWaitingTime() throws IOException {
        JsonNode row = gresdeck.run("waits", "--json", "--from", saved("ben PENDING - - -"), DAY)
                .json()
                .at("/rows/0");
        assertThat(row.get("stillWaiting").asInt()).isOne();
        assertThat(row.get("longestUnstartedSeconds").isNull()).isTrue();
    }
}
