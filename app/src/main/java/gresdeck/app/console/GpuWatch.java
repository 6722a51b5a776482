package gresdeck.app.console;

import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.GpuAccess;
import gresdeck.connectors.concurrent.Parallel;
import gresdeck.connectors.shell.Hosts;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.doctor.DoctorInput;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.health.Faults;
import gresdeck.model.join.IdxTables;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The latest GPU scans of one cluster. Calls that scan nodes block. */
public final class GpuWatch {

    private static final Duration FRESH = Duration.ofSeconds(15);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(90);

    /** Each scan of such a node takes a long time. A host key is fixed only by an admin. */
    private static final Duration AFTER_HANG = Duration.ofMinutes(10);

    /** Each scan reinitialises the driver on every idle GPU. */
    private static final Duration WITHOUT_PERSISTENCE = Duration.ofMinutes(5);

    private static final int MOST_POLLED = 48;

    /** Each unknown host key may ask the admin a question. */
    private static final int MOST_HOST_KEY_FAILURES = 3;

    private enum Depth {
        /** The full report only if something has changed. */
        ROUTINE,
        FULL,
        /** With no cached data. */
        THOROUGH
    }

    private final ClusterSource source;
    private final Clock clock;
    private final CardRecords records;
    private final Recorder recorder;
    private final Map<String, NodeScan> scans = new ConcurrentHashMap<>();
    private final Set<String> polling = ConcurrentHashMap.newKeySet();
    private final Baselines baselines;
    private final Map<String, Optional<Instant>> slurmdStarts = new ConcurrentHashMap<>();
    private final AtomicInteger hostKeyFailures = new AtomicInteger();
    private volatile boolean hasLoggedIn;
    private volatile String refusal = "";
    private volatile Set<String> autoDetected = Set.of();
    private volatile Runnable listener = () -> {};
    private volatile Consumer<String> progress = text -> {};

    private volatile @Nullable ReadingHistory history;

    GpuWatch(ClusterSource source, Recorder recorder, CardRecords records, Baselines baselines, Clock clock) {
        this.baselines = baselines;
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

    /** Why no node is read unasked any more; empty while they are. More refused logins could lock the account. */
    public String refusal() {
        return refusal;
    }

    boolean hasRestarted(Node node) {
        return !slurmdStarts
                .getOrDefault(node.name(), Optional.empty())
                .equals(Optional.ofNullable(node.slurmdStart()));
    }

    void noteAutoDetected(Deployment files) {
        autoDetected = files.nodes().entrySet().stream()
                .filter(node -> !node.getValue().autoDetect().isEmpty())
                .map(Map.Entry::getKey)
                .collect(toSet());
    }

    /** A node's table holds until its slurmd restarts. */
    public IdxTables idxTables(Cluster cluster) {
        Map<String, IdxTable> tables = new HashMap<>();
        scans.forEach((name, scan) -> {
            if (scan.table().isDetected()
                    && cluster.node(name).filter(node -> !hasRestarted(node)).isPresent()) {
                tables.put(name, scan.table());
            }
        });
        return new IdxTables(tables, autoDetected);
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
        Function<String, Instant> due = name -> latest(name)
                .map(scan -> scan.at().plus(Collections.max(List.of(FRESH, leastPauseAfter(scan)))))
                .orElse(Instant.MIN);
        readUnasked(
                cluster,
                names.stream()
                        .filter(name ->
                                cluster.node(name).filter(GpuWatch::isReadable).isPresent()
                                        && due.apply(name).isBefore(clock.instant()))
                        .sorted(Comparator.comparing(due))
                        .limit(MOST_POLLED)
                        .toList(),
                Depth.FULL,
                () -> true);
    }

    /** One routine round over the named nodes. */
    public void refresh(Cluster cluster, List<String> names, BooleanSupplier goOn) {
        readUnasked(cluster, names, Depth.ROUTINE, goOn);
    }

    private void readUnasked(Cluster cluster, List<String> names, Depth depth, BooleanSupplier goOn) {
        List<Node> nodes = names.stream()
                .flatMap(name -> cluster.node(name).stream())
                .filter(node -> isReadable(node) && polling.add(node.name()))
                .toList();
        try {
            // Until one login has worked, the first node goes alone, so that a refusal is not repeated.
            int alone = hasLoggedIn ? 0 : Math.min(1, nodes.size());
            for (List<Node> part : List.of(nodes.subList(0, alone), nodes.subList(alone, nodes.size()))) {
                read(cluster, part, depth, () -> refusal.isEmpty() && goOn.getAsBoolean());
            }
        } finally {
            nodes.forEach(node -> polling.remove(node.name()));
        }
    }

    static Duration leastPauseAfter(NodeScan scan) {
        if (scan.has(ScanFault.Kind.TOOL_HANGS) || scan.has(ScanFault.Kind.HOST_KEY)) {
            return AFTER_HANG;
        }
        if (!scan.problem().isEmpty()) {
            return AFTER_FAILURE;
        }
        return scan.cards().stream().anyMatch(Card::persistenceOff) ? WITHOUT_PERSISTENCE : Duration.ZERO;
    }

    public static boolean isReadable(Node node) {
        return node.isAwake() && !node.gpus().isEmpty();
    }

    /** Scans every powered-up node. Calls {@code goOn} before each, so callers can cancel or count progress. */
    public void scanAll(Cluster cluster, BooleanSupplier goOn) {
        refusal = "";
        hostKeyFailures.set(0);
        read(cluster, cluster.nodes().stream().filter(GpuWatch::isReadable).toList(), Depth.FULL, goOn);
    }

    /** Scans the nodes now, using no cached data. */
    public Map<String, NodeScan> examine(Cluster cluster, List<Node> nodes) {
        if (!isAvailable()) {
            throw new BadInputException(
                    "This is saved output, so the cards cannot be asked. Connect to the cluster itself.");
        }
        Map<String, NodeScan> found =
                read(cluster, nodes.stream().filter(Node::isAwake).toList(), Depth.THOROUGH, () -> true);
        List<Node> peers = peersToRead(cluster, found.values());
        if (!peers.isEmpty()) {
            read(cluster, peers, Depth.FULL, () -> true);
            found.replaceAll((name, scan) -> compareAgain(cluster, scan));
        }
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

    /** Whether a port should be up shows only on like nodes, so a few of those are read once. */
    private List<Node> peersToRead(Cluster cluster, Collection<NodeScan> found) {
        Set<String> kinds = found.stream()
                .filter(scan -> !scan.interconnect().ports().isEmpty()
                        && baselines.peersOf(scan.node()).size() < 2)
                .flatMap(scan -> cluster.node(scan.node()).stream())
                .map(Node::gpuSummary)
                .collect(toSet());
        return kinds.stream()
                .flatMap(kind -> cluster.nodes().stream()
                        .filter(node -> isReadable(node)
                                && !scans.containsKey(node.name())
                                && !baselines.knows(node.name())
                                && node.gpuSummary().equals(kind))
                        .limit(3))
                .toList();
    }

    private Map<String, NodeScan> read(Cluster cluster, List<Node> nodes, Depth depth, BooleanSupplier goOn) {
        Map<String, NodeScan> found = new ConcurrentHashMap<>();
        if (nodes.isEmpty() || !isAvailable()) {
            return found;
        }
        GpuAccess gpus = source.gpus().orElseThrow();
        Set<String> firstReads = ConcurrentHashMap.newKeySet();
        baselines.reload();
        Parallel.each(nodes, Hosts.FAN_OUT, node -> {
            if (goOn.getAsBoolean()) {
                Optional<NodeScan> previous = latest(node.name());
                if (previous.isEmpty()) {
                    firstReads.add(node.name());
                }
                NodeScan read = previous.filter(unused -> depth == Depth.ROUTINE)
                        .map(scan -> gpus.refresh(cluster, node, scan))
                        .orElseGet(() -> gpus.scan(cluster, node, depth == Depth.THOROUGH));
                NodeScan scan = compare(node, records.completed(node, read), previous);
                noteLogin(scan);
                found.put(node.name(), scan);
                slurmdStarts.put(node.name(), Optional.ofNullable(node.slurmdStart()));
                // A slow routine read must not replace a scan that began after it.
                scans.merge(node.name(), scan, (old, now) -> old.at().isAfter(now.at()) ? old : now);
                history().add(scan);
                listener.run();
                if (depth != Depth.ROUTINE) {
                    progress.accept("Reading the cards: " + found.size() + " of " + Words.count(nodes.size(), "node"));
                }
            }
        });
        // The first nodes were compared before their like nodes had been read.
        found.replaceAll((name, scan) -> firstReads.contains(name) ? compareAgain(cluster, scan) : scan);
        listener.run();
        progress.accept("");
        baselines.save();
        records.add(cluster, found.values());
        recorder.add(cluster, found.values());
        return found;
    }

    private NodeScan compare(Node node, NodeScan scan, Optional<NodeScan> previous) {
        NodeScan compared = baselines.compare(scan, previous);
        return Faults.ofRegistration(node)
                .map(fault -> compared.with(
                        compared.interconnect(),
                        Stream.concat(compared.compared().stream(), Stream.of(fault))
                                .toList()))
                .orElse(compared);
    }

    private NodeScan compareAgain(Cluster cluster, NodeScan scan) {
        // A node that is about to be added is not in the cluster yet.
        Node node = cluster.node(scan.node()).orElseGet(() -> Node.unreported(scan.node()));
        NodeScan compared = compare(node, scan, Optional.of(scan));
        scans.replace(scan.node(), scan, compared);
        return compared;
    }

    private void noteLogin(NodeScan scan) {

        int failures = scan.has(ScanFault.Kind.HOST_KEY) ? hostKeyFailures.incrementAndGet() : 0;
        if (scan.has(ScanFault.Kind.LOGIN_REFUSED) || failures >= MOST_HOST_KEY_FAILURES) {
            refusal = scan.problem();
        } else if (!scan.isUnreached()) {
            hasLoggedIn = true;
            hostKeyFailures.set(0);
        }
    }

    /** From now on, the links and ports that the nodes have up are the ones that they should have. */
    void acceptLinks(List<String> nodes) {
        baselines.confirm(nodes);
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
