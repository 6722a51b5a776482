package gresdeck.connectors.shell;

import gresdeck.connectors.concurrent.Threads;
import gresdeck.model.access.ClusterException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Keeps one connection within sshd's MaxSessions, which is detected from refused sessions. */
final class SessionLimit {
    /** sshd allows ten sessions on a connection unless told otherwise. */
    private static final int INITIAL_LIMIT = 6;

    private static final int TRIES = 20;
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Connection connection;
    private final Semaphore free = new Semaphore(INITIAL_LIMIT, true);
    private final AtomicInteger limit = new AtomicInteger(INITIAL_LIMIT);

    SessionLimit(Connection connection) {
        this.connection = connection;
    }

    /**
     * Waits for a free session, which the caller must {@link #release}.
     *
     * @param attempt gives nothing if sshd refused the session, so that nothing has run
     */
    <T> T acquire(Supplier<Optional<T>> attempt) {
        free.acquireUninterruptibly();
        try {
            for (int refusals = 0; ; ) {
                Optional<T> result = attempt.get();
                if (result.isPresent()) {
                    return result.get();
                }
                if (limit.getAndUpdate(now -> Math.max(1, now - 1)) > 1) {
                    // Lower the limit by one permit for good.
                    free.acquireUninterruptibly();
                } else {
                    waitOrReconnect(++refusals);
                }
            }
        } catch (RuntimeException e) {
            release();
            throw e;
        }
    }

    void release() {
        free.release();
    }

    /** sshd counts a session until its program ends, and a timed-out program may never end. */
    private void waitOrReconnect(int refusals) {
        if (refusals < TRIES) {
            Threads.pause(PAUSE);
        } else if (refusals == TRIES) {
            connection.disconnect();
        } else {
            throw new ClusterException(
                    ClusterException.Kind.SHELL,
                    connection.host() + " takes the login but refuses every session, as sshd does when MaxSessions is 0"
                            + " or used up. Have that raised, or connect to another host with scontrol.");
        }
    }
}
