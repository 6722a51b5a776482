package gresdeck.app.ui.gpus;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import gresdeck.app.console.GpuWatch;
import gresdeck.app.console.UserFiles;
import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.Readings;
import gresdeck.app.ui.common.Screen;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.GpuGoal;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Words;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.InvalidationListener;
import javafx.geometry.Side;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import javafx.stage.DirectoryChooser;

/** Every card's settings, and the actions that change them. */
public final class GpuScreen extends Screen {
    private static final String TITLE = "GPU settings";

    private final Readings readings;
    private final GpuTable table;
    private final Label summary = Widgets.label("", "muted");
    private final Label faults = Widgets.paragraph("", "banner", "warning", "fine");
    private final Label chosenCount = Widgets.label("", "muted");
    private final Map<String, Button> buttons = new HashMap<>();
    private final StackPane view;

    public GpuScreen(Workspace workspace) {
        super(workspace, TITLE, Side.INSPECTOR);
        readings = workspace.readings;
        table = new GpuTable(workspace);
        registerActions();
        ProgressBar progress = new ProgressBar();
        progress.progressProperty().bind(readings.progress);
        progress.setMinWidth(70);
        Button scan = Widgets.styled(Widgets.button("scan", "", () -> workspace.actions.run("gpu-scan")), Styles.SMALL);
        Workspace.follow(
                () -> {
                    Widgets.show(progress, readings.progress.get() >= 0);
                    scan.setText(readings.progress.get() >= 0 ? "Stop" : "Scan all nodes");
                },
                readings.progress);
        CheckBox repeat = Widgets.checkBox("every 10 min", false);
        repeat.setMinWidth(Region.USE_PREF_SIZE);
        repeat.selectedProperty().bindBidirectional(readings.repeating);
        HBox head = Widgets.styled(
                Widgets.row(
                        8,
                        scan,
                        repeat,
                        progress,
                        summary,
                        Widgets.spacer(),
                        Widgets.small("Boot units…", () -> workspace.actions.run("gpu-units")),
                        Widgets.styled(workspace.actions.button("job-scripts", "Job scripts…"), Styles.SMALL)),
                "screen-head");
        BiFunction<String, String, Button> button =
                (id, text) -> buttons.computeIfAbsent(id, key -> workspace.actions.button(id, text));
        HBox foot = Widgets.styled(
                Widgets.row(
                        8,
                        button.apply("compute-mode", "Compute mode…"),
                        button.apply("mps-start", "Start MPS…"),
                        button.apply("mps-set", "Change MPS…"),
                        button.apply("mps-stop", "Stop MPS…"),
                        chosenCount,
                        Widgets.spacer(),
                        button.apply("gpu-reapply", "Reapply wanted…")),
                "pane-foot");
        StackPane cover = Widgets.styled(
                new StackPane(Widgets.placeholder(
                        "The cards cannot be asked",
                        "This is saved output. Connect to the cluster itself to see and set compute modes and MPS.")),
                "cover");
        view = new StackPane(new VBox(head, faults, Widgets.tall(table), foot), cover);

        readings.pollWhile(() -> isShowing() ? table.nodesInView() : List.of());
        Workspace.follow(
                () -> {
                    cover.setVisible(readings.watch().isEmpty());
                    if (isShowing()) {
                        table.fill();
                        showState();
                    }
                },
                workspace.link.cluster(),
                workspace.filter,
                workspace.screen);
        workspace.screen.addListener((property, before, after) -> {
            if (isShowing()) {
                table.adopt();
                table.scrollTo(Math.max(0, table.getSelectionModel().getSelectedIndex() - 6));
                readings.reloadWanted();
            }
        });
        readings.edition.addListener((property, before, after) -> {
            if (isShowing()) {

                showState();
            }
        });
        table.getSelectionModel().getSelectedItems().addListener((InvalidationListener) changed -> showButtons());
    }

    private void showState() {
        List<Node> nodes =
                workspace.filteredNodes().stream().filter(GpuWatch::isReadable).toList();
        List<NodeScan> scans = nodes.stream()
                .flatMap(node -> readings.of(node.name()).stream())
                .toList();
        long failed = scans.stream().filter(scan -> !scan.problem().isEmpty()).count();
        GpusByText problems = new GpusByText();
        scans.forEach(scan -> {
            if (!scan.problem().isEmpty()) {
                problems.add(scan.node(), List.of(), scan.problem());
            }
            scan.slots().stream()
                    .filter(slot -> slot.card() == null)
                    .forEach(slot -> problems.add(scan.node(), List.of(slot.index()), slot.problem()));
        });
        List<String> sentences = problems.sentences();
        faults.setText(sentences.stream()
                        .limit(4)
                        .map(sentence -> Words.shortened(sentence, 240))
                        .collect(joining("\n"))
                + (sentences.size() > 4
                        ? "\nand " + (sentences.size() - 4) + " more; select a node to see its own"
                        : ""));
        Widgets.show(faults, !sentences.isEmpty());
        long differing = table.getItems().stream().filter(table::differs).count();
        summary.setText((scans.size() - failed) + " of " + Words.count(nodes.size(), "node") + " read"
                + (failed == 0 ? "" : " · " + failed + " failed")
                + (differing == 0 ? "" : " · " + Words.count(differing, "GPU") + " ≠ wanted"));
        showButtons();
    }

    private void showButtons() {
        int chosen = table.getSelectionModel().getSelectedItems().size();
        chosenCount.setText(chosen == 0 ? "Select GPUs" : Words.count(chosen, "GPU"));
        chosenCount.setEllipsisString("");
        buttons.forEach((id, button) ->
                button.setDisable(!workspace.actions.get(id).enabled().getAsBoolean()));
    }

    /** On this screen the table's rows count, and elsewhere the selected nodes or GPU. An empty list stands for a whole node. */
    private Map<String, List<Integer>> chosen() {
        Map<String, List<Integer>> gpus = new LinkedHashMap<>();
        if (isShowing()) {
            table.getSelectionModel().getSelectedItems().stream()
                    .filter(Objects::nonNull)
                    .forEach(row -> gpus.computeIfAbsent(row.node().name(), node -> new ArrayList<>())
                            .add(row.gpu().index()));
            gpus.replaceAll((node, indices) -> indices.stream().sorted().toList());
        } else {
            workspace.selectedNodes().stream()
                    .filter(node -> !node.gpus().isEmpty())
                    .forEach(node -> gpus.put(
                            node.name(),
                            Stream.ofNullable(workspace.selection.get().gpu()).toList()));
        }
        return gpus;
    }

    private void registerActions() {
        Actions actions = workspace.actions;
        BooleanSupplier live =
                () -> readings.watch().isPresent() && workspace.cluster().isPresent();
        change("compute-mode", "Set the compute mode…", "C", "Compute mode of ", "Set", GpuForms::computeMode);
        change(
                "mps-start",
                "Start MPS…",
                "",
                "Start MPS on ",
                "Start",
                gpus -> GpuForms.mps(gpus, GpuGoal.Kind.MPS_START));
        change(
                "mps-set",
                "Change the MPS limits…",
                "",
                "Change MPS on ",
                "Change",
                gpus -> GpuForms.mps(gpus, GpuGoal.Kind.MPS_SET));
        change("mps-stop", "Stop MPS…", "", "Stop MPS on ", "Stop", gpus -> GpuForms.mps(gpus, GpuGoal.Kind.MPS_STOP));
        actions.add(
                "gpu-reapply",
                TITLE,
                "Reapply the wanted settings…",
                "",
                () -> workspace.link.canChange() && readings.isAnythingWanted(),
                () -> {
                    GpuWatch watch = readings.watch().orElseThrow();
                    Cluster cluster = workspace.cluster().orElseThrow();
                    workspace.background.run(
                            () -> watch.reapply(cluster, List.of(), Wish.SetGpus.Busy.BLOCK),
                            wish -> ReviewDialog.open(workspace, wish.title(), "Reapply", () -> wish),
                            workspace.notices::warn);
                });
        actions.add("gpu-scan", TITLE, "Scan all nodes, or stop the scan", "Shift+F5", live, () -> {
            if (readings.progress.get() >= 0) {
                readings.stopScan();
            } else {
                readings.scanAll(false);
            }
        });
        actions.add(
                "gpu-units",
                TITLE,
                "Export systemd units that restore the settings at boot…",
                "",
                live,
                this::exportUnits);
        actions.add(
                "job-scripts",
                TITLE,
                "Let jobs choose: Prolog, Epilog and TaskProlog…",
                "",
                () -> new JobScriptsDialog(workspace).show());
    }

    private void change(
            String id,
            String title,
            String shortcut,
            String heading,
            String verb,
            Function<Map<String, List<Integer>>, ReviewDialog.Form> form) {
        workspace.actions.add(
                id,
                TITLE,
                title,
                shortcut,
                () -> workspace.link.canChange() && !chosen().isEmpty(),
                () -> ReviewDialog.open(workspace, heading + GpusByText.places(chosen()), verb, form.apply(chosen())));
    }

    private void exportUnits() {
        GpuWatch watch = readings.watch().orElseThrow();
        Set<String> nodes = workspace.selection.get().nodes();
        workspace.background.run(
                () -> watch.bootUnits(nodes),
                units -> {
                    File folder = new DirectoryChooser().showDialog(workspace.dialogs.window());
                    if (folder != null) {
                        workspace.background.perform(
                                () -> UserFiles.export(folder.toPath(), units),
                                () -> workspace.notices.say(
                                        "Saved " + Words.count(units.size(), "unit") + " in " + folder + "."),
                                workspace.notices::warn);
                    }
                },
                workspace.notices::warn);
    }

    @Override
    public Region view() {
        return view;
    }

    @Override
    public void focus() {
        table.requestFocus();
    }
}
