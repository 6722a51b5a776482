package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.catalog.Catalog;
import gresdeck.model.change.config.Activation;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.Stage;
import gresdeck.model.plan.Step;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kind of change that runs as one plan, with each kind of trouble at each of its steps. */
class ScriptedChangeTest {
    private static final List<String> IDLE = List.of("a07");

    @TempDir
    Path folder;

    static Stream<ScriptedChange> changes() {
        return ScriptedChange.plain();
    }

    @Test
    void everyKindInTheCatalogHasACase() {
        assertThat(Stream.of(ScriptedChange.values())
                        .map(change -> change.request.kind())
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(Catalog.CHANGE_KINDS);
    }

    /** Slurm has no compare-and-set, so the rival acts between stages, not between a step's last check and its command. */
    private static Outcome.Ran runWithRival(ScriptedRun run, ScriptedChange change, Stage after, Step rival) {
        AtomicBoolean acted = new AtomicBoolean();
        Outcome.Ran ran = run.run(change.request, new RunControl(entry -> {
            if (entry.doneSteps().containsAll(after.steps()) && !acted.getAndSet(true)) {
                run.cluster.apply(rival);
            }
        }));
        assertThat(acted).isTrue();
        return ran;
    }

    private Plan planOf(ScriptedChange change) {
        Plan plan =
                new ScriptedRun(folder).session.changes().review(change.request).plan();
        assertThat(plan.steps()).isNotEmpty();
        return plan;
    }

    private List<Object> goalOf(ScriptedChange change) {
        ScriptedRun run = new ScriptedRun(folder);
        run.run(change.request, run.control);
        return run.state();
    }

    @ParameterizedTest
    @MethodSource("changes")
    void aChangeIsJournaledWithItsRequestAndCanBeUndone(ScriptedChange change) {
        ScriptedRun run = new ScriptedRun(folder);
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
        return changes()
                .flatMap(change ->
                        Stream.of(ScriptedRun.Trouble.values()).map(trouble -> Arguments.of(change, trouble)));
    }

    @ParameterizedTest
    @MethodSource("troubles")
    void theReportIsTrueAndUndoAndFinishBothEndCleanly(ScriptedChange change, ScriptedRun.Trouble trouble) {
        List<Object> goal = goalOf(change);
        for (Step step : planOf(change).steps()) {
            for (boolean undo : List.of(true, false)) {
                String context = step.summary() + (undo ? ", then undo" : ", then finish");
                ScriptedRun run = new ScriptedRun(folder);
                Outcome.Ran ran = run.runWith(change.request, step.summary(), effect -> run.cause(trouble, effect))
                        .orElseThrow();
                run.cluster.runNormally();
                JournalEntry entry = run.stored(ran.entry());
                boolean killed = run.wasKilled();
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
    @MethodSource("changes")
    void aRivalsDrainIsNeverLifted(ScriptedChange change) {
        ServiceState theirs = ServiceState.IN_SERVICE.drained("Low fan speed");
        for (Stage stage : planOf(change).stages()) {
            ScriptedRun run = new ScriptedRun(folder);
            Outcome.Ran ran =
                    runWithRival(run, change, stage, new SetServiceState(IDLE, ServiceState.IN_SERVICE, theirs));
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
        List<Step> steps = planOf(ScriptedChange.RENAME).steps();
        Step drain = Step.only(SetServiceState.class, steps).get(0);
        for (Step step : steps.subList(steps.indexOf(drain), steps.indexOf(new Activation.Reconfigure()))) {
            ScriptedRun run = new ScriptedRun(folder);
            Outcome.Ran ran = run.runWith(ScriptedChange.RENAME.request, step.summary(), effect -> {
                        effect.run();
                        run.cluster.apply(new SetServiceState(IDLE, RolloutDrain.STATE, ServiceState.IN_SERVICE));
                    })
                    .orElseThrow();
            assertThat(ran.entry().status()).as(step.summary()).isEqualTo(JournalEntry.Status.FAILED);
            assertThat(ran.entry().attempted()).as(step.summary()).doesNotContain(new Activation.Reconfigure());
            assertThat(run.state()).as(step.summary()).isEqualTo(run.before);
        }
    }

    @Test
    void aWaitingRolloutCanBeGivenUpAfterARivalHasTakenItsNode() {
        ScriptedRun run = new ScriptedRun(folder);
        List<String> busy = List.of("a06");
        ConfigRequest rename = new ConfigRequest(
                List.of(new ConfigEdit.Rename(busy, "a100", "b")), ConfigRequest.FeatureTarget.BOTH, true);
        JournalEntry waiting = run.run(rename, run.control).entry();
        ServiceState theirs = ServiceState.IN_SERVICE.drained("Low fan speed");
        run.cluster.apply(new SetServiceState(busy, RolloutDrain.STATE, theirs));

        run.run(Replay.undo(waiting), run.control);

        assertThat(run.session.changes().history().isOpen(waiting)).isFalse();
        assertThat(ServiceState.of(run.cluster.node("a06"))).isEqualTo(theirs);
    }

    @Test
    void aPlanThatIsOutOfDateDoesNotRun() {
        ScriptedRun run = new ScriptedRun(folder);
        Review review = run.session.changes().review(ScriptedChange.DRAIN.request);
        run.cluster.apply(
                new SetServiceState(IDLE, ServiceState.IN_SERVICE, ServiceState.IN_SERVICE.drained("theirs")));
        List<Object> afterRival = run.state();
        assertThat(run.session.changes().run(review, run.control)).isInstanceOf(Outcome.NotRun.class);
        assertThat(run.state()).isEqualTo(afterRival);
    }
}
