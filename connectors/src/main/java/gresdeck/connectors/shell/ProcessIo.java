package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import gresdeck.connectors.concurrent.Threads;
import gresdeck.model.access.ClusterException;
import gresdeck.model.text.Times;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.LoggerFactory;

/** Writes to a running program and collects both of its outputs, within limits of time and size. */
final class ProcessIo {
    private static final int MAX_BYTES =
            (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4);
    private static final int MAX_ERROR_BYTES = 4 << 20;
    private static final ExecutorService THREADS = Threads.asNeeded("pump");

    private ProcessIo() {}

    static void inBackground(Runnable task) {
        THREADS.execute(task);
    }

    /** The result's status is always 0; the caller must get the real one. */
    static Output run(
            String host, OutputStream stdin, InputStream stdout, InputStream stderr, byte[] input, Duration timeout)
            throws IOException {
        long deadline = System.nanoTime() + timeout.toNanos();
        CompletionService<byte[]> readers = new ExecutorCompletionService<>(THREADS);
        Future<byte[]> out = readers.submit(() -> readAll(stdout, MAX_BYTES));
        Future<byte[]> err = readers.submit(() -> readAll(stderr, MAX_ERROR_BYTES));
        THREADS.execute(() -> {
            try (stdin) {
                stdin.write(input);
                stdin.flush();
            } catch (IOException e) {
                LoggerFactory.getLogger(ProcessIo.class).debug("{} did not take all of its input", host, e);
            }
        });
        try {
            // Either stream may exceed the size limit.
            requireNonNullElse(readers.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS), out)
                    .get(0, TimeUnit.SECONDS);
            byte[] printed = out.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            return new Output(
                    0, printed, new String(err.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS), UTF_8));
        } catch (TimeoutException e) {
            throw new ClusterException(
                    ClusterException.Kind.SHELL,
                    "A command on " + host + " gave no answer within " + Times.span(timeout) + ".",
                    e);
        } catch (ExecutionException e) {
            throw new IOException(requireNonNullElse(e.getCause(), e).getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ClusterException(ClusterException.Kind.SHELL, "The wait for " + host + " was cancelled.", e);
        } finally {
            out.cancel(true);
            err.cancel(true);
        }
    }

    private static byte[] readAll(InputStream stream, int limit) throws IOException {
        byte[] bytes = stream.readNBytes(limit);
        if (bytes.length == limit) {
            throw new IOException("the reply is longer than " + (limit >> 20) + " MiB, the most that Gresdeck reads");
        }
        return bytes;
    }
}
