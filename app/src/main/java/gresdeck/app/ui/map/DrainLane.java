package gresdeck.app.ui.map;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.Reason;
import gresdeck.model.plan.Standing;
import gresdeck.model.query.Outage;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.css.PseudoClass;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Label;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.input.MouseEvent;
import javafx.scene.input.ScrollEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The strip under the map: who drained what and why, and where nodes are dropped to drain them. */
final class DrainLane extends VBox {
    /** Nodes that are out of service for the same reason, and are alike in state and in being safe to work on or not. */
    private record Entry(List<Node> nodes, Outage outage) {}

    private static final int MOST_CARDS = 40;

    private final Workspace workspace;
    private final Carry carry;
    private final HBox cards = new HBox(9);
    private final ScrollPane list = Widgets.styled(new ScrollPane(cards), "lane-list");
    private final Label hint = Widgets.label("", "muted");
    private final Label dropTitle = Widgets.label("", "drop-title");
    private final Label dropDetail = Widgets.label("", "muted");
    private final VBox dropZone = Widgets.styled(new VBox(dropTitle, dropDetail), "drop-zone");

    DrainLane(Workspace workspace, Carry carry) {
        this.workspace = workspace;
        this.carry = carry;
        setId("drain-lane");
        getStyleClass().add("lane");
        list.setFitToWidth(true);
        list.setVbarPolicy(ScrollPane.ScrollBarPolicy.NEVER);
        list.addEventFilter(
                ScrollEvent.SCROLL,
                event -> list.setHvalue(
                        list.getHvalue() - event.getDeltaY() / Math.max(1, cards.getWidth() - list.getWidth())));
        // On the list and not on a card, which a refresh may replace in the middle of a drag.
        list.addEventFilter(MouseEvent.MOUSE_DRAGGED, carry::move);
        list.addEventFilter(MouseEvent.MOUSE_RELEASED, carry::drop);
        getChildren()
                .addAll(
                        Widgets.row(12, Widgets.fixed("Drain lane", "strong"), hint),
                        new HBox(9, list, Widgets.growing(dropZone)));
        Workspace.follow(this::fill, workspace.link.cluster(), workspace.trouble.withStrays());
        // What changed during a drag has not been shown.
        carry.load.addListener((property, before, after) -> fill());
        Workspace.follow(this::showLoad, carry.load, workspace.link.cluster());
    }

    private void fill() {
        if (carry.load.get().isPresent()) {
            return;
        }
        List<Entry> entries = workspace.cluster().map(this::entries).orElse(List.of());
        cards.getChildren()
                .setAll(entries.stream().limit(MOST_CARDS).map(this::card).toList());
        if (entries.size() > MOST_CARDS) {
            cards.getChildren()
                    .add(Widgets.button(
                            "Show all on the map",
                            () -> workspace.filterText.set("state:drain,fail,down,reboot_pending")));
        }
        Widgets.show(list, !entries.isEmpty());
    }

    /** The most recent first. */
    private List<Entry> entries(Cluster cluster) {
        Function<List<Node>, Outage> outage = nodes ->
                Outage.of(cluster, nodes, workspace.trouble.withStrays().get(), workspace.now.get());
        return cluster.nodes().stream()
                .filter(Outage::concerns)
                .sorted(Comparator.comparing((Node node) -> Optional.ofNullable(node.reason())
                                .map(Reason::time)
                                .orElse(Instant.MIN))
                        .reversed())
                .collect(groupingBy(
                        node -> List.of(
                                Standing.of(node),
                                node.state().label(),
                                node.state().isBusy(),
                                node.state().hasReboot(),
                                node.state().next(),
                                outage.apply(List.of(node)).kind(),
                                Optional.ofNullable(node.reason()).map(Reason::user)),
                        LinkedHashMap::new,
                        toList()))
                .values()
                .stream()
                .map(nodes -> new Entry(nodes, outage.apply(nodes)))
                .toList();
    }

    private VBox card(Entry entry) {
        Node first = entry.nodes().get(0);
        Reason reason = first.reason();
        Instant now = workspace.now.get();
        String stamp = reason == null
                ? ""
                : Stream.concat(
                                Stream.ofNullable(reason.user()),
                                Stream.ofNullable(reason.time()).map(time -> Times.ago(time, now)))
                        .collect(joining(", "));
        String why = reason == null ? "no reason given" : Words.printable(reason.text());
        String status = entry.outage().full();
        String tone = Widgets.tone(entry.outage()) + "-text";
        String names = Words.printable(
                Hostlist.fold(entry.nodes().stream().map(Node::name).toList()));
        VBox card = Widgets.styled(
                new VBox(
                        Widgets.row(
                                8,
                                Widgets.label(names, "strong"),
                                Widgets.spacer(),
                                Widgets.fixed(Words.shortened(Words.printable(stamp), 26), "muted", "fine")),
                        Widgets.label(why, "fine"),
                        Widgets.label(entry.outage().brief(), tone, "fine")),
                "lane-card");
        card.setId("lane-" + first.name());
        Tooltip.install(card, new Tooltip(Words.shortened(names, 200) + "\n" + why + "\n" + status));
        card.setFocusTraversable(true);
        card.setAccessibleText(names + ", " + why + ", " + status);
        card.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.SPACE || key.getCode() == KeyCode.ENTER) {
                select(entry);
            }
        });
        card.setOnMouseClicked(event -> select(entry));
        card.setOnDragDetected(event -> carry.start(entry.nodes(), Carry.Goal.MAP));
        card.setOnContextMenuRequested(event -> {
            select(entry);
            new ContextMenu(workspace
                            .actions
                            .menuItems("undrain", "resume", "drain", "", "show-jobs", "copy-hostlist")
                            .toArray(MenuItem[]::new))
                    .show(getScene().getWindow(), event.getScreenX(), event.getScreenY());
        });
        return card;
    }

    private void select(Entry entry) {
        workspace.selection.set(
                Selection.of(entry.nodes().stream().map(Node::name).toList()));
    }

    private void showLoad() {
        Optional<String> readOnly = workspace.link.session().get().flatMap(Session::whyReadOnly);
        Optional<Carry.Load> load =
                carry.load.get().filter(carried -> carried.goal() == Carry.Goal.LANE && readOnly.isEmpty());
        hint.setText(readOnly.orElse("Drop nodes here to drain them; drag them back to return them to service."));
        dropZone.pseudoClassStateChanged(PseudoClass.getPseudoClass("armed"), load.isPresent());
        dropZone.pseudoClassStateChanged(
                PseudoClass.getPseudoClass("over"),
                load.filter(Carry.Load::overGoal).isPresent());
        dropTitle.setText(load.map(carried -> "Drain "
                        + Hostlist.fold(carried.nodes().stream().map(Node::name).toList()))
                .orElse(readOnly.isPresent() ? "Read-only" : "Drop to drain"));
        dropDetail.setText(load.flatMap(
                        carried -> workspace.cluster().map(cluster -> Occupancy.of(cluster, carried.nodes())))
                .map(busy -> busy.isEmpty()
                        ? "No job is running there"
                        : busy.hidden()
                                ? "Running jobs run on"
                                : Words.count(busy.jobs().size(), "job") + " will run on")
                .orElse(readOnly.isPresent() ? "" : "or select and press D"));
    }
}
