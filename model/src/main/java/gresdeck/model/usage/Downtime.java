package gresdeck.model.usage;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.text.Period;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The GPU-hours that the cluster had in a period, and those that it lost.
 *
 * @param capacity the events that say how many GPUs it had
 * @param outages the costliest first
 */
public record Downtime(Period period, List<NodeEvent> capacity, List<Outage> outages) {
    /** The failures are the runs that it ended. */
    public record Outage(NodeEvent event, double gpuHours, List<Run> failures) {}

    /** A job's end and the event are stamped separately. */
    private static final Duration SLACK = Duration.ofSeconds(90);

    public static Downtime of(Period period, Collection<NodeEvent> events, Collection<Run> failed) {
        Map<String, List<Run>> byNode = new HashMap<>();
        failed.forEach(run -> run.nodes()
                .forEach(node ->
                        byNode.computeIfAbsent(node, name -> new ArrayList<>()).add(run)));
        Map<Boolean, List<NodeEvent>> isCapacity = events.stream()
                .filter(event -> event.start().isBefore(period.until())
                        && !requireNonNullElse(event.end(), Instant.MAX).isBefore(period.from()))
                .sorted(Comparator.comparing(NodeEvent::start))
                .collect(partitioningBy(event -> event.kind() == NodeEvent.Kind.CAPACITY));
        List<Outage> outages = new ArrayList<>();
        for (NodeEvent event : joined(isCapacity.getOrDefault(false, List.of()))) {
            List<Run> here = byNode.getOrDefault(event.node(), new ArrayList<>());
            List<Run> ended = here.stream()
                    .filter(run -> run.end() != null
                            && Duration.between(event.start(), run.end()).abs().compareTo(SLACK) <= 0)
                    .toList();
            here.removeAll(ended);
            outages.add(new Outage(event, event.gpuHoursWithin(period), ended));
        }
        outages.sort(Comparator.comparingDouble(outage -> -outage.gpuHours()));
        return new Downtime(period, isCapacity.getOrDefault(true, List.of()), outages);
    }

    /** The events are in the order of their starts. */
    private static List<NodeEvent> joined(List<NodeEvent> events) {
        List<NodeEvent> whole = new ArrayList<>();
        Map<String, Integer> lastOfNode = new HashMap<>();
        for (NodeEvent event : events) {
            Integer last = lastOfNode.get(event.node());
            if (last != null && whole.get(last).goesOnAs(event)) {
                whole.set(last, whole.get(last).endingAt(event.end()));
            } else {
                lastOfNode.put(event.node(), whole.size());
                whole.add(event);
            }
        }
        return whole;
    }

    public double capacityHours(Period part) {
        return capacity.stream()
                .mapToDouble(event -> event.gpuHoursWithin(part))
                .sum();
    }

    public double hours(NodeEvent.Kind kind) {
        return outages.stream()
                .filter(outage -> outage.event().kind() == kind)
                .mapToDouble(Outage::gpuHours)
                .sum();
    }

    /** What sreport calls Down. */
    public double lostHours(Period part) {
        return outages.stream()
                .map(Outage::event)
                .filter(event -> event.kind() != NodeEvent.Kind.PLANNED)
                .mapToDouble(event -> event.gpuHoursWithin(part))
                .sum();
    }

    /** Each node's unplanned outages, the costliest node first. */
    public List<List<Outage>> byNode() {
        return outages.stream()
                .filter(outage -> outage.event().kind() != NodeEvent.Kind.PLANNED)
                .collect(groupingBy(outage -> outage.event().node(), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .sorted(Comparator.comparingDouble(
                        all -> -all.stream().mapToDouble(Outage::gpuHours).sum()))
                .toList();
    }
}
