package gresdeck.app.ui.common;

import static java.util.stream.Collectors.toSet;

import gresdeck.app.console.GpuWatch;
import gresdeck.app.console.Session;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.NodeScan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.DoubleProperty;
import javafx.beans.property.IntegerProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleDoubleProperty;
import javafx.beans.property.SimpleIntegerProperty;

/** Keeps the readings of whatever is on screen fresh, and runs scans of the whole cluster. */
public final class Readings {
    private static final int TICKS_BETWEEN_POLLS = 2;
    private static final Duration BETWEEN_SCANS = Duration.ofMinutes(10);

    /** Goes up whenever there is something new to show. */
    public final IntegerProperty edition = new SimpleIntegerProperty();
    /** From 0 to 1 during a scan of all nodes, and negative otherwise. */
    public final DoubleProperty progress = new SimpleDoubleProperty(-1);

    public final BooleanProperty repeating = new SimpleBooleanProperty();

    private final Workspace workspace;
    private final List<Supplier<Collection<String>>> onScreen = new ArrayList<>();
    private final AtomicBoolean changed = new AtomicBoolean();
    private AtomicBoolean scanning = new AtomicBoolean();
    private Map<String, List<GpuOrder>> wanted = Map.of();
    private Instant nextScan = Instant.MIN;

    Readings(Workspace workspace) {
        this.workspace = workspace;
        workspace.link.session().addListener((property, before, after) -> {
            stopScan();
            wanted = Map.of();
            after.ifPresent(session -> session.gpus().onChange(this::announce));
        });
        workspace.link.cluster().addListener((property, before, after) -> {
            if (before.isEmpty()) {
                reloadWanted();
            }
        });
        workspace.now.addListener((property, before, now) -> {
            if (now.getEpochSecond() % TICKS_BETWEEN_POLLS == 0) {
                poll();
            }
            if (repeating.get() && now.isAfter(nextScan)) {
                scanAll(true);
            }
        });
        workspace.selection.addListener((property, before, after) -> Platform.runLater(this::poll));
    }

    /** However many nodes answer meanwhile, the screens are told a few times a second. */
    private void announce() {
        if (!changed.getAndSet(true)) {
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Platform::runLater)
                    .execute(() -> {
                        changed.set(false);
                        wanted = watch().map(watch -> watch.wanted().byNode()).orElse(Map.of());
                        edition.set(edition.get() + 1);
                    });
        }
    }

    public Optional<GpuWatch> watch() {
        return workspace.link.session().get().map(Session::gpus).filter(GpuWatch::isAvailable);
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
                .filter(order -> order.isAboutMode() && order.goal().mode() == ComputeMode.PROHIBITED)
                .map(GpuOrder::node)
                .toList();
    }

    public boolean isAnythingWanted() {
        return !wanted.isEmpty();
    }

    public void reloadWanted() {
        watch().ifPresent(watch -> workspace.background.perform(watch::readWanted, () -> {}, workspace.notices::warn));
    }

    /** Adds a source of the nodes whose readings are in view. */
    public void pollWhile(Supplier<Collection<String>> nodesInView) {
        onScreen.add(nodesInView);
    }

    private void poll() {
        Set<String> nodes =
                onScreen.stream().flatMap(source -> source.get().stream()).collect(toSet());
        if (!nodes.isEmpty() && workspace.link.failure().get().isEmpty()) {
            watch().ifPresent(watch -> workspace
                    .cluster()
                    .ifPresent(cluster -> workspace.background.perform(
                            () -> watch.poll(cluster, nodes), () -> {}, workspace.notices::warn)));
        }
    }

    public void scanAll(boolean gently) {
        if (progress.get() >= 0 || workspace.link.failure().get().isPresent()) {
            return;
        }
        watch().ifPresent(watch -> workspace.cluster().ifPresent(cluster -> {
            AtomicBoolean mine = new AtomicBoolean(true);
            AtomicInteger begun = new AtomicInteger();
            double total = Math.max(
                    1, cluster.nodes().stream().filter(GpuWatch::isReadable).count());
            Runnable end = () -> {
                if (mine.get()) {
                    stopScan();
                }
            };
            scanning = mine;
            progress.set(0);
            workspace.background.perform(
                    () -> watch.scanAll(cluster, gently, () -> {
                        double share = begun.getAndIncrement() / total;
                        Platform.runLater(() -> {
                            if (mine.get()) {
                                progress.set(share);
                            }
                        });
                        return mine.get();
                    }),
                    end,
                    message -> {
                        end.run();
                        workspace.notices.warn(message);
                    });
        }));
    }

    public void stopScan() {
        scanning.set(false);
        progress.set(-1);
        nextScan = Instant.now().plus(BETWEEN_SCANS);
    }
}
