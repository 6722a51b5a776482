package gresdeck.model.kernel;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What the lines of the amdgpu driver mean. AMD has no catalogue, so they follow public reports. */
final class AmdLines {
    private record Rule(Pattern words, Meaning meaning) {
        Rule(String words, Meaning meaning) {
            this(Pattern.compile(words, Pattern.CASE_INSENSITIVE), meaning);
        }
    }

    private static final String REBOOT = "Drain the node and reboot it.";

    /** The first that matches counts. */
    private static final List<Rule> RULES = List.of(
            new Rule(
                    "bad pages.*(reach|exceed)\\w* threshold|threshold.*bad pages|GPU will be retired",
                    Meaning.card("too many bad memory pages", Cure.SERVICE, "Ask the vendor for a replacement.")),
            new Rule("device lost from bus", Meaning.OFF_THE_BUS),
            new Rule(
                    "Fatal error during GPU init|amdgpu_device_ip_init failed|probe with driver amdgpu failed",
                    Meaning.NOT_STARTED),
            new Rule(
                    "GPU reset\\(\\d+\\) failed|GPU Recovery Failed|ASIC reset failed",
                    Meaning.card("the card's reset failed", Cure.REBOOT, REBOOT)),
            new Rule(
                    "(?<!\\b0 |\\b0 new )uncorrectable hardware error|poison is consumed|RAS poison consumption",
                    Meaning.card(
                            "uncorrectable hardware error", Cure.RESET, REBOOT + " Tell the vendor if it recurs.")),
            new Rule(
                    "(?<!\\b0 |\\b0 new )\\b(correctable|deferred) hardware error|\\[Hardware Error]",
                    Meaning.card("hardware error", Cure.WATCH, "Keep it running. Tell the vendor if it recurs.")),
            new Rule("page fault", Meaning.job("page fault", "Restart the job.")),
            new Rule(
                    "ring \\S+ timeout|GPU reset begin|\\*ERROR\\*",
                    new Meaning(
                            "hang or driver error",
                            Meaning.Blame.UNCLEAR,
                            Cure.WATCH,
                            "Test the card if it recurs with other jobs.")));

    private AmdLines() {}

    /** Empty for a line that reports no fault. */
    static Optional<Meaning> meaning(String message) {
        return RULES.stream()
                .filter(rule -> rule.words().matcher(message).find())
                .map(Rule::meaning)
                .findFirst();
    }
}
