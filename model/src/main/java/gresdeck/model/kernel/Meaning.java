package gresdeck.model.kernel;

import gresdeck.model.text.Words;
import java.util.regex.Pattern;

/** What a kernel event means. The next steps are those of NVIDIA's Xid catalogue; the blame is inferred from its text. */
public record Meaning(String name, Blame blame, Cure cure, String action) {
    public enum Blame {
        CARD,
        JOB,
        UNCLEAR;

        public String word() {
            return Words.lower(name());
        }
    }

    static final Meaning OFF_THE_BUS = card("fell off the bus", Cure.REBOOT, "Reboot the node, and tell the vendor.");
    private static final String RESET = "Reset the card.";

    // Both patterns hold on to the driver's own words after the process name, which a user chooses.
    private static final Pattern FATAL_LINK = Pattern.compile("\\bFatal\\s+XC\\d+ i\\d+ Link \\d+");
    private static final Pattern RECOVERY = Pattern.compile("to 0x\\p{XDigit}+ \\(([\\w ]{1,40})\\)\\s*$");

    static Meaning ofXid(int xid, String text) {
        return switch (xid) {
            case 13 -> job("engine exception", "Restart the job. Test the card if it recurs there with other jobs.");
            case 31 -> job("page fault", "Restart the job. Test the card if it recurs there with other jobs.");
            case 11, 25, 32, 69 -> job("bad command stream", "Restart the job.");
            case 43 -> new Meaning("job stopped by its own fault", Blame.JOB, Cure.NONE, "Nothing to do for the card.");
            case 45 ->
                new Meaning(
                        "clean-up after an error or a kill",
                        Blame.UNCLEAR,
                        Cure.NONE,
                        "Follow the Xid before it, if there is one.");
            case 48, 171, 172 -> card("double-bit ECC error", Cure.RESET, "Drain the node and reset the card.");
            case 63 -> card("row marked for remapping", Cure.WATCH, "The remapping takes effect at the next reset.");
            case 64 ->
                card("row remapping failed", Cure.RESET, "Reset the card, and ask the vendor for a replacement.");
            case 92 -> card("many corrected ECC errors", Cure.WATCH, "Keep it running, and tell the vendor.");
            case 94 -> card("contained memory error", Cure.WATCH, "Restart that job. Reset the card when convenient.");
            case 95 -> card("uncontained memory error", Cure.RESET, "Reset the card before any job runs on it.");
            case 140 -> card("unrecovered ECC error", Cure.RESET, "Reset the card. Tell the vendor if it recurs.");
            case 74 -> card("NVLink error", Cure.RESET, "Reset the card, or reboot the node.");
            case 144, 145, 146, 147, 148, 149, 150 ->
                FATAL_LINK.matcher(text).find()
                        ? card("fatal NVLink error", Cure.RESET, RESET)
                        : card("NVLink error", Cure.WATCH, "Keep it running. Tell the vendor if it recurs.");
            case 79 -> OFF_THE_BUS;
            case 54 -> card("power cable missing", Cure.SERVICE, "Check the card's power cables.");
            case 46, 62, 110, 136, 143, 155, 156, 158 -> card("hang, halt or link failure", Cure.RESET, RESET);
            case 109 -> new Meaning("context switch timeout", Blame.UNCLEAR, Cure.RESET, RESET);
            case 119, 120 ->
                card(
                        "GSP firmware timeout or error",
                        Cure.RESET,
                        "Reset the card. If that fails, cycle the node's power.");
            case 154 -> ofRecovery(recoveryAction(text));
            default ->
                new Meaning(
                        "not in Gresdeck's list", Blame.UNCLEAR, Cure.WATCH, "Look it up in NVIDIA's Xid catalogue.");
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
    public static Meaning ofRecovery(String action) {
        String name = "the driver's recovery action is " + Words.quoted(action);
        if (action.contains("Reboot")) {
            return card(name, Cure.REBOOT, "Reboot the node.");
        }
        if (action.contains("Reset") || action.contains("Drain")) {
            return card(name, Cure.RESET, "Drain the node and reset the card.");
        }
        return action.equals("None")
                ? new Meaning(name, Blame.UNCLEAR, Cure.NONE, "Nothing to do.")
                : new Meaning(name, Blame.UNCLEAR, Cure.WATCH, "Do what the line says.");
    }

    static Meaning ofSwitch(boolean fatal) {
        return fatal
                ? new Meaning(
                        "fatal NVSwitch error",
                        Blame.UNCLEAR,
                        Cure.REBOOT,
                        "Reboot the node. A lost card causes these too.")
                : new Meaning(
                        "non-fatal NVSwitch error",
                        Blame.UNCLEAR,
                        Cure.WATCH,
                        "Keep it running. Tell the vendor if it recurs.");
    }

    private static Meaning job(String name, String action) {
        return new Meaning(name, Blame.JOB, Cure.RESTART_JOB, action);
    }

    private static Meaning card(String name, Cure cure, String action) {
        return new Meaning(name, Blame.CARD, cure, action);
    }
}
