package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.Selection;
import gresdeck.model.access.Profile;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javafx.application.Application;
import javafx.scene.AccessibleAttribute;
import javafx.scene.Node;
import javafx.scene.control.ComboBoxBase;
import javafx.scene.control.Control;
import javafx.scene.control.Spinner;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

/** What holds for the window as a whole: keys, names, memory and faults. */
class FinishWindowTest extends WindowTestBase {

    private void run(Enum<?> action) {
        robot.interact(() -> workspace.ui.actions().run(action));
    }

    private List<String> namelessControls() {
        return read(() -> robot
                .lookup((Node node) -> node instanceof Control
                        && node.isFocusTraversable()
                        && !(node.getParent() instanceof ComboBoxBase<?> || node.getParent() instanceof Spinner<?>))
                .queryAll()
                .stream()
                .filter(node -> Stream.of(AccessibleAttribute.TEXT, AccessibleAttribute.LABELED_BY)
                        .map(attribute -> attribute == AccessibleAttribute.TEXT
                                        && (node instanceof TextInputControl || node instanceof ComboBoxBase<?>)
                                ? node.getAccessibleText()
                                : node.queryAccessibleAttribute(attribute))
                        .allMatch(name -> name == null || name.toString().isBlank()))
                .map(Node::toString)
                .toList());
    }

    @Test
    void everyControlHasAName() throws TimeoutException {
        open(Profile.DEMO);
        Set<String> nameless = new TreeSet<>();
        robot.interact(() -> workspace.state.selection.set(Selection.of(List.of("h03"))));
        await(() -> workspace.health.doctor().report.get().isPresent());
        for (PageId page : PageId.values()) {
            go(page);
            robot.sleep(500);
            nameless.addAll(namelessControls());
        }
        for (ActionId dialog : List.of(
                ActionId.CONNECT,
                ActionId.PASTE,
                ActionId.PALETTE,
                ActionId.DRAIN,
                ActionId.FEATURES,
                ActionId.COMPUTE_MODE,
                ActionId.MPS_START,
                ActionId.JOB_SCRIPTS)) {
            run(dialog);
            await(workspace.ui.dialogs()::isShowing);
            nameless.addAll(namelessControls());
            robot.type(KeyCode.ESCAPE);
            await(() -> !workspace.ui.dialogs().isShowing());
        }
        assertThat(nameless).isEmpty();
    }

    @Test
    void keysReachASingleGpuAndItHasAName() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.selection.set(Selection.of(List.of("h03"))));
        run(ActionId.SHOW_ON_MAP);
        robot.type(KeyCode.PERIOD, 3).type(KeyCode.COMMA);
        assertThat(read(workspace.state.selection::get)).isEqualTo(Selection.ofGpu("h03", 1));
        await(() -> robot.lookup("#map").query().queryAccessibleAttribute(AccessibleAttribute.FOCUS_ITEM)
                        instanceof Node cell
                && cell.getAccessibleText().startsWith("h03, GPU 1, "));
    }

    @Test
    void aShortcutsLetterIsNotTypedIntoItsDialog() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.selection.set(Selection.of(List.of("h03"))));
        robot.type(KeyCode.D, KeyCode.O, KeyCode.D, KeyCode.D);
        assertThat(read(() ->
                        robot.lookup("#drain-reason").queryTextInputControl().getText()))
                .isEqualTo("odd");
    }

    @Test
    void aScreenTakesTheKeys() throws TimeoutException {
        open(Profile.DEMO);
        go(PageId.QUEUE);
        robot.type(KeyCode.DOWN);
        assertThat(read(workspace.state::selectedJob)).isPresent();
    }

    @Test
    void theSheetListsEveryShortcutAndNoneIsTakenTwice() throws TimeoutException {
        open(Profile.DEMO);
        robot.type(KeyCode.F1);
        List<String> keys = workspace.ui.actions().all().stream()
                .map(Actions.Action::shortcut)
                .filter(Objects::nonNull)
                .map(key -> key.getDisplayText().replace("↵", "Enter").replace("Escape", "Esc"))
                .toList();
        assertThat(keys).doesNotHaveDuplicates().hasSizeGreaterThan(20);
        assertThat(read(() -> text(".key")).lines()).doesNotHaveDuplicates().containsAll(keys);
    }

    @Test
    void theNextStartLooksTheSame() throws TimeoutException {
        open(Profile.DEMO);
        run(ActionId.THEME);
        go(PageId.RUNNING);
        robot.interact(() -> {
            workspace.state.filterText.set("type:a100");
            workspace.ui.dialogs().window().setWidth(1200);
            TableView<Object> jobs = robot.lookup("#jobs").queryTableView();
            jobs.getColumns().get(1).setVisible(false);
            jobs.getColumns().add(0, jobs.getColumns().remove(2));
            jobs.getSortOrder().add(jobs.getColumns().get(0));
        });
        await(() ->
                workspace.services.choices().getOrDefault("columns-jobs", "").startsWith("USER"));
        closeWindow();

        open(Profile.DEMO);
        go(PageId.RUNNING);
        TableView<Object> jobs = robot.lookup("#jobs").queryTableView();
        assertThat(read(() -> jobs.getVisibleLeafColumns().stream()
                        .map(TableColumn::getText)
                        .toList()))
                .startsWith("User", "Job")
                .doesNotContain("Name");
        assertThat(read(() -> jobs.getSortOrder().get(0).getText())).isEqualTo("User");
        assertThat(read(workspace.state.filterText::get)).isEqualTo("type:a100");
        assertThat(read(() -> workspace.ui.dialogs().window().getWidth())).isEqualTo(1200);
        assertThat(read(Application::getUserAgentStylesheet)).contains("light");
    }

    @Test
    void choicesForColumnsThatWereRenamedStillApply() throws TimeoutException {
        new AppServices(gresdeck.environment, null)
                .remember(Map.of(
                        "columns-gpu-table", "SMI:50:shown:|Node:80:shown:",
                        "columns-jobs", "GPUs (IDX) or wait reason:222:shown:|Asked for:160:shown:|Job:77:shown:"));
        open(Profile.DEMO);
        go(PageId.GPU_SETTINGS);
        assertThat(headings("#gpu-table")).startsWith("nvidia-smi", "Node");
        go(PageId.RUNNING);
        assertThat(headings("#jobs")).startsWith("Node: IDX", "GPUs", "Job");
    }

    private List<String> headings(String table) {
        return read(() -> robot.lookup(table).queryTableView().getVisibleLeafColumns().stream()
                .map(TableColumn::getText)
                .toList());
    }

    @Test
    void quittingAsksWhileEditsAreStaged() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.selection.set(Selection.of(List.of("h03"))));
        go(PageId.CONFIGURATION);
        type("#feature", "quiet");
        robot.clickOn("#add-feature");
        await(() -> workspace.staging.draft.get().isPresent());
        run(ActionId.QUIT);
        assertThat(read(() -> text(".sheet"))).contains("would be lost");
        robot.type(KeyCode.ENTER);
        assertThat(read(() -> workspace.ui.dialogs().window().isShowing()
                        && !workspace.ui.dialogs().isShowing()))
                .isTrue();
    }

    @Test
    void anUnexpectedErrorOffersItsDetails() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace
                .ui
                .background()
                .perform(() -> Objects.checkIndex(7, 3), () -> {}, workspace.ui.notices()::warn));
        await(() -> text(".notice").contains("An unexpected error occurred"));
        robot.clickOn("Details…");
        assertThat(read(() -> robot.lookup("#details").queryTextInputControl().getText()))
                .contains("IndexOutOfBoundsException", "FinishWindowTest");
    }
}
