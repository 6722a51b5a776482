package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.concurrent.Parallel;
import gresdeck.connectors.shell.Hosts;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.doctor.DoctorInput;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The latest GPU scans of one cluster. Calls that scan nodes block. */
public final class GpuWatch {

    private static final Duration FRESH = Duration.ofSeconds(15);
    /** Each scan of a node whose nvidia-smi hangs may leave a process behind. */
    private static final Duration AFTER_FAILURE = Duration.ofMinutes(10);

    /** Each scan reinitialises the driver on every idle GPU. */
    private static final Duration WITHOUT_PERSISTENCE = Duration.ofMinutes(5);

    private static final int MOST_POLLED = 48;
    private static final int GENTLE_FAN_OUT = 2;

    private final ClusterSource source;
    private final Clock clock;
    private final CardRecords records;
    private final Recorder recorder;
    private final Map<String, NodeScan> scans = new ConcurrentHashMap<>();
    private final Set<String> polling = ConcurrentHashMap.newKeySet();
    private volatile Runnable listener = () -> {};
    private volatile Consumer<String> progress = text -> {};

    private volatile @Nullable ReadingHistory history;

    GpuWatch(ClusterSource source, Recorder recorder, CardRecords records, Clock clock) {
        this.records = records;
        this.clock = clock;
        this.source = source;
        this.recorder = recorder;
    }

    /** False for saved output, which has no nodes to ask. */
    public boolean isAvailable() {
        return source.gpus().isPresent();
    }

    public void onChange(Runnable action) {
        listener = action;
    }

    /** It is told how far a scan is, and gets an empty text at the end. */
    public void onProgress(Consumer<String> action) {
        progress = action;
    }

    public Optional<NodeScan> latest(String node) {
        return Optional.ofNullable(scans.get(node));
    }

    public List<ReadingHistory.Sample> samples(String node, int index) {
        ReadingHistory known = history;
        return known == null ? List.of() : known.of(node, index);
    }

    DoctorInput.Cards seen(Optional<WantedSettings> wanted, Duration idleAfter) {
        return new DoctorInput.Cards(
                Map.copyOf(scans),
                isAvailable() ? history() : new ReadingHistory(Map.of()),
                wanted,
                idleAfter,
                isAvailable() ? records.since(clock.instant().minus(DoctorInput.Cards.RECENT)) : List.of());
    }

    /** Scans the named nodes that are due, oldest scan first. */
    public void poll(Cluster cluster, Collection<String> names) {
        Function<Node, Instant> due = node -> latest(node.name())
                .map(scan -> scan.at().plus(pauseAfter(scan)))
                .orElse(Instant.MIN);
        List<Node> nodes = names.stream()
                .flatMap(name -> cluster.node(name).stream())
                .filter(node -> isReadable(node) && due.apply(node).isBefore(clock.instant()))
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

    /** Scans every powered-up node. Calls {@code goOn} before each, so callers can cancel or count progress. */
    public void scanAll(Cluster cluster, boolean gently, BooleanSupplier goOn) {
        read(
                cluster,
                cluster.nodes().stream()
                        .filter(node -> isReadable(node)
                                && (!gently
                                        || latest(node.name())
                                                .filter(scan -> scan.has(ScanFault.Kind.TOOL_HANGS))
                                                .isEmpty()))
                        .toList(),
                gently ? GENTLE_FAN_OUT : Hosts.FAN_OUT,
                false,
                goOn);
    }

    /** Scans the nodes now, using no cached data. */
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
                                node.name(),
                                clock.instant(),
                                ScanFault.Kind.UNREACHABLE,
                                "It is down or powered down, so it was not asked."))));
        return inOrder;
    }

    private Map<String, NodeScan> read(
            Cluster cluster, List<Node> nodes, int atOnce, boolean thorough, BooleanSupplier goOn) {
        Map<String, NodeScan> found = new ConcurrentHashMap<>();
        source.gpus()
                .ifPresent(gpus -> Parallel.each(nodes, atOnce, node -> {
                    if (goOn.getAsBoolean()) {
                        NodeScan scan = records.completed(node, gpus.scan(cluster, node, thorough));
                        found.put(node.name(), scan);
                        scans.put(node.name(), scan);
                        history().add(scan);
                        listener.run();
                        progress.accept(
                                "Reading the cards: " + found.size() + " of " + Words.count(nodes.size(), "node"));
                    }
                }));
        progress.accept("");
        records.add(cluster, found.values());
        recorder.add(cluster, found.values());
        return found;
    }

    private synchronized ReadingHistory history() {
        ReadingHistory known = history;
        if (known == null) {
            known = recorder.recentReadings();
            history = known;
        }
        return known;
    }

    /** Forgets a scan that a change has outdated. */
    void forget(String node) {
        scans.remove(node);
    }

    void notifyListener() {
        listener.run();
    }
}
