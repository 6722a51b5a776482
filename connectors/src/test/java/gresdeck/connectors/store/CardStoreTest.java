package gresdeck.connectors.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gresdeck.connectors.concurrent.Parallel;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.health.CardEvent;
import gresdeck.model.health.CardRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CardStoreTest {
    @TempDir
    Path folder;

    private static NodeScan scan(String node, long second, String uuid) {
        Card card = new Card(
                Card.Vendor.NVIDIA,
                0,
                uuid,
                "0000:17:00.0",
                "A100",
                "/dev/nvidia0",
                Map.of(),
                Map.of(),
                List.of(),
                false,
                List.of(),
                false,
                new Vitals("serial of " + uuid, "", "", "", Map.of(Vital.REMAP_FAILED, 1L)));
        return new NodeScan(
                node,
                Instant.ofEpochSecond(second),
                List.of(new ResolvedGpu(0, List.of(), card, null, Optional.empty())),
                List.of(card),
                List.of(),
                Map.of(),
                Optional.empty());
    }

    private static CardEvent event(String key, List<String> jobs) {
        return new CardEvent(
                "GPU-a",
                "n1",
                key,
                Instant.EPOCH,
                CardEvent.Kind.CARD,
                "Xid 48'); DROP TABLE cards",
                jobs,
                List.of("line"));
    }

    @Test
    void aMovedCardTakesItsPastAlongAndItsReplacementStartsClean() {
        CardStore store = new CardStore(folder.resolve("a b?c"));
        store.save(List.of(scan("n1", 1, "GPU-a")), List.of(event("x", List.of("job 1 (bob)"))));
        store.save(List.of(scan("n2", 2, "GPU-a")), List.of(event("x", List.of())));
        assertThat(store.lastSeen("n1")).isEmpty();
        store.save(List.of(scan("n1", 3, "GPU-b")), List.of());
        CardRecord moved = store.find("serial of GPU-a").get(0);
        assertThat(moved.places()).extracting(CardRecord.Place::node).containsExactly("n1", "n2");
        assertThat(moved.events()).containsExactly(event("x", List.of("job 1 (bob)")));
        assertThat(moved.markdown()).contains("A failed row remapping: yes", "threshold: not known");
        assertThat(store.find(store.lastSeen("n1").get(0).uuid()).get(0).events())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"64, no mention, yes", "13, Xid 64, not known"})
    void theGroundsForAReturnComeFromTheKernelsLines(int xid, String summary, String ground) {
        CardEvent event = new CardEvent(
                "GPU-a",
                "n1",
                "x",
                Instant.EPOCH,
                CardEvent.Kind.CARD,
                summary,
                List.of(),
                List.of("[5.0] NVRM: Xid (PCI:0000:17:00): " + xid + ", pid=7, name=Xid 64, text"));

        assertThat(new CardRecord("GPU-a", "A100", new Vitals("", "", "", "", Map.of()), List.of(), List.of(event))
                        .grounds()
                        .get(0))
                .startsWith("A failed row remapping: " + ground);
    }

    @Test
    void writersAtTheSameTimeLoseNothing() {
        Parallel.each(
                IntStream.range(0, 24).boxed().toList(),
                6,
                number -> new CardStore(folder).save(List.of(), List.of(event("key " + number, List.of()))));
        assertThat(new CardStore(folder).since(Instant.EPOCH)).hasSize(24);
    }

    @Test
    void aNewerOrDamagedFileIsLeftAlone() throws IOException {
        Path file = folder.resolve("cards.db");
        new Database(file, 9, List.of()).use(transaction -> "");
        assertThatThrownBy(() -> new CardStore(folder).find("x")).hasMessageContaining("newer Gresdeck");
        Files.writeString(file, "not a database, but long enough to have a header".repeat(9));
        assertThatThrownBy(() -> new CardStore(folder).save(List.of(), List.of()))
                .hasMessageContaining("left as it is");
        assertThat(file).content().startsWith("not a database");
    }
}
