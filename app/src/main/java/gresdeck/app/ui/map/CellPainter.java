package gresdeck.app.ui.map;

import gresdeck.app.ui.common.Coloring;
import gresdeck.app.ui.common.Colors;
import gresdeck.app.ui.common.Shade;
import gresdeck.app.ui.common.Typeface;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.query.Filter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.paint.Color;
import javafx.scene.text.Font;
import javafx.scene.text.TextAlignment;
import org.jspecify.annotations.Nullable;

/** Paints one GPU. Shape says as much as colour: hollow is free, hatched is unavailable, crossed is unusable, a question mark is unknown. */
final class CellPainter {
    private static final Font LABEL = Typeface.bold(11);
    static final double DIMMED = 0.22;
    private static final int HATCH_PITCH = 6;

    private final GraphicsContext graphics;
    private final Colors colors;
    private final Coloring coloring;
    private final Set<Long> litJobs;
    private final Filter filter;

    CellPainter(GraphicsContext graphics, Workspace workspace, Set<Long> litJobs) {
        this.graphics = graphics;
        this.litJobs = litJobs;
        colors = workspace.colors;
        coloring = workspace.coloring.get();
        filter = workspace.filter.get();
    }

    /** The stretch of a shared cell that each holder gets, from the left. */
    static List<Box> slices(Gpu gpu, Box box) {
        long total = Math.max(1, Math.max(gpu.sharesTotal(), gpu.sharesUsed()));
        List<Box> slices = new ArrayList<>();
        long before = 0;
        for (Gpu.Holder holder : gpu.holders()) {
            int left = (int) (before * box.width() / total);
            before += holder.shares();
            slices.add(new Box(
                    box.x() + left, box.y(), Math.max(1, (int) (before * box.width() / total) - left), box.height()));
        }
        return slices;
    }

    /** Real jobs fade, and those of a what-if stand out with a dashed edge. */
    void paintAmongGhosts(Gpu gpu, Box box) {
        paint(gpu, box);
        List<Box> slices = gpu.use() == Gpu.Use.SHARED ? slices(gpu, box) : List.of(box);
        for (int i = 0; i < gpu.holders().size() && i < slices.size(); i++) {
            Job job = gpu.holders().get(i).job();
            if (job.id() < 0) {
                Box slice = slices.get(i);
                fill(slice, colors.of(Colors.Role.ACCENT));
                graphics.setStroke(colors.of(Colors.Role.TEXT));
                graphics.setLineWidth(1);
                graphics.setLineDashes(3, 2);
                graphics.strokeRect(slice.x() + 0.5, slice.y() + 0.5, slice.width() - 1, slice.height() - 1);
                graphics.setLineDashes();
                graphics.setFill(colors.of(Colors.Role.PAGE));
                graphics.setFont(LABEL);
                graphics.setTextAlign(TextAlignment.CENTER);
                if (slice.width() >= 12 && slice.height() >= 14) {
                    graphics.fillText(
                            job.label(),
                            slice.x() + slice.width() / 2.0,
                            slice.y() + slice.height() / 2.0 + 4,
                            slice.width() - 2);
                }
            }
        }
        if (gpu.cardObstacle().isPresent() && gpu.inUse()) {
            ring(box);
        }
    }

    /** Held GPUs keep a bar under them, so that a held but idle one stands out. */
    void paintReading(Gpu gpu, Box box, Optional<Shade> shade) {
        graphics.setGlobalAlpha(filter.highlights(gpu) ? 1 : DIMMED);
        fill(box, shade.map(Shade::color).orElse(colors.of(Colors.Role.BORDER)));
        if (gpu.inUse() && box.height() >= 10) {
            graphics.setFill(shade.isPresent() ? Colors.INK : colors.of(Colors.Role.MUTED));
            graphics.fillRect(box.x() + 3, box.bottom() - 4, box.width() - 6, 2);
        }
        if (box.height() >= 18 && box.width() >= 12) {
            graphics.setFill(shade.isPresent() ? Colors.INK : colors.of(Colors.Role.MUTED));
            graphics.setFont(LABEL);
            graphics.setTextAlign(TextAlignment.CENTER);
            graphics.fillText(
                    shade.map(Shade::label).orElse("?"),
                    box.x() + box.width() / 2.0,
                    box.y() + box.height() / 2.0 + 3,
                    box.width() - 2);
        }
        graphics.setGlobalAlpha(1);
    }

    void paint(Gpu gpu, Box box) {
        double strength = filter.highlights(gpu) ? 1 : DIMMED;
        // A node with dozens of MIG instances has cells too small to be hollow.
        boolean tiny = box.width() < 6 || box.height() < 6;
        boolean unusable = gpu.cardObstacle().isPresent();
        if (unusable && !gpu.inUse()) {
            graphics.setGlobalAlpha(strength);
            paintUnusable(box, tiny);
        } else if (gpu.use() == Gpu.Use.WHOLE) {
            Job job = gpu.holders().isEmpty() ? null : gpu.holders().get(0).job();
            graphics.setGlobalAlpha(isLit(job) ? strength : DIMMED);
            fill(box, colors.of(coloring, gpu, job));
            boolean dimmed = graphics.getGlobalAlpha() < 1;
            graphics.setGlobalAlpha(dimmed ? 0.7 : 1);
            label(gpu, box, dimmed ? colors.of(Colors.Role.MUTED) : Colors.INK);
        } else {
            graphics.setGlobalAlpha(strength);
            Color edge = gpu.use() == Gpu.Use.UNAVAILABLE && tiny
                    ? colors.of(Colors.Role.WARNING).deriveColor(0, 1, 1, 0.45)
                    : coloring == Coloring.TYPE
                            ? colors.of(coloring, gpu, null).deriveColor(0, 1, 1, tiny ? 0.35 : 1)
                            : colors.of(Colors.Role.MUTED).deriveColor(0, 1, 1, tiny ? 0.25 : 0.55);
            fill(box, edge);
            if (!tiny) {
                graphics.setFill(colors.of(Colors.Role.PAGE));
                graphics.fillRect(box.x() + 1, box.y() + 1, box.width() - 2, box.height() - 2);
            }
            if (gpu.use() == Gpu.Use.SHARED) {
                paintShares(gpu, box, strength);
            } else {
                if (gpu.use() == Gpu.Use.UNAVAILABLE && !tiny) {
                    hatch(box);
                }
                label(gpu, box, colors.of(Colors.Role.MUTED));
            }
        }
        graphics.setGlobalAlpha(1);
        if (unusable && gpu.inUse()) {
            ring(box);
        }
        if (gpu.doubt() != null && gpu.use() != Gpu.Use.UNKNOWN) {
            graphics.setFill(colors.of(Colors.Role.DANGER));
            int size = Math.min(7, box.width());
            graphics.fillPolygon(
                    new double[] {box.right() - size, box.right(), box.right()},
                    new double[] {box.y(), box.y(), box.y() + size},
                    3);
        }
    }

    private void paintUnusable(Box box, boolean tiny) {
        Color danger = colors.of(Colors.Role.DANGER);
        fill(box, danger);
        if (!tiny) {
            graphics.setFill(colors.of(Colors.Role.PAGE).interpolate(danger, 0.15));
            graphics.fillRect(box.x() + 1, box.y() + 1, box.width() - 2, box.height() - 2);
            cross(
                    box.x() + box.width() / 2.0,
                    box.y() + box.height() / 2.0,
                    Math.min(4.5, Math.min(box.width(), box.height()) / 4.0),
                    danger);
        }
    }

    /** A held GPU keeps its holder's colour, inside a red edge with a crossed corner. */
    private void ring(Box box) {
        Color danger = colors.of(Colors.Role.DANGER);
        graphics.setStroke(danger);
        graphics.setLineWidth(2);
        graphics.strokeRect(box.x() + 1, box.y() + 1, box.width() - 2, box.height() - 2);
        int size = Math.min(10, Math.min(box.width(), box.height()));
        graphics.setFill(danger);
        graphics.fillRect(box.x(), box.y(), size, size);
        cross(box.x() + size / 2.0, box.y() + size / 2.0, size / 5.0, colors.of(Colors.Role.PAGE));
    }

    private void cross(double x, double y, double reach, Color color) {
        graphics.setStroke(color);
        graphics.setLineWidth(1.5);
        graphics.strokeLine(x - reach, y - reach, x + reach, y + reach);
        graphics.strokeLine(x - reach, y + reach, x + reach, y - reach);
    }

    private boolean isLit(@Nullable Job job) {
        return litJobs.isEmpty() || (job != null && litJobs.contains(job.id()));
    }

    private void paintShares(Gpu gpu, Box box, double strength) {
        if (gpu.hasHiddenHolder()) {
            long width = gpu.sharesUsed() == 0
                    ? box.width() / 2
                    : gpu.sharesUsed() * box.width() / Math.max(1, gpu.sharesTotal());
            fill(new Box(box.x(), box.y(), (int) Math.max(1, width), box.height()), colors.of(coloring, gpu, null));
        }
        List<Box> slices = slices(gpu, box);
        for (int i = 0; i < slices.size(); i++) {
            Box slice = slices.get(i);
            Job job = gpu.holders().get(i).job();
            graphics.setGlobalAlpha(isLit(job) ? strength : DIMMED);
            fill(slice, colors.of(coloring, gpu, job));
        }
        graphics.setGlobalAlpha(1);
        graphics.setFill(colors.of(Colors.Role.PAGE));
        boolean eachShare = gpu.sharesTotal() > 0 && gpu.sharesTotal() * 6 <= box.width();
        for (long share = 1; eachShare && share < gpu.sharesTotal(); share++) {
            graphics.fillRect(
                    box.x() + (int) (share * box.width() / gpu.sharesTotal()), box.y() + 1, 1, box.height() - 2);
        }
        slices.stream()
                .filter(slice -> !eachShare && slice.width() > 3 && slice.right() < box.right())
                .forEach(slice -> graphics.fillRect(slice.right() - 1, box.y(), 1, box.height()));
    }

    /** Leaves the corner pixels out, which reads as rounded at a tenth of the cost. */
    private void fill(Box box, Color color) {
        graphics.setFill(color);
        if (box.width() < 10 || box.height() < 10) {
            graphics.fillRect(box.x(), box.y(), box.width(), box.height());
        } else {
            graphics.fillRect(box.x() + 1, box.y(), box.width() - 2, box.height());
            graphics.fillRect(box.x(), box.y() + 1, 1, box.height() - 2);
            graphics.fillRect(box.right() - 1, box.y() + 1, 1, box.height() - 2);
        }
    }

    private void hatch(Box box) {
        graphics.setStroke(colors.of(Colors.Role.WARNING).deriveColor(0, 1, 1, 0.5));
        graphics.setLineWidth(1);
        int width = box.width() - 2;
        int height = box.height() - 2;
        for (int reach = HATCH_PITCH / 2; reach < width + height; reach += HATCH_PITCH) {
            graphics.strokeLine(
                    box.x() + 1 + Math.max(0, reach - height),
                    box.y() + 1 + Math.min(height, reach),
                    box.x() + 1 + Math.min(width, reach),
                    box.y() + 1 + Math.max(0, reach - width));
        }
    }

    private void label(Gpu gpu, Box box, Color color) {
        boolean unknown = gpu.use() == Gpu.Use.UNKNOWN;
        if (box.height() < (unknown ? 11 : 18) || box.width() < (unknown ? 7 : 12)) {
            return;
        }
        String text = unknown
                ? "?"
                : gpu.migProfile()
                        .filter(profile -> box.width() >= 26)
                        .map(profile -> profile.substring(0, profile.indexOf('.')))
                        .orElse(Integer.toString(gpu.index()));
        graphics.setFill(color);
        graphics.setFont(LABEL);
        graphics.setTextAlign(TextAlignment.CENTER);
        graphics.fillText(text, box.x() + box.width() / 2.0, box.y() + box.height() / 2.0 + 4, box.width());
    }
}
