package gresdeck.app.ui.config;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.NodePicker;
import gresdeck.app.ui.common.Screen;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import javafx.application.Platform;
import javafx.geometry.Side;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** Nodes on the left, their settings in the middle, and on the right what the staged edits would do. */
public final class ConfigScreen extends Screen {
    private static final String TITLE = "Configuration";

    private final Staging staging;
    private final NodePicker picker;
    private final EditorPane editor;
    private final ChangesPane changes;
    private final Label source = Widgets.growing(Widgets.label("", "muted"));
    private final Label refusal = Widgets.paragraph("", "banner", "bad");
    private final ScrollPane middle = Widgets.styled(Widgets.scrolling(new Region()), "pane-column");
    private final StackPane cover = Widgets.styled(new StackPane(), "cover");
    private final Button discard;
    private final Button apply;
    private final Button reload;
    private final Region target;
    private final StackPane view;
    private Map<String, String> marks = Map.of();
    private boolean outdated = true;
    private boolean renameWanted;

    public ConfigScreen(Workspace workspace) {
        super(workspace, TITLE, Side.NOTHING);
        staging = new Staging(workspace);
        picker = new NodePicker(workspace, node -> marks.getOrDefault(node.name(), ""));
        editor = new EditorPane(workspace, staging);
        changes = new ChangesPane(workspace, staging);
        registerActions();
        discard = Widgets.button("discard", "Discard", () -> workspace.actions.run("config-discard"));
        apply = Widgets.styled(
                Widgets.button("apply-edits", "Review…", () -> workspace.actions.run("config-apply")), Styles.ACCENT);
        middle.setPrefWidth(380);
        middle.setMinWidth(380);
        source.setMaxWidth(Double.MAX_VALUE);
        refusal.setId("refusal");
        reload = Widgets.small("", () -> workspace.actions.run("config-reload"));
        target = FeatureChips.targetChoice(staging.target);
        HBox head = Widgets.styled(
                Widgets.row(
                        8,
                        source,
                        reload,
                        Widgets.styled(
                                Widgets.button(
                                        "export-config", "Export…", () -> workspace.actions.run("config-export")),
                                Styles.SMALL)),
                "screen-head");
        VBox right = Widgets.growing(new VBox(
                Widgets.tall(Widgets.scrolling(changes)),
                Widgets.styled(Widgets.row(8, target, Widgets.spacer(), discard, apply), "pane-foot")));
        right.setPrefWidth(0);
        right.setMinWidth(0);
        view = new StackPane(new VBox(head, refusal, Widgets.tall(new HBox(picker, middle, right))), cover);
        view.widthProperty().subscribe(width -> middle.setPrefWidth(Math.max(380, width.doubleValue() * 0.3)));

        Workspace.follow(this::fill, staging.state, staging.failure, staging.loading);
        Workspace.follow(this::showSelection, staging.state, workspace.selection, workspace.screen);
        Workspace.follow(
                () -> {
                    refusal.setText(staging.refusal.get().isEmpty() ? staging.failure.get() : staging.refusal.get());
                    Widgets.show(refusal, !refusal.getText().isEmpty());
                },
                staging.refusal,
                staging.failure);
        workspace.link.cluster().addListener((property, before, after) -> {
            outdated |= !before.map(ConfigScreen::settings).equals(after.map(ConfigScreen::settings));
            loadIfNeeded();
        });
        workspace.link.history().addListener((property, before, after) -> {
            outdated = true;
            loadIfNeeded();
        });
        workspace.screen.addListener((property, before, after) -> {
            outdated = true;
            loadIfNeeded();
        });
    }

    /** The part of a reading that the files bear on. They are read again when it moves, and not at every refresh. */
    private static List<Object> settings(Cluster cluster) {
        return List.of(
                cluster.config().get("HASH_VAL"),
                cluster.nodes().stream()
                        .map(node -> List.of(node.features(), node.gres().configured(), node.weight()))
                        .toList());
    }

    private void loadIfNeeded() {
        if (outdated && isShowing() && workspace.cluster().isPresent()) {
            outdated = false;
            staging.load(false);
        }
    }

    private void registerActions() {
        Actions actions = workspace.actions;
        BooleanSupplier staged =
                () -> staging.state.get().isPresent() && !staging.edits().isEmpty();
        actions.add(
                "features",
                "Change",
                "Edit the selected nodes' features…",
                "F",
                () -> workspace.link.canChange() && !workspace.selectedNodes().isEmpty(),
                () -> ReviewDialog.open(
                        workspace,
                        "Features of " + Hostlist.fold(workspace.selection.get().nodes()),
                        "Apply",
                        new FeaturesForm(workspace.cluster().orElseThrow(), workspace.selectedNodes())));
        actions.add(
                "rename-type",
                TITLE,
                "Rename a GPU type on the selected nodes…",
                "",
                () -> workspace.cluster().isPresent(),
                () -> {
                    if (workspace.selectedNodes().isEmpty()) {
                        actions.run("select-all");
                    }
                    renameWanted = true;
                    workspace.screen.set(TITLE);
                    showSelection();
                });
        actions.add(
                "config-reload",
                TITLE,
                "Read the files again, on every node",
                "",
                () -> workspace.cluster().isPresent(),
                () -> {
                    workspace.screen.set(TITLE);
                    staging.load(true);
                });
        actions.add(
                "config-detect",
                TITLE,
                "Detect the selected nodes' GPUs from hardware",
                "",
                () -> isShowing() && !selected().isEmpty(),
                editor::detect);
        actions.add("config-apply", TITLE, "Review the staged edits…", "Shortcut+Enter", staged, this::review);
        actions.add("config-discard", TITLE, "Discard the staged edits", "", staged, () -> {
            List<ConfigEdit> edits = staging.edits();
            staging.set(
                    List.of(),
                    () -> workspace.notices.say(
                            "Discarded " + Words.count(edits.size(), "edit") + ".",
                            Widgets.button("Undo", () -> staging.set(edits, () -> {}))));
        });
        actions.add(
                "config-export",
                TITLE,
                "Export snippets, files or a patch…",
                "",
                () -> staging.state.get().isPresent(),
                () -> new ExportDialog(
                                workspace, staging.state.get().orElseThrow().draft(), selected())
                        .show());
    }

    private void review() {
        Wish.Configure wish = new Wish.Configure(staging.edits(), staging.target.get(), false);
        ReviewDialog.open(workspace, wish.title(), "Apply", new ReviewDialog.Form() {
            @Override
            public Wish wish() {
                return wish;
            }

            @Override
            public void accepted() {
                staging.set(List.of(), () -> staging.load(false));
            }
        });
    }

    private List<String> selected() {
        return staging.state.get().stream()
                .flatMap(state -> state.draft().after().main().nodes().keySet().stream())
                .filter(workspace.selection.get().nodes()::contains)
                .toList();
    }

    private void fill() {
        Optional<Staging.State> state = staging.state.get();
        cover.setVisible(state.isEmpty());
        cover.getChildren()
                .setAll(
                        state.isPresent()
                                ? List.of()
                                : List.of(
                                        staging.failure.get().isEmpty() || staging.loading.get()
                                                ? Widgets.placeholder(
                                                        "Reading the config files…",
                                                        "From the controller, and from the nodes.",
                                                        new ProgressIndicator())
                                                : Widgets.placeholder(
                                                        "Cannot read the config files",
                                                        staging.failure.get(),
                                                        Widgets.button("Try again", () -> staging.load(false)),
                                                        workspace.actions.button("open-snapshot", "Open a folder…"))));
        discard.setDisable(staging.edits().isEmpty());
        apply.setDisable(staging.edits().isEmpty());
        state.ifPresent(now -> {
            Deployment files = now.report().files();
            boolean onlyFiles = workspace.link.profile().get().kind() == Profile.Kind.FILES;
            reload.setText(files.isLive() ? "Compare with every node" : "Read again");
            Widgets.show(target, !onlyFiles);
            if (onlyFiles) {
                staging.target.set(Wish.FeatureTarget.BOTH);
            }
            source.setText(
                    staging.loading.get()
                            ? "Reading the files…"
                            : Words.printable((files.main().folder().isEmpty()
                                            ? ""
                                            : files.main().folder() + " on "
                                                    + files.hosts().get(0).name() + " · ")
                                    + Words.count(files.main().files().size(), "file") + " · " + files.distribution()));
            Map<String, String> found = new HashMap<>();
            now.report().drift().forEach(finding -> finding.nodes().forEach(node -> found.put(node, "differs")));
            now.draft().edits().forEach(edit -> edit.nodes().forEach(node -> found.put(node, "edited")));
            now.findings().stream()
                    .filter(Finding::isError)
                    .forEach(finding -> finding.nodes().forEach(node -> found.put(node, "error")));
            marks = found;
            picker.refresh();
            changes.show(now);
        });
    }

    private void showSelection() {
        List<String> nodes = isShowing() ? selected() : List.of();
        middle.setFitToHeight(nodes.isEmpty());
        if (nodes.isEmpty()) {
            middle.setContent(Widgets.placeholder(
                    "Select nodes to edit",
                    "Pick them on the left or on the map. Shift and " + Actions.CONTROL + " select several, and "
                            + Actions.CONTROL + "+A all that the filter shows."));
        } else {
            editor.show(staging.state.get().orElseThrow().draft(), nodes);
            middle.setContent(editor);
            if (renameWanted) {
                Platform.runLater(() -> {
                    renameWanted = false;
                    editor.focusRename();
                });
            }
        }
    }

    @Override
    public Region view() {
        return view;
    }

    @Override
    public void focus() {
        if (!renameWanted) {
            picker.focus();
        }
    }
}
