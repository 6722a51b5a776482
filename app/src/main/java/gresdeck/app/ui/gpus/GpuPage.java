package gresdeck.app.ui.gpus;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import gresdeck.app.console.GpuWatch;
import gresdeck.app.console.UserFiles;
import gresdeck.app.console.WantedService;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.InvalidationListener;
import javafx.geometry.Side;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** Every card's settings, and the actions that change them. */
public final class GpuPage extends Page {
    private final CardReadings readings;
    private final GpuTable table;
    private final Label summary = Widgets.label("", "muted");
    private final Label faults = Widgets.message("banner", "warning", "fine");
    private final Label chosenCount = Widgets.label("", "muted");
    private final Map<ActionId, Button> buttons = new HashMap<>();

    public GpuPage(ViewState state, UiServices ui, CardReadings readings) {
        super(PageId.GPU_SETTINGS, state, ui);
        this.readings = readings;
        table = new GpuTable(state, ui, readings);
        registerActions();

        Button units = Widgets.small("Keep after a reboot…", () -> ui.actions().run(ActionId.GPU_UNITS));
        Button scripts = Widgets.styled(ui.actions().button(ActionId.JOB_SCRIPTS, "Job scripts…"), Styles.SMALL);

        setTools(summary, units, scripts);
        MenuButton more = new MenuButton("More");
        more.setId("more-gpu-actions");
        more.setPopupSide(Side.TOP);
        more.setMinWidth(Region.USE_PREF_SIZE);
        more.setOnShowing(event -> more.getItems()
                .setAll(ui.actions()
                        .menuItems(
                                ActionId.PERSISTENCE,
                                ActionId.SEPARATOR,
                                ActionId.MPS_START,
                                ActionId.MPS_SET,
                                ActionId.MPS_STOP)));
        HBox foot = Widgets.paneFoot(
                button(ActionId.COMPUTE_MODE, "Compute mode…"),
                button(ActionId.POWER_LIMIT, "Power limit…"),
                button(ActionId.SHARE, "Share…"),
                more,
                chosenCount,
                Widgets.spacer(),
                button(ActionId.GPU_REAPPLY, "Restore saved…"));
        VBox unavailable = Widgets.placeholder(
                "The cards cannot be asked",
                "This is saved output. Connect to the cluster itself to see and set compute modes and MPS.");
        StackPane cover = Widgets.styled(new StackPane(unavailable), "cover");
        setContent(table::requestFocus, new VBox(faults, Widgets.tall(table), foot), cover);

        readings.pollWhile(() -> isShowing() ? table.nodesInView() : List.of());
        follow(
                () -> {
                    cover.setVisible(readings.watch().isEmpty());
                    if (isShowing()) {
                        table.fill();
                        showState();
                    }
                },
                state.clusterProperty(),
                state.filter,
                state.page);
        state.page.addListener((property, before, after) -> {
            if (isShowing()) {
                table.adopt();
                table.scrollTo(Math.max(0, table.getSelectionModel().getSelectedIndex() - 6));
                readings.reloadWanted();
            }
        });
        readings.revision.addListener((property, before, after) -> {
            if (isShowing()) {
                showState();
            }
        });
        table.getSelectionModel().getSelectedItems().addListener((InvalidationListener) changed -> showButtons());
    }

    private Button button(ActionId action, String text) {
        return buttons.computeIfAbsent(action, key -> ui.actions().button(action, text));
    }

    private void showState() {
        List<Node> nodes =
                state.filteredNodes().stream().filter(GpuWatch::isReadable).toList();
        List<NodeScan> scans = nodes.stream()
                .flatMap(node -> readings.of(node.name()).stream())
                .toList();

        GpusByText problems = new GpusByText();
        scans.forEach(scan -> {
            if (!scan.problem().isEmpty()) {
                problems.add(scan.node(), List.of(), scan.problem());
            }
            scan.gpus().stream()
                    .filter(gpu -> gpu.card() == null)
                    .forEach(gpu -> problems.add(scan.node(), List.of(gpu.index()), gpu.problem()));
        });
        List<String> sentences = problems.sentences();
        faults.setText(sentences.stream()
                        .limit(4)
                        .map(sentence -> Words.shortened(sentence, 240))
                        .collect(joining("\n"))
                + (sentences.size() > 4
                        ? "\nand " + (sentences.size() - 4) + " more; select a node to see its own"
                        : ""));

        long differing = table.getItems().stream().filter(table::differs).count();
        summary.setText(Words.count(table.getItems().size(), "GPU")
                + (differing == 0 ? "" : " · " + Words.count(differing, "GPU") + " not as saved"));
        showButtons();
    }

    private void showButtons() {
        int chosen = table.getSelectionModel().getSelectedItems().size();
        chosenCount.setText(chosen == 0 ? "Select GPUs" : Words.count(chosen, "GPU"));
        chosenCount.setEllipsisString("");
        buttons.forEach(
                (action, button) -> button.setDisable(!ui.actions().get(action).isEnabled()));
    }

    /** The GPUs to change, by node: the selected rows here, or the window's selection on other screens. An empty list means all of a node's GPUs. */
    private Map<String, List<Integer>> chosen() {
        Map<String, List<Integer>> gpus = new LinkedHashMap<>();
        if (isShowing()) {
            table.getSelectionModel().getSelectedItems().stream()
                    .filter(Objects::nonNull)
                    .forEach(row -> gpus.computeIfAbsent(row.node().name(), node -> new ArrayList<>())
                            .add(row.gpu().index()));
            gpus.replaceAll((node, indices) -> indices.stream().sorted().toList());
        } else {
            state.selectedNodes().stream()
                    .filter(node -> !node.gpus().isEmpty())
                    .forEach(node -> gpus.put(
                            node.name(),
                            Stream.ofNullable(state.selection.get().gpu()).toList()));
        }
        return gpus;
    }

    private void registerActions() {
        Actions actions = ui.actions();
        BooleanSupplier live = () -> readings.watch().isPresent() && state.hasCluster();
        change(ActionId.COMPUTE_MODE, "Set the compute mode…", "C", "Compute mode of ", "Set", GpuForms.Mode::new);
        change(ActionId.POWER_LIMIT, "Set the power limit…", "", "Power limit of ", "Set", GpuForms.PowerLimit::new);
        change(
                ActionId.PERSISTENCE,
                "Set the persistence mode…",
                "",
                "Persistence mode of ",
                "Set",
                GpuForms.Persistence::new);
        change(
                ActionId.SHARE,
                "Share GPUs through MPS, shards or MIG…",
                "",
                "Share ",
                "Apply",
                gpus -> new ShareForm(ui, gpus, ShareForm.Way.MPS));
        change(
                ActionId.MIG,
                "Choose a MIG layout…",
                "",
                "Share ",
                "Apply",
                gpus -> new ShareForm(ui, gpus, ShareForm.Way.MIG));
        changeMps(ActionId.MPS_START, "Start MPS…", "Start", GpuGoal.Mps.Verb.START);
        changeMps(ActionId.MPS_SET, "Change the MPS limits…", "Change", GpuGoal.Mps.Verb.SET);
        changeMps(ActionId.MPS_STOP, "Stop MPS…", "Stop", GpuGoal.Mps.Verb.STOP);
        actions.define(ActionId.GPU_REAPPLY, id.title, "Restore the saved settings…")
                .when(() -> ui.connection().canChange() && readings.isAnythingWanted())
                .does(() -> {
                    WantedService wanted =
                            ui.connection().session().orElseThrow().wanted();
                    Cluster cluster = state.cluster().orElseThrow();
                    ui.background()
                            .run(
                                    () -> wanted.reapply(cluster, List.of(), BusyGpus.BLOCK),
                                    request -> ReviewDialog.open(ui, request.title(), "Restore", () -> request));
                });

        actions.define(ActionId.GPU_UNITS, id.title, "Export systemd units that restore the settings at boot…")
                .when(live)
                .does(this::exportUnits);
        actions.define(ActionId.JOB_SCRIPTS, id.title, "Let jobs choose: Prolog, Epilog and TaskProlog…")
                .does(() -> new JobScriptsDialog(state, ui).show());
    }

    private void changeMps(ActionId action, String title, String verb, GpuGoal.Mps.Verb kind) {
        change(action, title, "", verb + " MPS on ", verb, gpus -> new GpuForms.Mps(gpus, kind));
    }

    private void change(
            ActionId action,
            String title,
            String shortcut,
            String heading,
            String verb,
            Function<Map<String, List<Integer>>, ReviewDialog.Form> form) {
        ui.actions()
                .define(action, id.title, title)
                .key(shortcut)
                .when(() -> ui.connection().canChange() && !chosen().isEmpty())
                .does(() -> ReviewDialog.open(ui, heading + GpusByText.places(chosen()), verb, form.apply(chosen())));
    }

    private void exportUnits() {
        WantedService wanted = ui.connection().session().orElseThrow().wanted();
        Set<String> nodes = state.selectedNames();
        ui.background().run(() -> wanted.bootUnits(nodes), this::saveUnits);
    }

    private void saveUnits(Map<String, String> units) {
        ui.dialogs().chooseFolder().ifPresent(folder -> {
            String saved = "Saved " + Words.count(units.size(), "unit") + " in " + folder + ".";
            ui.background()
                    .perform(
                            () -> UserFiles.export(folder, units),
                            () -> ui.notices().say(saved));
        });
    }
}
