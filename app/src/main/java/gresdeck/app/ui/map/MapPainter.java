package gresdeck.app.ui.map;

import static java.util.Objects.requireNonNullElse;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.theme.Colors.Role;
import gresdeck.app.ui.theme.MetricColor;
import gresdeck.app.ui.theme.Typeface;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.check.Finding;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.query.Grouping;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import javafx.scene.canvas.Canvas;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.paint.Color;
import javafx.scene.text.Font;
import org.jspecify.annotations.Nullable;

/** Paints the part of the map that is in view. */
final class MapPainter {
    private static final Font HEADING = Typeface.bold(14);
    private static final Font NAME = Typeface.bold(13);
    private static final Font SMALL_NAME = Typeface.bold(11);
    private static final Font NOTE = Typeface.plain(12);
    private static final Font SMALL = Typeface.plain(10.5);
    private static final Duration OLDEST_READING = Duration.ofMinutes(20);

    private final GraphicsContext graphics;
    private final ViewState state;
    private final NodeHealth health;
    private final Colors colors;

    private final Raster raster;
    private final RoundedBoxes rounded;
    private final CanvasText text;

    private final boolean forWhatIf;

    MapPainter(Canvas canvas, Raster raster, ViewState state, NodeHealth health, Colors colors, boolean forWhatIf) {
        this.raster = raster;
        this.forWhatIf = forWhatIf;
        graphics = canvas.getGraphicsContext2D();
        rounded = new RoundedBoxes(graphics);
        this.state = state;
        this.health = health;
        this.colors = colors;

        text = new CanvasText(graphics, colors);
    }

    void paint(MapLayout layout, Box view, @Nullable Box band, MapLayout.@Nullable Card cursor) {
        graphics.clearRect(
                0, 0, graphics.getCanvas().getWidth(), graphics.getCanvas().getHeight());
        graphics.save();
        graphics.translate(0, -view.y());
        List<MapLayout.Section> headers = layout.sections.stream()
                .filter(section -> section.top() + MapLayout.HEADER > view.y() && section.top() < view.bottom())
                .toList();
        headers.forEach(section -> header(layout, section));
        // In software, an empty canvas costs as much to show as a full one.
        graphics.getCanvas().setVisible(layout.zoom.hasName() || !headers.isEmpty() || cursor != null || band != null);
        Selection selection = state.selection.get();
        Set<Long> lit = state.highlightedJobs.get().isEmpty()
                        && selection.job() != null
                        && !selection.nodes().isEmpty()
                ? Set.of(selection.job())
                : state.highlightedJobs.get();
        raster.view().setVisible(!layout.zoom.hasName());
        if (layout.zoom.hasName()) {
            CellPainter cells = new CellPainter(graphics, state, colors, forWhatIf ? Set.of(0L) : lit);
            layout.cardsIn(view).forEach(card -> card(layout, card, cells));
        } else {
            SmallCardPainter small = new SmallCardPainter(raster, state, health.doctor(), colors, lit);
            raster.begin(view, colors.of(Role.PAGE));
            for (MapLayout.Card card : layout.cardsIn(view)) {
                Node node = card.node();
                Role edge = selection.nodes().contains(node.name()) ? Role.ACCENT : NodeTag.edge(node);
                small.paint(layout, card, Optional.ofNullable(edge), scanOf(node));
            }
            raster.end();
        }
        if (cursor != null && !selection.nodes().contains(cursor.node().name())) {
            outline(cursor.box(), colors.of(Role.MUTED), 1);
        }
        if (band != null) {
            graphics.setFill(colors.of(Role.ACCENT).deriveColor(0, 1, 1, 0.15));
            graphics.fillRect(band.x(), band.y(), band.width(), band.height());
            outline(band, colors.of(Role.ACCENT), 1);
        }
        graphics.restore();
    }

    private void card(MapLayout layout, MapLayout.Card card, CellPainter cells) {
        Node node = card.node();
        Selection selection = state.selection.get();
        boolean selected = selection.nodes().contains(node.name());
        Coloring coloring = state.coloring.get();
        Optional<NodeScan> scan = scanOf(node);
        frame(layout.zoom, card, selected);
        migCards(layout, card);
        for (Gpu gpu : node.gpus()) {
            Box cell = layout.cell(card, gpu.index());
            if (layout.zoom.hasDetails()
                    && cell.height() > 16
                    && gpu.migProfile().isPresent()) {
                cell = new Box(cell.x(), cell.y() + 2, cell.width(), cell.height() - 4);
            }
            if (forWhatIf) {
                cells.paintForecast(gpu, cell);
            } else if (coloring.isReading()) {
                cells.paintReading(gpu, cell, MetricColor.of(coloring, node, scan, gpu.index()));
            } else {
                cells.paint(gpu, cell);
            }
        }
        if (!forWhatIf
                && !state.isPast.get()
                && !health.doctor().about(node.name()).isEmpty()) {
            mark(card.box(), health.doctor().about(node.name()).get(0).finding());
        }
        Integer gpu = selection.gpu();
        if (selected && gpu != null && gpu < node.gpus().size()) {
            outline(layout.cell(card, gpu), colors.of(Role.TEXT), 1.5);
        }
    }

    /** Frames the MIG instances of each card, once a reading has told which belong together. */
    private void migCards(MapLayout layout, MapLayout.Card card) {
        if (!MapLayout.hasMig(card.node())) {
            return;
        }
        Map<String, Box> frames = new HashMap<>();
        health.readings()
                .of(card.node().name())
                .ifPresent(scan -> card.node().gpus().stream()
                        .filter(gpu -> gpu.migProfile().isPresent())
                        .forEach(gpu -> Optional.ofNullable(
                                        scan.gpu(gpu.index()).card())
                                .ifPresent(parent -> {
                                    Box cell = layout.cell(card, gpu.index());
                                    frames.merge(
                                            parent.index() + " " + cell.y(),
                                            cell,
                                            (left, right) -> new Box(
                                                    left.x(), left.y(), right.right() - left.x(), left.height()));
                                })));
        frames.values()
                .forEach(frame -> rounded.fillWithEdge(
                        frame.grown(layout.zoom.hasDetails() ? 1 : 0),
                        3,
                        colors.of(Role.BORDER),
                        1,
                        colors.of(Role.MUTED)));
    }

    private Cluster cluster() {
        return state.cluster().orElseGet(Cluster::unknown);
    }

    private Optional<NodeScan> scanOf(Node node) {
        if (!state.coloring.get().isReading() || !node.isAwake() || state.isPast.get()) {
            return Optional.empty();
        }
        Instant oldest = state.now.get().minus(OLDEST_READING);
        return health.readings().of(node.name()).filter(scan -> scan.at().isAfter(oldest));
    }

    private void header(MapLayout layout, MapLayout.Section section) {
        Grouping.Group group = section.group();
        int x = MapLayout.MARGIN;
        int y = section.top() + 21;
        graphics.setFill(colors.of(Role.MUTED));
        if (section.collapsed()) {
            graphics.fillPolygon(new double[] {x + 2, x + 8, x + 2}, new double[] {y - 9, y - 5, y - 1}, 3);
        } else {
            graphics.fillPolygon(new double[] {x, x + 8, x + 4}, new double[] {y - 8, y - 8, y - 2}, 3);
        }
        double next =
                x + 32 + text.left(Words.printable(group.name()), HEADING, Role.TEXT, x + 16, y, layout.width / 2.0);
        String alert = alert(group);
        if (!alert.isEmpty()) {
            next += 16
                    + text.left(
                            alert,
                            NOTE,
                            group.closure().isEmpty() ? Role.TEXT : Role.WARNING,
                            next,
                            y,
                            layout.width - 16 - next);
        }
        if (!group.note().isEmpty()) {
            next += 16 + text.left(Words.printable(group.note()), NOTE, Role.TEXT, next, y, layout.width - 16 - next);
        }
        text.left(caption(group), NOTE, Role.MUTED, next, y, layout.width - 16 - next);
    }

    /** The partition's state if it is closed, and the reservations that are about to start. */
    private String alert(Grouping.Group group) {
        StringJoiner alert = new StringJoiner(" · ");
        if (!group.closure().isEmpty()) {
            alert.add("partition " + group.closure());
        }
        group.coming().ifPresent(coming -> {
            String nodes =
                    coming.nodes() < group.nodes().size() ? " (" + Words.count(coming.nodes(), "node") + ")" : "";
            alert.add(NodeTag.countdown(coming.reservation(), cluster().readAt()) + nodes);
        });
        return alert.toString();
    }

    private static String caption(Grouping.Group group) {
        String nodes = Words.shortened(group.hostlist(), 48) + " · "
                + Words.count(group.nodes().size(), "node");
        String gpus = Words.count(group.gpus(), "GPU");
        if (group.gpus() == 0) {
            return nodes;
        }
        return nodes + " · " + (group.nothingKnown() ? gpus : group.freeGpus() + " of " + gpus + " free");
    }

    private void frame(Zoom zoom, MapLayout.Card card, boolean selected) {
        Node node = card.node();
        Box box = card.box();
        Role stateEdge = NodeTag.edge(node);
        NodeTag tag = NodeTag.of(
                cluster(), node, forWhatIf ? List.of() : health.doctor().about(node.name()));
        Color edge = colors.of(selected ? Role.ACCENT : requireNonNullElse(stateEdge, Role.BORDER));

        // A node that takes no new job is tinted, since its cells may all be held like a working node's.
        Color inside =
                stateEdge == null ? colors.of(Role.CARD) : colors.of(Role.CARD).interpolate(colors.of(stateEdge), 0.2);
        rounded.fillWithEdge(box, 6, inside, selected ? 2 : 1, edge);
        Role nameColor = node.state().isAsleep() ? Role.MUTED : Role.TEXT;
        String name = Words.printable(node.name());
        if (!zoom.hasDetails()) {
            double mark = tag.brief().isEmpty()
                    ? 0
                    : text.right(tag.brief(), SMALL, tag.role(), box.right() - 6, box.y() + 14, 40) + 4;
            text.left(name, SMALL_NAME, nameColor, box.x() + 6, box.y() + 14, box.width() - 12 - mark);
            return;
        }
        int left = box.x() + 10;
        double room = box.width() - 20;
        double reserved = node.state().takesJobs() ? 0 : text.width(tag.text(), NOTE) + 8;
        double used = text.left(name, NAME, nameColor, left, box.y() + 19, room - reserved);
        text.right(tag.text(), NOTE, tag.role(), box.right() - 10, box.y() + 19, room - used - 7);
        if (node.gpus().isEmpty()) {
            text.left("no GPUs", NOTE, Role.MUTED, left, box.y() + box.height() / 2.0 + 6, room);
        }
        boolean idleGpus = node.count(Gpu.Use.FREE) > 0;
        int half = (int) room / 2;
        int y = box.bottom() - 13;
        bar("cpu", node.allocatedCpus(), node.capacity().cpus(), idleGpus, new Box(left, y, half - 6, 4));
        bar("mem", node.allocatedMiB(), node.capacity().usableMiB(), idleGpus, new Box(left + half, y, half, 4));
    }

    /** An exclamation mark on the card's corner, in the colour of the worst finding. */
    private void mark(Box box, Finding worst) {
        int x = box.right() - 10;
        int y = box.y() - 5;
        Role unlessError = worst.severity() == Finding.Severity.WARNING ? Role.WARNING : Role.ACCENT;
        graphics.setFill(colors.of(worst.isError() ? Role.DANGER : unlessError));
        graphics.fillOval(x, y, 14, 14);
        graphics.setFill(colors.of(Role.PAGE));
        graphics.fillRect(x + 6, y + 3, 2, 5);
        graphics.fillRect(x + 6, y + 9, 2, 2);
    }

    /** A full bar beside idle GPUs is drawn as a warning, because no job can then use them. */
    private void bar(String name, long used, long total, boolean idleGpus, Box box) {
        int indent = (int) text.left(name, SMALL, Role.MUTED, box.x(), box.y() + 5, box.width()) + 5;
        int length = box.width() - indent;
        if (total <= 0) {
            text.left("unknown", SMALL, Role.MUTED, box.x() + indent, box.y() + 5, length);
            return;
        }
        graphics.setFill(colors.of(Role.BORDER));
        graphics.fillRect(box.x() + indent, box.y(), length, box.height());
        graphics.setFill(colors.of(used >= total && idleGpus ? Role.WARNING : Role.MUTED));
        graphics.fillRect(
                box.x() + indent, box.y(), Math.ceil(Math.min(1, (double) used / total) * length), box.height());
    }

    private void outline(Box box, Color color, double width) {
        graphics.setStroke(color);
        graphics.setLineWidth(width);
        graphics.strokeRect(box.x() - 1.5, box.y() - 1.5, box.width() + 3, box.height() + 3);
    }
}
