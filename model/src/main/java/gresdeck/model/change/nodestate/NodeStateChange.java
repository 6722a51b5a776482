package gresdeck.model.change.nodestate;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import gresdeck.model.text.NodesByText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Changes of whether nodes are in service. */
public record NodeStateChange() implements ChangeKind {
    @Override
    public String id() {
        return "node-state";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.of(
                "drain",
                DrainRequest.class,
                "undrain",
                UndrainRequest.class,
                "resume",
                ResumeRequest.class,
                "set-service-state",
                SetServiceState.class,
                "require-empty",
                RequireEmpty.class,
                "note-override",
                NoteOverride.class,
                "down",
                DownRequest.class,
                "cancel-reboots",
                CancelRebootRequest.class,
                "cancel-reboot",
                CancelReboot.class);
    }

    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        List<Node> rebooting = replay.steps(CancelReboot.class).stream()
                .flatMap(step -> facts.cluster().node(step.node()).stream())
                .filter(node -> !replay.isUndo() && node.state().isRebootPending())
                .toList();
        if (!rebooting.isEmpty()) {
            CancelRebootRequest.add(plan, rebooting);
        }
        NodesByText leftAlone = new NodesByText();
        Map<Node, ServiceState> goals = goals(replay, facts.cluster(), Set.of(), leftAlone);
        plan.blockOrWarnAll(goals.isEmpty() && !replay.givesUp(), ConcernKind.OTHERS_CHANGE, leftAlone.sentences());
        ServiceStatePlanner.move(plan, facts, goals);
        ReturnCheck.add(plan, facts, replay.busy() == BusyGpus.OVERRIDE);
    }

    /** The state that an undo or finish gives each node but the ignored ones. Nodes that someone else has changed since go into {@code leftAlone}. */
    public static Map<Node, ServiceState> goals(
            Replay replay, Cluster cluster, Set<String> ignored, NodesByText leftAlone) {
        Map<String, List<ServiceState>> statesByNode = new LinkedHashMap<>();
        for (SetServiceState step : replay.steps(SetServiceState.class)) {
            step.nodes()
                    .forEach(node -> statesByNode
                            .computeIfAbsent(node, name -> new ArrayList<>(List.of(step.before())))
                            .add(step.after()));
        }
        statesByNode.keySet().removeAll(ignored);
        Map<Node, ServiceState> goals = new LinkedHashMap<>();
        Set<String> drained = RolloutDrain.leftBy(replay.entry());
        statesByNode.forEach((name, states) -> {
            Optional<Node> node = cluster.node(name);
            ServiceState end = states.get(replay.isUndo() ? 0 : states.size() - 1);
            ServiceState goal = RolloutDrain.is(end) ? ServiceState.IN_SERVICE : end;
            if (node.isEmpty()) {
                leftAlone.add(name, "no longer in the cluster.");
            } else if (!isAsLeft(node.get(), states, drained)) {
                leftAlone.add(
                        name,
                        "changed since, and now " + ServiceState.of(node.get()).describe() + ". Left alone.");
            } else if (!goal.equals(ServiceState.of(node.get()))) {
                goals.put(node.get(), goal);
            }
        });
        return goals;
    }

    /** All rollouts drain with the same reason, so such a drain is this entry's only if the entry has not lifted its own. */
    private static boolean isAsLeft(Node node, List<ServiceState> states, Set<String> drained) {
        return (RolloutDrain.isOn(node) && states.stream().anyMatch(RolloutDrain::is))
                ? drained.contains(node.name())
                : states.contains(ServiceState.of(node));
    }
}
