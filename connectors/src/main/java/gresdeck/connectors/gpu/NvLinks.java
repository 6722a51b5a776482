package gresdeck.connectors.gpu;

import gresdeck.model.gpu.Vital;
import gresdeck.model.text.Words;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the output of {@code nvidia-smi nvlink -s} and {@code -e}. */
final class NvLinks {
    private static final Pattern CARD = Pattern.compile("GPU \\d+: .*\\(UUID: ([\\w-]+)\\)");
    private static final Pattern LINK = Pattern.compile("(?i)Link\\s+\\d+:\\s+(?:([\\d.,]+\\s+GB/s)|<inactive>)");
    private static final Pattern COUNTER = Pattern.compile("Link\\s+\\d+:\\s+([\\w ]+):\\s+(\\d{1,15})");

    /** The names up to Hopper, and those of Blackwell. Its other counters are of traffic, or of errors that are corrected at once. */
    private static final Map<String, Vital> COUNTERS = Map.ofEntries(
            Map.entry("Replay Errors", Vital.NVLINK_ERRORS),
            Map.entry("CRC Errors", Vital.NVLINK_ERRORS),
            Map.entry("Recovery Errors", Vital.NVLINK_RECOVERIES),
            Map.entry("Rx Errors", Vital.NVLINK_ERRORS),
            Map.entry("Symbol Errors", Vital.NVLINK_ERRORS),
            Map.entry("Effective Errors", Vital.NVLINK_ERRORS),
            Map.entry("Malformed packet Errors", Vital.NVLINK_ERRORS),
            Map.entry("Local link integrity Errors", Vital.NVLINK_RECOVERIES),
            Map.entry("Link recovery successful events", Vital.NVLINK_RECOVERIES),
            Map.entry("Link recovery failed events", Vital.NVLINK_FAILURES));

    private NvLinks() {}

    /** By UUID. A card that has no links, or does not tell them, has no values. A state other than a speed counts as down. */
    static Map<String, Map<Vital, Long>> parse(String text) {
        Map<String, Map<Vital, Long>> cards = new LinkedHashMap<>();
        Map<Vital, Long> links = new EnumMap<>(Vital.class);
        for (String line : text.lines().map(String::strip).toList()) {
            Matcher card = CARD.matcher(line);
            Matcher link = LINK.matcher(line);
            Matcher counter = COUNTER.matcher(line);
            if (card.matches()) {
                links = cards.computeIfAbsent(card.group(1), uuid -> new EnumMap<>(Vital.class));
            } else if (link.matches() || line.matches("Link\\s+\\d+:\\s+<[^:]*>")) {
                boolean isUp = link.matches() && link.group(1) != null;
                links.merge(Vital.NVLINKS_UP, isUp ? 1L : 0L, Long::sum);
                links.merge(Vital.NVLINKS_DOWN, isUp ? 0L : 1L, Long::sum);
            } else if (counter.matches() && COUNTERS.containsKey(counter.group(1))) {
                links.merge(COUNTERS.get(counter.group(1)), Long.parseLong(counter.group(2)), Long::sum);
            } else if (Words.lower(line).contains("all links are inactive")) {
                links.putIfAbsent(Vital.NVLINKS_UP, 0L);
            }
        }
        return cards;
    }
}
