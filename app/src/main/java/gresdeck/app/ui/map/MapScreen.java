package gresdeck.app.ui.map;

import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.Coloring;
import gresdeck.app.ui.common.OneAtATime;
import gresdeck.app.ui.common.Screen;
import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Grouping;
import java.util.Optional;
import javafx.geometry.Side;
import javafx.scene.control.Button;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** The Map screen. */
public final class MapScreen extends Screen {
    public static final String TITLE = "Map";

    private static final int MOST_NODES_WITHIN_A_FRAME = 500;

    private final MapCanvas map;
    private final Totals totals;
    private final Legend legend;
    private final StackPane view = new StackPane();
    private final StackPane nothing = new StackPane();
    private final Carry carry;
    private final OneAtATime regrouping;

    public MapScreen(Workspace workspace) {
        super(workspace, TITLE, Side.INSPECTOR);
        regrouping = new OneAtATime(workspace.background, this::regroup);
        Pane overlay = new Pane();
        overlay.setMouseTransparent(true);
        map = new MapCanvas(workspace, false);
        totals = new Totals(workspace);
        legend = new Legend(workspace);
        carry = new Carry(overlay, this::dropped);
        DrainLane lane = new DrainLane(workspace, carry);
        carry.accept(Carry.Goal.LANE, lane);
        carry.accept(Carry.Goal.MAP, map);
        new MapGestures(map, workspace, carry, new HoverCard(workspace, overlay)).install();
        EmptiedWatch.install(workspace);
        workspace.choices.keep("zoom", map.zoom);
        registerActions();
        VBox head = Widgets.styled(
                new VBox(
                        totals,
                        Widgets.row(
                                2, Widgets.growing(legend), zoomButton("zoom-out", "−"), zoomButton("zoom-in", "+"))),
                "map-head");
        view.getChildren().addAll(new VBox(head, Widgets.tall(new StackPane(map, nothing)), lane), overlay);
        Workspace.follow(
                this::regroup, workspace.link.cluster(), workspace.filter, workspace.grouping, workspace.coloring);
        workspace.screen.addListener((property, before, after) -> map.revealSelection());
    }

    private void registerActions() {
        Actions actions = workspace.actions;
        actions.add(
                "zoom-in",
                "View",
                "Zoom in",
                "Shortcut+Equals",
                () -> map.zoom.set(map.zoom.get().stepped(-1)));
        actions.add(
                "zoom-out",
                "View",
                "Zoom out",
                "Shortcut+Minus",
                () -> map.zoom.set(map.zoom.get().stepped(1)));
        actions.add("show-on-map", "View", "Show the selection on the map", "M", () -> {
            workspace.screen.set(TITLE);
            map.revealSelection();
            map.requestFocus();
        });
        actions.add("clear", "Selection", "Clear the selection, then the filter", "Esc", () -> {
            if (carry.load.get().isPresent()) {
                carry.cancel();
            } else if (workspace.selection.get().equals(Selection.NONE)) {
                workspace.filterText.set("");
            } else {
                workspace.selection.set(Selection.NONE);
            }
        });
    }

    private Button zoomButton(String action, String sign) {
        Button button = Widgets.styled(workspace.actions.button(action, sign), "zoom-button");
        button.setAccessibleText(workspace.actions.get(action).title());
        button.setTooltip(new Tooltip(button.getAccessibleText()));
        return button;
    }

    private void regroup() {
        if (regrouping.postpones()) {
            return;
        }
        Optional<Cluster> cluster = workspace.cluster();
        Filter filter = workspace.filter.get();
        Grouping grouping = workspace.grouping.get();
        Coloring coloring = workspace.coloring.get();

        if (cluster.filter(read -> read.nodes().size() > MOST_NODES_WITHIN_A_FRAME)
                .isEmpty()) {
            show(MapContent.of(cluster, filter, grouping, coloring));
        } else {
            regrouping.run(
                    () -> MapContent.of(cluster, filter, grouping, coloring), this::show, workspace.notices::warn);
        }
    }

    private void show(MapContent content) {
        totals.show(content.totals());
        legend.show(content.keys());
        map.setGroups(content.groups());
        nothing.setVisible(content.nodes().isEmpty() && workspace.cluster().isPresent());
        if (!nothing.isVisible()) {
            return;
        }
        nothing.getChildren()
                .setAll(
                        workspace.filter.get() == Filter.NONE
                                ? Widgets.placeholder("No nodes", "Slurm lists no nodes to this login.")
                                : Widgets.placeholder(
                                        "No node matches the filter",
                                        "Try a hostlist, or terms such as type:a100 user:alice free>=2 state:drain.",
                                        Widgets.button("Clear the filter", () -> workspace.filterText.set(""))));
    }

    private void dropped(Carry.Load load) {
        workspace.selection.set(
                Selection.of(load.nodes().stream().map(Node::name).toList()));
        if (load.goal() == Carry.Goal.MAP && load.nodes().stream().noneMatch(Node::isOutOfService)) {
            workspace.notices.say(
                    "A node that only waits for a reboot is in service. 'scontrol cancel_reboot' cancels the reboot.");
            return;
        }
        workspace
                .link
                .session()
                .get()
                .flatMap(Session::whyReadOnly)
                .ifPresentOrElse(
                        workspace.notices::warn,
                        () -> workspace.actions.run(
                                load.goal() == Carry.Goal.LANE
                                        ? "drain"
                                        : load.nodes().get(0).state().isDown() ? "resume" : "undrain"));
    }

    @Override
    public Region view() {
        return view;
    }

    @Override
    public void focus() {
        map.requestFocus();
    }
}
