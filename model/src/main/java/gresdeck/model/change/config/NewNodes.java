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

    private final Map<String, String> reasons;

    /** A node that has one of the reasons stays drained with it. */
    NewNodes(Cluster cluster, List<String> names, Map<String, String> reasons) {
        this.reasons = reasons;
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
    private ServiceState held(String node) {
        ServiceState state = requireNonNull(found.get(node));
        return state.isDrained() ? state : state.drained(reasons.getOrDefault(node, REASON));
    }

    void start(PlanBuilder plan) {
        Map<SetServiceState, List<String>> alike = found.keySet().stream()
                .filter(node -> !held(node).equals(found.get(node)))
                .collect(groupingBy(
                        node -> new SetServiceState(List.of(), requireNonNull(found.get(node)), held(node)),
                        LinkedHashMap::new,
                        toList()));
        plan.stage(
                "Keep jobs off the new nodes",
                alike.entrySet().stream()
                        .map(group -> new SetServiceState(
                                group.getValue(),
                                group.getKey().before(),
                                group.getKey().after()))
                        .toList());
        plan.stage(
                "Start the new nodes",
                found.isEmpty() ? List.of() : List.of(new SlurmdControl.Start(List.copyOf(found.keySet()))));
        found.keySet().stream()
                .filter(reasons::containsKey)
                .forEach(node -> plan.effect(
                        node + " comes back " + held(node).describe() + ", as it was out of service before."));
    }

    void verifyAndReturn(PlanBuilder plan) {
        List<Repair> nodes = found.keySet().stream()
                .filter(node -> !reasons.containsKey(node))
                .map(node -> new Repair(
                        node,
                        REASON,
                        ServiceState.IN_SERVICE,
                        Repair.withoutSlurmsWords(held(node).reason()).equals(REASON),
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
                        .map(node -> new ReturnNode(node, held(node.node())))
                        .toList());
    }
}
