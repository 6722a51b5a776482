package gresdeck.model.health;

import gresdeck.model.kernel.Cure;
import gresdeck.model.text.Ranges;
import java.util.List;

/**
 * Something that is wrong with a card or a node now.
 *
 * @param gpus the IDX that it affects; empty where that is not known, or where it affects the whole node
 * @param bus the card's PCI address; empty for the whole node, and where it is not known
 */
public record Fault(List<Integer> gpus, String bus, Cure cure, String text, String action) {
    public boolean affects(int index) {
        return gpus.contains(index) || (gpus.isEmpty() && bus.isEmpty());
    }

    /** Such as "IDX 3: Xid 79: fell off the bus." */
    public String sentence() {
        return (!gpus.isEmpty()
                        ? "IDX " + Ranges.fold(gpus) + ": "
                        : bus.isEmpty() ? "" : (bus.contains(":") ? "PCI " : "") + bus + ": ")
                + text;
    }
}
