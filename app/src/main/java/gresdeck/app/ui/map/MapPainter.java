package gresdeck.app.ui.map;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.app.ui.common.Coloring;
import gresdeck.app.ui.common.Colors;
import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Shade;
import gresdeck.app.ui.common.Typeface;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.check.Finding;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.query.Grouping;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javafx.scene.canvas.Canvas;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.paint.Color;
import javafx.scene.text.Font;
import javafx.scene.text.TextAlignment;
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
    private final Workspace workspace;
    private final Colors colors;
    private final Raster raster;
    private final RoundedBoxes rounded;
    private final CanvasText text;

    private final boolean forGhosts;

    MapPainter(Canvas canvas, Raster raster, Workspace workspace, boolean forGhosts) {
        this.raster = raster;
        this.forGhosts = forGhosts;
        graphics = canvas.getGraphicsContext2D();
        rounded = new RoundedBoxes(graphics);
        this.workspace = workspace;
        colors = workspace.colors;
        text = new CanvasText(graphics, colors);
    }

    void paint(MapLayout layout, Box view, @Nullable Box band, MapLayout.@Nullable Card cursor) {
        graphics.clearRect(
                0, 0, graphics.getCanvas().getWidth(), graphics.getCanvas().getHeight());
        graphics.save();
        graphics.translate(0, -view.y());
        layout.sections.stream()
                .filter(section -> section.top() + MapLayout.HEADER > view.y() && section.top() < view.bottom())
                .forEach(section -> header(layout, section));
        Selection selection = workspace.selection.get();
        Set<Long> lit = workspace.litJobs.get().isEmpty()
                        && selection.job() != null
                        && !selection.nodes().isEmpty()
                ? Set.of(selection.job())
                : workspace.litJobs.get();
        raster.view().setVisible(!layout.zoom.hasName());
        if (layout.zoom.hasName()) {
            CellPainter cells = new CellPainter(graphics, workspace, forGhosts ? Set.of(0L) : lit);
            layout.cardsIn(view).forEach(card -> card(layout, card, cells));
        } else {
            SmallCardPainter small = new SmallCardPainter(raster, workspace, lit);
            raster.begin(view, colors.of(Colors.Role.PAGE));
            layout.cardsIn(view)
                    .forEach(card -> small.paint(
                            layout,
                            card,
                            Optional.ofNullable(
                                    selection.nodes().contains(card.node().name())
                                            ? Colors.Role.ACCENT
                                            : NodeTag.edge(card.node())),
                            scanOf(card.node())));
            raster.end();
        }
        if (cursor != null && !selection.nodes().contains(cursor.node().name())) {
            outline(cursor.box(), colors.of(Colors.Role.MUTED), 1);
        }
        if (band != null) {
            graphics.setFill(colors.of(Colors.Role.ACCENT).deriveColor(0, 1, 1, 0.15));
            graphics.fillRect(band.x(), band.y(), band.width(), band.height());
            outline(band, colors.of(Colors.Role.ACCENT), 1);
        }
        graphics.restore();
    }

    private void card(MapLayout layout, MapLayout.Card card, CellPainter cells) {
        Node node = card.node();
        Selection selection = workspace.selection.get();
        boolean selected = selection.nodes().contains(node.name());
        Coloring coloring = workspace.coloring.get();
        Optional<NodeScan> scan = scanOf(node);
        frame(layout.zoom, card, selected);
        for (Gpu gpu : node.gpus()) {
            Box cell = layout.cell(card, gpu.index());
            if (forGhosts) {
                cells.paintAmongGhosts(gpu, cell);
            } else if (coloring.isReading()) {
                cells.paintReading(gpu, cell, scan.flatMap(found -> Shade.of(coloring, found, gpu.index())));
            } else {
                cells.paint(gpu, cell);
            }
        }
        if (!forGhosts && !workspace.examiner.about(node.name()).isEmpty()) {
            mark(card.box(), workspace.examiner.about(node.name()).get(0).finding());
        }
        Integer gpu = selection.gpu();
        if (selected && gpu != null && gpu < node.gpus().size()) {
            outline(layout.cell(card, gpu), colors.of(Colors.Role.TEXT), 1.5);
        }
    }

    private Cluster cluster() {
        return workspace.cluster().orElseGet(Cluster::unknown);
    }

    private Optional<NodeScan> scanOf(Node node) {
        return !workspace.coloring.get().isReading()
                ? Optional.empty()
                : workspace
                        .readings
                        .of(node.name())
                        .filter(found -> node.isAwake()
                                && found.at().plus(OLDEST_READING).isAfter(workspace.now.get()));
    }

    private void header(MapLayout layout, MapLayout.Section section) {
        Grouping.Group group = section.group();
        int x = MapLayout.MARGIN;
        int y = section.top() + 21;
        graphics.setFill(colors.of(Colors.Role.MUTED));
        if (section.collapsed()) {
            graphics.fillPolygon(new double[] {x + 2, x + 8, x + 2}, new double[] {y - 9, y - 5, y - 1}, 3);
        } else {
            graphics.fillPolygon(new double[] {x, x + 8, x + 4}, new double[] {y - 8, y - 8, y - 2}, 3);
        }
        double used = text.draw(
                Words.printable(group.name()),
                HEADING,
                Colors.Role.TEXT,
                x + 16,
                y,
                layout.width / 2.0,
                TextAlignment.LEFT);
        String alert = Stream.concat(
                        Stream.of(group.closure())
                                .filter(closure -> !closure.isEmpty())
                                .map(closure -> "partition " + closure),
                        group.coming().stream()
                                .map(coming -> NodeTag.coming(
                                                coming.reservation(), cluster().readAt())
                                        + (coming.nodes() < group.nodes().size()
                                                ? " (" + Words.count(coming.nodes(), "node") + ")"
                                                : "")))
                .collect(joining(" · "));
        if (!alert.isEmpty()) {
            used += 16
                    + text.draw(
                            alert,
                            NOTE,
                            Colors.Role.WARNING,
                            x + 32 + used,
                            y,
                            layout.width - x - 48 - used,
                            TextAlignment.LEFT);
        }
        String caption = Words.shortened(group.hostlist(), 48) + " · "
                + Words.count(group.nodes().size(), "node")
                + (group.gpus() == 0
                        ? ""
                        : group.nothingKnown()
                                ? " · " + Words.count(group.gpus(), "GPU")
                                : " · " + group.freeGpus() + " of " + Words.count(group.gpus(), "GPU") + " free");
        text.draw(caption, NOTE, Colors.Role.MUTED, x + 32 + used, y, layout.width - x - 48 - used, TextAlignment.LEFT);
    }

    private void frame(Zoom zoom, MapLayout.Card card, boolean selected) {
        Node node = card.node();
        Box box = card.box();
        Colors.Role trouble = NodeTag.edge(node);
        NodeTag tag = NodeTag.of(cluster(), node, forGhosts ? List.of() : workspace.examiner.about(node.name()));
        Color edge = colors.of(selected ? Colors.Role.ACCENT : requireNonNullElse(trouble, Colors.Role.BORDER));

        int border = selected ? 2 : 1;
        rounded.fill(box, 6, edge);
        rounded.fill(box.grown(-border), 6 - border, colors.of(Colors.Role.CARD));
        Colors.Role nameColor = node.state().isAsleep() ? Colors.Role.MUTED : Colors.Role.TEXT;
        if (!zoom.hasDetails()) {
            double mark = tag.brief().isEmpty()
                    ? 0
                    : text.draw(tag.brief(), SMALL, tag.role(), box.right() - 6, box.y() + 14, 40, TextAlignment.RIGHT)
                            + 4;
            text.draw(
                    Words.printable(node.name()),
                    SMALL_NAME,
                    nameColor,
                    box.x() + 6,
                    box.y() + 14,
                    box.width() - 12 - mark,
                    TextAlignment.LEFT);
            return;
        }

        double room = box.width() - 20;
        double reserved = node.state().takesJobs() ? 0 : text.width(tag.text(), NOTE) + 8;
        double used = text.draw(
                Words.printable(node.name()),
                NAME,
                nameColor,
                box.x() + 10,
                box.y() + 19,
                room - reserved,
                TextAlignment.LEFT);
        text.draw(tag.text(), NOTE, tag.role(), box.right() - 10, box.y() + 19, room - used - 7, TextAlignment.RIGHT);
        if (node.gpus().isEmpty()) {
            text.draw(
                    "no GPUs",
                    NOTE,
                    Colors.Role.MUTED,
                    box.x() + 10,
                    box.y() + box.height() / 2.0 + 6,
                    room,
                    TextAlignment.LEFT);
        }
        boolean idleGpus = node.count(Gpu.Use.FREE) > 0;
        int half = (int) room / 2;
        bar(
                "cpu",
                node.allocatedCpus(),
                node.capacity().cpus(),
                idleGpus,
                new Box(box.x() + 10, box.bottom() - 13, half - 6, 4));
        bar(
                "mem",
                node.allocatedMiB(),
                node.capacity().usableMiB(),
                idleGpus,
                new Box(box.x() + 10 + half, box.bottom() - 13, half, 4));
    }

    /** The doctor's mark, on the card's corner. */
    private void mark(Box box, Finding worst) {
        int x = box.right() - 10;
        int y = box.y() - 5;
        graphics.setFill(colors.of(
                worst.isError()
                        ? Colors.Role.DANGER
                        : worst.severity() == Finding.Severity.WARNING ? Colors.Role.WARNING : Colors.Role.ACCENT));
        graphics.fillOval(x, y, 14, 14);
        graphics.setFill(colors.of(Colors.Role.PAGE));
        graphics.fillRect(x + 6, y + 3, 2, 5);
        graphics.fillRect(x + 6, y + 9, 2, 2);
    }

    /** A bar that is full beside idle GPUs is marked, as no job can get at them. */
    private void bar(String name, long used, long total, boolean idleGpus, Box box) {
        int indent =
                (int) text.draw(name, SMALL, Colors.Role.MUTED, box.x(), box.y() + 5, box.width(), TextAlignment.LEFT)
                        + 5;
        int length = box.width() - indent;
        if (total <= 0) {
            text.draw("unknown", SMALL, Colors.Role.MUTED, box.x() + indent, box.y() + 5, length, TextAlignment.LEFT);
            return;
        }
        graphics.setFill(colors.of(Colors.Role.BORDER));
        graphics.fillRect(box.x() + indent, box.y(), length, box.height());
        graphics.setFill(colors.of(used >= total && idleGpus ? Colors.Role.WARNING : Colors.Role.MUTED));
        graphics.fillRect(
                box.x() + indent, box.y(), Math.ceil(Math.min(1, (double) used / total) * length), box.height());
    }

    private void outline(Box box, Color color, double width) {
        graphics.setStroke(color);
        graphics.setLineWidth(width);
        graphics.strokeRect(box.x() - 1.5, box.y() - 1.5, box.width() + 3, box.height() + 3);
    }
}
