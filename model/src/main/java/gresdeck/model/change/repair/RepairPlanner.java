package gresdeck.model.change.repair;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import gresdeck.model.text.NodesByText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Plans one part of a repair: for each node, what can be done before it has to wait again. */
final class RepairPlanner {
    private final PlanBuilder plan;
    private final Facts facts;
    private final Cluster cluster;
    private final List<Repair> acting = new ArrayList<>();
    private final List<Repair> verifying = new ArrayList<>();
    private final List<Repair> waiting = new ArrayList<>();
    private final List<RepairProcedure.Stopped> stopped = new ArrayList<>();
    private final ReturnTests tests;
    private final NodesByText outlook = new NodesByText();

    RepairPlanner(PlanBuilder plan, Facts facts, ReturnTests tests) {
        this.tests = tests;
        this.plan = plan;
        this.facts = facts;
        cluster = facts.cluster();
    }

    /** For a node that is drained, or that this plan drains first. */
    void act(Repair planned) {
        boolean empty = Occupancy.of(
                        cluster, cluster.node(planned.node()).stream().toList())
                .isEmpty();
        Repair repair = cluster.node(planned.node())
                .filter(node -> empty)
                .map(planned::withBootOf)
                .orElse(planned);
        if (repair.reboots() && cluster.config().get("RebootProgram").isEmpty()) {
            plan.block(ConcernKind.CONFIG, "slurm.conf has no RebootProgram, so Slurm cannot reboot a node.");
        }

        if (empty) {
            acting.add(repair);
        }
        waiting.add(repair.withActed(empty));
        outlook.add(
                repair.node(),
                "Gresdeck then goes on without asking again: it "
                        + (empty
                                ? ""
                                : "saves the evidence, "
                                        + (repair.reboots()
                                                ? "reboots the node, "
                                                : repair.byHand() ? "notes your reset, " : "resets the card, "))
                        + "reapplies the saved GPU settings and verifies the node. "
                        + (repair.returns()
                                ? "Only a node that passes returns to service."
                                : "The node stays out of service."));
    }

    void goOn(Repair earlier) {
        Optional<Node> node = cluster.node(earlier.node());
        Repair repair =
                earlier.reboots() && node.filter(earlier::rebootHasBegun).isPresent()
                        ? earlier.withActed(true)
                        : earlier;
        Optional<String> takenOver = repair.takenOver(cluster);
        if (takenOver.isPresent()) {
            stopped.add(new RepairProcedure.Stopped(repair, takenOver.get(), true));
        } else if (!repair.acted()) {
            act(repair);
        } else if (repair.awaited(cluster).isPresent()) {
            waiting.add(repair);
        } else if (repair.reboots() && !repair.hasBooted(node.orElseThrow())) {
            stop(repair.withActed(false), "Its reboot was cancelled.");
        } else {
            verifying.add(repair);
        }
    }

    void stop(Repair repair, String cause) {
        stopped.add(new RepairProcedure.Stopped(repair, cause, false));
    }

    /** A scan puts the latest kernel lines and counters into the cards' records, before a reset or a reboot erases them. */
    void scanBeforeActing() {
        facts.scans(acting.stream()
                .flatMap(repair -> cluster.node(repair.node()).stream())
                .filter(node -> !node.gpus().isEmpty())
                .toList());
    }

    void finish() {
        plan.stage("Save evidence", acting.stream().map(SaveEvidence::new).toList());
        plan.stage(
                "Repair",
                acting.stream()
                        .<Step>map(repair ->
                                repair.reboots() ? RebootNode.of(repair, cluster.config()) : new ResetCards(repair))
                        .toList());
        VerifiedReturn.plan(plan, facts, verifying, tests, Repair::holds);
        plan.then(new RepairProcedure(List.copyOf(waiting), List.copyOf(stopped), tests));
        outlook.sentences().forEach(plan::effect);
    }
}
