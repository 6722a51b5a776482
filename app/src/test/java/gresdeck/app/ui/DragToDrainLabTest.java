package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import java.util.concurrent.TimeoutException;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class DragToDrainLabTest extends WindowTestBase {
    @OnBothSlurms
    void draggingANodeToTheLaneDrainsItAndUndoRestoresIt(String version) throws TimeoutException {
        Lab lab = Lab.shared(version);
        String job = lab.runJob("alice", "--gres=gpu:2", "-w", "gpu02");
        String reason = "Xid 79, \"GPU 3\" isn't well: $(reboot) `id`";
        open(lab.profile());

        robot.drag(card("gpu02")).dropTo(".drop-zone");
        await(() -> text("#plan").matches("(?s).*\\n" + job + " .*\\nalice\\nRuns on until.*"));
        robot.write(reason);
        runPlan();
        assertThat(lab.showNode("gpu02")).contains("State=MIXED+DRAIN", "Reason=" + reason + " [root@");
        assertThat(read(() -> text("#drain-lane"))).contains("gpu02", reason, "1 job");
        assertThat(read(() -> robot.lookup("#lane-gpu02").query().getAccessibleText()))
                .contains("root, ");

        lab.on("head", "scancel", job);
        lab.await("the node to empty", () -> lab.showNode("gpu02").contains("State=IDLE+DRAIN "));
        robot.push(KeyCode.F5);
        await(() -> text(".notices").contains("gpu02 has emptied"));

        robot.clickOn("Journal").clickOn("#journal-undo");
        runPlan();
        assertThat(lab.showNode("gpu02")).doesNotContain("DRAIN");
    }

    @Test
    void draggingBackShowsTheReasonAndUndrains() throws TimeoutException {
        Lab lab = Lab.shared("24.11");
        lab.on("head", "scontrol", "update", "NodeName=gpu[01-02]", "State=DRAIN", "Reason=rack work");
        lab.on("head", "scontrol", "update", "NodeName=gpu03", "State=DRAIN", "Reason=known bad");
        open(lab.profile());
        robot.drag("#lane-gpu01").dropTo("#map");
        await(() -> text(".sheet").contains("gpu02: drained (rack work)"));
        runPlan();
        assertThat(lab.showNode("gpu[01-02]")).doesNotContain("DRAIN");
        assertThat(lab.showNode("gpu03")).contains("DRAIN");
    }

    @Test
    void theLastGoodMapStaysWithItsAgeWhileTheControllerIsAway() throws TimeoutException {
        try (Lab lab = Lab.start("22.05")) {
            open(lab.profile());
            lab.on(
                    "head",
                    "sh",
                    "-c",
                    "echo MessageTimeout=2 >>/etc/slurm/slurm.conf; kill -9 $(cat /run/slurmctld.pid)");
            robot.push(KeyCode.F5);
            await(() -> text("#failure").contains("slurmctld does not answer"));
            assertThat(read(() -> text("#failure"))).containsPattern("What you see is \\d+ s old");
            assertThat(read(workspace.state::filteredNodes)).hasSize(8);
            lab.on("head", "slurmctld");
            await(() -> workspace.ui.connection().failure().isEmpty());
        }
    }
}
