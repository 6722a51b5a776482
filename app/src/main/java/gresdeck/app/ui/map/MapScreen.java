package gresdeck.app.ui.map;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.ui.config.MoveNodesForm;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.DerivedReading;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Answer;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Grouping;
import gresdeck.model.queue.Topology;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.control.Button;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** The map of nodes and their GPUs, with the totals for each type above it and the drain lane below. */
public final class MapScreen extends Page {
    private static final int MAX_NODES_ON_UI_THREAD = 500;

    private final MapCanvas map;
    private final TypeTiles totals;
    private final Legend legend;

    private final StackPane emptyState = new StackPane();
    private final NodeDrag drag;
    private final SerialTask regrouping;
    private final SerialTask recoloring;
    private final DerivedReading<Answer<Topology>> topology;
    private List<Node> shownNodes = List.of();

    public MapScreen(ViewState state, UiServices ui, NodeHealth health, Colors colors) {
        super(PageId.MAP, state, ui);
        regrouping = new SerialTask(ui.background(), this::regroup);
        recoloring = new SerialTask(ui.background(), this::recolor);
        topology = new DerivedReading<>(
                ui.connection(), (session, cluster) -> session.reader().topology());
        follow(() -> topology.setWanted(state.grouping.get() == Grouping.SWITCH), state.grouping);
        Pane overlay = new Pane();
        overlay.setMouseTransparent(true);
        map = new MapCanvas(state, health, colors, false);
        totals = new TypeTiles(state, ui.actions());
        legend = new Legend(colors);
        drag = new NodeDrag(overlay, this::dropped);
        DrainLane lane = new DrainLane(state, ui.actions(), ui.connection(), health.monitor(), drag);
        drag.accept(NodeDrag.Target.LANE, lane);
        drag.accept(NodeDrag.Target.MAP, map);
        new MapGestures(map, state, ui.actions(), drag, new HoverCard(state, health.doctor(), overlay)).install();
        EmptyNodeNotice.install(state, ui, health.monitor());
        ui.preferences().keep("zoom", map.zoom);
        registerActions();
        TimeBar past = new TimeBar(state, ui);
        HBox legendRow = Widgets.row(
                2,
                Widgets.growing(legend),
                Widgets.styled(ui.actions().button(ActionId.REWIND, "Past"), "zoom-button", "wide"),
                zoomButton(ActionId.ZOOM_OUT, "−"),
                zoomButton(ActionId.ZOOM_IN, "+"));
        VBox head = Widgets.styled(new VBox(totals, new SegmentCount(state, topology.value), legendRow), "map-head");
        setContent(
                map::requestFocus, new VBox(past, head, Widgets.tall(new StackPane(map, emptyState)), lane), overlay);

        follow(this::regroup, state.clusterProperty(), state.filter, state.grouping, topology.value);
        onChange(this::recolor, state.coloring);
        state.page.addListener((property, before, after) -> map.revealSelection());
    }

    private void registerActions() {
        Actions actions = ui.actions();
        actions.define(ActionId.ZOOM_IN, "View", "Zoom in")
                .key("Shortcut+Equals")
                .does(() -> map.zoom.set(map.zoom.get().stepped(-1)));
        actions.define(ActionId.ZOOM_OUT, "View", "Zoom out")
                .key("Shortcut+Minus")
                .does(() -> map.zoom.set(map.zoom.get().stepped(1)));
        actions.define(ActionId.SHOW_ON_MAP, "View", "Show the selection on the map")
                .key("M")
                .does(() -> {
                    show();
                    map.revealSelection();
                    map.requestFocus();
                });
        actions.define(ActionId.CLEAR, "Selection", "Clear the selection, then the filter")
                .key("Esc")
                .does(() -> {
                    if (drag.dragged.get().isPresent()) {
                        drag.cancel();
                    } else if (state.selection.get().equals(Selection.NONE)) {
                        state.clearFilter();
                    } else {
                        state.selection.set(Selection.NONE);
                    }
                });
    }

    private Button zoomButton(ActionId action, String sign) {
        Button button = Widgets.styled(ui.actions().button(action, sign), "zoom-button");
        button.setAccessibleText(ui.actions().get(action).title());
        button.setTooltip(new Tooltip(button.getAccessibleText()));
        return button;
    }

    private void regroup() {
        if (regrouping.deferIfBusy()) {
            return;
        }
        Optional<Cluster> cluster = state.cluster();
        Filter filter = state.filter.get();
        Grouping grouping = state.grouping.get();
        Coloring coloring = state.coloring.get();

        Answer<Topology> switches = topology.value.get().orElse(Answer.unknown("Reading the topology…"));
        derive(
                regrouping,
                state.nodes().size(),
                () -> MapContent.of(cluster, filter, grouping, coloring, switches),
                this::show);
    }

    /** A new colouring changes only the legend, so the nodes are not grouped again. */
    private void recolor() {
        if (recoloring.deferIfBusy()) {
            return;
        }
        List<Node> nodes = shownNodes;
        Coloring coloring = state.coloring.get();
        derive(recoloring, nodes.size(), () -> Legend.Keys.of(nodes, coloring), keys -> {
            if (nodes.equals(shownNodes) && coloring == state.coloring.get()) {
                legend.show(keys);
            }
        });
    }

    private <T> void derive(SerialTask task, int nodeCount, Supplier<T> work, Consumer<T> done) {
        if (nodeCount <= MAX_NODES_ON_UI_THREAD) {
            done.accept(work.get());
        } else {
            task.run(work, done, ui.notices()::warn);
        }
    }

    private void show(MapContent content) {
        totals.show(content.totals());
        shownNodes = content.nodes();
        if (content.keys().coloring() == state.coloring.get()) {
            legend.show(content.keys());
        } else {
            recolor();
        }
        map.setGroups(content.groups());
        emptyState.setVisible(content.nodes().isEmpty() && state.hasCluster());
        if (emptyState.isVisible()) {
            emptyState.getChildren().setAll(placeholder());
        }
    }

    private VBox placeholder() {
        if (state.filter.get() == Filter.NONE) {
            return Widgets.placeholder("No nodes", "Slurm lists no nodes to this login.");
        }
        return Widgets.placeholder(
                "No node matches the filter",
                "Try a hostlist, or terms such as type:a100 user:alice free>=2 state:drain.",
                Widgets.button("Clear the filter", state::clearFilter));
    }

    private void dropped(NodeDrag.Dragged dragged) {
        state.select(NodeTexts.names(dragged.nodes()));
        if (!dragged.partition().isEmpty()) {
            MoveNodesForm.open(ui, NodeTexts.names(dragged.nodes()), dragged.partition());
            return;
        }
        if (dragged.target() == NodeDrag.Target.MAP && dragged.nodes().stream().noneMatch(Node::isOutOfService)) {
            ui.notices()
                    .say(
                            "A node that only waits for a reboot is in service.",
                            Widgets.button(
                                    "Cancel the reboot…", () -> ui.actions().run(ActionId.CANCEL_REBOOT)));
            return;
        }
        ActionId back = dragged.nodes().get(0).state().isDown() ? ActionId.RESUME : ActionId.UNDRAIN;
        ActionId action = dragged.target() == NodeDrag.Target.LANE ? ActionId.DRAIN : back;
        ui.connection()
                .whyReadOnly()
                .ifPresentOrElse(ui.notices()::warn, () -> ui.actions().run(action));
    }
}
