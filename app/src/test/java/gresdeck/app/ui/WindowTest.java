package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.map.MapProbe;
import gresdeck.app.ui.state.PageId;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import javafx.scene.control.Button;
import javafx.scene.input.Clipboard;
import javafx.scene.input.KeyCode;
import javafx.scene.input.MouseButton;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WindowTest extends WindowTestBase {
    private Set<String> selected() {
        return read(() -> workspace.state.selection.get().nodes());
    }

    @BeforeEach
    void openDemo() throws TimeoutException {
        open(Profile.DEMO);
    }

    @Test
    void selectsByClickShiftCtrlBandAndKeys() {
        robot.clickOn(card("h01")).press(KeyCode.SHIFT).clickOn(card("h03")).release(KeyCode.SHIFT);
        robot.press(KeyCode.CONTROL).clickOn(card("h02")).clickOn(card("a01")).release(KeyCode.CONTROL);
        assertThat(selected()).containsExactlyInAnyOrder("h01", "h03", "a01");
        robot.drag(card("h01").subtract(30, 0)).dropTo(card("h02"));
        assertThat(selected()).containsExactlyInAnyOrder("h01", "h02");
        robot.clickOn(card("h03")).push(KeyCode.SHIFT, KeyCode.RIGHT).push(KeyCode.CONTROL, KeyCode.C);
        assertThat(read(() -> Clipboard.getSystemClipboard().getString())).isEqualTo("h[03-04]");
    }

    @Test
    void hoveringLightsAJobAndItIsLinkedWithJobsBothWays() {
        robot.moveTo(read(() -> MapProbe.cell(robot.lookup("#map").query(), "h02", 3)));
        await(() -> workspace.state.highlightedJobs.get().equals(Set.of(4801L)));
        robot.clickOn();
        clickInInspector("alice, job 4801");
        await(() -> workspace.state.page.get() == PageId.RUNNING);
        assertThat(read(() -> robot.lookup("#jobs")
                        .<Job>queryTableView()
                        .getSelectionModel()
                        .getSelectedItem()
                        .id()))
                .isEqualTo(4801);
        assertThat(read(() -> text("#jobs"))).contains("h[01-04]: 0-7");
        robot.doubleClickOn("vit-large");
        assertThat(read(workspace.state.page::get)).isEqualTo(PageId.MAP);
        assertThat(selected()).containsExactlyInAnyOrder("h05", "h06");
    }

    @Test
    void aRefreshWaitsForAClickToEnd() {
        robot.clickOn(card("h01"));
        await(() -> text("#inspector").contains("Drain…"));
        robot.moveTo("Drain…").press(MouseButton.PRIMARY);
        Button pressed = read(() -> robot.lookup("#inspector").lookup("Drain…").queryButton());
        Cluster before = read(() -> workspace.state.cluster().orElseThrow());
        robot.interact(workspace.ui.connection()::refresh);
        await(() -> workspace.state.cluster().filter(before::equals).isEmpty());
        assertThat(read(pressed::getScene)).isNotNull();

        robot.release(MouseButton.PRIMARY);
        await(() -> workspace.ui.dialogs().isShowing() && pressed.getScene() == null);
    }

    @Test
    void nodesOutForDifferentReasonsAreNotTickedToReturn() {
        type("#filter", "state:drain");
        robot.push(KeyCode.CONTROL, KeyCode.A)
                .push(KeyCode.CONTROL, KeyCode.K)
                .write("undrain")
                .push(KeyCode.ENTER);
        await(() -> text(".sheet").contains("No node is ticked"));
        robot.clickOn("a05: drained (firmware update)");
        runPlan();
        assertThat(read(workspace.state::filteredNodes)).extracting(Node::name).containsExactly("h14");
    }

    @Test
    void aBadPasteOrFilterLeavesTheMapAlone() {
        type("#filter", "tpye:a100");
        assertThat(read(() -> text(".banner"))).contains("Did you mean type?");
        robot.push(KeyCode.CONTROL, KeyCode.V);
        type("#pasted", "hello");
        robot.clickOn("Show the map");
        await(() -> text(".sheet").contains("It is not the output of"));
        assertThat(read(workspace.state::filteredNodes)).hasSize(35);
    }
}
