package gresdeck.app.ui.map;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.CardMonitor;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Icons;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.CampaignPlace;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.repair.RepairProcedure;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.Reason;
import gresdeck.model.query.Outage;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.css.PseudoClass;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Tooltip;
import javafx.scene.input.MouseEvent;
import javafx.scene.input.ScrollEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The strip under the map that lists the nodes out of service. Dropping nodes on it drains them. */
final class DrainLane extends VBox {
    /** Nodes with the same reason, state and kind of outage. */
    private record Entry(List<Node> nodes, Outage outage) {}

    private static final int MAX_CARDS = 40;

    private final ViewState state;
    private final Actions actions;
    private final ClusterConnection connection;
    private final CardMonitor monitor;
    private final NodeDrag drag;
    private final HBox cards = new HBox(9);
    private final ScrollPane list = Widgets.styled(new ScrollPane(cards), "lane-list");
    private final Tooltip hint = new Tooltip();
    private final Label dropTitle = Widgets.label("", "drop-title");
    private final Label dropDetail = Widgets.label("", "muted", "fine");
    private final VBox dropZone = Widgets.styled(new VBox(dropTitle, dropDetail), "drop-zone");

    DrainLane(ViewState state, Actions actions, ClusterConnection connection, CardMonitor monitor, NodeDrag drag) {
        this.state = state;
        this.actions = actions;
        this.connection = connection;
        this.monitor = monitor;
        this.drag = drag;
        setId("drain-lane");
        getStyleClass().add("lane");
        list.setFitToWidth(true);
        list.setVbarPolicy(ScrollPane.ScrollBarPolicy.NEVER);
        list.addEventFilter(
                ScrollEvent.SCROLL,
                event -> list.setHvalue(
                        list.getHvalue() - event.getDeltaY() / Math.max(1, cards.getWidth() - list.getWidth())));
        // These filters are on the list, because a refresh may replace a card during a drag.
        list.addEventFilter(MouseEvent.MOUSE_DRAGGED, drag::move);
        list.addEventFilter(MouseEvent.MOUSE_RELEASED, drag::drop);
        getChildren().add(new HBox(9, list, Widgets.growing(dropZone)));
        Tooltip.install(dropZone, hint);
        follow(this::fill, state.clusterProperty(), monitor.verdicts(), connection.historyProperty());
        // The cards are not updated during a drag, so they are filled again after it.
        drag.dragged.addListener((property, before, after) -> fill());
        follow(this::showDropZone, drag.dragged, state.clusterProperty());
    }

    private void fill() {
        if (drag.dragged.get().isPresent()) {
            return;
        }
        List<Entry> entries = state.cluster().map(this::entries).orElse(List.of());
        cards.getChildren()
                .setAll(entries.stream().limit(MAX_CARDS).map(this::card).toList());
        if (entries.size() > MAX_CARDS) {
            Runnable showAll = () -> state.filterText.set("state:drain,fail,down,reboot_pending,not_responding");
            cards.getChildren().add(Widgets.button("Show all on the map", showAll));
        }
        Widgets.show(list, !entries.isEmpty());
        pseudoClassStateChanged(PseudoClass.getPseudoClass("empty"), entries.isEmpty());
    }

    /** The most recent first. */
    private List<Entry> entries(Cluster cluster) {
        Map<String, RepairProcedure.NodeStatus> repairs = RepairProcedure.statuses(connection.history());
        repairs.keySet()
                .removeIf(name -> cluster.node(name)
                        .flatMap(CampaignPlace::of)
                        .filter(place -> !place.isSettled() && place != CampaignPlace.QUEUED)
                        .isPresent());
        Map<String, String> inHand = Outage.inHand(connection.history());
        Function<List<Node>, Outage> outage = nodes -> monitor.outageOf(cluster, nodes, inHand, state.now.get())
                .in(Optional.ofNullable(repairs.get(nodes.get(0).name())));
        return cluster.nodes().stream()
                .filter(Outage::concerns)
                .sorted(Comparator.comparing(DrainLane::reasonTime).reversed())
                .collect(groupingBy(
                        node -> List.of(
                                ServiceState.of(node),
                                node.state().label(),
                                node.state().isBusy(),
                                node.state().hasReboot(),
                                node.state().next(),
                                outage.apply(List.of(node)).kind(),
                                Optional.ofNullable(repairs.get(node.name()))
                                        .map(status -> List.of(status.next(), status.cause())),
                                node.label(NodeLabel.CAMPAIGN),
                                Optional.ofNullable(node.reason()).map(Reason::user)),
                        LinkedHashMap::new,
                        toList()))
                .values()
                .stream()
                .map(nodes -> new Entry(nodes, outage.apply(nodes)))
                .toList();
    }

    private static Instant reasonTime(Node node) {
        return Optional.ofNullable(node.reason()).map(Reason::time).orElse(Instant.MIN);
    }

    private VBox card(Entry entry) {
        Node first = entry.nodes().get(0);
        Reason reason = first.reason();
        Instant now = state.now.get();
        String stamp = reason == null
                ? ""
                : Stream.concat(
                                Stream.ofNullable(reason.user()),
                                Stream.ofNullable(reason.time()).map(time -> Times.ago(time, now)))
                        .collect(joining(", "));
        String why = reason == null ? "no reason given" : Words.printable(reason.text());
        String status = entry.outage().full();
        String tone = switch (entry.outage().kind()) {
            case NEEDS_REPAIR -> "bad-text";
            case REBOOT, OCCUPIED, NOT_CHECKED -> "muted";
            case SAFE_TO_WORK_ON -> "good-text";
        };
        String names = Words.printable(NodeTexts.hostlist(entry.nodes()));
        Label name = Widgets.fixed(Widgets.clip(names, 22), "strong");
        name.setGraphic(Icons.of(
                switch (entry.outage().kind()) {
                    case NEEDS_REPAIR -> Feather.ALERT_TRIANGLE;
                    case REBOOT -> Feather.REFRESH_CW;
                    case OCCUPIED -> Feather.CLOCK;
                    case NOT_CHECKED -> Feather.HELP_CIRCLE;
                    case SAFE_TO_WORK_ON -> Feather.CHECK_CIRCLE;
                }));
        VBox card = Widgets.styled(
                new VBox(
                        Widgets.row(8, name, Widgets.label(why, "fine")),
                        Widgets.label(entry.outage().brief(), tone, "fine")),
                "lane-card");
        card.setId("lane-" + first.name());
        Tooltip.install(card, new Tooltip(Words.shortened(names, 200) + "\n" + why + "\n" + stamp + "\n" + status));

        card.setAccessibleText(names + ", " + why + ", " + stamp + ", " + status);
        Widgets.onActivateKey(card, () -> select(entry));
        card.setOnMouseClicked(event -> select(entry));
        card.setOnDragDetected(event -> drag.start(entry.nodes(), NodeDrag.Target.MAP));
        card.setOnContextMenuRequested(event -> {
            select(entry);
            ContextMenu menu = new ContextMenu();
            menu.getItems()
                    .setAll(actions.menuItems(
                            ActionId.UNDRAIN,
                            ActionId.RESUME,
                            ActionId.DRAIN,
                            ActionId.SEPARATOR,
                            ActionId.VERIFY,
                            ActionId.REPAIR,
                            ActionId.REBOOT,
                            ActionId.SEPARATOR,
                            ActionId.SHOW_JOBS,
                            ActionId.COPY_HOSTLIST));
            menu.show(getScene().getWindow(), event.getScreenX(), event.getScreenY());
        });
        return card;
    }

    private void select(Entry entry) {
        state.select(NodeTexts.names(entry.nodes()));
    }

    private void showDropZone() {
        Optional<String> readOnly = connection.whyReadOnly();
        Optional<NodeDrag.Dragged> incoming =
                drag.dragged.get().filter(dragged -> dragged.target() == NodeDrag.Target.LANE && readOnly.isEmpty());
        hint.setText(readOnly.orElse("Drop nodes here to drain them; drag them back to return them to service."));
        dropZone.pseudoClassStateChanged(PseudoClass.getPseudoClass("armed"), incoming.isPresent());
        dropZone.pseudoClassStateChanged(
                PseudoClass.getPseudoClass("over"),
                incoming.filter(NodeDrag.Dragged::overTarget).isPresent());
        dropTitle.setText(incoming.map(dragged -> "Drain " + NodeTexts.hostlist(dragged.nodes()))
                .orElse(readOnly.isPresent() ? "Read-only" : "Drop to drain"));
        dropDetail.setText(incoming.flatMap(
                        dragged -> state.cluster().map(cluster -> Occupancy.of(cluster, dragged.nodes())))
                .map(busy -> busy.isEmpty()
                        ? "No job is running there"
                        : busy.hidden()
                                ? "Running jobs run on"
                                : Words.count(busy.jobs().size(), "job") + " will run on")
                .orElse(readOnly.isPresent() ? "" : "or select and press D"));
    }
}
