package gresdeck.model.doctor;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.check.Finding;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuGoal;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Slot;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.Ranges;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Cards that admit no process, and that Slurm would give to the next job. */
final class ProhibitedCards {
    private ProhibitedCards() {}

    static void check(Exam exam) {
        for (Node node : exam.gpuNodes) {
            if (node.state().takesJobs()) {
                exam.scanFor(Rule.PROHIBITED_GPU, node).ifPresent(scan -> check(exam, node, scan));
            }
        }
    }

    private static void check(Exam exam, Node node, NodeScan scan) {
        // A job that holds a card whole may have asked for this mode, through the job scripts.
        List<Slot> slots = node.gpus().stream()
                .filter(gpu -> gpu.use() != Gpu.Use.WHOLE)
                .map(gpu -> scan.slot(gpu.index()))
                .filter(slot -> slot.mode().equals(Optional.of(ComputeMode.PROHIBITED)))
                .toList();
        if (slots.isEmpty()) {
            return;
        }
        List<Integer> indices = slots.stream().map(Slot::index).toList();
        String gpus = "IDX " + Ranges.fold(indices);
        boolean onPurpose = exam.facts.cards().wanted().stream()
                .flatMap(wanted -> wanted.orders().stream())
                .anyMatch(order -> order.node().equals(node.name())
                        && order.goal().equals(GpuGoal.of(ComputeMode.PROHIBITED))
                        && !Collections.disjoint(order.gpusIn(scan), indices));
        Wish fix = onPurpose
                ? new Wish.Drain(List.of(node.name()), "GPU " + gpus + " is Prohibited", Wish.ExistingReason.APPEND)
                : Wish.SetGpus.of(
                        List.of(GpuOrder.of(node.name(), indices, GpuGoal.of(ComputeMode.DEFAULT))),
                        Wish.SetGpus.Busy.BLOCK);
        exam.report(Diagnosis.of(
                        Rule.PROHIBITED_GPU,
                        Finding.Severity.WARNING,
                        List.of(node.name()),
                        node.name() + " " + gpus
                                + " is in the compute mode Prohibited. Slurm does not know that, and a job that gets such a card fails.",
                        onPurpose
                                ? "The mode was set on purpose, so drain the node: Slurm cannot drain a single GPU."
                                : "Set the mode to Default. If the card must stay out of use, drain the node instead.")
                .costing(Map.of(node.name(), indices))
                .shownBy(slots.stream()
                        .map(slot -> "IDX " + slot.index() + " is " + slot.file() + ", " + slot.uuid() + ".")
                        .toList())
                .mendedBy(Optional.of(fix)));
    }
}
