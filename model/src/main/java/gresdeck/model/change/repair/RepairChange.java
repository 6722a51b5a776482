package gresdeck.model.change.repair;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Repairs and reboots. */
public record RepairChange() implements ChangeKind {
    @Override
    public String id() {
        return "repair";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.of(
                "repair",
                RepairRequest.class,
                "repair-procedure",
                RepairProcedure.class,
                "save-evidence",
                SaveEvidence.class,
                "reset-cards",
                ResetCards.class,
                "reboot-node",
                RebootNode.class,
                "drain-again",
                DrainAgain.class,
                "register-again",
                RegisterAgain.class,
                "verify-node",
                VerifyNode.class,
                "return-node",
                ReturnNode.class);
    }

    private static Collection<RepairProcedure.NodeStatus> left(JournalEntry entry) {
        return entry.procedure(RepairProcedure.class).orElseThrow().after(entry.lines());
    }

    /** After a wait, the next part runs unasked, so it tries no failed step again. Only an admin's finish does. */
    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        if (replay.isUndo()) {
            giveUp(replay, plan, facts);
            return;
        }
        if (replay.entry().status() == JournalEntry.Status.DONE) {
            return;
        }
        RepairPlanner parts = new RepairPlanner(
                plan,
                facts,
                replay.entry().procedure(RepairProcedure.class).orElseThrow().tests());
        boolean waited = replay.entry().status() == JournalEntry.Status.WAITING;
        Map<Node, ServiceState> drains = missingDrains(replay.entry(), facts.cluster());
        ServiceStatePlanner.moveBriefly(plan, facts, drains);
        Set<String> drained = Set.copyOf(Node.names(List.copyOf(drains.keySet())));
        for (RepairProcedure.NodeStatus status : left(replay.entry())) {
            boolean isTakenOver = status.repair().takenOver(facts.cluster()).isPresent();
            if (drained.contains(status.repair().node())) {
                parts.act(status.repair());
            } else if (waited && status.cause().isPresent() && !isTakenOver) {
                parts.stop(status.repair(), status.cause().get());
            } else if (!waited && isTakenOver) {
                plan.warn(
                        ConcernKind.OTHERS_CHANGE,
                        status.repair().node() + " has been changed since, and is left alone.");
            } else {
                parts.goOn(status.repair());
            }
        }
        parts.scanBeforeActing();
        parts.finish();
    }

    /** The drains of the first part that have not arrived, on nodes that are still as they were. */
    private static Map<Node, ServiceState> missingDrains(JournalEntry entry, Cluster cluster) {
        Map<Node, ServiceState> drains = new LinkedHashMap<>();
        for (SetServiceState drain : entry.steps(SetServiceState.class)) {
            drain.nodes().stream()
                    .flatMap(name -> cluster.node(name).stream())
                    .filter(node -> !entry.doneSteps().contains(drain)
                            && entry.undoes() == null
                            && ServiceState.of(node).equals(drain.before()))
                    .forEach(node -> drains.put(node, drain.after()));
        }
        return drains;
    }

    /** Only a node that has been neither reset nor rebooted goes back to its earlier state. */
    private static void giveUp(Replay replay, PlanBuilder plan, Facts facts) {
        Map<Node, ServiceState> goals = new LinkedHashMap<>();
        NodesByText left = new NodesByText();
        if (replay.entry().status() == JournalEntry.Status.DONE) {
            plan.block(ConcernKind.JOURNAL, "A repair that has ended cannot be undone.");
        }
        for (RepairProcedure.NodeStatus status : left(replay.entry())) {
            Repair repair = status.repair();
            facts.cluster()
                    .node(repair.node())
                    .filter(node -> repair.holds(node)
                            && !repair.acted()
                            && !repair.rebootHasBegun(node)
                            && status.cause().isEmpty())
                    .ifPresentOrElse(
                            node -> goals.put(node, repair.before()),
                            () -> left.add(repair.node(), "stays as it is. Verify it, then return it yourself."));
        }
        plan.warnAll(ConcernKind.NODE_STATE, left.sentences());
        VerifiedReturn.planUntouched(plan, facts, goals, replay.busy() == BusyGpus.OVERRIDE);
        plan.then(RepairProcedure.ENDED);
    }

    @Override
    public Optional<String> explainFailure(JournalEntry failed) {
        List<RepairProcedure.NodeStatus> stopped = left(failed).stream()
                .filter(status -> status.cause().isPresent())
                .toList();
        if (stopped.isEmpty()) {
            return Optional.empty();
        }
        if (stopped.stream().allMatch(RepairProcedure.NodeStatus::takenOver)) {
            return Optional.of("Someone else has changed the node, so the repair has stopped. Finishing the change"
                    + " only closes it.");
        }
        boolean offersReboot = stopped.stream()
                .anyMatch(
                        status -> status.repair().reboots() && !status.repair().acted());
        return Optional.of("The repair has stopped, and Gresdeck has not returned "
                + Hostlist.fold(
                        stopped.stream().map(status -> status.repair().node()).toList()) + " to service. "
                + (offersReboot
                        ? "Finish the change to reboot the node."
                        : "Fix the cause and finish the change to verify again, or reboot the node."));
    }
}
