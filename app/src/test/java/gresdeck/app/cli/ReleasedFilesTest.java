package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import gresdeck.app.console.AppServices;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Released;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.access.Profile;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.json.JsonMapper;

/** What the first release stored still opens, and what it offered is still there. */
class ReleasedFilesTest extends WithGresdeck {
    private static final Path SNAPSHOT = Released.FIRST.file("snapshot");

    @BeforeEach
    void copyFiles() throws IOException {
        Released.FIRST.copyInto(home, Released.PORT);
    }

    @Test
    void theJournalReadsAsItDid() {
        List<JournalEntry> entries =
                new AppServices(gresdeck.environment, null).history().entries();
        assertThat(entries.stream()
                        .flatMap(entry -> entry.steps().stream())
                        .map(Step::getClass)
                        .distinct())
                .hasSize(14);
        assertThat(entries.stream().map(JournalEntry::status).map(Enum::name).distinct())
                .containsExactlyInAnyOrder("DONE", "FAILED", "CANCELLED", "INTERRUPTED", "WAITING");
        Released.assertHolds(
                gresdeck.run("journal", "--json").json(),
                JsonMapper.shared()
                        .readTree(Released.FIRST
                                .json("journal")
                                .toString()
                                .replace("Have slurmd read a staged copy", "Test the new files with slurmd")));
    }

    @Test
    void profilesAndWindowChoicesOpenWhole() {
        AppServices services = new AppServices(gresdeck.environment, null);
        assertThat(gresdeck.run("profile", "list").succeeded().out())
                .isEqualTo(contentOf(Released.FIRST.file("output/profiles.txt").toFile()));
        assertThat(services.profile("watch"))
                .isEqualTo(new Profile(
                        "watch",
                        Profile.Kind.SSH,
                        "alice@head",
                        "/tmp/gresdeck-lab/ssh_config",
                        List.of(),
                        "/opt/slurm/bin",
                        30,
                        new Profile.Rights(false, true, false),
                        new Profile.Site(true, "service {daemon} restart", "", "", "", "", 0, false),
                        true));
        assertThat(services.lastCluster()).contains(services.profile("lab"));
        assertThat(services.choices())
                .hasSize(11)
                .containsEntry("theme", "dark")
                .containsEntry("size", "1400x900");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "map|map",
                "check|check",
                "doctor|doctor",
                "why|why 2",
                "place|place --env --copies 2 -- --gres=gpu:2"
            })
    void theSnapshotGivesEveryJsonField(String name, String command) {
        List<String> words = List.of(command.split(" "));
        String printed = gresdeck.run(words.get(0), "--json", "--from", SNAPSHOT, words.subList(1, words.size()))
                .out();
        assertThat(Released.fields(JsonMapper.shared().readTree(printed)))
                .containsAll(Released.fields(Released.FIRST.json(name)));
    }

    @Test
    void theSnapshotShowsTheSameHolders() {
        assertThat(Gresdeck.held(
                        gresdeck.run("map", "--json", "--from", SNAPSHOT).json()))
                .isNotEmpty()
                .isEqualTo(Gresdeck.held(Released.FIRST.json("map")));
        assertThat(gresdeck.run("map", "--csv", "--from", SNAPSHOT).out())
                .startsWith(contentOf(Released.FIRST.file("output/map.csv").toFile())
                        .lines()
                        .findFirst()
                        .orElseThrow());
    }

    @ParameterizedTest
    @EnumSource(Released.class)
    void everyCommandAndFlagIsStillThere(Released release) {
        Set<String> released = flags(contentOf(release.file("output/manual.1").toFile()));
        assertThat(released).contains("gresdeck drain --reason", "gresdeck --ssh", "gresdeck export prolog");
        assertThat(flags(gresdeck.run("manual").succeeded().out())).containsAll(released);
    }

    private static Set<String> flags(String manual) {
        Set<String> flags = new TreeSet<>();
        String command = "gresdeck";
        for (String line : manual.replace("\\&", "").replace("\\-", "-").lines().toList()) {
            if (line.startsWith(".SS ")) {
                command = line.substring(4).replaceFirst(" [^a-z].*", "");
                flags.add(command);
            } else if (line.startsWith("\\fB-")) {
                for (String flag : line.substring(3).split(", ", -1)) {
                    flags.add(command + " " + flag.replaceFirst("[ \\\\].*", ""));
                }
            }
        }
        return flags;
    }
}
