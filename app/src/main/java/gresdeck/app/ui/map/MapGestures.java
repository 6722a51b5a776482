package gresdeck.app.ui.map;

import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import java.util.List;
import java.util.Optional;
import javafx.geometry.Point2D;
import javafx.scene.control.ContextMenu;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseButton;
import javafx.scene.input.MouseEvent;
import javafx.scene.input.ScrollEvent;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/** Handles the mouse and keys on the map: clicks, rubber-band selection, dragging nodes, scrolling and zoom. */
final class MapGestures {
    private static final int DRAG_DISTANCE = 6;

    private final MapCanvas map;
    private final ViewState state;
    private final Actions actions;
    private final NodeDrag drag;
    private final HoverCard hover;
    private final ContextMenu menu = new ContextMenu();
    private Point2D pressedAt = Point2D.ZERO;
    private Selection beforePress = Selection.NONE;
    private @Nullable String anchor;
    private boolean banding;
    private boolean dragged;
    private double wheelTurn;

    MapGestures(MapCanvas map, ViewState state, Actions actions, NodeDrag drag, HoverCard hover) {
        this.map = map;
        this.state = state;
        this.actions = actions;
        this.drag = drag;
        this.hover = hover;
    }

    void install() {
        Region surface = map.surface();
        surface.setOnMousePressed(this::press);
        surface.setOnMouseDragged(this::mouseDragged);
        surface.setOnMouseReleased(this::release);
        surface.setOnMouseMoved(event -> hover.follow(map.plan(), at(event), event));
        surface.setOnMouseExited(event -> hover.hide());
        map.setOnScroll(this::scroll);
        map.setOnKeyPressed(this::key);
        map.setOnContextMenuRequested(event -> {
            menu.getItems().setAll(actions.enabledItems(Actions.FOR_NODES));
            menu.show(map, event.getScreenX(), event.getScreenY());
        });
    }

    private Point2D at(MouseEvent event) {
        return new Point2D(event.getX(), event.getY() + map.view().y());
    }

    private Optional<MapLayout.Card> pressedCard() {
        return map.plan().cardAt(pressedAt.getX(), pressedAt.getY());
    }

    private void press(MouseEvent event) {
        map.requestFocus();
        menu.hide();
        hover.hide();
        pressedAt = at(event);
        beforePress = state.selection.get();
        dragged = false;
        boolean modified = event.isShiftDown() || event.isShortcutDown();
        banding = modified || pressedCard().isEmpty();
        pressedCard()
                .filter(card ->
                        !modified && !beforePress.nodes().contains(card.node().name()))
                .ifPresent(card -> select(card, false, false));
    }

    private void mouseDragged(MouseEvent event) {
        Point2D now = at(event);
        if (!event.isPrimaryButtonDown() || (!dragged && now.distance(pressedAt) < DRAG_DISTANCE)) {
            return;
        }
        if (banding) {
            map.scrollBy(Math.min(0, event.getY()) + Math.max(0, event.getY() - map.getHeight()));
            Box band = Box.between(pressedAt.getX(), pressedAt.getY(), now.getX(), now.getY());
            Selection base = event.isShiftDown() || event.isShortcutDown() ? beforePress : Selection.NONE;
            map.showBand(band);
            state.selection.set(base.plus(map.plan().cardsIn(band).stream()
                    .map(card -> card.node().name())
                    .toList()));
        } else {
            if (!dragged) {
                drag.start(state.selectedNodes(), NodeDrag.Target.LANE);
            }
            drag.pointAt(partitionAt(event));
            drag.move(event);
        }
        dragged = true;
    }

    /** Empty unless the pointer is on the heading of a partition. */
    private String partitionAt(MouseEvent event) {
        boolean isOnMap = map.surface().contains(event.getX(), event.getY())
                && state.grouping.get().isByPartition();
        return map.plan()
                .headerAt(at(event).getY())
                .map(MapLayout.Section::group)
                .filter(group -> isOnMap)
                .flatMap(group -> state.cluster().flatMap(group::partition))
                .orElse("");
    }

    private void release(MouseEvent event) {
        map.showBand(null);
        if (dragged) {
            drag.drop(event);
        } else if (event.getButton() == MouseButton.PRIMARY) {
            click(event);
        }
    }

    private void click(MouseEvent event) {
        Optional<MapLayout.Card> card = pressedCard();
        Optional<MapLayout.Section> header = map.plan().headerAt(pressedAt.getY());
        if (card.isPresent()) {
            select(card.get(), event.isShiftDown(), event.isShortcutDown());
            if (!banding && map.plan().zoom.hasName()) {
                map.plan()
                        .gpuAt(card.get(), pressedAt.getX(), pressedAt.getY())
                        .ifPresent(gpu -> state.selection.set(
                                Selection.ofGpu(card.get().node().name(), gpu.index())));
            }
        } else if (header.isPresent() && (event.isShiftDown() || event.isShortcutDown())) {
            state.selection.set(beforePress.plus(header.get().group().names()));
        } else if (header.isPresent() && pressedAt.getX() < map.getWidth() / 2) {
            map.toggle(header.get());
        } else {
            state.selection.set(Selection.NONE);
        }
    }

    private void select(MapLayout.Card card, boolean range, boolean add) {
        String name = card.node().name();
        Optional<MapLayout.Card> from =
                anchor == null || !range ? Optional.empty() : map.plan().find(anchor, card.section());
        Selection current = state.selection.get();
        if (from.isPresent()) {
            state.selection.set((add ? current : Selection.NONE).plus(map.plan().range(from.get(), card)));
        } else {
            state.selection.set(add ? current.toggled(name) : Selection.of(List.of(name)));
            anchor = name;
        }
        map.placeCursor(card);
    }

    private void scroll(ScrollEvent event) {
        hover.hide();
        if (event.isShortcutDown()) {
            // A touchpad sends many small scroll events.
            wheelTurn += event.getDeltaY();
            if (Math.abs(wheelTurn) >= 30) {
                map.zoom.set(map.zoom.get().stepped(wheelTurn > 0 ? -1 : 1));
                wheelTurn = 0;
            }
        } else {
            map.scrollBy(-event.getDeltaY() * 1.5);
        }
        event.consume();
    }

    private void key(KeyEvent event) {
        switch (event.getCode()) {
            case LEFT -> step(-1, 0, event);
            case RIGHT -> step(1, 0, event);
            case UP -> step(0, -1, event);
            case DOWN -> step(0, 1, event);
            case SPACE -> map.cursor().ifPresent(card -> select(card, false, true));
            case COMMA -> stepThroughGpus(-1);
            case PERIOD -> stepThroughGpus(1);
            case G -> map.foldAtCursor();
            case PAGE_UP -> map.scrollBy(-map.getHeight() * 0.9);
            case PAGE_DOWN -> map.scrollBy(map.getHeight() * 0.9);
            case HOME -> map.scrollBy(-map.plan().height());
            case END -> map.scrollBy(map.plan().height());
            default -> {
                return;
            }
        }
        event.consume();
    }

    /** With Ctrl only the cursor moves, so that Space can select nodes that are not adjacent. */
    private void step(int across, int down, KeyEvent event) {
        map.cursor()
                .map(from -> map.plan().neighbour(from, across, down))
                .or(() -> map.plan().cardsIn(map.view()).stream().findFirst())
                .ifPresent(card -> {
                    if (!event.isShortcutDown()) {
                        select(card, event.isShiftDown(), false);
                    }
                    map.moveCursor(card);
                });
    }

    private void stepThroughGpus(int step) {
        map.cursor()
                .map(MapLayout.Card::node)
                .filter(node -> !node.gpus().isEmpty())
                .ifPresent(node -> {
                    Integer from = state.selection.get().gpu();
                    state.selection.set(Selection.ofGpu(
                            node.name(),
                            from == null
                                    ? 0
                                    : Math.floorMod(from + step, node.gpus().size())));
                });
    }
}
