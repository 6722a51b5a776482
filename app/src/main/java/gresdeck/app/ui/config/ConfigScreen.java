package gresdeck.app.ui.config;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.review.ExportDialog;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.CheckoutDrift;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.geometry.Orientation;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.SplitPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Edits the nodes, the partitions or the files' text on the left. The staged edits and the check are on the right. */
public final class ConfigScreen extends Page {
    private enum Tab {
        NODES,
        PARTITIONS,
        FILES
    }

    private final ObjectProperty<Tab> tab = new SimpleObjectProperty<>(Tab.NODES);
    private final HBox columns = new HBox();
    private final SplitPane split = new SplitPane();
    private final VBox right;
    private final PartitionsPane partitions;
    private final Button deploy;
    private final Staging staging;
    private final NodePicker picker;
    private final EditorPane editor;
    private final ChangesPane changes;
    private final StackPane filesPlace = new StackPane();
    private final Label source = Widgets.growing(Widgets.label("", "muted"));
    private final Label refusal = Widgets.message("banner", "bad");
    private final ScrollPane middle = Widgets.styled(Widgets.scrolling(new Region()), "pane-column");
    private final StackPane cover = Widgets.styled(new StackPane(), "cover");
    private final Button discard;
    private final Button apply;
    private final Button reload;
    private final Region target;

    private Map<String, String> marks = Map.of();

    private boolean renameWanted;
    private @Nullable FilesPane filesPane;

    public ConfigScreen(ViewState state, UiServices ui, Staging staging) {
        super(PageId.CONFIGURATION, state, ui);
        this.staging = staging;
        picker = new NodePicker(state, node -> marks.getOrDefault(node.name(), ""));
        editor = new EditorPane(ui, staging);
        changes = new ChangesPane(state, staging);
        Actions actions = ui.actions();
        registerActions(actions);
        ConfigActions.register(state, ui);
        partitions = Widgets.growing(new PartitionsPane(state, ui));
        deploy = Widgets.small("deploy", "Deploy…", () -> actions.run(ActionId.DEPLOY));
        discard = Widgets.button("discard", "Discard", () -> actions.run(ActionId.CONFIG_DISCARD));
        apply = Widgets.styled(
                Widgets.button("apply-edits", "Review…", () -> actions.run(ActionId.CONFIG_APPLY)), Styles.ACCENT);
        middle.setPrefWidth(380);
        middle.setMinWidth(380);
        source.setMaxWidth(Double.MAX_VALUE);
        refusal.setId("refusal");
        reload = Widgets.small("", () -> actions.run(ActionId.CONFIG_RELOAD));
        target = FeatureChips.targetChoice(staging.target);
        Button export = Widgets.small("export-config", "Export…", () -> actions.run(ActionId.CONFIG_EXPORT));
        HBox head = Widgets.screenHead(
                Widgets.segments(List.of(Tab.values()), Widgets::title, tab),
                source,
                reload,
                Widgets.small("add-nodes", "Add nodes…", () -> actions.run(ActionId.ADD_NODES)),
                Widgets.small("Apply a folder…", () -> actions.run(ActionId.APPLY_FOLDER)),
                deploy,
                export);
        HBox foot = Widgets.paneFoot(target, Widgets.spacer(), discard, apply);
        split.getItems().add(Widgets.scrolling(changes));
        split.setOrientation(Orientation.VERTICAL);
        right = Widgets.growing(new VBox(Widgets.tall(split), foot));
        right.setPrefWidth(0);
        right.setMinWidth(0);
        setContent(this::focusPicker, new VBox(head, refusal, Widgets.tall(columns)), cover);
        view().widthProperty().subscribe(width -> middle.setPrefWidth(Math.max(380, width.doubleValue() * 0.3)));

        follow(this::arrange, tab);
        onChange(this::fillPartitions, staging.state, state.clusterProperty(), tab);
        follow(this::fill, tab, staging.state, staging.failure, staging.loading);
        follow(this::showSelection, staging.state, state.selection, state.page);
        follow(
                () -> refusal.setText((staging.refusal.get().isEmpty() ? staging.failure : staging.refusal).get()),
                staging.refusal,
                staging.failure);
        follow(() -> staging.setVisible(isShowing()), state.page);
    }

    /** The files are below the staged edits while nodes are edited, and get the most room on their own tab. */
    private void arrange() {
        split.getItems().remove(filesPlace);
        columns.getChildren().clear();
        Stream.of(filesPlace, partitions).forEach(pane -> {
            Widgets.growing(pane).setPrefWidth(360);
            pane.setMinWidth(0);
        });
        columns.getChildren()
                .setAll(
                        switch (tab.get()) {
                            case NODES -> List.of(picker, middle, right);
                            case PARTITIONS -> List.of(partitions);
                            case FILES -> List.of(filesPlace, right);
                        });
        if (tab.get() == Tab.NODES) {
            split.getItems().add(filesPlace);
            split.setDividerPositions(0.45);
        }
    }

    private void fillPartitions() {
        staging.state
                .get()
                .filter(staged -> tab.get() == Tab.PARTITIONS)
                .ifPresent(staged -> partitions.fill(staged.report().files().main()));
    }

    private void focusPicker() {
        if (tab.get() == Tab.PARTITIONS) {
            partitions.focus();
        } else if (tab.get() == Tab.FILES) {
            filesPane().focus();
        } else if (!renameWanted) {
            picker.focus();
        }
    }

    private void show(Tab wanted) {
        tab.set(wanted);
        show();
        focusPicker();
    }

    private void registerActions(Actions actions) {
        BooleanSupplier staged =
                () -> staging.state.get().isPresent() && !staging.edits().isEmpty();
        actions.define(ActionId.FEATURES, "Nodes", "Edit the features…")
                .key("F")
                .when(() ->
                        ui.connection().canChange() && !state.selectedNodes().isEmpty())
                .does(this::editFeatures);
        actions.define(ActionId.RENAME_TYPE, id.title, "Rename a GPU type on the selected nodes…")
                .when(state::hasCluster)
                .does(() -> {
                    if (state.selectedNodes().isEmpty()) {
                        actions.run(ActionId.SELECT_ALL);
                    }
                    renameWanted = true;
                    show(Tab.NODES);
                    showSelection();
                });
        actions.define(ActionId.SHOW_PARTITIONS, id.title, "Show the partitions")
                .when(state::hasCluster)
                .does(() -> show(Tab.PARTITIONS));
        actions.define(ActionId.EDIT_FILES, id.title, "Edit the config files")
                .when(state::hasCluster)
                .does(() -> show(Tab.FILES));
        actions.define(ActionId.CONFIG_RELOAD, id.title, "Read the files again, on every node")
                .when(state::hasCluster)
                .does(() -> {
                    show();
                    staging.load(true);
                });
        actions.define(ActionId.CONFIG_DETECT, id.title, "Detect the selected nodes' GPUs from hardware")
                .when(() -> isShowing() && !selected().isEmpty())
                .does(editor::detect);
        actions.define(ActionId.CONFIG_APPLY, id.title, "Review the staged edits…")
                .key("Shortcut+Enter")
                .when(staged)
                .does(this::review);
        actions.define(ActionId.CONFIG_DISCARD, id.title, "Discard the staged edits")
                .when(staged)
                .does(() -> {
                    List<ConfigEdit> edits = staging.edits();
                    Button undo = Widgets.button("Undo", () -> staging.set(edits, () -> {}));
                    String message = "Discarded " + Words.count(edits.size(), "edit") + ".";
                    staging.set(List.of(), () -> ui.notices().say(message, undo));
                });
        actions.define(ActionId.CONFIG_EXPORT, id.title, "Export snippets, files or a patch…")
                .when(() -> staging.state.get().isPresent())
                .does(() ->
                        new ExportDialog(ui, staging.state.get().orElseThrow().draft(), selected()).show());
    }

    private void editFeatures() {
        FeaturesForm form = new FeaturesForm(state.cluster().orElseThrow(), state.selectedNodes());
        ReviewDialog.open(ui, "Features of " + Hostlist.fold(state.selectedNames()), "Apply", form);
    }

    private void review() {
        filesPane().stageText();
        ConfigRequest request = new ConfigRequest(staging.edits(), staging.target.get(), false);
        ReviewDialog.open(ui, request.title(), "Apply", new ReviewDialog.Form() {
            @Override
            public ChangeRequest request() {
                return request;
            }

            @Override
            public void accepted() {
                staging.set(List.of(), () -> staging.load(false));
            }
        });
    }

    private List<String> selected() {
        return staging.configured(state.selectedNames());
    }

    private void fill() {
        Optional<Staging.State> staged = staging.state.get();
        cover.setVisible(staged.isEmpty());
        cover.getChildren().setAll(staged.isPresent() ? List.of() : List.of(placeholder()));
        discard.setDisable(staging.edits().isEmpty());
        apply.setDisable(staging.edits().isEmpty());
        staged.ifPresent(this::showFiles);
    }

    private VBox placeholder() {
        if (staging.failure.get().isEmpty() || staging.loading.get()) {
            return Widgets.placeholder(
                    "Reading the config files…", "From the controller, and from the nodes.", new ProgressIndicator());
        }
        Button retry = Widgets.button("Try again", () -> staging.load(false));
        Button open = ui.actions().button(ActionId.OPEN_SNAPSHOT, "Open a folder…");
        return Widgets.placeholder("Cannot read the config files", staging.failure.get(), retry, open);
    }

    private void showFiles(Staging.State staged) {
        Deployment files = staged.report().files();
        boolean onlyFiles = ui.connection().profile().kind() == Profile.Kind.FILES;
        reload.setText(files.isLive() ? "Compare with every node" : "Read again");
        Widgets.show(target, !onlyFiles && tab.get() == Tab.NODES);
        if (onlyFiles) {
            staging.target.set(ConfigRequest.FeatureTarget.BOTH);
        }
        String folder = files.main().folder();
        String checkout = ConfigActions.checkout(ui);
        String count = Words.count(files.main().files().size(), "file");
        long undeployed = staged.report().drift().stream()
                .filter(finding -> finding.rule().equals(CheckoutDrift.RULE))
                .count();
        String origin = !checkout.isEmpty()
                ? "Checkout " + checkout + " · "
                        + (undeployed == 0 ? count : Words.count(undeployed, "change") + " not deployed")
                : (folder.isEmpty()
                                ? ""
                                : folder + " on " + files.hosts().get(0).name() + " · ") + count + " · "
                        + files.distribution();
        Widgets.show(deploy, !checkout.isEmpty());
        source.setText(staging.loading.get() ? "Reading the files…" : Words.printable(origin));
        marks = staged.marks();
        picker.refresh();
        changes.show(staged);
    }

    /** It is made when first shown, since loading RichTextFX would slow every start. */
    private FilesPane filesPane() {
        if (filesPane == null) {
            filesPane = new FilesPane(staging);
            filesPlace.getChildren().add(filesPane);
        }
        return filesPane;
    }

    private void showSelection() {
        List<String> nodes = isShowing() ? selected() : List.of();
        middle.setFitToHeight(nodes.isEmpty());
        staging.state
                .get()
                .filter(staged -> isShowing())
                .ifPresent(staged -> filesPane().show(staged, nodes));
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
}
