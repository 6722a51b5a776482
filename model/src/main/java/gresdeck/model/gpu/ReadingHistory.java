package gresdeck.model.gpu;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The latest readings of each GPU, oldest first. The larger the cluster, the fewer are kept for each. */
public final class ReadingHistory {
    public static final List<Metric> KEPT = List.of(Metric.LOAD, Metric.MEMORY_USED, Metric.TEMPERATURE, Metric.POWER);
    private static final int MOST_PER_GPU = 120;
    private static final int MOST_IN_ALL = 300_000;

    /** The values are those of {@link #KEPT}, rounded, with -1 for one that is not known. */
    public record Sample(long epochSecond, List<Integer> values) {
        public static Sample of(NodeScan scan, ResolvedGpu gpu) {
            return new Sample(
                    scan.at().getEpochSecond(),
                    KEPT.stream()
                            .map(metric -> (int) Math.round(gpu.metric(metric).orElse(-1)))
                            .toList());
        }

        public int load() {
            return values.get(KEPT.indexOf(Metric.LOAD));
        }
    }

    private final Map<String, List<Sample>> series = new HashMap<>();

    public ReadingHistory(Map<String, List<Sample>> stored) {
        stored.forEach((key, samples) -> series.put(key, new ArrayList<>(samples)));
    }

    public synchronized void add(NodeScan scan) {
        for (ResolvedGpu gpu :
                scan.gpus().stream().filter(one -> one.card() != null).toList()) {
            List<Sample> samples = series.computeIfAbsent(scan.node() + "/" + gpu.index(), key -> new ArrayList<>());
            samples.add(Sample.of(scan, gpu));
            samples.subList(0, Math.max(0, samples.size() - keptEach(series.size())))
                    .clear();
        }
    }

    public synchronized List<Sample> of(String node, int index) {
        return List.copyOf(series.getOrDefault(node + "/" + index, List.of()));
    }

    public static int keptEach(int gpus) {
        return Math.max(3, Math.min(MOST_PER_GPU, MOST_IN_ALL / Math.max(1, gpus)));
    }
}
