package gresdeck.app.console;

import static java.util.Objects.requireNonNull;

import gresdeck.connectors.concurrent.Parallel;
import gresdeck.connectors.files.StoreException;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.fact.Answer;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalEntry.Line;
import gresdeck.model.plan.JournalEntry.Progress;
import gresdeck.model.plan.JournalEntry.Status;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Procedure;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Stage;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/** Runs one plan: the stages in order, and each stage's steps in parallel. It journals every step before and after. */
final class PlanRunner {
    private static final int PARALLEL_STEPS = 16;

    private final Session session;
    private final EntryLog log;
    private final Supplier<WantedSettings> wanted;
    private final Plan plan;
    private final RunControl control;
    private final CommandRunner commands;
    private final RunReadings readings;
    private final JournalEntry entry;
    private final List<Line> lines = new ArrayList<>();
    private final Map<Integer, String> errors = new ConcurrentHashMap<>();
    private volatile boolean paused;
    private volatile boolean hasCrashed;
    private int events;

    /** The earlier reading is the one that the plan was made from; empty if slurmctld was stopped. */
    PlanRunner(
            Session session,
            EntryLog log,
            Plan plan,
            Optional<Cluster> earlier,
            Supplier<WantedSettings> wanted,
            RunControl control) {
        this.session = session;
        this.log = log;
        this.wanted = wanted;
        this.control = control;
        this.plan = plan;
        commands = session.commands().orElseThrow();
        readings = new RunReadings(session, plan.steps(), earlier);
        entry = log.entry();
        lines.addAll(entry.lines());
    }

    /** Always ends the journal entry, unless writing the journal fails. */
    JournalEntry run() {
        try (log) {
            try {
                control.report(entry);
                runStages();
            } catch (StoreException e) {
                throw e;
            } catch (RuntimeException e) {
                noteUnexpected(e);
            }
            JournalEntry ended = current(endStatus());
            log.end(ended);
            return ended;
        } catch (StoreException e) {
            throw new ClusterException(ClusterException.Kind.COMMAND, e.getMessage() + " " + changesSoFar(), e);
        }
    }

    private void runStages() {
        int first = 0;
        for (Stage stage : plan.stages()) {
            List<Line> before = current(Status.RUNNING).lines().subList(0, first);
            List<Optional<String>> failedNodes = before.stream()
                    .filter(line -> line.progress() != Progress.DONE)
                    .map(line -> nodeOf(line.step()))
                    .distinct()
                    .toList();
            if (failedNodes.contains(Optional.<String>empty())) {
                return;
            }
            // A single-node step is skipped only after a failure on that node; other steps, after any failure.
            List<Integer> indices = IntStream.range(first, first + stage.steps().size())
                    .boxed()
                    .filter(index -> nodeOf(step(index)).isPresent()
                            ? !failedNodes.contains(nodeOf(step(index)))
                            : failedNodes.isEmpty())
                    .toList();
            readings.startStage(stage, current(Status.RUNNING).doneSteps());
            Parallel.each(indices, PARALLEL_STEPS, this::runStep);
            readBackFromSlurm(indices);
            first += stage.steps().size();
        }
    }

    private static Optional<String> nodeOf(Step step) {
        return step.onNode().map(Step.OnNode::node);
    }

    private void runStep(int index) {
        if (control.isCancelled()) {
            return;
        }
        note(index, Progress.STARTED, "");
        Recheck clearance = recheck(step(index));
        if (!clearance.objection().isEmpty()) {
            errors.put(index, clearance.objection());
            if (clearance.step().isEmpty()) {
                note(index, clearance.isEarly() ? Progress.NOT_RUN : Progress.REFUSED, clearance.objection());
                return;
            }
        }
        List<String> remarks = new ArrayList<>();
        Optional<ExplainedException> failure = Optional.empty();
        try {
            clearance
                    .step()
                    .ifPresent(step -> commands.operationsOf(step)
                            .orElseThrow()
                            .forEach(operation -> operation.run().ifPresent(remarks::add)));
        } catch (ExplainedException e) {
            errors.merge(index, e.getMessage(), (objection, error) -> objection + " " + error);
            failure = Optional.of(e);
        }
        ReadBack readBack = step(index).readBack();
        if (failure.filter(e -> e instanceof ClusterException known && known.kind() == ClusterException.Kind.DECLINED)
                .isPresent()) {
            note(index, Progress.REFUSED, errors.getOrDefault(index, ""));
        } else if (readBack instanceof ReadBack.FromHosts fromHosts
                && commands.hosts().isPresent()) {
            readBackFromHosts(index, fromHosts);
        } else if (readBack instanceof ReadBack.FromQueries fromQueries) {
            readBackFromQueries(index, fromQueries);
        } else if (readBack instanceof ReadBack.FromCards fromCards) {
            readBackFromCards(index, fromCards);
        } else if (readBack instanceof ReadBack.FromScan fromScan) {
            readBackFromScan(index, fromScan);
        } else if (!(readBack instanceof ReadBack.FromSlurm)) {
            failure.ifPresentOrElse(
                    e -> noteFailedCommand(index, e), () -> note(index, Progress.DONE, String.join(" ", remarks)));
        }
    }

    /** If the recheck itself fails, or the procedure has been taken over, the step does not run. */
    private Recheck recheck(Step step) {
        try {
            Recheck clearance = step.recheck(readings);
            log.share();
            return clearance;
        } catch (ExplainedException e) {
            return new Recheck(Optional.empty(), e.getMessage());
        }
    }

    private void noteFailedCommand(int index, ExplainedException failure) {
        if (!step(index).risk().changes()) {
            note(index, Progress.REFUSED, failure.getMessage());
        } else if (failure instanceof ClusterException known && known.leavesOutcomeUnknown()) {
            noteUnknown(index, failure);
        } else {
            note(index, Progress.FAILED, failure.getMessage());
        }
    }

    private void readBackFromHosts(int index, ReadBack.FromHosts readBack) {
        Verdict verdict;
        try {
            verdict = readBack.judge().apply(commands.hosts().orElseThrow());
        } catch (ExplainedException e) {
            noteUnknown(index, e);
            return;
        }
        noteVerdict(index, verdict);
    }

    private void readBackFromQueries(int index, ReadBack.FromQueries readBack) {
        Answer<Verdict> verdict = readBack.judge().apply(readings);
        for (int tries = 0;
                tries < 5
                        && verdict.value()
                                .filter(known -> known.status() != Verdict.Status.NOT_YET)
                                .isEmpty();
                tries++) {
            session.timing().pause(Duration.ofSeconds(1));
            verdict = readBack.judge().apply(readings);
        }
        if (verdict.value().isEmpty()) {
            noteUnknown(index, new BadInputException(verdict.whyUnknown()));
            return;
        }
        Verdict last = verdict.value().get();
        noteVerdict(
                index,
                last.status() == Verdict.Status.NOT_YET ? new Verdict(Verdict.Status.FAILED, last.problem()) : last);
    }

    private void readBackFromCards(int index, ReadBack.FromCards readBack) {
        Verdict verdict;
        try {
            verdict = readBack.judge()
                    .apply(session.health()
                            .verifyOnceUp(readings::cluster, readBack.node(), readBack.tests(), wanted.get()));
        } catch (ExplainedException e) {
            verdict = Verdict.of(e.getMessage(), true);
        }
        noteVerdict(index, verdict);
    }

    private void readBackFromScan(int index, ReadBack.FromScan readBack) {
        NodeScan scan;
        try {
            Cluster cluster = readings.cluster();
            scan = requireNonNull(session.gpus()
                    .examine(cluster, cluster.require(List.of(readBack.node())))
                    .get(readBack.node()));
        } catch (ExplainedException e) {
            noteUnknown(index, e);
            return;
        }
        noteVerdict(index, readBack.judge().apply(scan));
    }

    private void readBackFromSlurm(List<Integer> stage) {
        Map<Integer, ReadBack.FromSlurm> sent = new TreeMap<>();
        for (int index : stage) {
            if (line(index).progress() == Progress.STARTED
                    && step(index).readBack() instanceof ReadBack.FromSlurm readBack) {
                sent.put(index, readBack);
            }
        }
        if (sent.isEmpty()) {
            return;
        }
        Instant deadline = session.timing()
                .now()
                .plus(Collections.max(
                        sent.values().stream().map(ReadBack.FromSlurm::patience).toList()));
        for (long pause = 500; ; pause = Math.min(5000, pause * 3 / 2)) {
            boolean isLast = !session.timing().now().isBefore(deadline) || control.isCancelled();
            Map<Integer, Verdict> verdicts = new TreeMap<>();
            try {
                // The connection may have dropped during the step, so retry the read.
                Cluster now = ClusterReader.retrying(() -> ClusterReader.retrying(session.reader()::read));
                sent.forEach((index, readBack) -> verdicts.put(
                        index, readBack.judge().of(now, readings.earlier().orElseGet(Cluster::unknown))));
            } catch (ClusterException | BadInputException e) {
                if (isLast) {
                    sent.keySet().forEach(index -> noteUnknown(index, e));
                    return;
                }
            }
            if (isLast
                    || (!verdicts.isEmpty()
                            && verdicts.values().stream()
                                    .noneMatch(verdict -> verdict.status() == Verdict.Status.NOT_YET))) {
                verdicts.forEach(this::noteVerdict);
                return;
            }
            session.timing().pause(Duration.ofMillis(pause));
        }
    }

    private void noteVerdict(int index, Verdict verdict) {
        switch (verdict.status()) {
            case DONE -> note(index, Progress.DONE, "");
            case PAUSE -> {
                paused = true;
                note(index, Progress.NOT_RUN, verdict.problem());
            }
            case UNCHANGED, NOT_YET -> note(index, Progress.REFUSED, errors.getOrDefault(index, verdict.problem()));
            case FAILED ->
                note(index, Progress.FAILED, (errors.getOrDefault(index, "") + " " + verdict.problem()).strip());
        }
    }

    private void noteUnknown(int index, ExplainedException cause) {
        note(
                index,
                Progress.STARTED,
                "The outcome is not known, as it could not be read back. "
                        + errors.getOrDefault(index, cause.getMessage()));
    }

    /** Records the error on the first unfinished step. */
    private synchronized void noteUnexpected(RuntimeException failure) {
        hasCrashed = true;
        LoggerFactory.getLogger(PlanRunner.class).error("Unexpected failure in a change", failure);
        String detail = "An unexpected error stopped the change: "
                + LogFile.describe(failure).lines().findFirst().orElse("") + ". The log has the details.";
        IntStream.range(0, lines.size())
                .filter(index -> line(index).progress() != Progress.DONE)
                .findFirst()
                .ifPresent(index ->
                        record(index, line(index).wasSent() ? line(index).progress() : Progress.REFUSED, detail));
    }

    private synchronized Status endStatus() {
        if (plan.procedure().isPresent()) {
            return endStatusOf(plan.procedure().get());
        }
        if (lines.stream().allMatch(line -> line.progress() == Progress.DONE)) {
            return Status.DONE;
        }
        return paused ? Status.WAITING : control.isCancelled() ? Status.CANCELLED : Status.FAILED;
    }

    /** The procedure deals with a failure on a single node. Any other needs an admin. */
    private Status endStatusOf(Procedure procedure) {
        if (control.isCancelled() && lines.stream().anyMatch(line -> line.progress() != Progress.DONE)) {
            return Status.CANCELLED;
        }
        if (hasCrashed
                || lines.stream()
                        .anyMatch(line -> nodeOf(line.step()).isEmpty()
                                && (line.hasFailed() || line.progress() == Progress.STARTED))) {
            return Status.FAILED;
        }
        return switch (procedure.phaseAfter(lines)) {
            case GOES_ON -> control.isCancelled() ? Status.CANCELLED : Status.WAITING;
            case PAUSED -> Status.FAILED;
            case ENDED -> Status.DONE;
        };
    }

    private String changesSoFar() {
        List<String> sent = current(Status.INTERRUPTED).attempted().stream()
                .map(Step::summary)
                .toList();
        return sent.isEmpty()
                ? "Nothing was changed."
                : "These steps have changed the cluster already: " + Words.some(sent, 6)
                        + ". Make the journal writable, then finish or undo the entry " + entry.id() + ".";
    }

    private Step step(int index) {
        return entry.lines().get(index).step();
    }

    private synchronized Line line(int index) {
        return lines.get(index);
    }

    private synchronized JournalEntry current(Status status) {
        return entry.with(status, lines);
    }

    private synchronized void note(int index, Progress progress, String detail) {
        record(index, progress, detail);
        // A report copies every line, so a long plan makes only a few hundred.
        if (events++ % (1 + lines.size() / 200) == 0) {
            control.report(current(Status.RUNNING));
        }
    }

    private synchronized void record(int index, Progress progress, String detail) {
        log.record(index, progress, detail);
        lines.set(index, lines.get(index).at(progress, detail));
    }
}
