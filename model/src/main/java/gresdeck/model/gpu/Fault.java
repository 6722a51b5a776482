package gresdeck.model.gpu;

import gresdeck.model.kernel.NeededAction;
import gresdeck.model.text.Ranges;
import java.util.List;

/**
 * Something that is wrong with a card or a node now.
 *
 * @param gpus the IDX that it affects; empty where that is not known, or where it affects the whole node
 * @param bus the card's PCI address; empty for the whole node, and where it is not known
 */
public record Fault(Part part, List<Integer> gpus, String bus, NeededAction needs, String text, String action) {
    /** The parts of a node that a scan reads. Each is one check of a verification. */
    public enum Part {
        CARDS("Cards"),
        READINGS("Readings"),
        LOG("Kernel log"),
        LINKS("NVLinks"),
        FABRIC("Fabric"),
        PORTS("Network ports");

        public final String title;

        Part(String title) {
            this.title = title;
        }
    }

    public static Fault ofNode(Part part, NeededAction needs, String text, String action) {
        return new Fault(part, List.of(), "", needs, text, action);
    }

    public static Fault ofCard(Part part, NodeScan scan, Card card, NeededAction needs, String text, String action) {
        return new Fault(part, scan.gpusOf(card), card.bus(), needs, text, action);
    }

    public boolean isOfCard() {
        return part != Part.FABRIC && part != Part.PORTS;
    }

    public boolean affects(int index) {
        return gpus.contains(index) || (gpus.isEmpty() && bus.isEmpty());
    }

    /** The same fault as a warning, with the reason why it keeps no job away. */
    public Fault asWarning(String reason) {
        return new Fault(part, gpus, bus, NeededAction.WATCH, text + " " + reason, action);
    }

    /** Such as "IDX 3: Xid 79: fell off the bus." */
    public String sentence() {
        String place = !gpus.isEmpty() ? "IDX " + Ranges.fold(gpus) : bus.contains(":") ? "PCI " + bus : bus;
        return place.isEmpty() ? text : place + ": " + text;
    }
}
