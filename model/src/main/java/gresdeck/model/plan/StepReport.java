package gresdeck.model.plan;

import gresdeck.model.text.GpusByText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Steps as they are shown: those that do the same to different GPUs, with the same outcome, are one. */
public record StepReport(
        String summary, Step first, List<String> commands, JournalEntry.Progress progress, String detail) {
    public static List<StepReport> of(List<JournalEntry.Line> lines) {
        Map<List<Object>, List<JournalEntry.Line>> alike = new LinkedHashMap<>();
        for (int i = 0; i < lines.size(); i++) {
            JournalEntry.Line line = lines.get(i);
            alike.computeIfAbsent(
                            line.step() instanceof Step.OnGpus step
                                    ? List.of(step.action(), line.progress(), line.detail())
                                    : List.of(i),
                            key -> new ArrayList<>())
                    .add(line);
        }
        return alike.values().stream().map(StepReport::fold).toList();
    }

    private static StepReport fold(List<JournalEntry.Line> lines) {
        JournalEntry.Line first = lines.get(0);
        String summary = first.step().summary();
        if (first.step() instanceof Step.OnGpus any) {
            Map<String, List<Integer>> gpus = new LinkedHashMap<>();
            lines.stream()
                    .map(line -> ((Step.OnGpus) line.step()).order(false))
                    .forEach(order -> gpus.computeIfAbsent(order.node(), node -> new ArrayList<>())
                            .addAll(order.gpus()));
            summary = GpusByText.places(gpus) + ": " + any.action();
        }
        return new StepReport(
                summary,
                first.step(),
                lines.stream().flatMap(line -> line.commands().stream()).toList(),
                first.progress(),
                first.detail());
    }
}
