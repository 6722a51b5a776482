package gresdeck.app.console;

import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.history.HistoryStore;
import gresdeck.connectors.history.StateWriter;
import gresdeck.connectors.store.GpuStore;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.text.ExplainedException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Writes readings into the record of the past. A store that cannot be used stops nothing else. */
public final class Recorder {
    private static final Duration BETWEEN_TIDYING = Duration.ofHours(1);

    /** The first reading waits, so that loading SQLite does not slow the window's start. */
    private static final Executor SOON =
            CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS, Threads.asNeeded("record"));

    private final Supplier<HistoryStore> store;
    private final Supplier<GpuStore> olderReadings;
    private final Profile profile;
    private final Clock clock;
    private final List<Cluster> pending = new ArrayList<>();
    private final Object writing = new Object();
    private @Nullable StateWriter writer;
    private Instant nextTidying = Instant.MIN;
    private volatile String problem = "";
    private volatile boolean closed;

    Recorder(Supplier<HistoryStore> store, Supplier<GpuStore> olderReadings, Profile profile, Clock clock) {
        this.store = store;
        this.olderReadings = olderReadings;
        this.profile = profile;
        this.clock = clock;
    }

    /** Why the last write failed; empty if it did not. */
    public String problem() {
        return problem;
    }

    void addInBackground(Cluster reading) {
        if (profile.kind() != Profile.Kind.FILES) {
            synchronized (pending) {
                // A store that hangs must not keep every reading in memory.
                if (pending.size() > 2) {
                    pending.remove(1);
                }
                pending.add(reading);
            }
            SOON.execute(this::flush);
        }
    }

    void add(Cluster reading) {
        addInBackground(reading);
        flush();
    }

    private void flush() {
        synchronized (writing) {
            List<Cluster> readings;
            synchronized (pending) {
                readings = List.copyOf(pending);
                pending.clear();
            }
            if (!readings.isEmpty() && !closed) {
                write(() -> {
                    writer = writer == null ? store.get().newWriter() : writer;
                    writer.add(readings, profile.readingHoldsFor());
                });
            }
        }
    }

    void add(Cluster cluster, Collection<NodeScan> scans) {
        if (!scans.isEmpty()) {
            write(() -> store.get().readings().add(cluster, scans));
        }
    }

    private void write(Runnable change) {
        synchronized (writing) {
            try {
                change.run();
                long bound = (long) profile.site().historyMiB() << 20;
                if (clock.instant().isAfter(nextTidying) || store.get().bytes() > bound) {
                    nextTidying = clock.instant().plus(BETWEEN_TIDYING);
                    store.get().tidy(clock.instant(), bound);
                }
                problem = "";
            } catch (ExplainedException e) {
                note(e);
            }
        }
    }

    ReadingHistory recentReadings() {
        try {
            return store.get().readings().recent(olderReadings.get()::readings);
        } catch (StoreException e) {
            note(e);
            return new ReadingHistory(Map.of());
        }
    }

    private void note(ExplainedException failure) {
        problem = "The past is not being recorded. " + failure.getMessage();
        LoggerFactory.getLogger(Recorder.class).warn(problem);
    }

    /** Waits for a write that is under way, and allows no other. */
    void close() {
        synchronized (writing) {
            closed = true;
        }
    }
}
