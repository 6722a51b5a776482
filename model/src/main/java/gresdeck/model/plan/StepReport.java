package gresdeck.model.plan;

import gresdeck.model.text.GpusByText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Steps as they are shown. Those that do the same on different nodes or GPUs, with the same outcome, are one. */
public record StepReport(
        String summary, Step first, List<String> commands, JournalEntry.Progress progress, String detail) {
    public static List<StepReport> of(List<JournalEntry.Line> lines) {
        Map<List<Object>, List<JournalEntry.Line>> alike = new LinkedHashMap<>();
        for (int i = 0; i < lines.size(); i++) {
            JournalEntry.Line line = lines.get(i);
            List<Object> key = line.step()
                    .onNode()
                    .map(place -> List.<Object>of(place.action(), line.progress(), line.detail()))
                    .orElse(List.of(i));
            alike.computeIfAbsent(key, unused -> new ArrayList<>()).add(line);
        }
        return alike.values().stream().map(StepReport::fold).toList();
    }

    private static StepReport fold(List<JournalEntry.Line> lines) {
        JournalEntry.Line first = lines.get(0);
        Map<String, List<Integer>> gpus = new LinkedHashMap<>();
        lines.stream()
                .flatMap(line -> line.step().onNode().stream())
                .forEach(place -> gpus.computeIfAbsent(place.node(), node -> new ArrayList<>())
                        .addAll(place.gpus()));
        return new StepReport(
                first.step()
                        .onNode()
                        .map(place -> GpusByText.places(gpus) + ": " + place.action())
                        .orElse(first.step().summary()),
                first.step(),
                lines.stream().flatMap(line -> line.commands().stream()).toList(),
                first.progress(),
                first.detail());
    }

    public List<String> diffLines() {
        return first.fileEdit().map(edit -> edit.change().diffLines()).orElse(first.listing());
    }
}
