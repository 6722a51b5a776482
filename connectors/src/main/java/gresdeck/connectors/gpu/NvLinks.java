package gresdeck.connectors.gpu;

import gresdeck.model.gpu.Vital;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the output of {@code nvidia-smi nvlink -s}. */
final class NvLinks {
    private static final Pattern CARD = Pattern.compile("GPU \\d+: .*\\(UUID: ([\\w-]+)\\)");
    private static final Pattern LINK = Pattern.compile("Link \\d+: (?:([\\d.]+ GB/s)|<inactive>)");

    private NvLinks() {}

    /** By UUID. A card that has no links, or does not tell them, has no values. */
    static Map<String, Map<Vital, Long>> parse(String text) {
        Map<String, Map<Vital, Long>> cards = new LinkedHashMap<>();
        Map<Vital, Long> links = new EnumMap<>(Vital.class);
        for (String line : text.lines().map(String::strip).toList()) {
            Matcher card = CARD.matcher(line);
            Matcher link = LINK.matcher(line);
            if (card.matches()) {
                links = new EnumMap<>(Vital.class);
                cards.put(card.group(1), links);
            } else if (link.matches()) {
                links.merge(Vital.NVLINKS_UP, link.group(1) == null ? 0L : 1L, Long::sum);
                links.merge(Vital.NVLINKS_DOWN, link.group(1) == null ? 1L : 0L, Long::sum);
            } else if (line.contains("all links are inActive")) {
                links.put(Vital.NVLINKS_UP, 0L);
            }
        }
        return cards;
    }
}
