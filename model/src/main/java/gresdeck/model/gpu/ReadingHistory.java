package gresdeck.model.gpu;

import static java.util.stream.Collectors.toMap;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The latest readings of each GPU, oldest first. The larger the cluster, the fewer are kept for each. */
public final class ReadingHistory {
    public static final List<Metric> KEPT = List.of(Metric.LOAD, Metric.MEMORY_USED, Metric.TEMPERATURE, Metric.POWER);
    private static final int MOST_PER_GPU = 120;
    private static final int MOST_IN_ALL = 300_000;

    /** The values are those of {@link #KEPT}, rounded, with -1 for one that is not known. */
    public record Sample(long epochSecond, List<Integer> values) {}

    private final Map<String, List<Sample>> series = new HashMap<>();

    public ReadingHistory(Map<String, List<Sample>> stored) {
        stored.forEach((key, samples) -> series.put(key, new ArrayList<>(samples)));
    }

    public synchronized void add(NodeScan scan) {
        for (ResolvedGpu slot :
                scan.slots().stream().filter(one -> one.card() != null).toList()) {
            List<Sample> samples = series.computeIfAbsent(scan.node() + "/" + slot.index(), key -> new ArrayList<>());
            samples.add(new Sample(
                    scan.at().getEpochSecond(),
                    KEPT.stream()
                            .map(metric -> (int) Math.round(slot.metric(metric).orElse(-1)))
                            .toList()));
            samples.subList(
                            0,
                            Math.max(
                                    0,
                                    samples.size() - Math.max(3, Math.min(MOST_PER_GPU, MOST_IN_ALL / series.size()))))
                    .clear();
        }
    }

    /** Takes in the GPUs of which another copy of the program has the later readings. */
    public synchronized void adopt(Map<String, List<Sample>> stored) {
        ToLongFunction<List<Sample>> last = samples ->
                samples.isEmpty() ? 0 : samples.get(samples.size() - 1).epochSecond();
        stored.forEach((key, samples) -> series.merge(
                key,
                new ArrayList<>(samples),
                (ours, theirs) -> last.applyAsLong(theirs) > last.applyAsLong(ours) ? theirs : ours));
    }

    public synchronized List<Sample> of(String node, int index) {
        return List.copyOf(series.getOrDefault(node + "/" + index, List.of()));
    }

    /** Drops what is older than the given time, and returns the rest. */
    public synchronized Map<String, List<Sample>> since(Instant oldest) {
        series.values().forEach(samples -> samples.removeIf(sample -> sample.epochSecond() < oldest.getEpochSecond()));
        series.values().removeIf(List::isEmpty);
        return series.entrySet().stream().collect(toMap(Map.Entry::getKey, entry -> List.copyOf(entry.getValue())));
    }
}
