package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.store.Journal;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Part;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.StepReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan with the exact commands of each step, and the request from which it can be made again.
 *
 * @param closesEntry whether it has no steps, but running it closes an unfinished journal entry
 */
public record Review(ChangeRequest request, Plan plan, Map<Step, List<String>> commands, boolean closesEntry) {
    /** The part of a procedure that it follows. */
    Optional<JournalEntry> lastPart() {
        return lastPart(request);
    }

    static Optional<JournalEntry> lastPart(ChangeRequest request) {
        return request instanceof Replay replay && replay.entry().isPart()
                ? Optional.of(replay.entry())
                : Optional.empty();
    }

    public boolean hasWork() {
        return !plan.isEmpty() || closesEntry;
    }

    /** The message for a plan without steps. */
    public String whyEmpty() {
        return closesEntry
                ? "Nothing is left to change. Running it closes the journal entry."
                : plan.warnings().isEmpty() ? "Nothing to do: no change is needed." : "Nothing to do.";
    }

    public List<StepReport> report() {
        return Stream.concat(
                        StepReport.of(lines()).stream(),
                        plan.procedure().stream()
                                .flatMap(next -> next.outlook().stream())
                                .map(row -> StepReport.of(row, false)))
                .toList();
    }

    private List<JournalEntry.Line> lines() {
        return plan.stages().stream()
                .flatMap(stage -> stage.steps().stream()
                        .map(step -> new JournalEntry.Line(
                                stage.name(),
                                step,
                                commands.getOrDefault(step, List.of()),
                                JournalEntry.Progress.NOT_RUN,
                                "")))
                .toList();
    }

    JournalEntry newEntry(ClusterSource source, Instant now, @Nullable Part part) {
        Optional<Replay> replay =
                Optional.of(request).filter(Replay.class::isInstance).map(Replay.class::cast);
        return new JournalEntry(
                Journal.newId(),
                source.address(),
                source.name().isEmpty() ? null : source.name(),
                source.admin(),
                plan.title(),
                request.kind(),
                replay.isPresent() ? null : request,
                now,
                JournalEntry.Status.RUNNING,
                lines(),
                replay.filter(Replay::isUndo).map(undo -> undo.entry().id()).orElse(null),
                replay.filter(finish -> !finish.isUndo())
                        .map(finish -> finish.entry().id())
                        .orElse(null),
                part);
    }
}
