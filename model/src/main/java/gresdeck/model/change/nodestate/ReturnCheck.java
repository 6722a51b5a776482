package gresdeck.model.change.nodestate;

import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Assessment;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.Faults;
import gresdeck.model.health.ScanCoverage;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Step;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Reads the cards of the nodes that a plan returns to service. A fault blocks it; a node that cannot be read does not. */
public final class ReturnCheck {
    private ReturnCheck() {}

    static Plan of(Plan plan, Facts facts, boolean override) {
        PlanBuilder checked = new PlanBuilder(plan);
        add(checked, facts, override);
        Plan result = checked.build();
        // The effects say that the GPUs take jobs again.
        return result.blockers().equals(plan.blockers())
                ? result
                : new Plan(
                        result.title(),
                        result.stages(),
                        List.of(),
                        List.of(),
                        List.of(),
                        result.warnings(),
                        result.blockers(),
                        Optional.empty());
    }

    public static void add(PlanBuilder plan, Facts facts, boolean override) {
        List<Node> nodes = Step.only(SetServiceState.class, plan.build().steps()).stream()
                .filter(step -> step.after().equals(ServiceState.IN_SERVICE))
                .flatMap(step -> step.nodes().stream())
                .flatMap(name -> facts.cluster().node(name).stream())
                .filter(node -> !node.gpus().isEmpty())
                .toList();
        Map<String, NodeScan> scans;
        try {
            scans = nodes.isEmpty() ? Map.of() : facts.scans(nodes);
        } catch (ExplainedException e) {
            plan.effect("The cards were not checked. " + e.getMessage());
            return;
        }
        NodesByText remarks = new NodesByText();
        List<Step> overrides = new ArrayList<>();
        for (Node node : nodes) {
            NodeScan scan = Objects.requireNonNull(scans.get(node.name()));
            List<Fault> faults = Faults.urgent(scan);
            String found =
                    Words.some(faults.stream().map(Fault::sentence).toList(), 4).replace("., ", ". ");
            if (faults.isEmpty()) {
                remarks.add(node.name(), remark(node, scan));
            } else if (override) {
                overrides.add(new NoteOverride(node.name(), found));
                plan.warn(
                        ConcernKind.CARD,
                        node.name() + (faults.get(0).isOfCard() ? " has a faulty GPU. " : " has a fault. ") + found
                                + " Overridden: jobs that get it may fail.");
            } else {
                plan.block(
                        ConcernKind.CARD,
                        node.name() + (faults.get(0).isOfCard() ? " has a faulty GPU. " : " has a fault. ") + found
                                + " Repair it first, or override.",
                        Remedy.OVERRIDE);
            }
        }
        remarks.sentences().forEach(plan::effect);
        plan.stage("Record", overrides);
    }

    private static String remark(Node node, NodeScan scan) {
        Assessment found = ScanCoverage.of(node, scan).assess(false, scan.at());
        return found.isClear()
                ? "the cards were checked, and show no fault."
                : "the cards were not checked in full. " + String.join(" ", found.unchecked());
    }
}
