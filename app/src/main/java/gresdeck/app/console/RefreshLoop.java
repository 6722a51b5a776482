package gresdeck.app.console;

import gresdeck.connectors.concurrent.Threads;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Rereads the cluster periodically, limiting the load on slurmctld. */
public final class RefreshLoop implements AutoCloseable {
    /** Called from the loop's thread, or from whichever thread read the cluster. */
    public interface Listener {
        void read(Cluster cluster);

        /** {@code nextTry} is null if there is no automatic retry. */
        void failed(Throwable failure, @Nullable Instant nextTry);
    }

    private static final Duration FIRST_RETRY = Duration.ofSeconds(5);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);
    /** The controller is kept busy at most about a tenth of the time. */
    private static final int REST_FACTOR = 10;

    private final Session session;
    private final Listener listener;
    private final Semaphore wakeUp = new Semaphore(0);
    private final EarlyRefresh returns = new EarlyRefresh();
    private volatile Instant earlyReading = Instant.MAX;
    private volatile Duration lastTook = Duration.ZERO;
    private volatile boolean closed;

    public RefreshLoop(Session session, Listener listener) {
        this.session = session;
        this.listener = listener;
    }

    /** Reuses a first read that is already running. */
    @SuppressWarnings("ThreadPriorityCheck") // Nothing relies on it.
    public void start() {
        session.reader().onReading(this::read);
        Thread thread = Threads.named("refresh").newThread(this::loop);
        // On a small machine, drawing takes priority.
        thread.setPriority(Thread.MIN_PRIORITY);
        thread.start();
    }

    private void read(Cluster cluster) {
        earlyReading = returns.after(cluster)
                .map(pause -> session.timing().now().plus(pause).plus(lastTook))
                .orElse(Instant.MAX);
        listener.read(cluster);
        session.recorder().addInBackground(cluster);
    }

    public void refreshNow() {
        wakeUp.release();
    }

    private void loop() {
        int failures = 0;
        boolean connected = false;
        while (!closed) {
            Duration pause;
            long started = System.nanoTime();
            try {
                session.reader().readUnlessPrefetched();
                // The first reading includes logging in, and perhaps a person typing.
                Duration took = connected ? Duration.ofNanos(System.nanoTime() - started) : Duration.ZERO;
                pause = session.profile().kind() == Profile.Kind.FILES
                        ? null
                        : afterSuccess(Duration.ofSeconds(session.profile().refreshSeconds()), took);
                lastTook = took;
                failures = 0;
                connected = true;
            } catch (RuntimeException | OutOfMemoryError e) {
                pause = e instanceof ClusterException known && known.isWorthRetrying()
                        ? afterFailure(++failures)
                        : null;
                connected = false;
                earlyReading = Instant.MAX;
                listener.failed(e, pause == null ? null : session.timing().now().plus(pause));
            }
            rest(pause);
        }
    }

    static Duration afterSuccess(Duration interval, Duration took) {
        return Collections.max(List.of(interval, took.multipliedBy(REST_FACTOR)));
    }

    static Duration afterFailure(int failures) {
        return Collections.min(List.of(LONGEST_RETRY, FIRST_RETRY.multipliedBy(1L << Math.min(failures - 1, 10))));
    }

    /** Uses the wall clock, so that a laptop refreshes on waking from sleep. */
    private void rest(@Nullable Duration pause) {
        Instant until = pause == null ? Instant.MAX : session.timing().now().plus(pause);
        try {
            boolean woken = false;
            while (!woken
                    && session.timing().now().isBefore(until)
                    && session.timing().now().isBefore(earlyReading)) {
                woken = wakeUp.tryAcquire(1, TimeUnit.SECONDS);
            }
            wakeUp.drainPermits();
        } catch (InterruptedException e) {
            closed = true;
        }
    }

    @Override
    public void close() {
        closed = true;
        wakeUp.release();
    }
}
