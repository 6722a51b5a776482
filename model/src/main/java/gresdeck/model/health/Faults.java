package gresdeck.model.health;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.IdxTable;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.kernel.Burst;
import gresdeck.model.kernel.EventExplanation;
import gresdeck.model.kernel.KernelEvent;
import gresdeck.model.kernel.NeededAction;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the faults that one scan shows. */
public final class Faults {
    static final String RESET = "Drain the node and reset the card.";
    static final String COOLING = "Check the node's cooling and power.";
    private static final String REBOOT = "Drain the node and reboot it.";
    private static final String RETURN = "Run the vendor's field diagnostics, and ask for a replacement.";

    /** DCGM fails a card with this many. The card's table holds one more. */
    private static final int MAX_RETIRED_PAGES = 63;

    private static final Pattern FEWER_GPUS = Pattern.compile("gres/gpu count [a-z ]+\\((\\d{1,4}) < (\\d{1,4})\\)");

    private record Flag(Vital vital, NeededAction needs, String action) {}

    private static final List<Flag> FLAGS = List.of(
            new Flag(Vital.REMAP_FAILED, NeededAction.SERVICE, RETURN),
            new Flag(Vital.SRAM_THRESHOLD_EXCEEDED, NeededAction.SERVICE, RETURN),
            new Flag(Vital.UNREPAIRABLE_MEMORY, NeededAction.SERVICE, RETURN),
            new Flag(Vital.REMAP_PENDING, NeededAction.RESET, RESET),
            new Flag(Vital.RETIREMENT_PENDING, NeededAction.RESET, RESET),
            new Flag(Vital.REPAIR_PENDING, NeededAction.RESET, RESET),
            new Flag(Vital.RESET_REQUIRED, NeededAction.RESET, RESET),
            new Flag(Vital.POWER_BRAKE, NeededAction.SERVICE, "Check the node's power supplies and cables."),
            new Flag(Vital.HARDWARE_THERMAL_SLOWDOWN, NeededAction.SERVICE, COOLING),
            // A change of clocks sets it for a moment too.
            new Flag(
                    Vital.HARDWARE_SLOWDOWN,
                    NeededAction.WATCH,
                    "Read the card again. If it lasts, check the node's cooling and power."),
            new Flag(Vital.THERMAL_SLOWDOWN, NeededAction.WATCH, "Check the node's cooling."));

    private Faults() {}

    /** The worst first. A job's own errors are not among them. */
    public static List<Fault> of(NodeScan scan) {
        List<Fault> faults = new ArrayList<>();
        scan.log().bursts().forEach(burst -> ofBurst(scan, burst).ifPresent(faults::add));
        if (scan.callsForDrain()) {
            faults.add(Fault.ofNode(Fault.Part.CARDS, NeededAction.REBOOT, scan.problem(), REBOOT));
        }
        scan.gpus().stream()
                .filter(gpu -> isLost(scan, gpu))
                .collect(groupingBy(gpu -> whyLost(scan, gpu), LinkedHashMap::new, toList()))
                .forEach((why, resolvedGpus) -> faults.add(ofLost(why, resolvedGpus)));
        scan.cards().forEach(card -> addOfCard(scan, card, faults));
        faults.addAll(ofListing(scan));
        faults.addAll(InterconnectFaults.of(scan));
        faults.addAll(scan.compared());
        return faults.stream()
                .distinct()
                .map(fault -> isOutsideSlurm(scan, fault) ? fault.asWarning("Slurm does not use this card.") : fault)
                .sorted(Comparator.comparing(Fault::needs).reversed())
                .toList();
    }

    /** Under AutoDetect, Slurm shows such a node with only the GPUs that are left, and just its reason tells of the others. */
    public static Optional<Fault> ofRegistration(Node node) {
        Matcher counts =
                FEWER_GPUS.matcher(node.reason() == null ? "" : node.reason().text());
        return node.state().has(NodeFlag.INVALID_REG)
                        && counts.find()
                        && node.gpus().size() < Integer.parseInt(counts.group(2))
                ? Optional.of(
                        Fault.ofNode(
                                Fault.Part.CARDS,
                                NeededAction.REBOOT,
                                "slurmd has found " + counts.group(1) + " of the " + counts.group(2)
                                        + " GPUs in slurm.conf.",
                                "Reboot the node. If MIG instances are missing, restore the saved GPU settings and restart slurmd."))
                : Optional.empty();
    }

    /** Those for which the cards should get no job. */
    public static List<Fault> urgent(NodeScan scan) {
        return of(scan).stream().filter(fault -> fault.needs().isUrgent()).toList();
    }

    /** One line that serves as a drain's reason. */
    public static String reason(List<Fault> faults) {
        Collection<String> worstOfEach = faults.stream()
                .collect(toMap(Fault::gpus, Fault::sentence, (worst, other) -> worst, LinkedHashMap::new))
                .values();
        String subject = faults.stream().limit(1).allMatch(fault -> fault.gpus().isEmpty()) ? "" : "GPU ";
        return Words.shortened(
                Words.printable(subject + String.join(" ", worstOfEach)).replaceFirst("\\.$", ""), 200);
    }

    private static Fault ofLost(String why, List<ResolvedGpu> resolvedGpus) {
        List<Integer> gpus = resolvedGpus.stream().map(ResolvedGpu::index).toList();
        ResolvedGpu first = resolvedGpus.get(0);
        return first.has(ScanFault.Kind.TOO_FEW_INSTANCES) || (isMig(first) && !first.callsForDrain())
                ? new Fault(
                        Fault.Part.CARDS,
                        gpus,
                        "",
                        NeededAction.SERVICE,
                        why,
                        "Restore the saved GPU settings, create the MIG instances again, or take them out of the config files.")
                : new Fault(
                        Fault.Part.CARDS,
                        gpus,
                        "",
                        NeededAction.REBOOT,
                        why
                                + (gpus.size() > 1 && first.has(ScanFault.Kind.TOO_FEW)
                                        ? " Which of these IDX it had is not known."
                                        : ""),
                        REBOOT);
    }

    private static boolean isOutsideSlurm(NodeScan scan, Fault fault) {
        return fault.gpus().isEmpty()
                && !fault.bus().isEmpty()
                && !scan.gpus().isEmpty()
                && scan.gpus().stream().allMatch(gpu -> gpu.card() != null);
    }

    private static Optional<Fault> ofBurst(NodeScan scan, Burst burst) {
        KernelEvent event = burst.worst();
        if (event.meaning().needs().compareTo(NeededAction.WATCH) < 0) {
            return Optional.empty();
        }
        Optional<Card> card =
                scan.cards().stream().filter(one -> event.isAt(one.bus())).findFirst();
        if (!burst.pending()) {
            // A reset does not fix a failed remapping, and only the card's flag tells whether one has failed.
            return card.filter(one -> burst.hasFailedRemapping()
                            && one.migEnabled()
                            && one.vitals().get(Vital.REMAP_FAILED).isEmpty())
                    .map(one -> Fault.ofCard(
                            Fault.Part.LOG,
                            scan,
                            one,
                            NeededAction.SERVICE,
                            "Xid 64: row remapping failed. In MIG mode the card does not say whether that lasts.",
                            "Turn MIG off and verify the node."));
        }
        // The count is left out, so that a fault stays the same while its burst grows.
        Fault fault = new Fault(
                Fault.Part.LOG,
                Incident.gpusOf(scan, event, !event.meaning().needs().isUrgent()),
                event.kind() == KernelEvent.Kind.SXID ? "" : event.pci(),
                event.meaning().needs(),
                event.label() + ": " + event.meaning().name() + ".",
                event.meaning().action());
        boolean startedLater =
                event.kind() == KernelEvent.Kind.NOT_STARTED && burst.labels().size() == 1 && card.isPresent();
        return Optional.of(startedLater ? fault.asWarning("It answers now.") : fault);
    }

    private static void addOfCard(NodeScan scan, Card card, List<Fault> faults) {
        Vitals vitals = card.vitals();
        Function<NeededAction, BiConsumer<String, String>> add = needs ->
                (text, action) -> faults.add(Fault.ofCard(Fault.Part.READINGS, scan, card, needs, text, action));
        long errors = Math.round(card.metrics().getOrDefault(Metric.ECC_ERRORS, 0.0));
        if (errors > 0) {
            add.apply(NeededAction.RESET).accept(Words.count(errors, "uncorrected ECC error") + ".", RESET);
        }
        boolean slowdownHasCause = vitals.isSet(Vital.POWER_BRAKE) || vitals.isSet(Vital.HARDWARE_THERMAL_SLOWDOWN);
        FLAGS.stream()
                .filter(flag ->
                        vitals.isSet(flag.vital()) && !(flag.vital() == Vital.HARDWARE_SLOWDOWN && slowdownHasCause))
                .forEach(flag -> add.apply(flag.needs()).accept(flag.vital().label + ".", flag.action()));
        vitals.get(Vital.PAGES_RETIRED)
                .filter(pages -> pages >= MAX_RETIRED_PAGES)
                .ifPresent(pages -> add.apply(NeededAction.SERVICE).accept(pages + " pages are retired.", RETURN));
        if (!vitals.recoveryAction().matches("(?i)|None")) {
            EventExplanation meaning = EventExplanation.ofRecovery(vitals.recoveryAction());
            add.apply(meaning.needs())
                    .accept(
                            "The driver's recovery action is " + Words.quoted(vitals.recoveryAction()) + ".",
                            meaning.action());
        }
    }

    /** Where what Slurm offers is not what the cards are. */
    private static List<Fault> ofListing(NodeScan scan) {
        List<Fault> faults = new ArrayList<>();
        for (ResolvedGpu gpu : scan.gpus()) {
            Card card = gpu.card();
            if (card != null && card.migEnabled() && gpu.instance() == null) {
                faults.add(Fault.ofCard(
                        Fault.Part.CARDS,
                        scan,
                        card,
                        NeededAction.SERVICE,
                        "Slurm offers this card whole, but it is in MIG mode.",
                        "Turn MIG off, or list its instances in the config files."));
            }
        }
        IdxTable table = scan.table();
        if (!table.ignored().isEmpty()) {
            boolean offersSlicesAsCards = table.entries().stream()
                    .anyMatch(entry -> entry.isInstance()
                            && table.entries().stream()
                                    .anyMatch(other ->
                                            !other.isInstance() && other.type().equals(entry.type())));
            faults.add(Fault.ofNode(
                    Fault.Part.CARDS,
                    offersSlicesAsCards ? NeededAction.SERVICE : NeededAction.WATCH,
                    "slurmd ignores the detected " + Words.some(table.ignored(), 4)
                            + (offersSlicesAsCards ? ", and offers MIG instances as whole cards." : "."),
                    "Unless that is meant, make Gres= and gres.conf fit what 'slurmd -G' prints on the node."));
        }
        return faults;
    }

    /** The value that more than half have. */
    public static Optional<Long> usual(List<Long> values) {
        return values.stream().collect(groupingBy(value -> value, counting())).entrySet().stream()
                .filter(count -> count.getValue() * 2 > values.size())
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** A missing card may only be a failed match, so it counts as lost only on a driver error or too few cards. */
    public static boolean isLost(NodeScan scan, ResolvedGpu gpu) {
        return gpu.card() == null && !whyLost(scan, gpu).isEmpty();
    }

    private static String whyLost(NodeScan scan, ResolvedGpu gpu) {
        if (gpu.callsForDrain()) {
            return gpu.problem();
        }
        if (!gpu.has(ScanFault.Kind.NO_CARD)) {
            return "";
        }
        Optional<Card.Vendor> vendor = Card.Vendor.ofFile(gpu.file());
        boolean mig = isMig(gpu);
        long configured = scan.gpus().stream()
                .filter(other -> mig
                        ? isMig(other)
                        : vendor.isPresent() && Card.Vendor.ofFile(other.file()).equals(vendor))
                .count();
        long shown = mig
                ? scan.cards().stream()
                        .mapToLong(card -> card.instances().size())
                        .sum()
                : scan.cards().stream()
                        .filter(card -> vendor.equals(Optional.of(card.vendor()))
                                && card.instances().isEmpty())
                        .count();
        return shown < configured
                ? "The driver shows " + shown + " of "
                        + Words.count(configured, mig ? "configured MIG instance" : "configured card") + "."
                : "";
    }

    private static boolean isMig(ResolvedGpu gpu) {
        return gpu.file().contains("nvidia-cap");
    }
}
