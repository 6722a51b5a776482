package gresdeck.connectors.gpu;

import static java.util.stream.Collectors.toMap;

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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
            String[] parts = line.split("\\s+:\\s+", 2);
            if (card.matches()) {
                open.clear();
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
        // Users choose the names of their processes.
        cards.forEach(values -> values.keySet().removeIf(path -> path.startsWith("processes/")));
        return cards;
    }

    /** The lines start with the header. nvidia-smi quotes nothing. A row with another number of cells is passed to {@code skipped}. */
    static List<Map<String, String>> fromCsv(List<String> lines, Consumer<String> skipped) {
        Function<String, List<String>> cells = line -> Stream.of(line.split("[,;\t]", -1))
                .map(cell -> cell.replace("\"", "").strip())
                .toList();
        List<String> paths = cells.apply(lines.get(0)).stream()
                .map(name -> Words.lower(name).replaceFirst(" \\[.*", "").replace('.', '/'))
                .toList();
        List<Map<String, String>> rows = new ArrayList<>();
        for (String line : lines.stream()
                .filter(line -> !line.isBlank() && !line.equals(lines.get(0)))
                .toList()) {
            List<String> row = cells.apply(line);
            if (row.size() == paths.size()) {
                rows.add(IntStream.range(0, paths.size())
                        .boxed()
                        .collect(toMap(paths::get, row::get, (first, again) -> first)));
            } else if (row.size() > 1) {
                skipped.accept(line);
            }
        }
        return rows;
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
