package gresdeck.app.console;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.store.BaselineStore;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.Baseline;
import gresdeck.model.health.Comparison;
import gresdeck.model.text.NaturalOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Compares each scan with what its node, and like nodes, have had up before. Calls block. */
final class Baselines {
    private static final int MOST_PEERS = 8;

    private final Supplier<BaselineStore> store;
    private final Map<String, Baseline> byNode = new HashMap<>();
    private final Map<String, NavigableSet<String>> nodesByLikeness = new HashMap<>();
    private final Map<String, Baseline> unsaved = new HashMap<>();
    private long version = -1;
    private String unreadable = "";

    Baselines(Supplier<BaselineStore> store) {
        this.store = store;
    }

    /** Takes up what other copies of Gresdeck have stored. */
    synchronized void reload() {
        try {
            long now = store.get().version();
            if (now != version) {
                store.get().read().forEach((node, stored) -> put(node, unsaved.getOrDefault(node, stored)));
                version = now;
            }
            unreadable = "";
        } catch (StoreException e) {
            unreadable = "Its links and ports cannot be compared with earlier readings. " + e.getMessage();
        }
    }

    /** Also adds the scan to its node's baseline. */
    synchronized NodeScan compare(NodeScan scan, Optional<NodeScan> previous) {
        Baseline before = byNode.getOrDefault(scan.node(), Baseline.NONE);
        Baseline own = before.after(scan);
        if (!own.equals(before)) {
            put(scan.node(), own);
            unsaved.put(scan.node(), own);
        }
        NodeScan compared = Comparison.of(scan, previous, own, peersOf(scan.node()));
        return unreadable.isEmpty() || (own.links().isEmpty() && own.ports().isEmpty())
                ? compared
                : compared.withCards(
                        scan.at(),
                        scan.gpus(),
                        scan.cards().stream()
                                .map(card -> card.with(card.vitals().withUnclear(List.of(unreadable))))
                                .toList());
    }

    private void put(String node, Baseline baseline) {
        byNode.put(node, baseline);
        nodesByLikeness
                .computeIfAbsent(baseline.likeness(), key -> new TreeSet<>(NaturalOrder.NAMES))
                .add(node);
    }

    /** The like nodes that are nearest by name, since those were most likely bought and cabled with it. */
    synchronized List<Baseline> peersOf(String node) {
        Baseline own = byNode.getOrDefault(node, Baseline.NONE);
        NavigableSet<String> alike = nodesByLikeness.getOrDefault(own.likeness(), new TreeSet<>());
        return Stream.of(alike.headSet(node, false).descendingSet(), alike.tailSet(node, false))
                .flatMap(side -> side.stream().limit(MOST_PEERS / 2))
                .map(name -> requireNonNull(byNode.get(name)))
                .filter(own::isLike)
                .toList();
    }

    synchronized boolean knows(String node) {
        return byNode.containsKey(node);
    }

    /** The nodes' next scans show them as they should be. */
    synchronized void confirm(List<String> nodes) {
        nodes.forEach(unsaved::remove);
        store.get().put(nodes.stream().distinct().collect(toMap(node -> node, node -> Baseline.CONFIRMED)));
        nodes.forEach(node -> put(node, Baseline.CONFIRMED));
    }

    /** What cannot be stored still counts in this process, and is tried again. */
    synchronized void save() {
        try {
            if (!unsaved.isEmpty()) {
                store.get().put(unsaved);
                unsaved.clear();
            }
        } catch (StoreException e) {
            LoggerFactory.getLogger(Baselines.class).warn("Baselines are not kept: {}", e.getMessage());
        }
    }
}
