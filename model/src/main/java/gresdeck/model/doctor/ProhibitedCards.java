package gresdeck.model.doctor;

import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.text.Ranges;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Cards in the compute mode Prohibited, which Slurm would still give to the next job. */
final class ProhibitedCards {
    private ProhibitedCards() {}

    static void check(RuleContext context) {
        for (Node node : context.gpuNodes) {
            if (node.state().takesJobs()) {
                context.scanFor(Rule.PROHIBITED_GPU, node).ifPresent(scan -> check(context, node, scan));
            }
        }
    }

    private static void check(RuleContext context, Node node, NodeScan scan) {
        // A job that holds a card whole may have asked for this mode, through the job scripts.
        List<ResolvedGpu> prohibited = node.gpus().stream()
                .filter(gpu -> gpu.use() != Gpu.Use.WHOLE)
                .map(gpu -> scan.gpu(gpu.index()))
                .filter(resolved -> resolved.mode().equals(Optional.of(ComputeMode.PROHIBITED)))
                .toList();
        if (prohibited.isEmpty()) {
            return;
        }
        List<Integer> indices = prohibited.stream().map(ResolvedGpu::index).toList();
        String gpus = "IDX " + Ranges.fold(indices);
        boolean onPurpose = context.input.cards().wanted().stream()
                .flatMap(wanted -> wanted.orders().stream())
                .anyMatch(order -> order.node().equals(node.name())
                        && order.goal().equals(GpuGoal.of(ComputeMode.PROHIBITED))
                        && !Collections.disjoint(order.gpusIn(scan), indices));
        ChangeRequest fix = onPurpose
                ? new DrainRequest(
                        List.of(node.name()), "GPU " + gpus + " is Prohibited", DrainRequest.ExistingReason.APPEND)
                : GpuRequest.of(
                        List.of(GpuOrder.of(node.name(), indices, GpuGoal.of(ComputeMode.DEFAULT))), BusyGpus.BLOCK);
        String message = node.name() + " " + gpus
                + " is in the compute mode Prohibited. Slurm does not know that, and a job that gets such a"
                + " card fails.";
        String advice = onPurpose
                ? "The mode was set on purpose, so drain the node: Slurm cannot drain a single GPU."
                : "Set the mode to Default. If the card must stay out of use, drain the node instead.";
        context.report(Rule.PROHIBITED_GPU
                .warning(List.of(node.name()), message, advice)
                .affecting(Map.of(node.name(), indices))
                .withEvidence(prohibited.stream()
                        .map(resolved ->
                                "IDX " + resolved.index() + " is " + resolved.file() + ", " + resolved.uuid() + ".")
                        .toList())
                .fixedBy(Optional.of(fix)));
    }
}
