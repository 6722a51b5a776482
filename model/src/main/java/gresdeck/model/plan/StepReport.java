package gresdeck.model.plan;

import gresdeck.model.text.GpusByText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Steps as they are shown. Those that do the same on different nodes or GPUs, with the same outcome, are one.
 *
 * @param first empty in a row on what follows the steps
 */
public record StepReport(
        String summary,
        Optional<Step> first,
        List<String> diffLines,
        List<String> commands,
        JournalEntry.Progress progress,
        String detail) {

    public static StepReport of(Procedure.Outlook row, boolean hasEnded) {
        JournalEntry.Progress progress = hasEnded ? JournalEntry.Progress.DONE : JournalEntry.Progress.NOT_RUN;
        return new StepReport(
                row.summary(),
                Optional.empty(),
                row.listing(),
                List.of(),
                row.problem().isEmpty() ? progress : JournalEntry.Progress.REFUSED,
                row.problem());
    }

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
                Optional.of(first.step()),
                first.step().fileEdit().map(edit -> edit.change().diffLines()).orElse(List.of()),
                lines.stream().flatMap(line -> line.commands().stream()).toList(),
                first.progress(),
                first.detail());
    }

    /** Such as "failed: gpu01: verify. Cards: failed." */
    public String sentence() {
        return progress.word() + ": " + summary + (detail.isEmpty() ? "" : ". " + detail);
    }

    public boolean isOnNode() {
        return first.flatMap(Step::onNode).isPresent();
    }
}
