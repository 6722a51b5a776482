package gresdeck.model.health;

import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.kernel.KernelEvent;
import gresdeck.model.kernel.KernelLogParser;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that is known of one card. Its places and events are oldest first.
 *
 * @param vitals as they were last read
 */
public record CardRecord(String uuid, String model, Vitals vitals, List<Place> places, List<CardEvent> events) {
    public record Place(String node, int index, String bus, Instant first, Instant last) {}

    /** NVIDIA's stated grounds for a return, each with whether it is met. */
    public List<String> grounds() {
        if (!uuid.startsWith("GPU-")) {
            return List.of("Gresdeck does not know this vendor's grounds for a return.");
        }
        boolean loggedFailure = events.stream()
                .flatMap(event -> KernelLogParser.eventsIn(event.lines()).stream())
                .anyMatch(KernelEvent::isFailedRemapping);
        return List.of(
                ground("A failed row remapping", loggedFailure ? Optional.of(1L) : vitals.get(Vital.REMAP_FAILED)),
                ground("SRAM errors above the threshold", vitals.get(Vital.SRAM_THRESHOLD_EXCEEDED)));
    }

    private static String ground(String name, Optional<Long> flag) {
        return name + ": "
                + flag.map(set -> set > 0 ? "yes, if the field diagnostics confirm it." : "no.")
                        .orElse("not known, as the card did not report it.");
    }

    /** Names and values. What the card did not report is left out. */
    private Map<String, String> counters() {
        Map<String, String> counters = new LinkedHashMap<>();
        Stream.of(Vital.values())
                .forEach(vital -> vitals.get(vital)
                        .ifPresent(value -> counters.put(
                                vital.label, !vital.isFlag() ? value.toString() : value > 0 ? "yes" : "no")));
        return counters;
    }

    /** Each part of the record with its lines, apart from the kernel's. */
    public Map<String, List<String>> sections() {
        UnaryOperator<String> known = text -> text.isEmpty() ? "not known" : text;
        Map<String, List<String>> sections = new LinkedHashMap<>();
        sections.put(
                "Identity",
                List.of(
                        "Model: " + known.apply(model),
                        "Serial number: " + known.apply(vitals.serial()),
                        "UUID: " + uuid,
                        "VBIOS: " + known.apply(vitals.vbios()),
                        "Driver: " + known.apply(vitals.driver())));
        sections.put("Grounds for a return", grounds());
        sections.put(
                "Events",
                events.stream()
                        .map(event -> time(event.at()) + " on " + event.node() + ": " + event.sentence())
                        .toList());
        sections.put(
                "Slots",
                places.stream()
                        .map(place -> place.node() + " IDX " + place.index() + ", PCI " + place.bus() + ", seen from "
                                + time(place.first()) + " to " + time(place.last()))
                        .toList());
        sections.put(
                "Counters when last read",
                counters().entrySet().stream()
                        .map(counter -> counter.getKey() + ": " + counter.getValue())
                        .toList());
        sections.replaceAll((title, lines) -> lines.isEmpty()
                ? List.of("None recorded.")
                : lines.stream().map(Words::printable).toList());
        return sections;
    }

    public String text() {
        return sections().entrySet().stream()
                .map(section -> section.getKey() + "\n"
                        + String.join("\n", section.getValue()).indent(2))
                .collect(Collectors.joining());
    }

    /** The text for a vendor's ticket. Kernel lines are indented as code, which no process name can end. */
    public String markdown() {
        StringBuilder text = new StringBuilder("# GPU report\n");
        sections().forEach((title, lines) -> {
            text.append("\n## " + title + "\n\n");
            lines.forEach(line -> text.append("- " + line.replaceAll("[\\\\`*\\[\\]<>]", "\\\\$0") + "\n"));
        });
        String kernel = events.stream()
                .flatMap(event -> event.lines().stream())
                .map(line -> "    " + Words.printable(line) + "\n")
                .collect(Collectors.joining());
        return text + (kernel.isEmpty() ? "" : "\n## Kernel lines\n\n" + kernel);
    }

    private static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
