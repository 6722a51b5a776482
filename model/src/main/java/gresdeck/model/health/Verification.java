package gresdeck.model.health;

import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.Vital;
import gresdeck.model.kernel.KernelLog;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether a node is fit for jobs, check by check. */
public record Verification(String node, List<Check> checks) {
    public enum Result {
        PASSED,
        FAILED,
        /** It could not be made, so the node is not known to be fit. */
        SKIPPED,
        /** The node has nothing that it applies to. */
        NOT_APPLICABLE;

        public String word() {
            return Words.lower(name()).replace('_', ' ');
        }
    }

    public record Check(String name, Result result, String detail) {
        static Check of(String name, Stream<String> problems, String gap) {
            String found = problems.distinct().collect(Collectors.joining(" "));
            return new Check(
                    name,
                    !found.isEmpty() ? Result.FAILED : gap.isEmpty() ? Result.PASSED : Result.SKIPPED,
                    found.isEmpty() ? gap : found);
        }

        public String sentence() {
            return (name + ": " + result.word() + ". " + detail).strip();
        }

        boolean isInTheWay() {
            return result == Result.FAILED || result == Result.SKIPPED;
        }
    }

    /** The orders are the node's wanted settings. */
    public static Verification of(Node node, NodeScan scan, List<GpuOrder> wanted) {
        Check slurm = Check.of(
                "Slurm",
                Words.nonEmpty(
                        node.state().has("INVALID_REG") ? "Its registration is invalid." : "",
                        node.state().has("NOT_RESPONDING") ? "Its slurmd does not respond." : "",
                        node.state().hasReboot() ? "A reboot is pending or under way." : "")
                        .stream(),
                "");
        if (node.gpus().isEmpty()) {
            return new Verification(
                    node.name(), List.of(new Check("Cards", Result.NOT_APPLICABLE, "It has no GPUs."), slurm));
        }
        List<ResolvedGpu> slots =
                node.gpus().stream().map(gpu -> scan.slot(gpu.index())).toList();
        String unread = slots.stream()
                .filter(slot -> slot.card() == null)
                .map(ResolvedGpu::problem)
                .findFirst()
                .orElse("");
        String gap = unread.isEmpty() ? "" : "Not every card was read.";
        List<Fault> ofCards = Faults.urgent(scan.with(KernelLog.QUIET));
        Predicate<Fault> isAbsence = fault -> fault.bus().isEmpty();
        List<String> links = scan.cards().stream()
                .flatMap(card -> Faults.missingLinks(scan, card).stream())
                .toList();
        boolean hasLinks = scan.cards().stream().anyMatch(card -> card.vitals().isSet(Vital.NVLINKS_UP));
        return new Verification(
                node.name(),
                List.of(
                        Check.of("Cards", ofCards.stream().filter(isAbsence).map(Fault::sentence), unread),
                        Check.of(
                                "Readings",
                                ofCards.stream()
                                        .filter(isAbsence.negate())
                                        .filter(fault -> !links.contains(fault.text()))
                                        .map(Fault::sentence),
                                gap),
                        Check.of(
                                "Kernel log",
                                Faults.urgent(scan).stream()
                                        .filter(fault -> !ofCards.contains(fault))
                                        .map(Fault::sentence),
                                scan.log().gap()),
                        hasLinks || !gap.isEmpty()
                                ? Check.of(
                                        "NVLinks",
                                        ofCards.stream()
                                                .filter(fault -> links.contains(fault.text()))
                                                .map(Fault::sentence),
                                        gap)
                                : new Check("NVLinks", Result.NOT_APPLICABLE, "No card reports a link that is up."),
                        wanted.isEmpty()
                                ? new Check("Saved settings", Result.NOT_APPLICABLE, "None are saved.")
                                : Check.of(
                                        "Saved settings",
                                        slots.stream()
                                                .flatMap(slot -> WantedSettings.drift(wanted, scan, slot).stream()
                                                        .map(drift -> "IDX " + slot.index() + " is " + drift.actual()
                                                                + ", not " + drift.wanted() + ".")),
                                        gap),
                        slurm));
    }

    public Verification with(List<Check> more) {
        return new Verification(
                node, Stream.concat(checks.stream(), more.stream()).toList());
    }

    public boolean isFit() {
        return checks.stream().noneMatch(Check::isInTheWay);
    }

    public String verdict() {
        return isFit()
                ? "fit for jobs"
                : checks.stream().anyMatch(check -> check.result() == Result.FAILED)
                        ? "not fit for jobs"
                        : "not verified";
    }

    /** Empty if it is fit. */
    public String problem() {
        return checks.stream()
                .filter(Check::isInTheWay)
                .sorted(Comparator.comparing(Check::result))
                .map(Check::sentence)
                .collect(Collectors.joining(" "));
    }
}
