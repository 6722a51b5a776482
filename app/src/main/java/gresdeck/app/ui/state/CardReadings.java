package gresdeck.app.ui.state;

import static java.util.stream.Collectors.toSet;

import gresdeck.app.console.GpuWatch;
import gresdeck.app.console.Session;
import gresdeck.app.ui.tasks.Background;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javafx.beans.property.DoubleProperty;
import javafx.beans.property.IntegerProperty;
import javafx.beans.property.SimpleDoubleProperty;
import javafx.beans.property.SimpleIntegerProperty;

/** Keeps the card readings fresh: those of all nodes by rounds, and those of the nodes on screen more often. */
public final class CardReadings {
    private static final int SECONDS_BETWEEN_POLLS = 2;

    /** Increases whenever there is something new to show. */
    public final IntegerProperty revision = new SimpleIntegerProperty();

    /** From 0 to 1 during a scan of all nodes, and negative otherwise. */
    public final DoubleProperty progress = new SimpleDoubleProperty(-1);

    private final ClusterConnection connection;
    private final Background background;
    private final Clock clock;
    private final Executor delayedUi;
    private final List<Supplier<Collection<String>>> onScreen = new ArrayList<>();
    private final AtomicBoolean updatePending = new AtomicBoolean();
    private AtomicBoolean scanRunning = new AtomicBoolean();
    private Map<String, List<GpuOrder>> wanted = Map.of();

    /** Changes are announced through {@code delayedUi}, so that many of them make one update. */
    public CardReadings(ClusterConnection connection, Background background, Clock clock, Executor delayedUi) {
        this.connection = connection;
        this.background = background;
        this.clock = clock;
        this.delayedUi = delayedUi;
        connection.sessionProperty().subscribe((before, after) -> {
            stopScan();
            wanted = Map.of();
            after.ifPresent(session -> session.gpus().onChange(this::announce));
        });
        connection.clusterProperty().subscribe((before, after) -> {
            if (before.isEmpty()) {
                reloadWanted();
            }
        });
    }

    /** Call it every second. */
    public void tick() {
        Instant now = clock.instant();
        if (now.getEpochSecond() % SECONDS_BETWEEN_POLLS == 0) {
            poll();
            if (connection.failure().isEmpty()) {
                connection.ifRead((session, cluster) -> session.rounds().start(cluster));
            }
        }
    }

    private void announce() {
        if (!updatePending.getAndSet(true)) {
            delayedUi.execute(() -> {
                updatePending.set(false);
                wanted = connection
                        .session()
                        .map(session -> session.wanted().last().byNode())
                        .orElse(Map.of());
                revision.set(revision.get() + 1);
            });
        }
    }

    /** Empty for saved output, which has no cards to read. */
    public Optional<GpuWatch> watch() {
        return connection.session().map(Session::gpus).filter(GpuWatch::isAvailable);
    }

    public Optional<NodeScan> of(String node) {
        return watch().flatMap(watch -> watch.latest(node));
    }

    public List<GpuOrder> wantedOn(String node) {
        return wanted.getOrDefault(node, List.of());
    }

    List<String> wantedProhibited() {
        return wanted.values().stream()
                .flatMap(List::stream)
                .filter(order -> order.goal().equals(GpuGoal.of(ComputeMode.PROHIBITED)))
                .map(GpuOrder::node)
                .toList();
    }

    public boolean isAnythingWanted() {
        return !wanted.isEmpty();
    }

    public void reloadWanted() {
        connection.session().ifPresent(session -> background.perform(session.wanted()::read));
    }

    /** Adds a supplier of nodes to keep fresh. It is asked at each poll. */
    public void pollWhile(Supplier<Collection<String>> nodesInView) {
        onScreen.add(nodesInView);
    }

    public void poll() {
        Set<String> nodes =
                onScreen.stream().flatMap(source -> source.get().stream()).collect(toSet());
        if (!nodes.isEmpty()) {
            ifReachable((watch, cluster) -> background.perform(() -> watch.poll(cluster, nodes)));
        }
    }

    private void ifReachable(BiConsumer<GpuWatch, Cluster> action) {
        if (connection.failure().isEmpty()) {
            watch().ifPresent(watch -> connection.cluster().ifPresent(cluster -> action.accept(watch, cluster)));
        }
    }

    public boolean isScanning() {
        return progress.get() >= 0;
    }

    /** Reads every node now, and lets the rounds go on after a refused login. */
    public void scanAll() {
        if (!isScanning()) {
            ifReachable(this::startScan);
        }
    }

    private void startScan(GpuWatch watch, Cluster cluster) {
        AtomicBoolean running = new AtomicBoolean(true);
        AtomicInteger begun = new AtomicInteger();
        long readable = cluster.nodes().stream().filter(GpuWatch::isReadable).count();
        BooleanSupplier beforeEachNode = () -> {
            double share = (double) begun.getAndIncrement() / Math.max(1, readable);
            background.onUiThread(() -> progress.set(running.get() ? share : progress.get()));
            return running.get();
        };
        Runnable end = () -> {
            if (running.get()) {
                stopScan();
            }
        };
        scanRunning = running;
        progress.set(0);
        background.perform(() -> watch.scanAll(cluster, beforeEachNode), end, message -> {
            end.run();
            background.warn(message);
        });
    }

    public void stopScan() {
        scanRunning.set(false);
        progress.set(-1);
    }
}
