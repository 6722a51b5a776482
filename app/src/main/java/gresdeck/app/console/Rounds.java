package gresdeck.app.console;

import gresdeck.connectors.concurrent.Threads;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads the cards of every powered-up node again and again, in the background. The window and {@code watch} share it. */
public final class Rounds {
    private static final Duration SHORTEST = Duration.ofSeconds(40);
    private static final Duration LONGEST = Duration.ofMinutes(10);

    /** So that a large cluster's head node forwards only a few logins each second. */
    private static final Duration PER_NODE = Duration.ofMillis(300);

    /** Each batch is stored as it ends, and starts from the latest reading of Slurm. */
    private static final int BATCH = 64;

    private final GpuWatch gpus;
    private final Clock clock;
    private final boolean isOn;
    private final Executor threads = Threads.asNeeded("rounds");

    /** Nodes that failed last time have a lane of their own, since each may take a minute to fail again. */
    private final Map<Boolean, CompletableFuture<Void>> lanes = new HashMap<>();

    private volatile Cluster latest = Cluster.unknown();
    private volatile boolean closed;

    Rounds(GpuWatch gpus, Profile profile, Clock clock) {
        this.gpus = gpus;
        this.clock = clock;
        isOn = gpus.isAvailable() && !profile.site().noBackgroundScan();
    }

    public boolean isOn() {
        return isOn;
    }

    public void start(Cluster cluster) {
        start(cluster, LONGEST, Set::of);
    }

    /** Starts on the nodes that are due, and returns at once. The preferred ones go first. */
    synchronized void start(Cluster cluster, Duration longestPause, Supplier<Set<String>> preferred) {
        latest = cluster;
        for (boolean failedLast : isOn && gpus.refusal().isEmpty() ? List.of(false, true) : List.<Boolean>of()) {
            if (lanes.getOrDefault(failedLast, CompletableFuture.completedFuture(null))
                    .isDone()) {
                lanes.put(
                        failedLast,
                        CompletableFuture.runAsync(
                                        () -> read(due(cluster, failedLast, longestPause), preferred), threads)
                                .exceptionally(Rounds::log));
            }
        }
    }

    /** The nodes then show as unread or out of date. */
    private static @Nullable Void log(Throwable failure) {
        LoggerFactory.getLogger(Rounds.class).error("A round of the cards failed", failure);
        return null;
    }

    private List<String> due(Cluster cluster, boolean failedLast, Duration longestPause) {
        List<Node> readable =
                cluster.nodes().stream().filter(GpuWatch::isReadable).toList();
        Duration usual = Collections.max(List.of(SHORTEST, PER_NODE.multipliedBy(readable.size())));
        Instant now = clock.instant();
        return readable.stream()
                .filter(node -> gpus.latest(node.name())
                        .map(scan -> scan.problem().isEmpty() != failedLast
                                && (isOutdatedBy(node, scan)
                                        || !scan.at()
                                                .plus(pauseAfter(scan, node, usual, longestPause))
                                                .isAfter(now)))
                        .orElse(!failedLast))
                .map(Node::name)
                .sorted(Comparator.comparing(
                        name -> gpus.latest(name).map(NodeScan::at).orElse(Instant.MIN)))
                .toList();
    }

    private boolean isOutdatedBy(Node node, NodeScan scan) {
        return gpus.hasRestarted(node) && scan.at().plusSeconds(5).isBefore(clock.instant());
    }

    /** A node with jobs is read half as often. */
    private static Duration pauseAfter(NodeScan scan, Node node, Duration usual, Duration longest) {
        Duration wanted = Collections.min(
                List.of(longest, LONGEST, usual.multipliedBy(node.state().isBusy() ? 2 : 1)));
        return Collections.max(List.of(wanted, GpuWatch.leastPauseAfter(scan)));
    }

    private void read(List<String> due, Supplier<Set<String>> preferred) {
        Set<String> first = due.size() > BATCH ? preferred.get() : Set.of();
        List<String> names = due.stream()
                .sorted(Comparator.comparing(name -> !first.contains(name)))
                .toList();
        for (int from = 0; from < names.size() && !closed; from += BATCH) {
            gpus.refresh(latest, names.subList(from, Math.min(names.size(), from + BATCH)), () -> !closed);
        }
    }

    /** Begins no further node, and waits for those that are being read. */
    void finish() {
        close();
        List<CompletableFuture<Void>> running;
        synchronized (this) {
            running = List.copyOf(lanes.values());
        }
        running.forEach(CompletableFuture::join);
    }

    void close() {
        closed = true;
    }
}
