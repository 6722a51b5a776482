package gresdeck.model.past;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Period;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Function;

/**
 * What happened on one node.
 *
 * @param held by IDX, the jobs that held it
 * @param outages when it was drained or down
 * @param fromAccounting the jobs that sacct has for the gaps; their IDX is not known
 * @param load by the name of a GPU, its load in percent over time
 */
public record NodeTimeline(
        String node,
        Period period,
        List<Period> gaps,
        Map<Integer, List<Bar>> held,
        List<Bar> outages,
        List<Bar> fromAccounting,
        Map<String, SortedMap<Instant, Integer>> load,
        List<Event> events,
        List<String> notes) {
    /** {@code key} is the user of a job. */
    public record Bar(Period period, String key, String text) {}

    public record Event(Instant at, boolean isFault, String text) {}

    /** Each frame is the node alone, from a change until the next. */
    public static List<Bar> bars(
            List<Cluster> frames,
            List<Period> recorded,
            Period period,
            Function<Node, List<Map.Entry<String, String>>> subjects) {
        List<Bar> bars = new ArrayList<>();
        Map<String, Integer> latest = new HashMap<>();
        for (int i = 0; i < frames.size(); i++) {
            Period frame = new Period(
                    frames.get(i).readAt(),
                    i + 1 < frames.size() ? frames.get(i + 1).readAt() : period.until());
            for (Period seen : recorded.stream()
                    .flatMap(span -> frame.within(span).stream())
                    .flatMap(part -> part.within(period).stream())
                    .toList()) {
                frames.get(i).nodes().stream()
                        .flatMap(node -> subjects.apply(node).stream())
                        .forEach(subject -> {
                            Integer index = latest.get(subject.getValue());
                            if (index != null
                                    && bars.get(index).period().until().equals(seen.from())) {
                                bars.set(
                                        index,
                                        new Bar(
                                                new Period(
                                                        bars.get(index).period().from(), seen.until()),
                                                subject.getKey(),
                                                subject.getValue()));
                            } else {
                                latest.put(subject.getValue(), bars.size());
                                bars.add(new Bar(seen, subject.getKey(), subject.getValue()));
                            }
                        });
            }
        }
        return bars;
    }
}
