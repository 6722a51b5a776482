package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.SavedNodes;
import gresdeck.app.ui.map.MapTexts;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.Selection;
import gresdeck.model.access.Profile;
import gresdeck.model.query.Grouping;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The window follows saved output that changes under it. */
class MapStatesWindowTest extends WindowTestBase {
    private SavedNodes saved;

    @BeforeEach
    void makeFolder() {
        saved = new SavedNodes(home).partitions("UP", "UP");
    }

    private void refresh() {
        Object before = read(workspace.state::cluster);
        robot.interact(workspace.ui.connection()::refresh);
        await(() -> !workspace.state.cluster().equals(before));
    }

    private String drawn(String map, String node) {
        return MapTexts.card(
                robot.lookup(map).query(), workspace.state.cluster().orElseThrow(), node);
    }

    private String inspect(String node) {
        robot.interact(() -> workspace.state.selection.set(Selection.of(List.of(node))));
        return read(() -> text("#inspector"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"IDLE", "MIXED+DRAIN", "IDLE+DRAIN+REBOOT_REQUESTED"})
    void aNoticeOfEmptyNodesIsWithdrawnForEachNodeOfWhichItIsNoLongerTrue(String later) throws TimeoutException {
        open(saved.node("n1", "MIXED+DRAIN").node("n2", "MIXED+DRAIN").profile());
        saved.node("n1", "IDLE+DRAIN").node("n2", "IDLE+DRAIN");
        refresh();
        assertThat(read(() -> text(".notice"))).contains("n[1-2] have emptied. The GPUs were not checked");
        assertThat(read(() -> text(".root"))).doesNotContain("safe to work on");
        saved.node("n1", later);
        refresh();
        assertThat(read(() -> text(".notice"))).contains("n2 has emptied").doesNotContain("n[1-2]");
        saved.node("n2", later);
        refresh();
        assertThat(read(() -> text(".root"))).doesNotContain("emptied");
    }

    @Test
    void aDismissedNoticeStaysAway() throws TimeoutException {
        open(saved.node("n1", "MIXED+DRAIN").profile());
        saved.node("n1", "IDLE+DRAIN");
        refresh();
        robot.clickOn("✕");
        refresh();
        assertThat(read(() -> text(".notice"))).isEmpty();
    }

    @Test
    void rebootsShowOnTheMapInTheLaneAndInTheInspector() throws TimeoutException {
        open(Profile.files(List.of(Checkout.testdata("reboots/nodes-24.11.txt"))));
        assertThat(read(() -> drawn("#map", "gpu01"))).startsWith("rebooting:");
        assertThat(read(() -> drawn("#map", "gpu03"))).startsWith("reboot pending:");
        assertThat(read(() -> text("#lane-gpu01"))).contains("Rebooting, then in service");
        assertThat(read(() -> text("#lane-mig01"))).contains("Rebooting, then down");
        assertThat(read(() -> text("#lane-gpu03"))).contains("Reboot pending");
        assertThat(inspect("gpu03")).contains("reboot pending", "it takes jobs until");
        assertThat(inspect("shard01"))
                .contains("After the reboot it will be down.")
                .doesNotContain("it takes jobs");
    }

    @Test
    void aClosedPartitionAndAComingReservationShow() throws TimeoutException {
        open(saved.node("n1", "IDLE", "p")
                .node("n2", "IDLE", "p,q")
                .partitions("DOWN", "UP")
                .reservation("n2", Duration.ofMinutes(315))
                .profile());
        assertThat(read(() -> drawn("#map", "n1"))).startsWith("no partition up:");
        assertThat(read(() -> drawn("#map", "n2"))).isEqualTo("maint in 5 h: free, free");
        assertThat(read(() -> text(".tile"))).contains("2\nfree of 4");
        robot.interact(() -> workspace.state.grouping.set(Grouping.EACH_PARTITION));
        assertThat(read(() -> MapTexts.sections(robot.lookup("#map").query())))
                .extracting(group -> group.name() + "/" + group.closure() + "/" + group.freeGpus() + "/"
                        + group.coming().orElseThrow().nodes())
                .containsExactly("p/down/0/1", "q//2/1");
        assertThat(inspect("n2")).contains("Partition p is down", "Maintenance reservation fw starts in 5 h");
    }

    @Test
    void whatIfFollowsTheClusterWhileTheRequestHasAnError() throws TimeoutException {
        open(saved.node("n1", "IDLE").profile());
        robot.interact(() -> workspace.state.page.set(PageId.WHAT_IF));
        type("#request", "sbatch --gres=gpu:a100:2");
        await(() -> drawn("#ghost-map", "n1").contains("#1"));
        type("#request", "sbatch --gres=gpu:a100:2 --mem=");
        await(() -> text("#answers").contains("needs a size"));
        assertThat(read(() -> drawn("#ghost-map", "n1"))).isEqualTo("a100: free, free");
        saved.node("n1", "IDLE+DRAIN");
        refresh();
        await(() -> drawn("#ghost-map", "n1").startsWith("drained:"));
    }

    @Test
    void theInspectorsMenuActsOnTheSelectionFromAnotherScreen() throws TimeoutException {
        open(Profile.DEMO);
        inspect("h01");
        await(() -> text("#inspector").contains("Drain…"));
        assertThat(moreActions()).contains(ActionId.COMPUTE_MODE);
        robot.interact(() -> workspace.state.page.set(PageId.QUEUE));
        // In one turn of the window's thread, since a refresh builds the inspector and its menu anew.
        robot.interact(() -> {
            int position = moreActions().indexOf(ActionId.COMPUTE_MODE);
            robot.lookup("#more-actions").<MenuButton>query().getItems().stream()
                    .filter(item -> !(item instanceof SeparatorMenuItem))
                    .toList()
                    .get(position)
                    .fire();
        });
        await(() -> text(".sheet-title").contains("h01"));
    }

    private List<Object> moreActions() {
        return read(() -> {
            MenuButton more = robot.lookup("#more-actions").query();
            more.show();
            more.hide();
            return more.getItems().stream()
                    .filter(item -> !(item instanceof SeparatorMenuItem))
                    .map(MenuItem::getUserData)
                    .toList();
        });
    }

    /** Saved output is never read again by itself, so only the early reading can bring the last state. */
    @Test
    void aNodeThatIsSilentAfterItsUndrainIsReadAgainUnasked() throws TimeoutException {
        open(saved.node("n1", "IDLE+DRAIN").profile());
        robot.interact(() -> workspace
                .ui
                .connection()
                .clusterProperty()
                .addListener((property, before, after) -> saved.node("n1", "IDLE")));
        saved.node("n1", "IDLE+NOT_RESPONDING");
        robot.interact(workspace.ui.connection()::refresh);
        await(() -> drawn("#map", "n1").equals("a100: free, free"));
    }

    @Test
    void aCardThatWasSetToProhibitedIsMarkedWithoutBeingLookedAt() throws TimeoutException {
        gresdeck.run("compute-mode", "a07", "prohibited", "--gpus", "0", "--demo", "--yes")
                .succeeded();
        open(Profile.DEMO);
        await(() -> drawn("#map", "a07").startsWith("1 prohibited:"));
        assertThat(read(() -> text(".map-head"))).contains("faulty or Prohibited");
    }
}
