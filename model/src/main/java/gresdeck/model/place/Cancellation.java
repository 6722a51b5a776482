package gresdeck.model.place;

import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Lets a schedule be given up. An interrupt would do, but would also break off a command that the thread is running over SSH. */
public final class Cancellation {
    private static final ThreadLocal<BooleanSupplier> IS_CANCELLED = ThreadLocal.withInitial(() -> () -> false);

    private Cancellation() {}

    /** Empty if the work was playing a queue forward when the condition came true. */
    public static <T> Optional<T> unless(BooleanSupplier isCancelled, Supplier<T> work) {
        IS_CANCELLED.set(isCancelled);
        try {
            return Optional.of(work.get());
        } catch (CancellationException givenUp) {
            return Optional.empty();
        } finally {
            IS_CANCELLED.remove();
        }
    }

    static void check() {
        if (IS_CANCELLED.get().getAsBoolean() || Thread.currentThread().isInterrupted()) {
            throw new CancellationException();
        }
    }
}
