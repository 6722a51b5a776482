package gresdeck.app.ui.map;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Grouping;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.geometry.Orientation;
import javafx.scene.AccessibleAttribute;
import javafx.scene.AccessibleRole;
import javafx.scene.Group;
import javafx.scene.canvas.Canvas;
import javafx.scene.control.ScrollBar;
import javafx.scene.layout.Region;
import javafx.scene.shape.Rectangle;
import org.jspecify.annotations.Nullable;

/** The scrolling map. It paints at most twice the view, however many nodes there are, and scrolling moves what is painted. */
final class MapCanvas extends Region {
    final ObjectProperty<Zoom> zoom = new SimpleObjectProperty<>(Zoom.CARDS);

    private final ViewState state;
    private final Canvas canvas = new Canvas();
    private final Group picture;
    private final Region surface = new Region();
    private final ScrollBar scrollBar = new ScrollBar();
    private final MapPainter painter;
    private final AccessibleCells accessibleCells = new AccessibleCells();
    private final Set<String> collapsed = new HashSet<>();
    private List<Grouping.Group> groups = List.of();
    private MapLayout plan = new MapLayout(groups, collapsed, Zoom.CARDS, 0);
    /** The part of the map that the picture shows. Null once it is out of date. */
    private @Nullable Box painted;

    private @Nullable Box band;
    private MapLayout.@Nullable Card cursor;
    private @Nullable String toReveal;
    private @Nullable Integer announcedGpu;

    MapCanvas(ViewState state, NodeHealth health, Colors colors, boolean forWhatIf) {
        this.state = state;
        Raster raster = new Raster();
        picture = new Group(raster.view(), canvas);
        picture.setManaged(false);
        picture.setMouseTransparent(true);
        surface.setManaged(false);

        Rectangle clip = new Rectangle();
        clip.widthProperty().bind(widthProperty());
        clip.heightProperty().bind(heightProperty());
        setClip(clip);
        painter = new MapPainter(canvas, raster, state, health, colors, forWhatIf);
        setId(forWhatIf ? "ghost-map" : "map");
        setFocusTraversable(true);
        setAccessibleRole(AccessibleRole.LIST_VIEW);
        setAccessibleText("Map of nodes");
        setMinSize(0, 0);

        scrollBar.setOrientation(Orientation.VERTICAL);
        scrollBar.setUnitIncrement(40);
        getChildren().addAll(picture, surface, accessibleCells, scrollBar);
        follow(this::requestLayout, scrollBar.valueProperty());
        follow(
                this::repaint,
                state.selection,
                state.highlightedJobs,
                health.readings().revision,
                health.doctor().report,
                state.coloring,
                colors.theme(),
                focusedProperty());
        health.readings()
                .pollWhile(() -> !forWhatIf
                                && getScene() != null
                                && state.coloring.get().isReading()
                                && state.coloring.get() != Coloring.CAMPAIGN
                        ? plan.cardsIn(view()).stream()
                                .map(card -> card.node().name())
                                .toList()
                        : List.of());
        zoom.addListener((property, before, after) -> rearrange());
    }

    void setGroups(List<Grouping.Group> newGroups) {
        groups = newGroups;
        rearrange();
    }

    void toggle(MapLayout.Section section) {
        if (!collapsed.remove(section.group().name())) {
            collapsed.add(section.group().name());
        }
        rearrange();
    }

    /** Folds the group at the cursor. A folded group cannot hold the cursor, so without one all groups are unfolded. */
    void foldAtCursor() {
        if (cursor == null) {
            collapsed.clear();
            rearrange();
        } else {
            MapLayout.Section section = plan.sections.get(cursor.section());
            cursor = null;
            toggle(section);
        }
    }

    /** Keeps the node at the top of the view where it is when cards change size. */
    private void rearrange() {
        MapLayout old = plan;
        Optional<MapLayout.Card> top = old.cardsIn(view()).stream().findFirst();
        plan = new MapLayout(groups, collapsed, zoom.get(), (int) getWidth());
        cursor = cursor == null
                ? null
                : plan.find(cursor.node().name(), cursor.section()).orElse(null);
        if ((old.zoom != plan.zoom || old.width != plan.width) && scrollBar.getValue() > 0) {
            top.flatMap(card -> plan.find(card.node().name(), card.section()))
                    .ifPresent(card -> scrollBar.setValue(card.box().y() - MapLayout.HEADER));
        }
        repaint();
    }

    private void repaint() {
        painted = null;
        requestLayout();
    }

    private void paint(Box view) {
        if (painted == null
                || painted.height() < view.height()
                || view.y() < painted.y()
                || view.bottom() > painted.bottom()) {
            painted = painted == null
                    ? view
                    : new Box(
                            0,
                            view.y() - (view.y() < painted.y() ? view.height() : 0),
                            view.width(),
                            2 * view.height());
            canvas.setWidth(painted.width());
            canvas.setHeight(painted.height());
            painter.paint(plan, painted, band, isFocused() ? cursor : null);
        }
        picture.setTranslateY(painted.y() - view.y());
    }

    /** Painting happens here, so that any number of changes in one frame cost one paint. */
    @Override
    protected void layoutChildren() {
        if (plan.width != (int) getWidth()) {
            rearrange();
        }
        if (toReveal != null) {
            plan.find(toReveal, 0).ifPresent(this::moveCursor);
            toReveal = null;
        }
        double overflow = Math.max(0, plan.height() - getHeight());
        scrollBar.setMax(overflow);
        scrollBar.setVisibleAmount(overflow * getHeight() / Math.max(1, plan.height()));
        scrollBar.setBlockIncrement(getHeight() * 0.9);
        scrollBar.setVisible(overflow > 0);
        scrollBy(0);
        double barWidth = scrollBar.prefWidth(-1);
        scrollBar.resizeRelocate(getWidth() - barWidth - 2, 0, barWidth, getHeight());
        surface.resize(getWidth(), getHeight());
        paint(view());
        accessibleCells.show(plan, cursor, view());
        Integer gpu = state.selection.get().gpu();
        if (!Objects.equals(gpu, announcedGpu)) {
            announcedGpu = gpu;
            notifyAccessibleAttributeChanged(AccessibleAttribute.FOCUS_ITEM);
        }
    }

    @Override
    public @Nullable Object queryAccessibleAttribute(AccessibleAttribute attribute, Object... parameters) {
        return switch (attribute) {
            case ITEM_COUNT -> accessibleCells.getChildren().size();
            case ITEM_AT_INDEX -> cell((Integer) parameters[0]);
            case FOCUS_ITEM -> cell(announcedGpu);
            default -> super.queryAccessibleAttribute(attribute, parameters);
        };
    }

    private @Nullable Object cell(@Nullable Integer index) {
        return index == null
                        || index < 0
                        || index >= accessibleCells.getChildren().size()
                ? null
                : accessibleCells.getChildren().get(index);
    }

    MapLayout plan() {
        return plan;
    }

    /** The node that receives mouse events: the map without its scroll bar. */
    Region surface() {
        return surface;
    }

    Box view() {
        return new Box(0, (int) Math.max(0, scrollBar.getValue()), (int) getWidth(), (int) getHeight());
    }

    void scrollBy(double pixels) {
        scrollBar.setValue(Math.max(0, Math.min(plan.height() - getHeight(), scrollBar.getValue() + pixels)));
    }

    void showBand(@Nullable Box newBand) {
        band = newBand;
        repaint();
    }

    Optional<MapLayout.Card> cursor() {
        return Optional.ofNullable(cursor);
    }

    void placeCursor(MapLayout.Card card) {
        cursor = card;
        setAccessibleText(AccessibleCells.of(card.node()));
        repaint();
    }

    /** Also scrolls the card into view. */
    void moveCursor(MapLayout.Card card) {
        placeCursor(card);
        Box view = view();
        scrollBy(Math.min(0, card.box().y() - MapLayout.HEADER - view.y())
                + Math.max(0, card.box().bottom() + 8 - view.bottom()));
    }

    void reveal(String node) {
        toReveal = node;
        requestLayout();
    }

    void revealSelection() {
        toReveal = state.selectedNodes().stream().map(Node::name).findFirst().orElse(null);
        requestLayout();
    }
}
