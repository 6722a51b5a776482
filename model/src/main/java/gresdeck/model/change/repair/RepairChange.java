package gresdeck.model.change.repair;

import gresdeck.model.change.nodestate.ReturnCheck;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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
                "await-node",
                AwaitNode.class,
                "save-evidence",
                SaveEvidence.class,
                "reset-cards",
                ResetCards.class,
                "reboot-node",
                RebootNode.class,
                "verify-node",
                VerifyNode.class,
                "return-node",
                ReturnNode.class,
                "stopped-repair",
                StoppedRepair.class);
    }

    @Override
    public boolean runsInParts() {
        return true;
    }

    /** The next step of one node's repair. The cause is empty unless a step on the node has failed. */
    private record Standing(RepairStep next, String cause) {
        Repair repair() {
            return cause.isEmpty() ? next.repair() : next.afterFailure();
        }
    }

    private static Collection<Standing> standings(JournalEntry entry) {
        Map<String, String> causes = new HashMap<>();
        Map<String, Standing> standings = new LinkedHashMap<>();
        for (JournalEntry.Line line : entry.lines()) {
            if (line.progress() != JournalEntry.Progress.DONE) {
                line.step()
                        .onNode()
                        .filter(place -> line.progress() != JournalEntry.Progress.NOT_RUN)
                        .ifPresent(place -> causes.putIfAbsent(
                                place.node(),
                                line.detail().isEmpty() ? "Its last step was cut short." : line.detail()));
                if (line.step() instanceof RepairStep step) {
                    standings.putIfAbsent(
                            step.repair().node(),
                            new Standing(step, causes.getOrDefault(step.repair().node(), "")));
                }
            }
        }
        return standings.values();
    }

    /** After a wait, the next part runs unasked, so it tries no failed step again. Only an admin's finish does. */
    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        if (replay.isUndo()) {
            giveUp(replay, plan, facts);
            return;
        }
        RepairPlanner parts = new RepairPlanner(plan, facts);
        for (Standing standing : standings(replay.entry())) {
            if (!standing.cause().isEmpty()
                    && replay.entry().status() == JournalEntry.Status.WAITING
                    && standing.repair().takenOver(facts.cluster()).isEmpty()) {
                parts.stop(standing.repair(), standing.cause());
            } else if (replay.entry().status() != JournalEntry.Status.WAITING
                    && standing.repair().takenOver(facts.cluster()).isPresent()) {
                plan.warn(
                        ConcernKind.OTHERS_CHANGE,
                        standing.repair().node() + " has been changed since, and is left alone.");
            } else {
                parts.goOn(standing.repair());
            }
        }
        parts.scanBeforeActing();
        parts.finish();
    }

    /** Only a node that has been neither reset nor rebooted goes back to its earlier state. */
    private static void giveUp(Replay replay, PlanBuilder plan, Facts facts) {
        Map<Node, ServiceState> goals = new LinkedHashMap<>();
        NodesByText left = new NodesByText();
        Collection<Standing> standings = standings(replay.entry());
        if (standings.isEmpty()) {
            plan.block(ConcernKind.JOURNAL, "A repair that has ended cannot be undone.");
        }
        for (Standing standing : standings) {
            Repair repair = standing.repair();
            facts.cluster()
                    .node(repair.node())
                    .filter(node -> repair.holds(node)
                            && !repair.acted()
                            && !repair.rebootHasBegun(node)
                            && standing.cause().isEmpty())
                    .ifPresentOrElse(
                            node -> goals.put(node, repair.before()),
                            () -> left.add(repair.node(), "stays as it is. Verify it, then return it yourself."));
        }
        plan.warnAll(ConcernKind.NODE_STATE, left.sentences());
        ServiceStatePlanner.move(plan, facts.cluster(), goals);
        ReturnCheck.add(plan, facts, replay.busy() == BusyGpus.OVERRIDE);
    }

    @Override
    public Optional<String> explainFailure(JournalEntry failed) {
        List<Standing> stopped = standings(failed).stream()
                .filter(standing -> !standing.cause().isEmpty())
                .toList();
        if (stopped.isEmpty()) {
            return Optional.empty();
        }
        if (stopped.stream().allMatch(standing -> standing.next() instanceof StoppedRepair step && step.takenOver())) {
            return Optional.of("Someone else has changed the node, so the repair has stopped. Finishing the change"
                    + " only closes it.");
        }
        boolean offersReboot = stopped.stream()
                .anyMatch(standing ->
                        standing.repair().reboots() && !standing.repair().acted());
        return Optional.of("The repair has stopped, and Gresdeck has not returned "
                + Hostlist.fold(stopped.stream()
                        .map(standing -> standing.repair().node())
                        .toList()) + " to service. "
                + (offersReboot
                        ? "Finish the change to reboot the node."
                        : "Mend the cause and finish the change to verify again, or reboot the node."));
    }
}
