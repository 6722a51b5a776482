package gresdeck.model.doctor;

import gresdeck.model.cluster.Node;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.check.Registration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Nodes whose registration Slurm refused. Where a fault in the files is the cause, {@link ConfigFaults} reports that. */
final class InvalidNodes {
    private InvalidNodes() {}

    static void check(RuleContext context) {
        Map<Finding, List<Node>> alike = new LinkedHashMap<>();
        context.cluster.nodes().stream()
                .flatMap(node -> Registration.refused(node).stream())
                .filter(refused -> context.input.config().faults().stream().noneMatch(refused::isExplainedBy))
                .forEach(refused -> {
                    if (lacksCards(context, refused)) {
                        reportCards(context, refused);
                    } else {
                        alike.computeIfAbsent(refused.finding().on(List.of()), key -> new ArrayList<>())
                                .add(refused.node());
                    }
                });
        alike.forEach((finding, nodes) ->
                context.report(Diagnosis.of(finding.on(Node.names(nodes)), Rule.INVALID_NODE.title)
                        .affecting(RuleContext.gpus(nodes, gpu -> !gpu.inUse()))));
    }

    /** Without a scan, some GPUs missing points to a card, and all of them missing to the set-up. */
    private static boolean lacksCards(RuleContext context, Registration refused) {
        boolean fewer = refused.cause() == Registration.Cause.FEWER_GPUS;
        return (fewer || refused.cause() == Registration.Cause.NO_GPUS)
                && context.recentScan(refused.node())
                        .filter(scan -> !scan.cards().isEmpty())
                        .map(scan -> scan.cards().size() < refused.node().gres().gpuCount())
                        .orElse(fewer);
    }

    private static void reportCards(RuleContext context, Registration refused) {
        Node node = refused.node();
        context.report(Diagnosis.of(
                        Rule.UNHEALTHY_GPU,
                        Finding.Severity.ERROR,
                        List.of(node.name()),
                        node.name() + " has fewer cards than configured, and Slurm has drained it.",
                        "Look for the missing card with nvidia-smi and dmesg. If all are there, compare"
                                + " gres.conf on the node with Gres=. Then restart slurmd and undrain the node.")
                .affecting(RuleContext.gpus(List.of(node), gpu -> !gpu.inUse()))
                .withEvidence(List.of("Slurm's reason: " + refused.reason())));
    }
}
