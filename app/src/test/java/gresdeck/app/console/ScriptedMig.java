package gresdeck.app.console;

import gresdeck.model.change.gpu.SetMigLayout;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Gives one node of the demo cards that can be repartitioned. */
final class ScriptedMig {
    static final String NODE = "a07";

    private final Map<String, MigLayout> layouts = new ConcurrentHashMap<>();
    private final NodeScan whole;

    /** The config that slurmd runs with. */
    private volatile NodeConfig running;

    ScriptedMig(NodeScan whole, NodeConfig config) {
        this.whole = whole;
        running = config;
    }

    boolean isUsed() {
        return !layouts.isEmpty();
    }

    void set(SetMigLayout step) {
        layouts.put(step.uuid(), step.after());
    }

    void reconfigure(NodeConfig config) {
        running = config;
    }

    NodeScan scan(Instant now) {
        List<Card> cards = whole.cards().stream().map(this::withLayout).toList();
        List<ResolvedGpu> gpus = IntStream.range(0, running.devices().size())
                .mapToObj(index -> ResolvedGpu.resolve(
                        index, Words.items(running.devices().get(index).file()), cards, ScanFault.NO_CARD))
                .toList();
        return whole.withCards(now, gpus, cards);
    }

    private Card withLayout(Card card) {
        List<MigLayout.Instance> layout =
                layouts.getOrDefault(card.uuid(), MigLayout.OFF).instances();
        List<Card.Instance> instances = IntStream.range(0, layout.size())
                .mapToObj(i -> new Card.Instance(
                        i + 1, 0, "MIG-" + i + card.uuid(), layout.get(i).profile(), Map.of()))
                .toList();
        return new Card(
                card.vendor(),
                card.index(),
                card.uuid(),
                card.bus(),
                card.name(),
                card.file(),
                card.settings(),
                card.metrics(),
                List.of(),
                !layout.isEmpty(),
                instances,
                false,
                card.vitals(),
                card.facts());
    }
}
