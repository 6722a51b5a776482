package gresdeck.app.console;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.Actuator;
import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.Parallel;
import gresdeck.connectors.Threads;
import gresdeck.connectors.store.Journal;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Stage;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Hostlist;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of a plan: stage by stage, a stage's steps side by side, each journalled before and after. */
final class PlanRun {
    private static final int PARALLEL_STEPS = 16;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Plan plan;
    private final Actuator actuator;
    private final Journal journal;
    private final Supplier<Cluster> reader;
    private final RunControl control;
    private final JournalEntry entry;
    private final List<JournalEntry.Line> lines = new ArrayList<>();
    private final Cluster earlier;
    private boolean waits;

    /** The earlier reading is the last one before the run. */
    PlanRun(
            Review review,
            ClusterSource source,
            Journal journal,
            Supplier<Cluster> reader,
            Cluster earlier,
            RunControl control) {
        plan = review.plan();
        actuator = source.actuator().orElseThrow();
        this.journal = journal;
        this.reader = reader;
        this.earlier = earlier;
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
            // GPUs are independent: one that fails holds no other back.
            boolean goOn = succeeded || stage.steps().stream().allMatch(Step.OnGpus.class::isInstance);
            succeeded &= goOn
                    && runStage(IntStream.range(first, first + stage.steps().size())
                            .boxed()
                            .toList());
            first += stage.steps().size();
        }
        JournalEntry ended = current(
                succeeded
                        ? JournalEntry.Status.DONE
                        : waits
                                ? JournalEntry.Status.WAITING
                                : control.isCancelled() ? JournalEntry.Status.CANCELLED : JournalEntry.Status.FAILED);
        journal.end(ended);
        return ended;
    }

    private boolean runStage(List<Integer> indices) {
        Map<Integer, String> errors = new ConcurrentHashMap<>();
        // The facts were read just before the first stage. A later one may come minutes after that.
        Optional<Cluster> now = indices.get(0) > 0 && line(indices.get(0)).step() instanceof Step.SetStanding
                ? readIfPossible()
                : Optional.empty();
        Parallel.each(indices, PARALLEL_STEPS, index -> send(index, errors, now));
        List<Integer> seenBySlurm = indices.stream()
                .filter(index -> line(index).progress() == JournalEntry.Progress.STARTED
                        && line(index).step().isSeenBySlurm())
                .toList();
        if (!seenBySlurm.isEmpty()) {
            askSlurm(seenBySlurm, errors);
        }
        return indices.stream().allMatch(index -> line(index).progress() == JournalEntry.Progress.DONE);
    }

    /** A cluster that cannot be read cannot be changed either, and the step then says why. */
    private Optional<Cluster> readIfPossible() {
        try {
            return Optional.of(reader.get());
        } catch (ExplainedException e) {
            return Optional.empty();
        }
    }

    private void send(int index, Map<Integer, String> errors, Optional<Cluster> now) {
        if (control.isCancelled()) {
            return;
        }
        Step step = line(index).step();
        note(index, JournalEntry.Progress.STARTED, "");
        try {
            if (step instanceof Step.SetStanding move && now.isPresent()) {
                moveThoseLeftAlone(move, ReadBack.takenOver(move, now.get()));
            } else {
                actuator.perform(step);
            }
        } catch (ExplainedException e) {
            errors.put(index, e.getMessage());
        }
        if (!step.isSeenBySlurm()) {
            askHosts(index, errors.get(index));
        }
    }

    private void moveThoseLeftAlone(Step.SetStanding move, List<String> takenOver) {
        Set<String> theirs = Set.copyOf(takenOver);
        List<String> ours =
                move.nodes().stream().filter(node -> !theirs.contains(node)).toList();
        if (!ours.isEmpty()) {
            actuator.perform(new Step.SetStanding(ours, move.before(), move.after()));
        }
        if (!theirs.isEmpty()) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "Someone else has drained " + Hostlist.fold(theirs) + " meanwhile, so it is left alone.");
        }
    }

    /** A step with nothing to read back is a check, or a restart whose outcome a later step confirms. */
    private void askHosts(int index, @Nullable String error) {
        Step step = line(index).step();
        try {
            Optional<ReadBack.Verdict> verdict = actuator.readBack(step);
            if (verdict.isPresent()) {
                settle(index, verdict.get(), error);
            } else {
                note(
                        index,
                        error == null
                                ? JournalEntry.Progress.DONE
                                : step.alters() ? JournalEntry.Progress.FAILED : JournalEntry.Progress.REFUSED,
                        requireNonNullElse(error, ""));
            }
        } catch (ExplainedException e) {
            unknown(index, requireNonNullElse(error, e.getMessage()));
        }
    }

    private void askSlurm(List<Integer> sent, Map<Integer, String> errors) {
        boolean patient = sent.stream().anyMatch(index -> line(index).step() instanceof Step.RequireRegistered);
        long deadline = System.nanoTime() + (patient ? PATIENCE.toNanos() : 0);
        // A connection that dropped under a step may not be known to be dead until the read-back has tried it.
        int reconnects = 2;
        for (long pause = 500; ; pause = Math.min(5000, pause * 3 / 2)) {
            boolean last = System.nanoTime() >= deadline || control.isCancelled();
            try {
                Cluster cluster = reader.get();
                Map<Integer, ReadBack.Verdict> verdicts = sent.stream()
                        .collect(toMap(
                                index -> index,
                                index -> ReadBack.check(line(index).step(), cluster, earlier)));
                if (last
                        || verdicts.values().stream()
                                .allMatch(verdict -> verdict.problem().isEmpty() || !verdict.mayYetPass())) {
                    verdicts.forEach((index, verdict) -> settle(index, verdict, errors.get(index)));
                    return;
                }
            } catch (ExplainedException e) {
                if (last
                        && !(e instanceof ClusterException failure
                                && failure.kind() == ClusterException.Kind.NETWORK
                                && reconnects-- > 0)) {
                    sent.forEach(index -> unknown(index, errors.getOrDefault(index, e.getMessage())));
                    return;
                }
            }
            Threads.pause(Duration.ofMillis(pause));
        }
    }

    private void settle(int index, ReadBack.Verdict verdict, @Nullable String error) {
        if (verdict.problem().isEmpty()) {
            note(index, JournalEntry.Progress.DONE, "");
        } else if (line(index).step() instanceof Step.RequireGpusIdle idle && idle.patient()) {
            waits = true;
            note(index, JournalEntry.Progress.WAITING, verdict.problem());
        } else if (verdict.untouched()) {
            note(index, JournalEntry.Progress.REFUSED, requireNonNullElse(error, verdict.problem()));
        } else {
            note(index, JournalEntry.Progress.FAILED, (error == null ? "" : error + " ") + verdict.problem());
        }
    }

    private void unknown(int index, String cause) {
        note(index, JournalEntry.Progress.STARTED, "The outcome is not known, as it could not be read back. " + cause);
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
