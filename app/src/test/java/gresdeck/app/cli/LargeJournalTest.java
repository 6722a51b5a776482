package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.connectors.store.Folders;
import gresdeck.connectors.store.Journal;
import gresdeck.model.plan.JournalView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Commands leave the settled part of a large journal unread. */
class LargeJournalTest extends WithGresdeck {
    private Path journal() {
        return Folders.of(gresdeck.environment).state().resolve("journal");
    }

    /** Writes copies of a drain. The one numbered 7 has no end, as if the program had been killed. */
    static void fill(Gresdeck gresdeck, int entries) throws IOException {
        gresdeck.run("drain", "a07", "--reason", "fan", "--yes", "--demo").succeeded();
        Path folder = Folders.of(gresdeck.environment).state().resolve("journal");
        Path model = folder.toFile().listFiles()[0].toPath();
        List<String> lines = Files.readAllLines(model);
        JsonNode entry = JsonMapper.shared().readTree(lines.get(0)).get("entry");
        for (int number = 0; number < entries; number++) {
            String id = "%08d".formatted(number);
            Files.writeString(
                    folder.resolve("20200101-000000-" + id + ".jsonl"),
                    String.join("\n", number == 7 ? lines.subList(0, 2) : lines)
                            .replace(entry.get("id").asString(), id)
                            .replace(entry.get("started").asString(), "2020-01-01T00:00:00Z"));
        }
    }

    private JournalView recent() {
        return new Journal(Folders.of(gresdeck.environment), Clock.systemUTC()).recent();
    }

    @Test
    void whatIsOpenIsStillRead() throws IOException {
        fill(gresdeck, 300);
        assertThat(recent().entries()).hasSize(301);

        assertThat(recent().entries()).hasSize(51).anyMatch(entry -> entry.id().equals("00000007"));
        assertThat(gresdeck.run("map", "--demo").err()).contains("00000007");
        assertThat(gresdeck.run("journal", "--json").json().get("entries")).hasSize(301);
    }

    @Test
    void aFileThatArrivesAmongTheSettledOnesIsFound() throws IOException {
        fill(gresdeck, 300);
        recent();

        Files.writeString(journal().resolve("20190101-000000-late.jsonl"), "damaged");

        assertThat(recent().unreadable()).hasSize(1);
        assertThat(recent().unreadable()).hasSize(1);
    }
}
