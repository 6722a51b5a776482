package gresdeck.model.change.nodestate;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.plan.ClusterOnlyFacts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceStatePlannerTest {
    private static final ServiceState BAD_GPU = new ServiceState(false, ServiceState.DrainFlag.DRAIN, "Xid 79");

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
                new NodeStateChange(),
                null,
                Instant.EPOCH,
                JournalEntry.Status.DONE,
                List.of(new JournalEntry.Line("s", step, List.of(), JournalEntry.Progress.DONE, "")),
                null,
                null,
                null);
    }

    @ParameterizedTest
    @CsvSource({"APPEND, Xid 79; rack work", "REPLACE, rack work"})
    void anExistingReasonIsShown(DrainRequest.ExistingReason existing, String expected) {
        Plan plan = ServiceStatePlanner.drain(
                new ClusterOnlyFacts(cluster("IDLE+DRAIN", "Xid 79")),
                new DrainRequest(List.of("n1"), "rack work", existing));
        assertThat(plan.steps())
                .containsExactly(new SetServiceState(List.of("n1"), BAD_GPU, BAD_GPU.drained(expected)));
        assertThat(plan.warnings()).singleElement().asString().contains("Xid 79");
    }

    @Test
    void drainingTwiceForOneReasonDoesNothing() {
        assertThat(ServiceStatePlanner.drain(
                                new ClusterOnlyFacts(cluster("IDLE+DRAIN", "Xid 79")),
                                new DrainRequest(List.of("n1"), "Xid 79", DrainRequest.ExistingReason.APPEND))
                        .isEmpty())
                .isTrue();
    }

    @Test
    void aDrainThatWouldRequeueIsBlocked() {
        assertThat(ServiceStatePlanner.drain(
                                new ClusterOnlyFacts(cluster("ALLOCATED+POWERING_UP", "")),
                                new DrainRequest(List.of("n1"), "x", DrainRequest.ExistingReason.KEEP))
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
        assertThat(ServiceStatePlanner.undrain(
                                new ClusterOnlyFacts(cluster(state, "x")), new UndrainRequest(List.of("n1")))
                        .blockers())
                .singleElement()
                .asString()
                .contains(cause);
    }

    @Test
    void returningANodeNamesItsReboot() {
        List<String> nodes = List.of("n1");
        assertThat(ServiceStatePlanner.undrain(
                                new ClusterOnlyFacts(cluster("MIXED+DRAIN+REBOOT_REQUESTED", "Reboot ASAP")),
                                new UndrainRequest(nodes))
                        .warnings())
                .singleElement()
                .asString()
                .contains("a reboot is pending");
        assertThat(ServiceStatePlanner.resume(
                                new ClusterOnlyFacts(cluster("DOWN+REBOOT_ISSUED", "x")), new ResumeRequest(nodes))
                        .warnings())
                .singleElement()
                .asString()
                .contains("no longer waits for the reboot");
    }

    @Test
    void undoLeavesAnotherAdminsChangeAlone() {
        Plan plan = Replay.undo(done(new SetServiceState(List.of("n1"), ServiceState.IN_SERVICE, BAD_GPU)))
                .plan(new ClusterOnlyFacts(cluster("IDLE+DRAIN", "on fire")));
        assertThat(plan.steps()).isEmpty();
        assertThat(plan.blockers()).singleElement().asString().contains("on fire");
    }

    @Test
    void undoingAResumeNeverKillsAJob() {
        JournalEntry resume = done(new SetServiceState(
                List.of("n1"), new ServiceState(true, ServiceState.DrainFlag.NONE, "dead"), ServiceState.IN_SERVICE));
        assertThat(Replay.undo(resume)
                        .plan(new ClusterOnlyFacts(cluster("MIXED", "")))
                        .blockers())
                .singleElement()
                .asString()
                .contains("would kill");
        assertThat(Replay.undo(resume)
                        .plan(new ClusterOnlyFacts(cluster("IDLE", "")))
                        .steps())
                .element(1)
                .isEqualTo(new RequireEmpty(List.of("n1"), true));
    }
}
