package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.change.campaign.CampaignOptions;
import gresdeck.model.change.campaign.CampaignPlace;
import gresdeck.model.change.campaign.CampaignRequest;
import gresdeck.model.change.campaign.StartScript;
import gresdeck.model.change.gpu.SetMigLayout;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.change.repair.RepairRequest;
import gresdeck.model.change.repair.RepairStep;
import gresdeck.model.change.repair.VerifyNode;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.inventory.Inventory;
import gresdeck.model.notice.Notice;
import gresdeck.model.notice.Status;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Repairs, reboots, campaigns and MIG changes, with each kind of trouble at each step of each part. */
class ScriptedProcedureTest {
    private static final int MOST_TRIES = 4;

    @TempDir
    Path folder;

    static Stream<ScriptedChange> procedures() {
        return ScriptedChange.procedures();
    }

    static Stream<Arguments> troubles() {
        return procedures()
                .flatMap(change ->
                        Stream.of(ScriptedRun.Trouble.values()).map(trouble -> Arguments.of(change, trouble)));
    }

    private ScriptedRun undisturbed(ScriptedChange change) {
        ScriptedRun run = new ScriptedRun(folder);
        JournalEntry last = run.runToItsEnd(change.request, run.control).entry();
        assertThat(last.status()).as("%s", last.report()).isEqualTo(JournalEntry.Status.DONE);
        assertThat(run.stored(last)).isEqualTo(last);
        return run;
    }

    /** The checks of a rollout are left to the tests of rollouts. */
    private static List<String> stepsOf(ScriptedRun run) {
        return run.cluster.applied.stream()
                .filter(step -> step.risk().changes() || step instanceof RepairStep)
                .map(Step::summary)
                .distinct()
                .toList();
    }

    /** Does what an admin would, until the procedure has ended. */
    private static void bringToAnEnd(ScriptedRun run, boolean undo, String context) {
        for (int tries = 0; !run.session.changes().history().openProcedures().isEmpty(); tries++) {
            JournalEntry last = run.newest();
            assertThat(tries).as("%s: %s", context, last.report()).isLessThan(MOST_TRIES);
            if (tries == MOST_TRIES - 1 && last.cause().orElse("").contains("Xid 48")) {
                // The reset has not helped, and the report advises a reboot.
                run.runToItsEnd(
                        new RepairRequest(List.of("cloud02"), "second try", true, false, false, ReturnTests.NONE),
                        new RunControl(entry -> {}));
            }
            Replay replay = undo && tries == 0 ? Replay.undo(last) : Replay.finish(last);
            boolean retries = run.session.changes().review(replay).plan().isUnblockedBy(Remedy.RETRY);
            run.runToItsEnd(retries ? replay.with(Remedy.RETRY).orElseThrow() : replay, new RunControl(entry -> {}));
        }
    }

    /** A node that anything was done to is in service only if it was verified after that. */
    private static void assertOnlyVerifiedNodesServe(ScriptedRun run, String context) {
        Set<String> unverified = new HashSet<>();
        for (Step step : run.cluster.applied) {
            if (step instanceof VerifyNode) {
                unverified.removeAll(step.nodesConcerned());
            } else if (!step.risk().loss().isEmpty() || step instanceof SetMigLayout) {
                unverified.addAll(step.nodesConcerned());
            }
        }
        assertThat(unverified)
                .as(context)
                .allMatch(node -> run.cluster.node(node).isOutOfService());
    }

    @ParameterizedTest
    @MethodSource("troubles")
    void noNodeReturnsUnverifiedAndFinishAndUndoBothEndIt(ScriptedChange change, ScriptedRun.Trouble trouble) {
        ScriptedRun clean = undisturbed(change);
        for (String step : stepsOf(clean)) {
            for (boolean undo : List.of(true, false)) {
                String context = step + (undo ? ", then undo" : ", then finish");
                ScriptedRun run = new ScriptedRun(folder);
                run.runWith(change.request, step, effect -> run.cause(trouble, effect));
                run.cluster.runNormally();
                assertOnlyVerifiedNodesServe(run, context);
                boolean hasEnded = run.newest().status() == JournalEntry.Status.DONE;

                bringToAnEnd(run, undo, context);

                assertOnlyVerifiedNodesServe(run, context);
                if (!undo || hasEnded) {
                    assertThat(run.state()).as(context).isEqualTo(clean.state());
                } else if (change == ScriptedChange.MIG) {
                    assertThat(run.cluster.node("a07").gres().configured())
                            .as(context)
                            .singleElement()
                            .matches(gpus -> gpus.count() == 4);
                    assertThat(run.cluster.node("a07").isOutOfService())
                            .as(context)
                            .isFalse();
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("procedures")
    void aRivalsDrainIsNeverLifted(ScriptedChange change) {
        ScriptedRun clean = undisturbed(change);
        String node = change == ScriptedChange.REPAIR ? "cloud02" : "a07";
        ServiceState theirs = ServiceState.IN_SERVICE.drained("Low fan speed");
        for (String step : stepsOf(clean)) {
            for (boolean undo : List.of(true, false)) {
                ScriptedRun run = new ScriptedRun(folder);
                run.runWith(change.request, step, effect -> {
                    effect.run();
                    run.cluster.apply(new SetServiceState(List.of(node), ServiceState.IN_SERVICE, theirs));
                });
                run.session
                        .changes()
                        .run(run.session.changes().review(new Replay(run.newest(), undo, BusyGpus.BLOCK)), run.control);

                assertThat(ServiceState.of(run.cluster.node(node))).as(step).isEqualTo(theirs);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("procedures")
    void noOtherProcedureTakesItsNode(ScriptedChange change) {
        String node = change == ScriptedChange.REPAIR ? "cloud02" : "a07";
        ScriptedRun run = new ScriptedRun(folder);
        run.run(change.request, run.control);

        assertThat(run.session
                        .changes()
                        .review(new RepairRequest(List.of(node), "other", true, true, false, ReturnTests.NONE))
                        .plan()
                        .blockers())
                .anyMatch(blocker -> blocker.message().contains("is working on " + node));
    }

    @Test
    void aCampaignIsUnderWayAlsoWhileAPartRuns() {
        ScriptedRun run = new ScriptedRun(folder);
        List<String> seen = new ArrayList<>();
        run.cluster.script = (step, effect) -> {
            effect.run();
            seen.add(run.session.health().briefing(true).toString());
        };

        run.run(ScriptedChange.CAMPAIGN.request, run.control);

        assertThat(seen).isNotEmpty().allMatch(briefing -> briefing.contains("Campaign: "));
    }

    @Test
    void aStoppedControllerDoesNotEmptyACampaign() {
        ScriptedRun run = new ScriptedRun(folder);
        JournalEntry first =
                run.run(ScriptedChange.CAMPAIGN.request, run.control).entry();
        run.cluster.controllerRuns = false;

        assertThatThrownBy(() -> run.session.changes().review(Replay.finish(first)))
                .hasMessageContaining("slurmctld");
        assertThat(first.changesConfig()).isFalse();
    }

    @Test
    void aCampaignWaitsForItsStartAndPausesAtANodeThatMissesItsTarget() {
        ScriptedRun run = new ScriptedRun(folder);
        CampaignOptions later = new CampaignOptions(ScriptedCluster.NOW.plusSeconds(3600), "", 0, ReturnTests.NONE);
        JournalEntry waiting = run.runToItsEnd(
                        new CampaignRequest("a", List.of("a07"), "later", 1, "", true, 0, later), run.control)
                .entry();
        assertThat(waiting.awaited(run.cluster.read()))
                .hasValueSatisfying(awaited -> assertThat(awaited).startsWith("its start"));
        assertThat(run.cluster.applied).isEmpty();
        run.replay(Replay.undo(waiting));

        CampaignOptions target = new CampaignOptions(null, "", 0, new ReturnTests(0, "", "58"));
        JournalEntry paused = run.runToItsEnd(
                        new CampaignRequest("b", List.of("a07"), "driver", 1, "true\n", false, 0, target), run.control)
                .entry();

        assertThat(paused.cause().orElseThrow()).contains("Driver is 580.95.05, not 58.");
        assertThat(run.cluster.node("a07").isOutOfService()).isTrue();
        assertThat(Inventory.of(
                                List.of(run.cluster.node("a07")),
                                run.session.gpus()::latest,
                                Campaign.targets(run.session.changes().history()))
                        .rows()
                        .get(0))
                .extracting(Inventory.Row::isOdd, Inventory.Row::usual)
                .containsExactly(true, "58");

        Supplier<List<String>> notices = () -> run
                .session
                .status(run.cluster.read(), run.session.changes().history(), Optional.empty(), ScriptedCluster.NOW)
                .notices()
                .stream()
                .map(Notice::text)
                .filter(text -> text.contains("is paused"))
                .toList();
        assertThat(notices.get()).singleElement().asString().doesNotContain("in service");
        run.cluster.apply(
                new SetServiceState(List.of("a07"), ServiceState.of(run.cluster.node("a07")), ServiceState.IN_SERVICE));
        assertThat(notices.get())
                .singleElement()
                .asString()
                .endsWith("Slurm now has a07 in service, which this change has not verified.");
    }

    @ParameterizedTest
    @CsvSource({"580, DONE", "58, FAILED"})
    void aDriverThatIsStoppedLeavesTheResultOfItsLastPart(String target, CampaignPlace expected) {
        ScriptedRun run = new ScriptedRun(folder);
        CampaignOptions options = new CampaignOptions(null, "", 0, new ReturnTests(0, "", target));
        JournalEntry first = run.run(
                        new CampaignRequest("a", List.of("a07"), "driver", 1, "true\n", false, 0, options), run.control)
                .entry();
        run.cluster.script = (step, effect) -> {
            effect.run();
            if (step instanceof VerifyNode) {
                run.session.driver().stop();
            }
        };
        List<JournalEntry> told = new ArrayList<>();

        run.session.driver().follow(first, false, new ProcedureDriver.Listener() {
            @Override
            public void ran(JournalEntry part) {
                told.add(part);
            }
        });

        JournalEntry last = run.newest();
        assertThat(last.steps(VerifyNode.class)).hasSize(1);
        assertThat(told).endsWith(last).doesNotHaveDuplicates();
        assertThat(Campaign.in(last).orElseThrow().places()).containsEntry("a07", expected);
        assertThat(Status.beingRebuilt(run.session.changes().history())).isEmpty();
    }

    @Test
    void aPausedProcedureGoesOnFromItsLastSteps() {
        ScriptedRun run = new ScriptedRun(folder);
        JournalEntry first =
                run.run(ScriptedChange.CAMPAIGN.request, run.control).entry();
        JournalEntry script = ((Outcome.Ran) run.session
                        .driver()
                        .parts
                        .carryOn(first, run.cluster.read())
                        .orElseThrow())
                .entry();
        JournalEntry paused =
                run.session.driver().parts.pause(script, "Something new.").orElseThrow();
        assertThat(run.stored(paused).cause()).contains("Something new.");

        run.replay(Replay.finish(paused));

        assertThat(Step.only(StartScript.class, run.cluster.applied)).hasSize(2);
    }
}
