package gresdeck.connectors.gpu;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads the health of cards from saved output of {@code nvidia-smi -q} and {@code --query-gpu}. Live scans use the XML. */
final class SmiText {
    private static final Pattern CARD =
            Pattern.compile("GPU (\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d)\\s*");
    private static final int MAX_DEPTH = 8;

    private SmiText() {}

    /** Sections nest by their indentation. */
    static List<Map<String, String>> fromText(String text) {
        List<Map<String, String>> cards = new ArrayList<>();
        Map<String, String> common = new HashMap<>();
        TreeMap<Integer, String> open = new TreeMap<>();
        for (String line : text.lines().filter(one -> !one.isBlank()).toList()) {
            Matcher card = CARD.matcher(line.strip());
            int indent = line.length() - line.stripLeading().length();
            open.tailMap(indent).clear();
            String[] parts = line.split(" : ", 2);
            if (card.matches()) {
                cards.add(new HashMap<>(common));
                cards.get(cards.size() - 1).put("pci/bus_id", card.group(1));
            } else if (open.size() < MAX_DEPTH) {
                open.put(indent, Words.lower(parts[0].strip()).replaceAll("\\W+", "_"));
                if (parts.length > 1) {
                    (cards.isEmpty() ? common : cards.get(cards.size() - 1))
                            .put(String.join("/", open.values()), parts[1].strip());
                }
            }
        }
        return cards;
    }

    /** nvidia-smi quotes nothing, and puts a space after each comma. A row that is cut off is left out. */
    static List<Map<String, String>> fromCsv(String text) {
        List<List<String>> rows = text.lines()
                .filter(line -> !line.isBlank())
                .map(line -> List.of(line.strip().split(", ?", -1)))
                .toList();
        List<String> paths = rows.get(0).stream()
                .map(name -> Words.lower(name).replaceFirst(" \\[.*", "").replace('.', '/'))
                .toList();
        return rows.stream()
                .skip(1)
                .filter(row -> row.size() == paths.size() && !row.equals(rows.get(0)))
                .map(row -> IntStream.range(0, paths.size())
                        .boxed()
                        .collect(Collectors.toMap(paths::get, row::get, (first, again) -> first)))
                .toList();
    }

    static NvidiaSmi.Report report(List<Map<String, String>> found) {
        List<Card> cards = new ArrayList<>();
        List<String> failures = new ArrayList<>();
        for (Map<String, String> values : found) {
            String bus = Card.normalBus(values.getOrDefault("pci/bus_id", ""));
            Vitals vitals = Vitals.of(values);
            if (values.values().stream().anyMatch(value -> value.contains("GPU is lost"))) {
                failures.add("nvidia-smi: GPU " + Words.printable(bus) + " is lost.");
            } else {
                cards.add(card(
                        cards.size(),
                        values.getOrDefault("gpu_uuid", values.getOrDefault("uuid", "")),
                        bus,
                        values.getOrDefault("product_name", values.getOrDefault("name", "")),
                        vitals));
            }
        }
        return new NvidiaSmi.Report(cards, failures);
    }

    static Card card(int index, String uuid, String bus, String name, Vitals vitals) {
        return new Card(
                Card.Vendor.NVIDIA,
                index,
                uuid,
                bus.isEmpty() ? uuid.isEmpty() ? "row " + (index + 1) : uuid : bus,
                name,
                "",
                Map.of(),
                vitals.get(Vital.ECC_UNCORRECTED)
                        .map(count -> Map.of(Metric.ECC_ERRORS, (double) count))
                        .orElse(Map.of()),
                List.of(),
                false,
                List.of(),
                false,
                vitals);
    }
}
