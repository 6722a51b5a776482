package gresdeck.app.console;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.Actuator;
import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.Parallel;
import gresdeck.connectors.Threads;
import gresdeck.connectors.store.Journal;
import gresdeck.connectors.store.StoreException;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Rivals;
import gresdeck.model.plan.Stage;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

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
    private final LastCheck lastCheck;
    private boolean waits;

    PlanRun(
            Review review,
            ClusterSource source,
            Journal journal,
            Supplier<Cluster> reader,
            LastCheck lastCheck,
            RunControl control) {
        plan = review.plan();
        actuator = source.actuator().orElseThrow();
        this.journal = journal;
        this.reader = reader;
        this.lastCheck = lastCheck;
        this.control = control;
        for (Stage stage : plan.stages()) {
            stage.steps()
                    .forEach(step -> lines.add(new JournalEntry.Line(
                            stage.name(), step, review.commandsOf(step), JournalEntry.Progress.WAITING, "")));
        }
        entry = new JournalEntry(
                Journal.newId(),
                source.address(),
                source.name().isEmpty() ? null : source.name(),
                source.admin(),
                plan.title(),
                Instant.now(),
                JournalEntry.Status.RUNNING,
                List.copyOf(lines),
                review.wish() instanceof Wish.Undo undo ? undo.entry().id() : null,
                review.wish() instanceof Wish.Finish finish ? finish.entry().id() : null);
    }

    /** The entry always ends, unless the journal itself is what failed. */
    JournalEntry run() {
        journal.begin(entry);
        try {
            try {
                control.report(entry);
                runStages();
            } catch (StoreException e) {
                throw e;
            } catch (RuntimeException e) {
                noteUnexpected(e);
            }
            JournalEntry ended = current(status());
            journal.end(ended);
            return ended;
        } catch (StoreException e) {
            throw new ClusterException(ClusterException.Kind.COMMAND, e.getMessage() + " " + howItStands(), e);
        } finally {
            journal.release(entry);
        }
    }

    private synchronized JournalEntry.Status status() {
        if (lines.stream().allMatch(line -> line.progress() == JournalEntry.Progress.DONE)) {
            return JournalEntry.Status.DONE;
        }
        return waits
                ? JournalEntry.Status.WAITING
                : control.isCancelled() ? JournalEntry.Status.CANCELLED : JournalEntry.Status.FAILED;
    }

    private String howItStands() {
        List<String> sent = current(JournalEntry.Status.INTERRUPTED).attempted().stream()
                .map(Step::summary)
                .toList();
        return sent.isEmpty()
                ? "Nothing was changed."
                : "These steps have changed the cluster already: " + Words.some(sent, 6)
                        + ". Make the journal writable, then finish or undo the entry " + entry.id() + ".";
    }

    private synchronized void noteUnexpected(RuntimeException failure) {
        LoggerFactory.getLogger(PlanRun.class).error("Unexpected failure in a change", failure);
        String detail = "An unexpected error stopped the change: "
                + LogFile.describe(failure).lines().findFirst().orElse("") + ". The log has the details.";
        IntStream.range(0, lines.size())
                .filter(index -> line(index).progress() != JournalEntry.Progress.DONE)
                .findFirst()
                .ifPresent(index -> record(
                        index,
                        line(index).progress() == JournalEntry.Progress.WAITING
                                ? JournalEntry.Progress.REFUSED
                                : line(index).progress(),
                        detail));
    }

    private void runStages() {
        int first = 0;
        for (Stage stage : plan.stages()) {
            List<Integer> indices =
                    IntStream.range(first, first + stage.steps().size()).boxed().toList();
            List<Step> unfinished = stepsBefore(first, false);
            if (!unfinished.stream().allMatch(Step.OnGpus.class::isInstance)) {
                return;
            }
            if (stage.steps().stream().allMatch(Step.OnGpus.class::isInstance)) {
                runOnGpus(indices, unfinished);
            } else if (unfinished.isEmpty() && !control.isCancelled()) {
                runStage(indices, stage.steps());
            }
            first += stage.steps().size();
        }
    }

    private List<Step> stepsBefore(int end, boolean done) {
        return IntStream.range(0, end)
                .mapToObj(this::line)
                .filter(line -> (line.progress() == JournalEntry.Progress.DONE) == done)
                .map(JournalEntry.Line::step)
                .toList();
    }

    /** Nodes are independent: a step that failed holds back only the later stages on its own node. */
    private void runOnGpus(List<Integer> indices, List<Step> unfinished) {
        Set<String> stopped = unfinished.stream()
                .map(step -> ((Step.OnGpus) step).order(false).node())
                .collect(toSet());
        Parallel.each(indices, PARALLEL_STEPS, index -> {
            Step.OnGpus step = (Step.OnGpus) line(index).step();
            if (!control.isCancelled() && !stopped.contains(step.order(false).node())) {
                note(index, JournalEntry.Progress.STARTED, "");
                checked(List.of(index), () -> lastCheck.before(step))
                        .ifPresent(rest -> send(index, rest, new HashMap<>()));
            }
        });
    }

    private void runStage(List<Integer> indices, List<Step> steps) {
        Map<Integer, String> errors = new ConcurrentHashMap<>();
        indices.forEach(index -> note(index, JournalEntry.Progress.STARTED, ""));
        checked(indices, () -> lastCheck.before(steps, stepsBefore(indices.get(0), true)))
                .ifPresent(rest -> Parallel.each(
                        indices,
                        PARALLEL_STEPS,
                        index -> send(index, rest.apply(line(index).step()), errors)));
        List<Integer> seenBySlurm = indices.stream()
                .filter(index -> line(index).progress() == JournalEntry.Progress.STARTED
                        && line(index).step().isSeenBySlurm())
                .toList();
        if (!seenBySlurm.isEmpty()) {
            askSlurm(seenBySlurm, errors);
        }
    }

    /** Steps whose last check objects, or cannot be made, are not sent. */
    private <T> Optional<T> checked(List<Integer> indices, Supplier<T> check) {
        try {
            return Optional.of(check.get());
        } catch (ExplainedException e) {
            indices.forEach(index -> note(index, JournalEntry.Progress.REFUSED, e.getMessage()));
            return Optional.empty();
        }
    }

    private void send(int index, Rivals.Rest rest, Map<Integer, String> errors) {
        if (!rest.objection().isEmpty()) {
            errors.put(index, rest.objection());
            if (rest.step().isEmpty()) {
                note(index, JournalEntry.Progress.REFUSED, rest.objection());
                return;
            }
        }
        String remark = "";
        boolean lost = false;
        try {
            remark = rest.step().flatMap(actuator::perform).orElse("");
        } catch (ExplainedException e) {
            errors.merge(index, e.getMessage(), (first, second) -> first + " " + second);
            lost = e instanceof ClusterException failure && failure.leavesOutcomeUnknown();
        }
        if (!line(index).step().isSeenBySlurm()) {
            askHosts(index, errors.get(index), lost, remark);
        }
    }

    /** A step with nothing to read back is a check, or a restart whose outcome a later step confirms. */
    private void askHosts(int index, @Nullable String error, boolean lost, String remark) {
        Step step = line(index).step();
        Optional<ReadBack.Verdict> verdict;
        try {
            verdict = actuator.readBack(step);
        } catch (ExplainedException e) {
            unknown(index, requireNonNullElse(error, e.getMessage()));
            return;
        }
        if (verdict.isPresent()) {
            settle(index, verdict.get(), error);
        } else if (error == null) {
            note(index, JournalEntry.Progress.DONE, remark);
        } else if (lost && step.alters()) {
            unknown(index, error);
        } else {
            note(index, step.alters() ? JournalEntry.Progress.FAILED : JournalEntry.Progress.REFUSED, error);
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
                                index -> ReadBack.check(line(index).step(), cluster, lastCheck.earlier())));
                if (last
                        || verdicts.values().stream()
                                .allMatch(verdict -> verdict.problem().isEmpty() || !verdict.mayYetPass())) {
                    verdicts.forEach((index, verdict) -> settle(index, verdict, errors.get(index)));
                    return;
                }
            } catch (ClusterException | BadInputException e) {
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
        record(index, progress, detail);
        control.report(current(JournalEntry.Status.RUNNING));
    }

    private synchronized void record(int index, JournalEntry.Progress progress, String detail) {
        journal.record(entry, index, progress, detail);
        lines.set(index, lines.get(index).at(progress, detail));
    }
}
