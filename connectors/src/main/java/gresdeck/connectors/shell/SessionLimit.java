package gresdeck.connectors.shell;

import gresdeck.connectors.Threads;
import gresdeck.model.access.ClusterException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Keeps the commands on one connection within sshd's MaxSessions, which shows only by a refused session. */
final class SessionLimit {
    /** sshd allows ten sessions on a connection unless told otherwise. */
    private static final int AT_FIRST = 6;

    private static final int TRIES = 20;
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Connection connection;
    private final Semaphore free = new Semaphore(AT_FIRST, true);
    private final AtomicInteger limit = new AtomicInteger(AT_FIRST);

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
                    // The refused permit is never given back.
                    free.acquireUninterruptibly();
                } else {
                    waitAlone(++refusals);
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

    /** sshd counts a session until its program has ended, which one that has timed out may never do. */
    private void waitAlone(int refusals) {
        if (refusals < TRIES) {
            Threads.pause(PAUSE);
        } else if (refusals == TRIES) {
            connection.disconnect();
        } else {
            throw new ClusterException(
                    ClusterException.Kind.SHELL,
                    connection.host()
                            + " takes the login but refuses every session, as sshd does when MaxSessions is 0 or used up. Have that raised, or connect to another host with scontrol.");
        }
    }
}
