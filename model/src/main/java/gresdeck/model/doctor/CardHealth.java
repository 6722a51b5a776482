package gresdeck.model.doctor;

import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.check.Finding;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Cards that are lost, broken or missing on nodes that still take jobs. */
final class CardHealth {

    private CardHealth() {}

    static void check(RuleContext exam) {
        for (Node node : exam.gpuNodes) {
            if (!node.isOutOfService()) {
                Optional<String> driver =
                        exam.recentScan(node).filter(NodeScan::callsForDrain).map(NodeScan::problem);
                Map<String, List<Integer>> faults = driver.map(fault -> Map.of(
                                fault, node.gpus().stream().map(Gpu::index).toList()))
                        .orElseGet(() -> exam.scanFor(Rule.UNHEALTHY_GPU, node)
                                .map(scan -> faults(exam, scan))
                                .orElse(Map.of()));
                if (!faults.isEmpty()) {
                    report(exam, node, faults);
                }
            }
        }
    }

    private static Map<String, List<Integer>> faults(RuleContext exam, NodeScan scan) {
        Map<String, List<Integer>> faults = new LinkedHashMap<>();
        for (ResolvedGpu slot : scan.slots()) {
            long errors = Math.round(slot.metric(Metric.ECC_ERRORS).orElse(0));
            String fault = errors > 0
                    ? Words.count(errors, "uncorrected ECC error") + "."
                    : slot.callsForDrain() ? slot.problem() : shortage(scan, slot);
            if (!fault.isEmpty()) {
                faults.computeIfAbsent(fault, key -> new ArrayList<>()).add(slot.index());
            } else if (slot.card() == null) {
                exam.cannotCheck(Rule.UNHEALTHY_GPU, List.of(scan.node()), slot.problem());
            }
        }
        return faults;
    }

    /** A device file without a card is a fault only if cards are really missing: it may just not have been matched. */
    private static String shortage(NodeScan scan, ResolvedGpu slot) {
        Optional<Card.Vendor> vendor = Card.Vendor.ofFile(slot.file());
        if (!slot.has(ScanFault.Kind.NO_CARD) || vendor.isEmpty()) {
            return "";
        }
        long configured = scan.slots().stream()
                .filter(other -> Card.Vendor.ofFile(other.file()).equals(vendor))
                .count();
        long shown = scan.cards().stream()
                .filter(card -> card.vendor() == vendor.get())
                .count();
        return shown < configured
                ? "The driver shows " + shown + " of " + Words.count(configured, "configured card") + "."
                : "";
    }

    private static void report(RuleContext exam, Node node, Map<String, List<Integer>> faults) {
        List<String> evidence = faults.entrySet().stream()
                .map(fault -> "IDX " + Ranges.fold(fault.getValue()) + ": " + fault.getKey())
                .toList();
        String reason = Words.shortened(
                Words.printable("GPU " + String.join(" ", evidence)).replaceFirst("\\.$", ""), 200);
        exam.report(Diagnosis.of(
                        Rule.UNHEALTHY_GPU,
                        Finding.Severity.ERROR,
                        List.of(node.name()),
                        node.name() + " still takes jobs, though a GPU is faulty. " + evidence.get(0),
                        "Drain the node. Slurm cannot drain a single GPU, and running jobs run on.")
                .affecting(Map.of(
                        node.name(),
                        faults.values().stream().flatMap(List::stream).toList()))
                .withEvidence(evidence)
                .fixedBy(Optional.of(
                        new DrainRequest(List.of(node.name()), reason, DrainRequest.ExistingReason.APPEND))));
    }
}
