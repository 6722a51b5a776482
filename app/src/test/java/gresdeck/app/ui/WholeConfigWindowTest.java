package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.map.MapProbe;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.Selection;
import gresdeck.model.access.Profile;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.fxmisc.richtext.CodeArea;
import org.junit.jupiter.api.Test;

class WholeConfigWindowTest extends WindowTestBase {
    private void act(Enum<?> action) {
        robot.interact(() -> workspace.ui.actions().run(action));
    }

    private boolean runsWith(String partition, String node) {
        return workspace
                .state
                .cluster()
                .flatMap(cluster -> cluster.node(node))
                .filter(found -> found.partitions().contains(partition))
                .isPresent();
    }

    private void appendToSlurmConf(String line) {
        act(ActionId.EDIT_FILES);
        await(() -> robot.lookup("#file-text").tryQuery().isPresent());
        robot.interact(() -> robot.lookup("#file-text").queryAs(CodeArea.class).appendText(line));
    }

    @Test
    void typedTextIsCheckedStagedAndRolledOut() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.selection.set(Selection.NONE));
        appendToSlurmConf("PartitionName=debug Nodes=a07 MaxTim");
        await(() -> text("#file-finding").contains("Syntax error"));

        robot.interact(() -> robot.lookup("#file-text").queryAs(CodeArea.class).requestFocus());
        robot.write("e=30");
        await(() -> text("#changes").contains("Partition debug: added, with MaxTime=30")
                && text("#file-finding").isEmpty());
        robot.clickOn("#apply-edits");
        await(() -> text("#plan").contains("a reconfigure"));
        runPlan();

        await(() -> runsWith("debug", "a07"));
    }

    @Test
    void aDragOntoAHeadingOffersToAddOrMove() throws TimeoutException {
        open(Profile.DEMO);
        robot.drag(card("h14"))
                .dropTo(read(() -> MapProbe.heading(robot.lookup("#map").query(), "batch")));
        await(() -> text("#plan").contains("Partition batch: gains h14"));
        robot.clickOn("Move to");
        await(() -> text("#plan").contains("Partition train: loses h14"));
        runPlan();

        await(() -> runsWith("batch", "h14") && !runsWith("train", "h14"));
    }

    @Test
    void aPartitionWithJobsCanBeChangedButNotRenamed() throws TimeoutException {
        open(Profile.DEMO);
        act(ActionId.SHOW_PARTITIONS);
        await(() -> text("#partitions").contains("train"));
        robot.clickOn("#partition-change");
        type("#partition-name", "other");
        await(() -> text("#plan").contains("Without the partition train")
                && text("#verdict").equals("Blocked"));
        type("#partition-name", "train");
        type("#partition-maxtime", "7-0");
        await(() -> text("#plan").contains("MaxTime not set → 7-0"));
        runPlan();

        await(() -> text("#partitions").contains("7-0"));
    }

    @Test
    void aNodeIsAddedAndRetired() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.select(List.of("a07")));
        act(ActionId.ADD_NODES);
        type("#add-nodes-names", "a09");
        robot.clickOn("#add-nodes-review");
        runPlan();
        await(() -> runsWith("batch", "a09"));

        robot.interact(() -> workspace.state.select(List.of("cpu02")));
        act(ActionId.RETIRE);
        runPlan();
        await(() -> workspace.state.cluster().orElseThrow().node("cpu02").isEmpty());
    }

    @Test
    void anEditGoesIntoTheCheckoutAndItsDeploymentIsAwaited() throws TimeoutException {
        Path checkout = home.resolve("checkout");
        gresdeck.run("snapshot", checkout, "--demo").succeeded();
        open(Profile.DEMO.with(
                Profile.DEMO.rights(), new Profile.Site(false, "", checkout.toString(), "", "", "", 0, true)));
        appendToSlurmConf("KillWait=5");
        await(() -> text("#changes").contains("KillWait"));
        robot.clickOn("#apply-edits");
        runPlan();
        assertThat(checkout.resolve("slurm.conf")).content().endsWith("KillWait=5\n");
        await(() -> text(".root").contains("1 change not deployed"));

        robot.clickOn("#deploy");
        runPlan();

        await(() -> text("#waiting-change").contains("waits for your tool to deploy slurm.conf"));
    }
}
