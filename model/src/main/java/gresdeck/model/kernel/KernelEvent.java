package gresdeck.model.kernel;

import gresdeck.model.text.Words;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One line of the kernel log that reports a fault.
 *
 * @param code the Xid or SXid; 0 for the other kinds
 * @param host empty unless the line names it
 * @param pci domain, bus and device, such as 0000:3b:00. For an SXid it is a switch
 * @param instance the MIG GPU instance, or -1
 * @param at null where the log has no date
 * @param uuid empty unless an earlier line named the card, as is the serial number
 */
public record KernelEvent(
        Kind kind,
        int code,
        String host,
        String pci,
        int instance,
        @Nullable Instant at,
        String uuid,
        String serial,
        EventExplanation meaning,
        String line) {
    public enum Kind {
        XID,
        SXID,
        LOSS,
        NOT_STARTED,
        AMD
    }

    /** Such as "Xid 79". */
    public String label() {
        return switch (kind) {
            case XID -> "Xid " + code;
            case SXID -> "SXid " + code;
            case LOSS, NOT_STARTED -> "Kernel log";
            case AMD -> "amdgpu";
        };
    }

    /** Whether this is the address of a card, however its tool prints the domain and function. */
    public boolean isAt(String bus) {
        return kind != Kind.SXID && Words.lower(bus).contains(pci);
    }

    public boolean isFailedRemapping() {
        return kind == Kind.XID && code == 64;
    }
}
