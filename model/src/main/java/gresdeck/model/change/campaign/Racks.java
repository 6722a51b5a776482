package gresdeck.model.change.campaign;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.fact.Query;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.queue.Topology;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Under topology/block a campaign goes rack by rack, since a job needs whole blocks and one node out spoils a block. */
record Racks(Map<String, String> byNode) {
    static Racks of(Query.Source facts) {
        Map<String, String> byNode = new HashMap<>();
        SchedulerFacts.topology(facts)
                .value()
                .filter(topology -> topology.kind() == Topology.Kind.BLOCK)
                .ifPresent(topology -> topology.leaves()
                        .forEach(block -> block.nodes().forEach(node -> byNode.putIfAbsent(node, block.name()))));
        return new Racks(byNode);
    }

    /** Nodes outside any block count as one rack. */
    String of(String node) {
        return byNode.getOrDefault(node, "");
    }

    /** The rack that empties soonest comes first. The nodes keep their order within each. */
    List<List<CampaignEstimate.Outlook>> split(List<CampaignEstimate.Outlook> inTurn) {
        return inTurn.stream()
                .collect(groupingBy(next -> of(next.node().name()), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .sorted(Comparator.comparing(rack -> rack.get(rack.size() - 1).empty()))
                .toList();
    }

    /** The nodes that may be drained next: those of the rack that is under way, or else of the next one. */
    List<CampaignEstimate.Outlook> next(
            List<CampaignEstimate.Outlook> inTurn, Collection<String> out, Collection<String> done) {
        Set<String> begun = (out.isEmpty() ? done : out).stream().map(this::of).collect(toSet());
        List<List<CampaignEstimate.Outlook>> racks = split(inTurn);
        return racks.stream()
                .filter(rack -> begun.contains(of(rack.get(0).node().name())))
                .findFirst()
                .orElse(out.isEmpty() && !racks.isEmpty() ? racks.get(0) : List.of());
    }
}
