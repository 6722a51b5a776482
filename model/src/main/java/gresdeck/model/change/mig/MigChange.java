package gresdeck.model.change.mig;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.config.ConfigChange;
import gresdeck.model.change.config.RequireRegistered;
import gresdeck.model.change.gpu.SetMigLayout;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.repair.ReturnNode;
import gresdeck.model.change.repair.VerifiedReturn;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Changes of MIG layouts. */
public record MigChange() implements ChangeKind {
    @Override
    public String id() {
        return "mig";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.of("mig", MigRequest.class, "mig-procedure", MigProcedure.class);
    }

    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        JournalEntry entry = replay.entry();
        boolean isDone = entry.status() == JournalEntry.Status.DONE;
        MigProcedure last = entry.procedure(MigProcedure.class).orElseThrow();
        if (isDone && !(replay.isUndo() && last.canBeUndoneOnceEnded())) {
            plan.block(ConcernKind.JOURNAL, "That change has ended, or has been undone already.");
            return;
        }

        if (last.inCheckout() != (facts.deployer() == Facts.Deployer.SITE_FROM_CHECKOUT)) {
            plan.block(
                    ConcernKind.NOT_ALLOWED,
                    "That change was begun " + (last.inCheckout() ? "with" : "without")
                            + " a local checkout. Go on with the same profile.");
            return;
        }
        // Of a change that failed at its end, only the nodes that are not back in service are left.
        Set<String> back = replay.isUndo()
                ? Set.of()
                : entry.lines().stream()
                        .filter(line -> line.wasSent() && line.step() instanceof ReturnNode)
                        .flatMap(line -> line.step().onNode().stream())
                        .map(Step.OnNode::node)
                        .filter(name -> facts.cluster()
                                .node(name)
                                .filter(node -> !node.isOutOfService())
                                .isPresent())
                        .collect(toSet());
        List<MigNode> nodes = last.nodes().stream()
                .filter(node -> !back.contains(node.name()))
                .map(node -> replay.isUndo() ? node.reversed() : node)
                .toList();
        MigPlanner planner = new MigPlanner(plan, facts, nodes, last.isUndo() != replay.isUndo());
        if (facts.cluster().nodes().isEmpty()) {
            new ConfigChange().replay(Replay.finish(entry).with(replay.busy()), plan, facts);
            planner.end(MigProcedure.Next.ROLL_OUT, "");
            return;
        }
        List<String> inService = nodes.stream()
                .filter(node -> !planner.found(node).isOutOfService())
                .map(MigNode::name)
                .toList();
        boolean isUntouched = facts.history().partsUpTo(entry).stream()
                .allMatch(
                        part -> Step.only(SetMigLayout.class, part.attempted()).isEmpty());
        if (replay.isUndo() && isUntouched) {
            Map<Node, ServiceState> goals = new LinkedHashMap<>();
            nodes.stream()
                    .filter(node -> node.repair().returns() && MigNode.isOwnDrain(node.repair(), planner.found(node)))
                    .forEach(node -> goals.put(planner.found(node), ServiceState.IN_SERVICE));
            VerifiedReturn.planUntouched(plan, facts, goals, replay.busy() == BusyGpus.OVERRIDE);
            planner.end(MigProcedure.Next.NOTHING, "");
        } else if (replay.isUndo()) {
            blockIfChangedSince(plan, facts, entry, nodes);
            nodes.forEach(node -> node.cards()
                    .forEach(card -> plan.effect(node.name() + " " + card.uuid() + " goes back to "
                            + card.after().describe() + ".")));
            planner.drain();
        } else if (inService.isEmpty()
                && last.next() == MigProcedure.Next.DEPLOY
                && entry.status() == JournalEntry.Status.WAITING) {
            planner.activateOnceDeployed();
        } else if (inService.isEmpty()) {
            planner.goOn(
                    isUntouched,
                    last.next() == MigProcedure.Next.NOTHING
                            || !Step.only(RequireRegistered.class, entry.doneSteps())
                                    .isEmpty());
        } else if (entry.status() == JournalEntry.Status.WAITING) {
            planner.end(last.next(), "Someone else has returned " + Hostlist.fold(inService) + " to service.");
        } else {
            planner.drain();
        }
    }

    /** The undo would write the other cards' lines as they were before the change. */
    private static void blockIfChangedSince(PlanBuilder plan, Facts facts, JournalEntry entry, List<MigNode> nodes) {
        for (MigNode node : entry.status() == JournalEntry.Status.DONE ? nodes : List.<MigNode>of()) {
            NodeScan scan = requireNonNull(
                    facts.scans(facts.cluster().require(List.of(node.name()))).get(node.name()));
            Predicate<String> isOther =
                    uuid -> node.cards().stream().noneMatch(card -> card.uuid().equals(uuid));
            List<String> types = facts.cluster().require(List.of(node.name())).get(0).gpus().stream()
                    .filter(gpu -> isOther.test(scan.gpu(gpu.index()).cardUuid()))
                    .map(gpu -> MigRequest.typeOf(scan, gpu))
                    .sorted()
                    .toList();
            if (!node.cards().stream()
                            .allMatch(card -> scan.card(card.uuid())
                                    .filter(card.before()::isOn)
                                    .isPresent())
                    || !types.equals(node.listed().stream()
                            .filter(listed -> isOther.test(listed.uuid()))
                            .map(listed -> listed.line().type())
                            .sorted()
                            .toList())) {
                plan.block(
                        ConcernKind.OTHERS_CHANGE, node.name() + ": its GPUs have changed since. Set the layout anew.");
            }
        }
    }

    @Override
    public Optional<String> explainFailure(JournalEntry failed) {
        return Optional.of("The MIG change has stopped, and has not returned its nodes to service. Fix the cause and"
                + " finish it, or undo it to get the earlier layout back.");
    }
}
