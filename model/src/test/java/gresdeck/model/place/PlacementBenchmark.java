package gresdeck.model.place;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Answer;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times one placement on 10,000 nodes that are partly full, beside a frame at 30 Hz. */
final class PlacementBenchmark {
    private static final double FRAME_MILLIS = 1000.0 / 30;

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
        measure("flat", pool, random);
        measure(
                "under 500 leaf switches",
                pool.with(new SchedulerFacts(
                        Answer.unknown(""),
                        Answer.unknown(""),
                        Answer.unknown(""),
                        Answer.of(tree(pool)),
                        Answer.of(Map.of()),
                        node -> Optional.empty())),
                random);
    }

    /** 20 nodes to a leaf, and 25 leaves to a spine. */
    private static Topology tree(Pool pool) {
        List<String> names = Node.names(pool.cluster().nodes());
        Stream<String> leaves = IntStream.range(0, 500)
                .mapToObj(i -> "SwitchName=leaf" + i + " Nodes=" + Hostlist.fold(names.subList(20 * i, 20 * i + 20)));
        Stream<String> spines = IntStream.range(0, 20)
                .mapToObj(i -> "SwitchName=spine" + i + " Switches=leaf[" + 25 * i + "-" + (25 * i + 24) + "]");
        return Topology.parse(
                Stream.concat(leaves, spines).collect(joining("\n", "", "\nSwitchName=core Switches=spine[0-19]")));
    }

    private static void measure(String label, Pool pool, Random random) {
        double[] millis = new double[1500];
        for (int i = 0; i < millis.length; i++) {
            Request request = MadeUpCluster.request(random);
            long start = System.nanoTime();
            Prediction.of(pool, request);
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        double[] warm = DoubleStream.of(millis).skip(500).sorted().toArray();
        System.out.printf(
                Locale.ROOT,
                "one placement on 10,000 nodes, %s, in frames at 30 Hz: median %.2f, 95th percentile %.2f%n",
                label,
                warm[500] / FRAME_MILLIS,
                warm[950] / FRAME_MILLIS);
    }
}
