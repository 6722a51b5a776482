package gresdeck.model.gpu;

import gresdeck.model.text.PastedText;
import gresdeck.model.text.Ranges;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A kind of MIG instance that a card offers.
 *
 * @param most how many of it fit on the card
 * @param starts the memory slices at which one may start
 * @param size how many memory slices it takes
 */
public record MigProfile(String name, int id, int most, List<Integer> starts, int size) {
    private static final Pattern ROW = Pattern.compile(
            "(?m)^\\s*\\|\\s*\\d+\\s+MIG (\\dg\\.\\d{1,4}gb[\\w.+-]{0,20})\\s+(\\d{1,3})\\s+\\d{1,2}/(\\d{1,2})\\s");
    private static final Pattern PLACEMENTS =
            Pattern.compile("Profile ID\\s+(\\d{1,3}) Placements? ?: \\{((?:\\d{1,2},){0,15}\\d{1,2})}:([1-9]\\d?)\\b");

    /** The GiB in the names of the profiles that take 1, 2, 4 and 8 memory slices. */
    private static final Map<String, List<Integer>> MEMORY_BY_MODEL = Map.of(
            ".*\\bA100\\b.*40GB.*",
            List.of(5, 10, 20, 40),
            ".*\\b(A100|H100)\\b.*(80GB.*|PCIe)",
            List.of(10, 20, 40, 80),
            ".*\\bH200",
            List.of(18, 35, 71, 141));

    /** From the output of {@code nvidia-smi mig -lgip} and {@code -lgipp} for one card. */
    public static List<MigProfile> parse(String output) {
        String text = PastedText.clean(output);
        Map<Integer, MatchResult> placements = new HashMap<>();
        PLACEMENTS.matcher(text).results().forEach(line -> placements.put(Integer.valueOf(line.group(1)), line));
        return ROW.matcher(text)
                .results()
                .flatMap(row -> Stream.ofNullable(placements.get(Integer.valueOf(row.group(2))))
                        .map(found -> new MigProfile(
                                row.group(1),
                                Integer.parseInt(row.group(2)),
                                Integer.parseInt(row.group(3)),
                                Ranges.parse(found.group(2)),
                                Integer.parseInt(found.group(3)))))
                .distinct()
                .toList();
    }

    /** From NVIDIA's MIG guide, for drivers that list no profiles while MIG is off. Empty for other models. */
    public static List<MigProfile> documentedFor(String model) {
        return MEMORY_BY_MODEL.entrySet().stream()
                .filter(known -> model.matches(known.getKey()))
                .map(Map.Entry::getValue)
                .flatMap(memory -> Stream.of(
                        new MigProfile("1g." + memory.get(0) + "gb", 19, 7, List.of(0, 1, 2, 3, 4, 5, 6), 1),
                        new MigProfile("1g." + memory.get(1) + "gb", 15, 4, List.of(0, 2, 4, 6), 2),
                        new MigProfile("2g." + memory.get(1) + "gb", 14, 3, List.of(0, 2, 4), 2),
                        new MigProfile("3g." + memory.get(2) + "gb", 9, 2, List.of(0, 4), 4),
                        new MigProfile("4g." + memory.get(2) + "gb", 5, 1, List.of(0), 4),
                        new MigProfile("7g." + memory.get(3) + "gb", 0, 1, List.of(0), 8)))
                .toList();
    }

    int computeSlices() {
        return name.charAt(0) - '0';
    }

    public static int memorySlices(List<MigProfile> offered) {
        return offered.stream()
                .mapToInt(profile -> Collections.max(profile.starts()) + profile.size())
                .max()
                .orElse(0);
    }
}
