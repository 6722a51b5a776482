package gresdeck.model.health;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.TargetVersion;
import gresdeck.model.fact.Assessment;
import gresdeck.model.fact.Coverage;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.Interconnect;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Vital;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether a node is fit for jobs, check by check. */
public record Verification(String node, List<Check> checks) {
    private static final String SLURM = "Slurm";
    private static final String WARNING = "Warning: ";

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

    /** It passes only through an {@link Assessment}, and so only on a fresh and complete reading. */
    public record Check(String name, Result result, String detail) {
        static Check of(String name, List<String> problems, Coverage coverage, Instant now, String remark) {
            Assessment found = coverage.assess(!problems.isEmpty(), now);
            return new Check(
                    name,
                    found.choose(Result.PASSED, Result.SKIPPED, Result.FAILED),
                    found.choose(List.of(remark), found.unchecked(), problems).stream()
                            .distinct()
                            .collect(joining(" ")));
        }

        public String sentence() {
            return (name + ": " + result.word() + ". " + detail).strip();
        }

        boolean isInTheWay() {
            return result == Result.FAILED || result == Result.SKIPPED;
        }
    }

    /** The orders are the node's wanted settings. */
    public static Verification of(Node node, NodeScan scan, List<GpuOrder> wanted, Instant now) {
        List<String> ofSlurm = Words.nonEmpty(
                node.state().has(NodeFlag.INVALID_REG)
                        ? "Its registration is invalid. Fix the cause, and restart its slurmd."
                        : "",
                node.state().has(NodeFlag.NOT_RESPONDING) ? "Its slurmd does not respond." : "",
                node.state().hasReboot() && !node.state().has(NodeFlag.INVALID_REG)
                        ? "A reboot is pending or under way."
                        : "");
        Check slurm = Check.of(SLURM, ofSlurm, Coverage.read(now, Duration.ZERO), now, "");
        if (node.gpus().isEmpty()) {
            return new Verification(
                    node.name(), List.of(new Check("Cards", Result.NOT_APPLICABLE, "It has no GPUs."), slurm));
        }
        List<Fault> faults = Faults.of(scan);
        List<Check> checks = new ArrayList<>();
        for (Fault.Part part : Fault.Part.values()) {
            Map<Boolean, List<String>> byUrgency = faults.stream()
                    .filter(fault -> fault.part() == part)
                    .collect(partitioningBy(fault -> fault.needs().isUrgent(), mapping(Fault::sentence, toList())));
            String warnings = String.join(" ", byUrgency.getOrDefault(false, List.of()));
            Check check = Check.of(
                    part.title,
                    byUrgency.getOrDefault(true, List.of()),
                    ScanCoverage.of(node, scan, part),
                    now,
                    warnings.isEmpty()
                            ? part == Fault.Part.PORTS ? scan.interconnect().portSummary() : ""
                            : WARNING + warnings);
            checks.add(whyNotApplicable(scan, part)
                    .filter(why -> check.result() == Result.PASSED && warnings.isEmpty())
                    .map(why -> new Check(part.title, Result.NOT_APPLICABLE, why))
                    .orElse(check));
        }
        checks.add(savedSettings(node, scan, wanted, now));
        checks.add(slurm);
        return new Verification(node.name(), checks);
    }

    private static Optional<String> whyNotApplicable(NodeScan scan, Fault.Part part) {
        return Optional.of(
                        switch (part) {
                            case LINKS ->
                                scan.cards().stream()
                                                .anyMatch(card -> card.vitals().isSet(Vital.NVLINKS_UP))
                                        ? ""
                                        : "No card has a link up, or had one earlier.";
                            case FABRIC ->
                                scan.interconnect().manager() != Interconnect.FabricManager.NOT_NEEDED
                                                || scan.cards().stream()
                                                        .anyMatch(card -> card.vitals()
                                                                .fabric()
                                                                .applies())
                                        ? ""
                                        : "It has no NVSwitch.";
                            case PORTS ->
                                scan.interconnect().ports().isEmpty() ? "It has no InfiniBand or RoCE port." : "";
                            default -> "";
                        })
                .filter(why -> !why.isEmpty());
    }

    /** The value is empty if it could not be read. */
    public static Check ofTarget(TargetVersion target, String value, Instant now) {
        return Check.of(
                "Target version",
                value.isEmpty() || target.isMetBy(value)
                        ? List.of()
                        : List.of(target.item().title + " is " + Words.printable(value) + ", not " + target.version()
                                + "."),
                value.isEmpty() ? Coverage.missing("It could not be read.") : Coverage.read(now, Duration.ZERO),
                now,
                Words.printable(value));
    }

    private static Check savedSettings(Node node, NodeScan scan, List<GpuOrder> wanted, Instant now) {
        if (wanted.isEmpty()) {
            return new Check("Saved settings", Result.NOT_APPLICABLE, "None are saved.");
        }
        return Check.of(
                "Saved settings",
                scan.gpus().stream()
                        .flatMap(gpu -> WantedSettings.drift(wanted, scan, gpu).stream()
                                .map(drift -> "IDX " + gpu.index() + " is " + drift.actual() + ", not " + drift.wanted()
                                        + "."))
                        .toList(),
                ScanCoverage.of(node, scan, Fault.Part.READINGS),
                now,
                wanted.stream().anyMatch(order -> order.isOrphanedIn(scan))
                        ? "Some are saved for a card that is no longer in the node."
                        : "");
    }

    /** Whether it fails only on what takes a while to come up after a boot, a reset or a restart of the driver or of slurmd. */
    public boolean mayPassSoon() {
        Set<String> slow = Set.of(Fault.Part.LINKS.title, Fault.Part.FABRIC.title, Fault.Part.PORTS.title, SLURM);
        return !isFit() && checks.stream().filter(Check::isInTheWay).allMatch(check -> slow.contains(check.name()));
    }

    public boolean hasFewerLinks() {
        return checks.stream()
                .anyMatch(check -> Set.of(Fault.Part.LINKS.title, Fault.Part.PORTS.title)
                                .contains(check.name())
                        && (check.result() == Result.FAILED || check.detail().startsWith(WARNING)));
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
