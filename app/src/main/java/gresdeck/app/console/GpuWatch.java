package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.Parallel;
import gresdeck.connectors.gpu.GpuCommands;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.store.GpuStore;
import gresdeck.connectors.store.StoreException;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.doctor.Facts;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuGoal;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.gpu.WantedSettings;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The latest that was seen of one cluster's cards, and what is wanted of them. Calls that read nodes block. */
public final class GpuWatch {
    private static final Logger LOG = LoggerFactory.getLogger(GpuWatch.class);
    private static final Duration FRESH = Duration.ofSeconds(15);
    /** Each look at a node whose nvidia-smi hangs may leave a process behind. */
    private static final Duration AFTER_FAILURE = Duration.ofMinutes(10);

    /** Each look starts the driver anew on every idle card. */
    private static final Duration WITHOUT_PERSISTENCE = Duration.ofMinutes(5);

    private static final Duration SAVE_EVERY = Duration.ofMinutes(2);
    private static final int MOST_POLLED = 48;
    private static final int GENTLE_FAN_OUT = 2;

    private final ClusterSource source;
    private final Supplier<GpuStore> store;
    private final Map<String, NodeScan> scans = new ConcurrentHashMap<>();
    private final Set<String> polling = ConcurrentHashMap.newKeySet();
    private volatile Runnable listener = () -> {};
    private volatile WantedSettings wanted = WantedSettings.NONE;
    private volatile @Nullable ReadingHistory history;
    private volatile boolean historyIsDamaged;
    private volatile boolean wantedIsRead;
    private volatile Instant saved = Instant.now();

    GpuWatch(ClusterSource source, Supplier<GpuStore> store) {
        this.source = source;
        this.store = store;
    }

    /** False for saved output, which has no nodes to ask. */
    public boolean isAvailable() {
        return source.gpus().isPresent();
    }

    public void onChange(Runnable action) {
        listener = action;
    }

    public Optional<NodeScan> latest(String node) {
        return Optional.ofNullable(scans.get(node));
    }

    public List<ReadingHistory.Sample> samples(String node, int index) {
        ReadingHistory known = history;
        return known == null ? List.of() : known.of(node, index);
    }

    /** What the doctor needs. */
    Facts.Cards seen(Duration idleAfter) {
        Optional<WantedSettings> known;
        try {
            known = Optional.of(wantedIsRead ? wanted : readWanted()).filter(read -> isAvailable());
        } catch (ExplainedException e) {
            known = Optional.empty();
        }
        return new Facts.Cards(
                Map.copyOf(scans), isAvailable() ? history() : new ReadingHistory(Map.of()), known, idleAfter);
    }

    /** As last read. */
    public WantedSettings wanted() {
        return wanted;
    }

    public WantedSettings readWanted() {
        wanted = isAvailable() ? store.get().wanted() : WantedSettings.NONE;
        wantedIsRead = true;
        listener.run();
        return wanted;
    }

    /** Reads those of the nodes that are due, the longest unread first. */
    public void poll(Cluster cluster, Collection<String> names) {
        Function<Node, Instant> due = node -> latest(node.name())
                .map(scan -> scan.at().plus(pauseAfter(scan)))
                .orElse(Instant.MIN);
        List<Node> nodes = names.stream()
                .flatMap(name -> cluster.node(name).stream())
                .filter(node -> isReadable(node) && due.apply(node).isBefore(Instant.now()))
                .sorted(Comparator.comparing(due))
                .limit(MOST_POLLED)
                .filter(node -> polling.add(node.name()))
                .toList();
        try {
            read(cluster, nodes, Hosts.FAN_OUT, false, () -> true);
        } finally {
            nodes.forEach(node -> polling.remove(node.name()));
        }
    }

    private static Duration pauseAfter(NodeScan scan) {
        if (!scan.problem().isEmpty()) {
            return AFTER_FAILURE;
        }
        return scan.cards().stream().anyMatch(Card::persistenceOff) ? WITHOUT_PERSISTENCE : FRESH;
    }

    public static boolean isReadable(Node node) {
        return node.isAwake() && !node.gpus().isEmpty();
    }

    /** Reads every node that is awake. It asks {@code goOn} before each, which is also the measure of progress. */
    public void scanAll(Cluster cluster, boolean gently, BooleanSupplier goOn) {
        read(
                cluster,
                cluster.nodes().stream()
                        .filter(node -> isReadable(node)
                                && (!gently
                                        || latest(node.name())
                                                .filter(scan -> scan.problem().contains("hangs"))
                                                .isEmpty()))
                        .toList(),
                gently ? GENTLE_FAN_OUT : Hosts.FAN_OUT,
                false,
                goOn);
    }

    /** Reads the nodes now, relying on nothing seen earlier. */
    public Map<String, NodeScan> examine(Cluster cluster, List<Node> nodes) {
        if (!isAvailable()) {
            throw new BadInputException(
                    "This is saved output, so the cards cannot be asked. Connect to the cluster itself.");
        }
        Map<String, NodeScan> found =
                read(cluster, nodes.stream().filter(Node::isAwake).toList(), Hosts.FAN_OUT, true, () -> true);
        Map<String, NodeScan> inOrder = new LinkedHashMap<>();
        nodes.forEach(node -> inOrder.put(
                node.name(),
                found.getOrDefault(
                        node.name(),
                        NodeScan.failed(
                                node.name(), Instant.now(), "It is down or powered down, so it was not asked."))));
        return inOrder;
    }

    private Map<String, NodeScan> read(
            Cluster cluster, List<Node> nodes, int atOnce, boolean thorough, BooleanSupplier goOn) {
        Map<String, NodeScan> found = new ConcurrentHashMap<>();
        source.gpus()
                .ifPresent(gpus -> Parallel.each(nodes, atOnce, node -> {
                    if (goOn.getAsBoolean()) {
                        NodeScan scan = gpus.scan(cluster, node, thorough);
                        found.put(node.name(), scan);
                        scans.put(node.name(), scan);
                        history().add(scan);
                        listener.run();
                    }
                }));
        if (saved.plus(SAVE_EVERY).isBefore(Instant.now())) {
            save();
        }
        return found;
    }

    private synchronized ReadingHistory history() {
        ReadingHistory known = history;
        if (known == null) {
            try {
                known = store.get().history();
            } catch (StoreException e) {
                LOG.warn("Readings are not kept: {}", e.getMessage());
                historyIsDamaged = true;
                known = new ReadingHistory(Map.of());
            }
            history = known;
        }
        return known;
    }

    void save() {
        saved = Instant.now();
        try {
            if (history != null && !historyIsDamaged) {
                store.get().save(history());
            }
        } catch (StoreException e) {
            LOG.warn("Readings are not kept: {}", e.getMessage());
        }
    }

    /** Notes what a change has made so. An undo to Default leaves nothing to want. */
    void record(JournalEntry entry) {
        List<GpuOrder> done = entry.lines().stream()
                .filter(line -> line.progress() == JournalEntry.Progress.DONE)
                .map(JournalEntry.Line::step)
                .filter(Step.OnGpus.class::isInstance)
                .map(step -> ((Step.OnGpus) step).order(false))
                .toList();
        if (!done.isEmpty()) {
            done.forEach(order -> scans.remove(order.node()));
            try {
                store.get()
                        .changeWanted(old -> old.with(
                                done,
                                order -> entry.undoes() == null
                                        || !order.goal().equals(GpuGoal.of(ComputeMode.DEFAULT))));
            } catch (ExplainedException e) {
                throw new ClusterException(
                        ClusterException.Kind.COMMAND,
                        "The change was made (journal entry " + entry.id() + "), but could not be noted as wanted. "
                                + e.getMessage(),
                        e);
            }
            readWanted();
        }
    }

    /** What an undone change wanted is wanted no more, even of cards that the undo had to leave alone. */
    void forget(JournalEntry undone) {
        List<GpuOrder> orders = undone.steps(Step.OnGpus.class).stream()
                .map(step -> step.order(false))
                .toList();
        if (!Collections.disjoint(orders, wanted.orders())) {
            store.get()
                    .changeWanted(old -> new WantedSettings(old.orders().stream()
                            .filter(order -> !orders.contains(order))
                            .toList()));
            readWanted();
        }
    }

    public Wish.SetGpus reapply(Cluster cluster, Collection<String> nodes, Wish.SetGpus.Busy busy) {
        return Wish.SetGpus.reapplying(
                readWanted().orders().stream()
                        .filter(order -> cluster.node(order.node()).isPresent()
                                && (nodes.isEmpty() || nodes.contains(order.node())))
                        .toList(),
                busy);
    }

    /** A systemd unit for each of the nodes that has wanted settings, by its path in an export. No nodes stands for all. */
    public Map<String, String> bootUnits(Collection<String> nodes) {
        Map<String, String> units = new TreeMap<>();
        readWanted().byNode().forEach((node, orders) -> {
            if (nodes.isEmpty() || nodes.contains(node)) {
                units.put(node + "/gresdeck-gpu-settings.service", GpuCommands.bootUnit(node, orders));
            }
        });
        if (units.isEmpty()) {
            throw new BadInputException("No GPU settings are wanted there yet. Set a compute mode or start MPS first.");
        }
        return units;
    }
}
