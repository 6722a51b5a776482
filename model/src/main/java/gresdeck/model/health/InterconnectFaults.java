package gresdeck.model.health;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.Interconnect;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.kernel.NeededAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The faults of NVLinks and of the NVSwitch fabric that one scan shows by itself. */
final class InterconnectFaults {
    private static final String START_MANAGER =
            "Start nvidia-fabricmanager, whose version must match the driver's. On an NVLink rack, check the switches.";

    /** Healthy links correct an error now and then. */
    private static final long MANY_LINK_ERRORS = 10_000;

    /** These cards are linked by bridges, which a site may leave out. */
    private static final Pattern BRIDGED = Pattern.compile("(?i)PCIe|NVL|RTX|Quadro|TITAN|\\bA[348]00?\\b");

    private InterconnectFaults() {}

    static List<Fault> of(NodeScan scan) {
        List<Fault> faults = new ArrayList<>();
        List<Card> whole =
                scan.cards().stream().filter(card -> !card.migEnabled()).toList();
        if (scan.interconnect().manager() == Interconnect.FabricManager.STOPPED && !whole.isEmpty()) {
            faults.add(Fault.ofNode(
                    Fault.Part.FABRIC,
                    NeededAction.SERVICE,
                    "Fabric Manager is not running, so CUDA fails with error 802.",
                    START_MANAGER));
        }
        List<Card> down =
                whole.stream().filter(card -> card.vitals().fabric().isDown()).toList();
        if (down.size() > 1 && down.size() == whole.size()) {
            faults.add(Fault.ofNode(Fault.Part.FABRIC, NeededAction.SERVICE, notReady(down.get(0)), START_MANAGER));
        } else {
            down.forEach(card -> faults.add(
                    Fault.ofCard(Fault.Part.FABRIC, scan, card, NeededAction.SERVICE, notReady(card), START_MANAGER)));
        }
        for (Card card : whole) {
            Vitals vitals = card.vitals();
            if (vitals.fabric().isDegraded() && !vitals.fabric().isDown()) {
                faults.add(Fault.ofCard(
                        Fault.Part.FABRIC,
                        scan,
                        card,
                        NeededAction.WATCH,
                        "The NVLink fabric is degraded (" + vitals.fabric().describe() + ").",
                        "Check the NVLink switches."));
            }
            fewerLinksThanSiblings(whole, card)
                    .ifPresent(text -> faults.add(
                            Fault.ofCard(Fault.Part.LINKS, scan, card, NeededAction.RESET, text, Faults.RESET)));
            if (vitals.isSet(Vital.NVLINK_FAILURES)) {
                faults.add(Fault.ofCard(
                        Fault.Part.LINKS,
                        scan,
                        card,
                        NeededAction.RESET,
                        "An NVLink has failed to recover.",
                        Faults.RESET));
            }
            long errors = vitals.get(Vital.NVLINK_ERRORS).orElse(0L);
            if (errors >= MANY_LINK_ERRORS || vitals.isSet(Vital.NVLINK_RECOVERIES)) {
                faults.add(Fault.ofCard(
                        Fault.Part.LINKS,
                        scan,
                        card,
                        NeededAction.WATCH,
                        errors >= MANY_LINK_ERRORS
                                ? "Its NVLinks have counted " + errors + " errors."
                                : "An NVLink has gone down and recovered.",
                        "Keep it running. Tell the vendor if the counts in 'nvidia-smi nvlink -e' grow."));
            }
        }
        return faults;
    }

    private static String notReady(Card card) {
        return "The NVLink fabric is not ready (" + card.vitals().fabric().describe()
                + "), so CUDA fails with error 802.";
    }

    private static Optional<String> fewerLinksThanSiblings(List<Card> cards, Card card) {
        List<Long> counts = cards.stream()
                .filter(other -> other.name().equals(card.name()))
                .flatMap(other -> other.vitals().get(Vital.NVLINKS_UP).stream())
                .toList();
        boolean mayLackBridge =
                BRIDGED.matcher(card.name()).find() && !card.name().contains("SXM");
        return card.vitals()
                .get(Vital.NVLINKS_UP)
                .filter(up -> up > 0 || !mayLackBridge)
                .flatMap(up -> Faults.usual(counts)
                        .filter(usual -> up < usual)
                        .map(usual -> up + " NVLinks are up, and " + usual + " on the node's other cards."));
    }
}
