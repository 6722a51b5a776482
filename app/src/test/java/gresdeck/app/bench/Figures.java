package gresdeck.app.bench;

import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;

/** Times things and prints the figures. */
public final class Figures {
    private Figures() {}

    public static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    public static double median(int runs, DoubleSupplier measure) {
        return DoubleStream.generate(measure).limit(runs).sorted().toArray()[runs / 2];
    }

    public static double heapMiB() {
        // The second run takes what the first one's cleaners have let go.
        for (int run = 0; run < 2; run++) {
            ManagementFactory.getMemoryMXBean().gc();
            LockSupport.parkNanos(200_000_000);
        }
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1048576.0;
    }

    public static void ratio(String what, double ours, double theirs, String unit, String target) {
        System.out.printf(
                Locale.ROOT,
                "%s: %.2f (%.2f %s against %.2f %s; %s)%n",
                what,
                ours / theirs,
                ours,
                unit,
                theirs,
                unit,
                target);
    }
}
