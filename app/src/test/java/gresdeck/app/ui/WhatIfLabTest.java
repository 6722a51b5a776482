package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import javafx.scene.control.Spinner;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class WhatIfLabTest extends WindowTestBase {
    @Test
    void sixMpsJobsShowTwoRunningAndFourWaitingAndSoItIs() throws TimeoutException {
        Lab lab = Lab.shared("24.11");
        open(lab.profile());
        robot.clickOn("Jobs").clickOn("What if").clickOn("#request").write("sbatch --gres=mps:50");
        await(() -> text("#answers").contains("Starts on mps01 IDX 0"));
        robot.interact(() -> robot.lookup("#copies").<Spinner<Integer>>query().increment(5));
        await(() -> text("#answers").contains("2 start, 4 wait"));
        assertThat(read(() -> text("#answers"))).contains("one_sharing");
        assertThat(lab.on("head", "squeue", "-h")).isEmpty();

        IntStream.range(0, 2).forEach(i -> lab.runJob("alice", "--gres=mps:50"));
        String third = lab.submit("alice", "true", "--gres=mps:50", "-J", "third");
        lab.await(
                "the scheduler",
                () -> lab.on("head", "squeue", "-h", "-j", third, "-o", "%r").contains("Resources"));
        robot.push(KeyCode.F5).clickOn("Jobs").clickOn("Queue");
        await(() -> text("#queue").contains("third"));
        robot.clickOn("third");
        await(() -> text("#inspector").contains("one_sharing"));
    }
}
