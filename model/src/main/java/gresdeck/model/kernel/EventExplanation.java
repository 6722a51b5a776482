package gresdeck.model.kernel;

import gresdeck.model.text.Words;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a kernel event means. The next steps are those of NVIDIA's Xid catalogue; the blame is inferred from its text. */
public record EventExplanation(String name, Blame blame, NeededAction needs, String action) {
    public enum Blame {
        CARD,
        JOB,
        UNCLEAR;

        public String word() {
            return Words.lower(name());
        }
    }

    static final EventExplanation OFF_THE_BUS =
            card("fell off the bus", NeededAction.REBOOT, "Reboot the node, and tell the vendor.");
    static final EventExplanation NOT_STARTED = card(
            "the driver could not start the card",
            NeededAction.REBOOT,
            "Reboot the node. Have the card seated again if it recurs.");

    private static final String RESET = "Reset the card.";

    // Both patterns hold on to the driver's own words after the process name, which a user chooses.
    private static final Pattern LINK_SEVERITY =
            Pattern.compile("\\b(Fatal|Non-?fatal)\\s+XC\\d+\\s+i\\d+\\s+Link\\s+-?\\d+");
    private static final Pattern RECOVERY = Pattern.compile("to 0x\\p{XDigit}+ \\(([\\w ]{1,40})\\)\\s*$");

    /** Empty where the line does not say how bad the error is, though this Xid's lines do. */
    static Optional<EventExplanation> ofXid(int xid, String text) {
        if (xid >= 144 && xid <= 150) {
            String name = XidNames.of(xid);
            return LINK_SEVERITY
                    .matcher(text)
                    .results()
                    .reduce((earlier, last) -> last)
                    .map(severity -> severity.group(1).equals("Fatal")
                            ? card("fatal " + name, NeededAction.RESET, RESET)
                            : card(name, NeededAction.WATCH, "Keep it running. Tell the vendor if it recurs."));
        }
        return xid == 154
                ? Optional.of(recoveryAction(text))
                        .filter(action -> !action.isEmpty())
                        .map(EventExplanation::ofRecovery)
                : Optional.of(ofXid(xid));
    }

    private static EventExplanation ofXid(int xid) {
        String name = XidNames.of(xid);
        return switch (xid) {
            case 13, 31 -> job(name, "Restart the job. Test the card if it recurs there with other jobs.");
            case 11, 25, 32, 69, 137 -> job(name, "Restart the job.");
            case 43 -> new EventExplanation(name, Blame.JOB, NeededAction.NONE, "Nothing to do for the card.");
            case 45 ->
                new EventExplanation(
                        name, Blame.UNCLEAR, NeededAction.NONE, "Follow the Xid before it, if there is one.");
            case 48, 171, 172 -> card(name, NeededAction.RESET, "Drain the node and reset the card.");
            case 63 -> card(name, NeededAction.WATCH, "The remapping takes effect at the next reset.");
            case 64 -> card(name, NeededAction.RESET, "Reset the card, and ask the vendor for a replacement.");
            case 92 -> card(name, NeededAction.WATCH, "Keep it running, and tell the vendor.");
            case 94 -> card(name, NeededAction.WATCH, "Restart that job. Reset the card when convenient.");
            case 95 -> card(name, NeededAction.RESET, "Reset the card before any job runs on it.");
            case 140 -> card(name, NeededAction.RESET, "Reset the card. Tell the vendor if it recurs.");
            case 74 -> card(name, NeededAction.RESET, "Reset the card, or reboot the node.");
            case 79 -> OFF_THE_BUS;
            case 54 -> card(name, NeededAction.SERVICE, "Check the card's power cables.");
            case 46, 62, 110, 136, 143, 155, 156, 158 -> card(name, NeededAction.RESET, RESET);
            case 109 -> new EventExplanation(name, Blame.UNCLEAR, NeededAction.RESET, RESET);
            case 119, 120 -> card(name, NeededAction.RESET, "Reset the card. If that fails, cycle the node's power.");
            default ->
                new EventExplanation(
                        name, Blame.UNCLEAR, NeededAction.WATCH, "Look up its next step in NVIDIA's Xid catalogue.");
        };
    }

    static String recoveryAction(String text) {
        return RECOVERY.matcher(text)
                .results()
                .map(match -> match.group(1))
                .findFirst()
                .orElse("");
    }

    /** The driver's own verdict, in the words of Xid 154 or of nvidia-smi. */
    public static EventExplanation ofRecovery(String action) {
        String name = "the driver's recovery action is " + Words.quoted(action);
        if (action.contains("Reboot")) {
            return card(name, NeededAction.REBOOT, "Reboot the node.");
        }
        if (action.contains("Reset") || action.contains("Drain")) {
            return card(name, NeededAction.RESET, "Drain the node and reset the card.");
        }
        return action.equals("None")
                ? new EventExplanation(name, Blame.UNCLEAR, NeededAction.NONE, "Nothing to do.")
                : new EventExplanation(name, Blame.UNCLEAR, NeededAction.WATCH, "Do what the line says.");
    }

    static EventExplanation ofSwitch(boolean fatal) {
        return fatal
                ? new EventExplanation(
                        "fatal NVSwitch error",
                        Blame.UNCLEAR,
                        NeededAction.REBOOT,
                        "Reboot the node. A lost card causes these too.")
                : new EventExplanation(
                        "non-fatal NVSwitch error",
                        Blame.UNCLEAR,
                        NeededAction.WATCH,
                        "Keep it running. Tell the vendor if it recurs.");
    }

    static EventExplanation job(String name, String action) {
        return new EventExplanation(name, Blame.JOB, NeededAction.RESTART_JOB, action);
    }

    static EventExplanation card(String name, NeededAction needs, String action) {
        return new EventExplanation(name, Blame.CARD, needs, action);
    }
}
