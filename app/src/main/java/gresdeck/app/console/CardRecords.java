package gresdeck.app.console;

import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.store.CardStore;
import gresdeck.model.change.repair.ResetCards;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.CardIdentity;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.CardEvent;
import gresdeck.model.health.CardRecord;
import gresdeck.model.health.Faults;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Step;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the record of each card up to date from the scans. A store that cannot be used stops no scan. Calls block. */
final class CardRecords {
    private static final Logger LOG = LoggerFactory.getLogger(CardRecords.class);

    private final Supplier<CardStore> store;

    /** What was last saved of each node, so that an unchanged one is written only once an hour. */
    private final Map<String, Integer> saved = new ConcurrentHashMap<>();

    CardRecords(Supplier<CardStore> store) {
        this.store = store;
    }

    /** Adds the cards that were last seen where the scan finds none. */
    NodeScan completed(Node node, NodeScan scan) {
        if (node.gpus().stream().allMatch(gpu -> scan.identity(gpu.index()).isPresent())) {
            return scan;
        }
        try {
            Map<Integer, CardIdentity> known = new HashMap<>(store.get().lastSeen(node.name()));
            // PCI addresses may shift when a card has gone, so only an unknown card at an address replaces the one that
            // was there.
            Set<String> uuids = known.values().stream().map(CardIdentity::uuid).collect(toSet());
            known.entrySet()
                    .removeIf(place -> place.getKey() >= node.gpus().size()
                            || scan.gpu(place.getKey()).card() != null
                            || scan.cards().stream()
                                    .anyMatch(card ->
                                            card.bus().equals(place.getValue().bus()) && !uuids.contains(card.uuid())));
            return scan.withLastSeen(known)
                    .withCardsAt((index, card) ->
                            known.containsKey(index) && known.get(index).uuid().equals(card.uuid()));
        } catch (StoreException e) {
            LOG.warn("Card records are not read: {}", e.getMessage());
            return scan;
        }
    }

    void add(Cluster cluster, Collection<NodeScan> scans) {
        List<NodeScan> changed = scans.stream()
                .filter(scan -> !scan.isUnreached() && !Objects.equals(saved.get(scan.node()), fingerprint(scan)))
                .toList();
        if (!changed.isEmpty()
                && save(
                        changed,
                        changed.stream()
                                .flatMap(scan -> CardEvent.of(cluster, scan).stream())
                                .toList())) {
            changed.forEach(scan -> saved.put(scan.node(), fingerprint(scan)));
        }
    }

    private static int fingerprint(NodeScan scan) {
        return Objects.hash(
                scan.at().truncatedTo(ChronoUnit.HOURS),
                scan.log().events().size(),
                Faults.of(scan),
                scan.cards().stream()
                        .map(card -> List.of(card.uuid(), card.vitals()))
                        .toList());
    }

    /** The scans are from before the change. */
    void add(JournalEntry entry, Function<String, Optional<NodeScan>> scans) {
        List<CardEvent> events = new ArrayList<>();
        for (Step step : entry.doneSteps()) {
            String line = step.summary();
            String summary = step.onNode().map(Step.OnNode::action).orElse(line) + ", by " + entry.admin() + ".";
            for (String node : step.takesOut()) {
                Stream.concat(
                                scans.apply(node).stream().flatMap(CardEvent::faultyCards),
                                step instanceof ResetCards reset
                                        ? reset.repair().resets().stream().map(CardIdentity::uuid)
                                        : Stream.empty())
                        .distinct()
                        .forEach(uuid -> events.add(
                                CardEvent.ofChange(uuid, node, entry.id() + " " + line, entry.started(), summary)));
            }
        }
        if (!events.isEmpty()) {
            save(List.of(), events);
        }
    }

    private boolean save(List<NodeScan> scans, List<CardEvent> events) {
        try {
            store.get().save(scans, events);
            return true;
        } catch (StoreException e) {
            LOG.warn("Card records are not kept: {}", e.getMessage());
            return false;
        }
    }

    List<CardEvent> since(Instant time) {
        try {
            return store.get().since(time);
        } catch (StoreException e) {
            LOG.warn("Card records are not read: {}", e.getMessage());
            return List.of();
        }
    }

    List<CardRecord> find(String serialOrUuid) {
        return store.get().find(serialOrUuid);
    }

    Map<String, Integer> indices() {
        return store.get().indices();
    }
}
