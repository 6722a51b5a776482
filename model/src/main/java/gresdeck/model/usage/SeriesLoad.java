package gresdeck.model.usage;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives the load from Prometheus to runs. sacct does not say which cards a job had, so a load that could be either of two jobs' goes to neither. */
public final class SeriesLoad {
    /** Whether the run is known to have held the card with that UUID on the node.  */
    public interface Holdings {
        boolean held(Run run, String node, String uuid);
    }

    private SeriesLoad() {}

    public static Map<Run.Key, Map<String, Load>> of(
            List<Series> all, List<Run> runs, Instant from, Instant until, Holdings holdings) {
        Map<String, List<Run>> byNode = new HashMap<>();
        runs.stream()
                .filter(run -> !run.gres().isEmpty())
                .forEach(run -> run.nodes()
                        .forEach(node -> byNode.computeIfAbsent(node, name -> new ArrayList<>())
                                .add(run)));
        Map<Run.Key, Map<String, Load>> loads = new HashMap<>();
        all.stream().collect(groupingBy(Series::node)).forEach((node, cards) -> {
            List<Run> here = byNode.getOrDefault(node, List.of());
            for (Run run : here.stream().filter(one -> one.count("gpu") > 0).toList()) {
                Instant begin = Collections.max(List.of(from, run.start()));
                Instant end = Collections.min(List.of(until, requireNonNullElse(run.end(), until)));
                List<Series> own = cards.stream()
                        .filter(card -> card.job().isEmpty()
                                ? holdings.held(run, node, card.uuid())
                                : card.job().equals(Long.toString(run.id())))
                        .toList();
                List<Run> others = own.isEmpty()
                        ? here.stream()
                                .filter(other -> !other.equals(run) && other.secondsWithin(begin, end) > 0)
                                .toList()
                        : List.of();
                Load load = during(
                        own.isEmpty() ? cards : own,
                        own.isEmpty() ? (double) run.count("gpu") / run.nodes().size() : own.size(),
                        begin,
                        end,
                        others);
                if (load.covered() > 0) {
                    loads.computeIfAbsent(run.key(), key -> new HashMap<>()).merge(node, load, Load::plus);
                }
            }
        });
        return loads;
    }

    /** A job that is alone on its node is taken to hold the busiest cards. */
    private static Load during(List<Series> cards, double gpus, Instant begin, Instant end, List<Run> others) {
        Series grid = cards.get(0);
        return grid.pointsWithin(begin, end)
                .mapToObj(point -> {
                    Instant from = Collections.max(List.of(begin, grid.timeOf(point - 1)));
                    Instant until = Collections.min(List.of(end, grid.timeOf(point)));
                    List<Float> busiest = cards.stream()
                            .map(card -> card.values().get(point))
                            .filter(value -> !value.isNaN())
                            .sorted(Comparator.reverseOrder())
                            .limit((long) Math.ceil(gpus))
                            .toList();
                    if (busiest.isEmpty()
                            || !from.isBefore(until)
                            || others.stream().anyMatch(other -> other.secondsWithin(from, until) > 0)) {
                        return Load.NONE;
                    }
                    return new Load(
                                    1,
                                    busiest.stream()
                                            .mapToDouble(value -> value / 100.0)
                                            .average()
                                            .orElseThrow())
                            .times(Math.min(gpus, busiest.size())
                                    * Duration.between(from, until).toSeconds());
                })
                .reduce(Load.NONE, Load::plus);
    }
}
