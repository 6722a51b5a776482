package gresdeck.model.health;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.kernel.Burst;
import gresdeck.model.kernel.Cure;
import gresdeck.model.kernel.KernelEvent;
import gresdeck.model.kernel.Meaning;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds the faults that one scan shows. */
public final class Faults {
    private static final String RESET = "Drain the node and reset the card.";
    private static final String REBOOT = "Drain the node and reboot it.";
    private static final String RETURN = "Run the vendor's field diagnostics, and ask for a replacement.";

    /** DCGM fails a card with this many. The card's table holds one more. */
    private static final int MAX_RETIRED_PAGES = 63;

    private record Flag(Vital vital, Cure cure, String action) {}

    private static final List<Flag> FLAGS = List.of(
            new Flag(Vital.REMAP_FAILED, Cure.SERVICE, RETURN),
            new Flag(Vital.SRAM_THRESHOLD_EXCEEDED, Cure.SERVICE, RETURN),
            new Flag(Vital.UNREPAIRABLE_MEMORY, Cure.SERVICE, RETURN),
            new Flag(Vital.REMAP_PENDING, Cure.RESET, RESET),
            new Flag(Vital.RETIREMENT_PENDING, Cure.RESET, RESET),
            new Flag(Vital.REPAIR_PENDING, Cure.RESET, RESET),
            new Flag(Vital.RESET_REQUIRED, Cure.RESET, RESET),
            new Flag(Vital.POWER_BRAKE, Cure.SERVICE, "Check the node's power supplies and cables."),
            new Flag(Vital.HARDWARE_SLOWDOWN, Cure.SERVICE, "Check the node's cooling and power."),
            new Flag(Vital.THERMAL_SLOWDOWN, Cure.WATCH, "Check the node's cooling."));

    private Faults() {}

    /** The worst first. A job's own errors are not among them. */
    public static List<Fault> of(NodeScan scan) {
        List<Fault> faults = new ArrayList<>();
        scan.log().bursts().stream()
                .filter(burst ->
                        burst.pending() && burst.worst().meaning().cure().compareTo(Cure.WATCH) >= 0)
                .forEach(burst -> faults.add(ofBurst(scan, burst)));
        if (scan.callsForDrain()) {
            faults.add(new Fault(List.of(), "", Cure.REBOOT, scan.problem(), REBOOT));
        }
        scan.slots().stream()
                .filter(slot -> isLost(scan, slot))
                .collect(Collectors.groupingBy(slot -> whyLost(scan, slot), LinkedHashMap::new, Collectors.toList()))
                .forEach((why, slots) -> faults.add(ofLost(why, slots)));
        scan.cards().forEach(card -> addOfCard(scan, card, faults));
        return faults.stream()
                .distinct()
                .map(fault -> isOutsideSlurm(scan, fault)
                        ? new Fault(
                                fault.gpus(),
                                fault.bus(),
                                Cure.WATCH,
                                fault.text() + " Slurm does not use this card.",
                                fault.action())
                        : fault)
                .sorted(Comparator.comparing(Fault::cure).reversed())
                .toList();
    }

    /** Those for which the cards should get no job. */
    public static List<Fault> urgent(NodeScan scan) {
        return of(scan).stream().filter(fault -> fault.cure().isUrgent()).toList();
    }

    /** One line that serves as a drain's reason. */
    public static String reason(List<Fault> faults) {
        Collection<String> worstOfEach = faults.stream()
                .collect(Collectors.toMap(Fault::gpus, Fault::sentence, (worst, other) -> worst, LinkedHashMap::new))
                .values();
        return Words.shortened(
                Words.printable("GPU " + String.join(" ", worstOfEach)).replaceFirst("\\.$", ""), 200);
    }

    private static Fault ofLost(String why, List<ResolvedGpu> slots) {
        List<Integer> gpus = slots.stream().map(ResolvedGpu::index).toList();
        return isMig(slots.get(0)) && !slots.get(0).callsForDrain()
                ? new Fault(gpus, "", Cure.SERVICE, why, "Create the MIG instance again, or take it out of gres.conf.")
                : new Fault(gpus, "", Cure.REBOOT, why, REBOOT);
    }

    private static boolean isOutsideSlurm(NodeScan scan, Fault fault) {
        return fault.gpus().isEmpty()
                && !fault.bus().isEmpty()
                && !scan.slots().isEmpty()
                && scan.slots().stream().allMatch(slot -> slot.card() != null);
    }

    private static Fault ofBurst(NodeScan scan, Burst burst) {
        KernelEvent event = burst.worst();
        // The count is left out, so that a fault stays the same while its burst grows.
        return new Fault(
                Incident.gpusOf(scan, event, !event.meaning().cure().isUrgent()),
                event.kind() == KernelEvent.Kind.SXID ? "" : event.pci(),
                event.meaning().cure(),
                event.label() + ": " + event.meaning().name() + ".",
                event.meaning().action());
    }

    private static void addOfCard(NodeScan scan, Card card, List<Fault> faults) {
        List<Integer> gpus = scan.slots().stream()
                .filter(slot -> slot.card() != null
                        && slot.card().bus().equals(card.bus())
                        && slot.card().uuid().equals(card.uuid()))
                .map(ResolvedGpu::index)
                .toList();
        Vitals vitals = card.vitals();
        long errors = Math.round(card.metrics().getOrDefault(Metric.ECC_ERRORS, 0.0));
        if (errors > 0) {
            faults.add(
                    new Fault(gpus, card.bus(), Cure.RESET, Words.count(errors, "uncorrected ECC error") + ".", RESET));
        }
        FLAGS.stream()
                .filter(flag -> vitals.isSet(flag.vital())
                        && (flag.vital() != Vital.HARDWARE_SLOWDOWN || !vitals.isSet(Vital.POWER_BRAKE)))
                .forEach(flag ->
                        faults.add(new Fault(gpus, card.bus(), flag.cure(), flag.vital().label + ".", flag.action())));
        vitals.get(Vital.PAGES_RETIRED)
                .filter(pages -> pages >= MAX_RETIRED_PAGES)
                .ifPresent(pages ->
                        faults.add(new Fault(gpus, card.bus(), Cure.SERVICE, pages + " pages are retired.", RETURN)));
        if (!vitals.recoveryAction().matches("|None")) {
            Meaning meaning = Meaning.ofRecovery(vitals.recoveryAction());
            faults.add(new Fault(
                    gpus,
                    card.bus(),
                    meaning.cure(),
                    "The driver's recovery action is " + Words.quoted(vitals.recoveryAction()) + ".",
                    meaning.action()));
        }
        missingLinks(scan, card).ifPresent(text -> faults.add(new Fault(gpus, card.bus(), Cure.RESET, text, RESET)));
    }

    /** A card without a bridge has all its links down by design, so it is compared with the like cards of its node. */
    static Optional<String> missingLinks(NodeScan scan, Card card) {
        return card.vitals()
                .get(Vital.NVLINKS_UP)
                .flatMap(up -> usual(scan.cards().stream()
                                .filter(other -> other.name().equals(card.name()))
                                .flatMap(other -> other.vitals().get(Vital.NVLINKS_UP).stream())
                                .toList())
                        .filter(usual -> up < usual)
                        .map(usual -> up + " NVLinks are up, and " + usual + " on the node's other cards."));
    }

    /** The value that more than half have. */
    public static Optional<Long> usual(List<Long> values) {
        return values.stream().collect(Collectors.groupingBy(value -> value, Collectors.counting())).entrySet().stream()
                .filter(count -> count.getValue() * 2 > values.size())
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** A missing card may only be a failed match, so it counts as lost only on a driver error or too few cards. */
    public static boolean isLost(NodeScan scan, ResolvedGpu slot) {
        return slot.card() == null && !whyLost(scan, slot).isEmpty();
    }

    private static String whyLost(NodeScan scan, ResolvedGpu slot) {
        if (slot.callsForDrain()) {
            return slot.problem();
        }
        if (!slot.has(ScanFault.Kind.NO_CARD)) {
            return "";
        }
        Optional<Card.Vendor> vendor = Card.Vendor.ofFile(slot.file());
        boolean mig = isMig(slot);
        long configured = scan.slots().stream()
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

    private static boolean isMig(ResolvedGpu slot) {
        return slot.file().contains("nvidia-cap");
    }
}
