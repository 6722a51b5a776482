package gresdeck.model.usage;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.text.Period;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Slurm records a drain once the node is empty, but a reconfigure can record one while its jobs still run. */
final class EmptyNodes {
    private EmptyNodes() {}

    /** For each drain that was recorded too early, the same from the end of the last job on. It may then have no length. */
    static Map<NodeEvent, NodeEvent> laterStarts(List<NodeEvent> events, List<Run> runs, Period window) {
        NavigableMap<Instant, List<NodeEvent>> drains = new TreeMap<>();
        events.stream()
                .filter(event -> event.kind() == NodeEvent.Kind.DRAINED)
                .forEach(event -> drains.computeIfAbsent(event.start(), start -> new ArrayList<>())
                        .add(event));
        Map<NodeEvent, NodeEvent> later = new HashMap<>();
        for (Run run : drains.isEmpty() ? List.<Run>of() : runs) {
            Instant end = requireNonNullElse(run.end(), window.until());
            if (run.start().isBefore(end)) {
                Map<Instant, List<NodeEvent>> meanwhile = drains.subMap(run.start(), false, end, false);
                List<String> nodes = meanwhile.isEmpty() ? List.of() : run.nodes();
                meanwhile.values().stream()
                        .flatMap(List::stream)
                        .filter(event -> nodes.contains(event.node()))
                        .forEach(event -> later.merge(
                                event,
                                event.during(
                                        Collections.min(List.of(end, requireNonNullElse(event.end(), end))),
                                        event.end()),
                                EmptyNodes::laterOf));
            }
        }
        return later;
    }

    static NodeEvent laterOf(NodeEvent one, NodeEvent other) {
        return one.start().isAfter(other.start()) ? one : other;
    }
}
