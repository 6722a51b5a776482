package gresdeck.model.place;

import java.util.Locale;
import java.util.Random;
import java.util.stream.DoubleStream;

/** Times one placement on 10,000 nodes that are partly full, beside a frame at 60 Hz. */
final class PlacementBenchmark {
    private static final double FRAME_MILLIS = 1000.0 / 60;

    private PlacementBenchmark() {}

    public static void main(String[] arguments) {
        Random random = new Random(1);
        Pool pool = MadeUpCluster.pool(random, 10_000, 10);
        for (int job = 0; job < 60; job++) {
            pool = pool.withAllocations(Allocator.place(
                            pool,
                            Request.parse("-N" + (100 + random.nextInt(400)) + " --gres=gpu:" + (1 + job % 2) + " -c"
                                    + (1 + job % 3)))
                    .allocations());
        }
        double[] millis = new double[1500];
        for (int i = 0; i < millis.length; i++) {
            Request request = MadeUpCluster.request(random);
            long start = System.nanoTime();
            Allocator.place(pool, request);
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        double[] warm = DoubleStream.of(millis).skip(500).sorted().toArray();
        System.out.printf(
                Locale.ROOT,
                "one placement on 10,000 nodes, in frames at 60 Hz: median %.2f, 95th percentile %.2f%n",
                warm[500] / FRAME_MILLIS,
                warm[950] / FRAME_MILLIS);
    }
}
