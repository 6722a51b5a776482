package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.access.ClusterException;
import gresdeck.model.change.config.Activation;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.change.nodestate.ResumeRequest;
import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.change.nodestate.UndrainRequest;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.Stage;
import gresdeck.model.plan.Step;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kind of change, with each kind of trouble at each of its steps. */
class ScriptedChangeTest {
    private static final List<String> NODES = List.of("a05", "a07", "a08");
    private static final List<String> IDLE = List.of("a07");
    private static final List<String> THE_DOWN_NODE = List.of("a08");

    private enum Change {
        DRAIN(new DrainRequest(NODES, "rack work", DrainRequest.ExistingReason.APPEND)),
        UNDRAIN(new UndrainRequest(List.of("a05"))),
        RESUME(new ResumeRequest(THE_DOWN_NODE)),
        FEATURE(ConfigRequest.of(List.of(new ConfigEdit.Features(IDLE, List.of("nvme"), List.of())))),
        RENAME(ConfigRequest.of(List.of(new ConfigEdit.Rename(IDLE, "a100", "a100x")))),
        COMPUTE_MODE(onTwoGpus(GpuGoal.of(ComputeMode.EXCLUSIVE_PROCESS))),
        MPS(onTwoGpus(GpuGoal.mps(GpuGoal.Kind.MPS_START, MpsSettings.UNSET, false)));

        @SuppressWarnings("ImmutableEnumChecker")
        private final ChangeRequest request;

        Change(ChangeRequest request) {
            this.request = request;
        }

        private static ChangeRequest onTwoGpus(GpuGoal goal) {
            return GpuRequest.of(List.of(GpuOrder.of("a07", List.of(0, 1), goal)), BusyGpus.BLOCK);
        }
    }

    private enum Trouble {
        COMMAND_FAILS,
        COMMAND_DOES_NOTHING,
        FAILS_AFTER_ITS_EFFECT,
        CONNECTION_LOST,
        EXCEPTION,
        CANCEL,
        KILL_BEFORE,
        KILL_AFTER
    }

    @TempDir
    Path folder;

    private int runs;

    /** One run of a change on a cluster of its own. */
    private final class Run {
        final ScriptedCluster cluster = new ScriptedCluster();
        final List<Object> before = state();
        final RunControl control = new RunControl(entry -> {});
        final Path home = folder.resolve("home" + runs++);
        final Path homeAtKill = folder.resolve("killed" + runs);
        Session session = cluster.open(home);

        List<Object> state() {
            return cluster.state(NODES);
        }

        Outcome.Ran run(ChangeRequest request, RunControl with) {
            Outcome outcome = session.changes().run(session.changes().review(request), with);
            assertThat(outcome).isInstanceOf(Outcome.Ran.class);
            return (Outcome.Ran) outcome;
        }

        /** The trouble happens once, so a rollback meets none. */
        Outcome.Ran runWith(Change change, Step at, Consumer<Runnable> trouble) {
            AtomicBoolean happened = new AtomicBoolean();
            cluster.script = (step, effect) -> {
                synchronized (this) {
                    if (step.equals(at) && !happened.getAndSet(true)) {
                        trouble.accept(effect);
                    } else if (cluster.reachable) {
                        effect.run();
                    }
                }
            };
            Outcome.Ran ran = run(change.request, control);
            assertThat(happened).isTrue();
            cluster.runNormally();
            if (Files.exists(homeAtKill)) {
                session = cluster.open(homeAtKill);
            }
            return ran;
        }

        /** Slurm has no compare-and-set, so the rival acts between stages, not between a step's last check and its command. */
        Outcome.Ran runWithRival(Change change, Stage after, Step rival) {
            AtomicBoolean acted = new AtomicBoolean();
            Outcome.Ran ran = run(change.request, new RunControl(entry -> {
                if (entry.doneSteps().containsAll(after.steps()) && !acted.getAndSet(true)) {
                    cluster.apply(rival);
                }
            }));
            assertThat(acted).isTrue();
            return ran;
        }

        void cause(Trouble trouble, Runnable effect) {
            if (trouble != Trouble.COMMAND_FAILS
                    && trouble != Trouble.COMMAND_DOES_NOTHING
                    && trouble != Trouble.KILL_BEFORE) {
                effect.run();
            }
            switch (trouble) {
                case COMMAND_FAILS, FAILS_AFTER_ITS_EFFECT ->
                    throw new ClusterException(ClusterException.Kind.COMMAND, "It failed.");
                case CONNECTION_LOST -> {
                    cluster.reachable = false;
                    throw new ClusterException(ClusterException.Kind.NETWORK, "The connection was lost.");
                }
                case EXCEPTION -> throw new IllegalStateException("a bug");
                case CANCEL -> control.cancel();
                case KILL_BEFORE, KILL_AFTER -> kill();
                case COMMAND_DOES_NOTHING -> {}
            }
        }

        /** What is on disk now is what the next start finds, and nothing more reaches the cluster. */
        private void kill() {
            cluster.reachable = false;
            try (Stream<Path> files = Files.walk(home)) {
                for (Path file : files.toList()) {
                    Files.copy(file, homeAtKill.resolve(home.relativize(file)));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        JournalEntry stored(JournalEntry entry) {
            return session.changes().history().require(entry.id());
        }

        void replay(Replay replay) {
            if (session.changes().review(replay).hasWork()) {
                JournalEntry entry = run(replay, new RunControl(progress -> {})).entry();
                assertThat(entry.status()).as("%s", entry.lines()).isEqualTo(JournalEntry.Status.DONE);
            }
        }
    }

    private Plan planOf(Change change) {
        Plan plan = new Run().session.changes().review(change.request).plan();
        assertThat(plan.steps()).isNotEmpty();
        return plan;
    }

    private List<Object> goalOf(Change change) {
        Run run = new Run();
        run.run(change.request, run.control);
        return run.state();
    }

    @ParameterizedTest
    @EnumSource
    void aChangeIsJournaledWithItsRequestAndCanBeUndone(Change change) {
        Run run = new Run();
        JournalEntry entry = run.run(change.request, run.control).entry();
        assertThat(entry.status()).isEqualTo(JournalEntry.Status.DONE);
        assertThat(run.state()).isNotEqualTo(run.before);
        assertThat(run.stored(entry))
                .isEqualTo(entry)
                .extracting(JournalEntry::request)
                .isEqualTo(change.request);
        run.replay(Replay.undo(entry));
        assertThat(run.state()).isEqualTo(run.before);
    }

    static Stream<Arguments> troubles() {
        return Stream.of(Change.values())
                .flatMap(change -> Stream.of(Trouble.values()).map(trouble -> Arguments.of(change, trouble)));
    }

    @ParameterizedTest
    @MethodSource("troubles")
    void theReportIsTrueAndUndoAndFinishBothEndCleanly(Change change, Trouble trouble) {
        List<Object> goal = goalOf(change);
        for (Step step : planOf(change).steps()) {
            for (boolean undo : List.of(true, false)) {
                String context = step.summary() + (undo ? ", then undo" : ", then finish");
                Run run = new Run();
                Outcome.Ran ran = run.runWith(change, step, effect -> run.cause(trouble, effect));
                JournalEntry entry = run.stored(ran.entry());
                boolean killed = Files.exists(run.homeAtKill);
                assertThat(entry.status() == JournalEntry.Status.INTERRUPTED)
                        .as(context)
                        .isEqualTo(killed);
                if (entry.status() == JournalEntry.Status.DONE) {
                    assertThat(run.state()).as(context).isEqualTo(goal);
                } else if (!killed
                        && ran.report().filter(Rollback.Report::undone).isPresent()) {
                    assertThat(run.state()).as(context).isEqualTo(run.before);
                } else {
                    run.replay(new Replay(entry, undo, BusyGpus.BLOCK));
                    assertThat(run.state()).as(context).isEqualTo(undo ? run.before : goal);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRivalsDrainIsNeverLifted(Change change) {
        ServiceState theirs = ServiceState.IN_SERVICE.drained("Low fan speed");
        for (Stage stage : planOf(change).stages()) {
            Run run = new Run();
            Outcome.Ran ran =
                    run.runWithRival(change, stage, new SetServiceState(IDLE, ServiceState.IN_SERVICE, theirs));
            assertThat(ServiceState.of(run.cluster.node("a07")))
                    .as(stage.name())
                    .isEqualTo(theirs);
            run.session.changes().run(run.session.changes().review(Replay.undo(ran.entry())), run.control);
            assertThat(ServiceState.of(run.cluster.node("a07")))
                    .as("undo after " + stage.name())
                    .isEqualTo(theirs);
        }
    }

    @Test
    void aRolloutGoesNoFurtherOnceARivalHasReturnedItsNode() {
        List<Step> steps = planOf(Change.RENAME).steps();
        Step drain = Step.only(SetServiceState.class, steps).get(0);
        for (Step step : steps.subList(steps.indexOf(drain), steps.indexOf(new Activation.Reconfigure()))) {
            Run run = new Run();
            Outcome.Ran ran = run.runWith(Change.RENAME, step, effect -> {
                effect.run();
                run.cluster.apply(new SetServiceState(IDLE, RolloutDrain.STATE, ServiceState.IN_SERVICE));
            });
            assertThat(ran.entry().status()).as(step.summary()).isEqualTo(JournalEntry.Status.FAILED);
            assertThat(ran.entry().attempted()).as(step.summary()).doesNotContain(new Activation.Reconfigure());
            assertThat(run.state()).as(step.summary()).isEqualTo(run.before);
        }
    }

    @Test
    void aPlanThatIsOutOfDateDoesNotRun() {
        Run run = new Run();
        Review review = run.session.changes().review(Change.DRAIN.request);
        run.cluster.apply(
                new SetServiceState(IDLE, ServiceState.IN_SERVICE, ServiceState.IN_SERVICE.drained("theirs")));
        List<Object> afterRival = run.state();
        assertThat(run.session.changes().run(review, run.control)).isInstanceOf(Outcome.NotRun.class);
        assertThat(run.state()).isEqualTo(afterRival);
    }
}
