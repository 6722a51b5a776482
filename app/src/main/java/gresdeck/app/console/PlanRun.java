package gresdeck.app.console;

import static java.util.Objects.requireNonNullElse;

import gresdeck.connectors.Actuator;
import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.Parallel;
import gresdeck.connectors.store.Journal;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Stage;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.ExplainedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One run of a plan: stage by stage, a stage's steps side by side, each journalled before and after. */
final class PlanRun {
    private static final int PARALLEL_STEPS = 16;

    private final Plan plan;
    private final Actuator actuator;
    private final Journal journal;
    private final Supplier<Cluster> reader;
    private final RunControl control;
    private final JournalEntry entry;
    private final List<JournalEntry.Line> lines = new ArrayList<>();

    PlanRun(Review review, ClusterSource source, Journal journal, Supplier<Cluster> reader, RunControl control) {
        plan = review.plan();
        actuator = source.actuator().orElseThrow();
        this.journal = journal;
        this.reader = reader;
        this.control = control;
        for (Stage stage : plan.stages()) {
            stage.steps()
                    .forEach(step -> lines.add(new JournalEntry.Line(
                            stage.name(), step, review.commandsOf(step), JournalEntry.Progress.WAITING, "")));
        }
        entry = new JournalEntry(
                Journal.newId(),
                source.address(),
                source.admin(),
                plan.title(),
                Instant.now(),
                JournalEntry.Status.RUNNING,
                List.copyOf(lines),
                review.wish() instanceof Wish.Undo undo ? undo.entry().id() : null,
                review.wish() instanceof Wish.Finish finish ? finish.entry().id() : null);
    }

    JournalEntry run() {
        journal.begin(entry);
        control.report(entry);
        boolean succeeded = true;
        int first = 0;
        for (Stage stage : plan.stages()) {
            succeeded = succeeded && runStage(first, stage.steps().size());
            first += stage.steps().size();
        }
        JournalEntry ended = current(
                succeeded
                        ? JournalEntry.Status.DONE
                        : control.isCancelled() ? JournalEntry.Status.CANCELLED : JournalEntry.Status.FAILED);
        journal.end(ended);
        return ended;
    }

    private boolean runStage(int first, int count) {
        Map<Integer, String> errors = new ConcurrentHashMap<>();
        Parallel.each(
                IntStream.range(first, first + count).boxed().toList(), PARALLEL_STEPS, index -> send(index, errors));
        List<Integer> sent = IntStream.range(first, first + count)
                .filter(index -> line(index).progress() == JournalEntry.Progress.STARTED)
                .boxed()
                .toList();
        if (!sent.isEmpty()) {
            readBack(sent, errors);
        }
        return IntStream.range(first, first + count)
                .allMatch(index -> line(index).progress() == JournalEntry.Progress.DONE);
    }

    private void send(int index, Map<Integer, String> errors) {
        if (control.isCancelled()) {
            return;
        }
        note(index, JournalEntry.Progress.STARTED, "");
        try {
            actuator.perform(line(index).step());
        } catch (ExplainedException e) {
            errors.put(index, e.getMessage());
        }
    }

    private void readBack(List<Integer> sent, Map<Integer, String> errors) {
        Cluster cluster;
        try {
            cluster = reader.get();
        } catch (ExplainedException e) {
            sent.forEach(index -> note(
                    index,
                    JournalEntry.Progress.STARTED,
                    "The outcome is not known, as it could not be read back. "
                            + errors.getOrDefault(index, e.getMessage())));
            return;
        }
        for (int index : sent) {
            ReadBack.Verdict verdict = ReadBack.check(line(index).step(), cluster);
            String error = errors.get(index);
            if (verdict.problem().isEmpty()) {
                note(index, JournalEntry.Progress.DONE, "");
            } else if (verdict.untouched()) {
                note(index, JournalEntry.Progress.REFUSED, requireNonNullElse(error, verdict.problem()));
            } else {
                note(index, JournalEntry.Progress.FAILED, (error == null ? "" : error + " ") + verdict.problem());
            }
        }
    }

    private synchronized JournalEntry.Line line(int index) {
        return lines.get(index);
    }

    private synchronized JournalEntry current(JournalEntry.Status status) {
        return entry.with(status, lines);
    }

    private synchronized void note(int index, JournalEntry.Progress progress, String detail) {
        journal.record(entry, index, progress, detail);
        lines.set(index, lines.get(index).at(progress, detail));
        control.report(current(JournalEntry.Status.RUNNING));
    }
}
