package gresdeck.model.kernel;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What the lines of the amdgpu driver mean. AMD has no catalogue, so they follow public reports. */
final class AmdLines {
    private record Rule(Pattern words, EventExplanation meaning) {
        Rule(String words, EventExplanation meaning) {
            this(Pattern.compile(words, Pattern.CASE_INSENSITIVE), meaning);
        }
    }

    private static final String REBOOT = "Drain the node and reboot it.";

    /** The first that matches counts. */
    private static final List<Rule> RULES = List.of(
            new Rule(
                    "bad pages.*(reach|exceed)\\w* threshold|threshold.*bad pages|GPU will be retired",
                    EventExplanation.card(
                            "too many bad memory pages", NeededAction.SERVICE, "Ask the vendor for a replacement.")),
            new Rule("device lost from bus", EventExplanation.OFF_THE_BUS),
            new Rule(
                    "Fatal error during GPU init|amdgpu_device_ip_init failed|probe with driver amdgpu failed",
                    EventExplanation.NOT_STARTED),
            new Rule(
                    "GPU reset\\(\\d+\\) failed|GPU Recovery Failed|ASIC reset failed",
                    EventExplanation.card("the card's reset failed", NeededAction.REBOOT, REBOOT)),
            new Rule(
                    "(?<!\\b0 |\\b0 new )uncorrectable hardware error|poison is consumed|RAS poison consumption",
                    EventExplanation.card(
                            "uncorrectable hardware error",
                            NeededAction.RESET,
                            REBOOT + " Tell the vendor if it recurs.")),
            new Rule(
                    "(?<!\\b0 |\\b0 new )\\b(correctable|deferred) hardware error|\\[Hardware Error]",
                    EventExplanation.card(
                            "hardware error", NeededAction.WATCH, "Keep it running. Tell the vendor if it recurs.")),
            new Rule("page fault", EventExplanation.job("page fault", "Restart the job.")),
            new Rule(
                    "ring \\S+ timeout|GPU reset begin|\\*ERROR\\*",
                    new EventExplanation(
                            "hang or driver error",
                            EventExplanation.Blame.UNCLEAR,
                            NeededAction.WATCH,
                            "Test the card if it recurs with other jobs.")));

    private AmdLines() {}

    /** Empty for a line that reports no fault. */
    static Optional<EventExplanation> meaning(String message) {
        return RULES.stream()
                .filter(rule -> rule.words().matcher(message).find())
                .map(Rule::meaning)
                .findFirst();
    }
}
