package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Outcome;
import gresdeck.app.console.Review;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.change.nodestate.DrainRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

class DrainLabTest extends WithGresdeck {
    @OnBothSlurms
    void aReasonArrivesExactlyAndTheJobRunsOn(String version) {
        Lab lab = Lab.shared(version);
        String job = lab.runJob("alice", "--gres=gpu:1", "-w", "gpu01", "-t", "90");
        String reason = "\"Xid\" it's $(touch /home/labadmin/ran) `id` \\n 100% é [x@y] State=DOWN \"q\"";
        assertThat(gresdeck.run("drain", "gpu[01-02]", "--reason", reason, "--yes", lab.admin())
                        .succeeded()
                        .out())
                .contains("Job " + job + " (alice) runs on", "at the latest");
        assertThat(lab.showNode("gpu01")).contains("State=MIXED+DRAIN", "Reason=" + reason + " [root@");
        assertThat(lab.folder.resolve("home/labadmin/ran")).doesNotExist();
        assertThat(lab.jobState(job)).isEqualTo("RUNNING");
        gresdeck.run("undo", "--yes", lab.admin()).succeeded();
        assertThat(lab.showNode("gpu[01-02]")).doesNotContain("DRAIN");
    }

    @OnBothSlurms
    void undoRestoresEachNodesOwnStanding(String version) {
        Lab lab = Lab.shared(version);
        lab.on("head", "scontrol", "update", "NodeName=gpu01", "State=DRAIN", "Reason=bad fan\nsecond line");
        lab.on("head", "scontrol", "update", "NodeName=gpu02", "State=FAIL", "Reason=failing");
        assertThat(gresdeck.run("drain", "gpu[01-03]", "--reason", "rack", "--sign", "--yes", lab.admin())
                        .succeeded()
                        .out())
                .contains("bad fan");
        assertThat(lab.showNode("gpu02")).contains("Reason=failing; rack (labadmin) [");
        assertThat(gresdeck.run("undrain", "gpu[01-03]", "--yes", lab.admin())
                        .succeeded()
                        .out())
                .contains("bad fan", "failing");
        gresdeck.run("undo", "--yes", lab.admin()).succeeded();
        gresdeck.run("undo", "--yes", lab.admin()).succeeded();
        assertThat(lab.showNode("gpu01")).contains("+DRAIN", "Reason=bad fan [", "second line\n");
        assertThat(lab.showNode("gpu02")).contains("+FAIL", "Reason=failing [");
        assertThat(lab.showNode("gpu03")).doesNotContain("DRAIN");
    }

    @OnBothSlurms
    void aDownNodeNeedsAnExplicitResume(String version) {
        Lab lab = Lab.shared(version);
        lab.on("head", "scontrol", "update", "NodeName=cpu01", "State=DOWN", "Reason=dead");
        assertThat(gresdeck.run("undrain", "cpu01", "--yes", lab.admin()).failedWith(1))
                .contains("until it is resumed");
        gresdeck.run("resume", "cpu01", "--yes", lab.admin()).succeeded();
        String job = lab.runJob("bob", "-p", "cpu");
        assertThat(gresdeck.run("undo", "--yes", lab.admin()).failedWith(1)).contains("would kill job " + job);
        assertThat(lab.jobState(job)).isEqualTo("RUNNING");
    }

    @OnBothSlurms
    void aUserWhoMayNotDrainIsTold(String version) {
        Lab lab = Lab.shared(version);
        assertThat(gresdeck.run("drain", "gpu01", "--reason", "x", "--yes", lab.as("alice"))
                        .failedWith(1))
                .contains("alice may not change nodes", "nothing was changed");
        assertThat(gresdeck.run("drain", "gpu01", "--reason", "x", "--yes", "--sudo", lab.as("alice"))
                        .failedWith(1))
                .contains("sudo on head wants a password");
        assertThat(gresdeck.run("undo", "--yes", lab.admin()).failedWith(1)).contains("nothing to undo");
    }

    @Test
    void aNarrowSudoersRuleIsEnough() {
        Lab lab = Lab.shared("24.11");
        assertThat(gresdeck.run("profile", "test", "--sudo", lab.as("dave"))
                        .succeeded()
                        .out())
                .contains("sudo allows");
        gresdeck.run("drain", "gpu01", "--reason", "x", "--yes", "--sudo", lab.as("dave"))
                .succeeded();
        assertThat(lab.showNode("gpu01")).contains("DRAIN");
    }

    @Test
    void nothingRunsIfTheFactsMovedAfterTheReview() {
        Lab lab = Lab.shared("22.05");
        try (Session session = new AppServices(gresdeck.environment, null).open(lab.profile())) {
            Review review = session.changes()
                    .review(
                            new DrainRequest(List.of("gpu01"), "mine", DrainRequest.ExistingReason.REPLACE),
                            session.reader().read());
            lab.on("head", "scontrol", "update", "NodeName=gpu01", "State=DRAIN", "Reason=theirs");
            assertThat(session.changes().run(review, new RunControl(entry -> {})))
                    .isInstanceOfSatisfying(
                            Outcome.NotRun.class,
                            outcome -> assertThat(
                                            outcome.fresh().plan().warnings().toString())
                                    .contains("theirs"));
            assertThat(lab.showNode("gpu01")).contains("Reason=theirs [");
        }
    }
}
