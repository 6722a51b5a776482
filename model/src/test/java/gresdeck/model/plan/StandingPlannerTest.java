package gresdeck.model.plan;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.cluster.RunningConfig;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StandingPlannerTest {
    private static final Standing BAD_GPU = new Standing(false, Standing.Hold.DRAIN, "Xid 79");

    private static Cluster cluster(String state, String reason) {
        Node node = Node.unreported("n1")
                .withState(NodeState.parse(state), reason.isEmpty() ? null : new Reason(reason, "root", null));
        return new Cluster(
                new Cluster.Context(Instant.EPOCH, RunningConfig.UNKNOWN, List.of(), List.of(), true),
                List.of(node),
                List.of(),
                List.of());
    }

    private static JournalEntry done(Step step) {
        return new JournalEntry(
                "1",
                "c",
                null,
                "me",
                "t",
                Instant.EPOCH,
                JournalEntry.Status.DONE,
                List.of(new JournalEntry.Line("s", step, List.of(), JournalEntry.Progress.DONE, "")),
                null,
                null);
    }

    @ParameterizedTest
    @CsvSource({"APPEND, Xid 79; rack work", "REPLACE, rack work"})
    void anExistingReasonIsShown(Wish.ExistingReason existing, String expected) {
        Plan plan = StandingPlanner.drain(
                cluster("IDLE+DRAIN", "Xid 79"), new Wish.Drain(List.of("n1"), "rack work", existing));
        assertThat(plan.steps())
                .containsExactly(new Step.SetStanding(List.of("n1"), BAD_GPU, BAD_GPU.drained(expected)));
        assertThat(plan.warnings()).singleElement().asString().contains("Xid 79");
    }

    @Test
    void drainingTwiceForOneReasonDoesNothing() {
        assertThat(StandingPlanner.drain(
                                cluster("IDLE+DRAIN", "Xid 79"),
                                new Wish.Drain(List.of("n1"), "Xid 79", Wish.ExistingReason.APPEND))
                        .isEmpty())
                .isTrue();
    }

    @Test
    void aDrainThatWouldRequeueIsBlocked() {
        assertThat(StandingPlanner.drain(
                                cluster("ALLOCATED+POWERING_UP", ""),
                                new Wish.Drain(List.of("n1"), "x", Wish.ExistingReason.KEEP))
                        .blockers())
                .singleElement()
                .asString()
                .contains("requeue");
    }

    @ParameterizedTest
    @CsvSource({
        "DOWN, until it is resumed",
        "IDLE+DRAIN+INVALID_REG, registration is invalid",
        "DOWN+REBOOT_ISSUED, rebooting"
    })
    void undrainSaysWhyANodeCannotReturn(String state, String cause) {
        assertThat(StandingPlanner.undrain(cluster(state, "x"), new Wish.Undrain(List.of("n1")))
                        .blockers())
                .singleElement()
                .asString()
                .contains(cause);
    }

    @Test
    void returningANodeNamesItsReboot() {
        List<String> nodes = List.of("n1");
        assertThat(StandingPlanner.undrain(
                                cluster("MIXED+DRAIN+REBOOT_REQUESTED", "Reboot ASAP"), new Wish.Undrain(nodes))
                        .warnings())
                .singleElement()
                .asString()
                .contains("a reboot is pending");
        assertThat(StandingPlanner.resume(cluster("DOWN+REBOOT_ISSUED", "x"), new Wish.Resume(nodes))
                        .warnings())
                .singleElement()
                .asString()
                .contains("no longer waits for the reboot");
    }

    @Test
    void undoLeavesAnotherAdminsChangeAlone() {
        Plan plan = Replay.undo(done(new Step.SetStanding(List.of("n1"), Standing.IN_SERVICE, BAD_GPU)))
                .plan(cluster("IDLE+DRAIN", "on fire"), Assertions::fail);
        assertThat(plan.steps()).isEmpty();
        assertThat(plan.blockers()).singleElement().asString().contains("on fire");
    }

    @Test
    void undoingAResumeNeverKillsAJob() {
        JournalEntry resume = done(new Step.SetStanding(
                List.of("n1"), new Standing(true, Standing.Hold.NONE, "dead"), Standing.IN_SERVICE));
        assertThat(Replay.undo(resume)
                        .plan(cluster("MIXED", ""), Assertions::fail)
                        .blockers())
                .singleElement()
                .asString()
                .contains("would kill");
        assertThat(Replay.undo(resume)
                        .plan(cluster("IDLE", ""), Assertions::fail)
                        .steps())
                .element(1)
                .isEqualTo(new Step.RequireEmpty(List.of("n1")));
    }
}
