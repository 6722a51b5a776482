package gresdeck.connectors.concurrent;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Bounded fan-out. */
public final class Parallel {
    private Parallel() {}

    /** Waits for all items even if one throws, then rethrows the first exception. */
    public static <T> void each(Collection<T> items, int atOnce, Consumer<T> action) {
        ExecutorService pool =
                Executors.newFixedThreadPool(Math.max(1, Math.min(atOnce, items.size())), Threads.named("fan-out"));
        try {
            CompletableFuture.allOf(items.stream()
                            .map(item -> CompletableFuture.runAsync(() -> action.accept(item), pool))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            pool.shutdown();
        }
    }
}
