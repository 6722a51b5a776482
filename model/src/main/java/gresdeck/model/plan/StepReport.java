package gresdeck.model.plan;

import gresdeck.model.text.GpusByText;
import java.util.ArrayList;
import java.util.HashMap;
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
        String caption,
        List<String> diffLines,
        List<String> commands,
        JournalEntry.Progress progress,
        String detail) {

    public static StepReport of(Procedure.Outlook row, boolean hasEnded) {
        JournalEntry.Progress progress = hasEnded ? JournalEntry.Progress.DONE : JournalEntry.Progress.NOT_RUN;
        return new StepReport(
                row.summary(),
                Optional.empty(),
                row.caption(),
                row.listing(),
                List.of(),
                row.problem().isEmpty() ? progress : JournalEntry.Progress.REFUSED,
                row.problem());
    }

    public static List<StepReport> of(List<JournalEntry.Line> lines) {
        record Outcome(String action, JournalEntry.Progress progress, String detail) {}
        Map<Outcome, List<JournalEntry.Line>> byOutcome = new HashMap<>();
        List<List<JournalEntry.Line>> alike = new ArrayList<>();
        for (JournalEntry.Line line : lines) {
            List<JournalEntry.Line> group = line.step()
                    .onNode()
                    .map(place -> byOutcome.computeIfAbsent(
                            new Outcome(place.action(), line.progress(), line.detail()), unused -> new ArrayList<>()))
                    .orElseGet(ArrayList::new);
            if (group.isEmpty()) {
                alike.add(group);
            }
            group.add(line);
        }
        return alike.stream().map(StepReport::fold).toList();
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
                first.step()
                        .fileEdit()
                        .map(FileEdit::path)
                        .orElse(first.step().diffLines().isEmpty() ? "" : "The files to deploy"),
                first.step().diffLines(),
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
