package gresdeck.model.change.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.change.repair.Repair;
import gresdeck.model.change.repair.ReturnNode;
import gresdeck.model.change.repair.VerifyNode;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The end of a rollout for nodes that join: each is drained before its slurmd starts, and returned once it is verified. */
final class NewNodes {
    private static final String REASON = "gresdeck: new node, not verified yet";

    private final Map<String, ServiceState> found = new LinkedHashMap<>();

    NewNodes(Cluster cluster, List<String> names) {
        names.forEach(
                name -> found.put(name, cluster.node(name).map(ServiceState::of).orElse(ServiceState.IN_SERVICE)));
    }

    /** The nodes that the entry adds and has not returned to service. */
    static List<String> leftBy(JournalEntry entry) {
        Set<String> returned = Step.only(ReturnNode.class, entry.doneSteps()).stream()
                .map(step -> step.repair().node())
                .collect(toSet());
        return entry.steps(SlurmdControl.Start.class).stream()
                .flatMap(step -> step.nodes().stream())
                .distinct()
                .filter(name -> !returned.contains(name))
                .toList();
    }

    /** Someone else's drain keeps its reason. */
    private static ServiceState held(ServiceState state) {
        return state.isDrained() ? state : state.drained(REASON);
    }

    void start(PlanBuilder plan) {
        Map<ServiceState, List<String>> alike =
                found.keySet().stream().collect(groupingBy(found::get, LinkedHashMap::new, toList()));
        alike.keySet().removeIf(ServiceState::isDrained);
        plan.stage(
                "Keep jobs off the new nodes",
                alike.entrySet().stream()
                        .map(group -> new SetServiceState(group.getValue(), group.getKey(), held(group.getKey())))
                        .toList());
        plan.stage(
                "Start the new nodes",
                found.isEmpty() ? List.of() : List.of(new SlurmdControl.Start(List.copyOf(found.keySet()))));
    }

    void verifyAndReturn(PlanBuilder plan) {
        List<Repair> nodes = found.entrySet().stream()
                .map(node -> new Repair(
                        node.getKey(),
                        REASON,
                        ServiceState.IN_SERVICE,
                        Repair.withoutSlurmsWords(held(node.getValue()).reason())
                                .equals(REASON),
                        List.of(),
                        null,
                        false))
                .toList();
        plan.stage(
                "Verify",
                nodes.stream()
                        .map(node -> new VerifyNode(node, ReturnTests.NONE))
                        .toList());
        plan.stage(
                "Let jobs onto the new nodes",
                nodes.stream()
                        .filter(Repair::returns)
                        .map(node -> new ReturnNode(node, held(requireNonNull(found.get(node.node())))))
                        .toList());
    }
}
