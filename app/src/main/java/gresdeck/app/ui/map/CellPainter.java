package gresdeck.app.ui.map;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.theme.Colors.Role;
import gresdeck.app.ui.theme.MetricColor;
import gresdeck.app.ui.theme.Typeface;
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

/** Paints one GPU. The shape shows its state: hollow is free, hatched is unavailable, crossed is unusable, and a question mark is unknown. */
final class CellPainter {
    private static final Font LABEL = Typeface.bold(11);
    static final double DIMMED = 0.22;
    private static final int HATCH_PITCH = 6;

    private final GraphicsContext graphics;
    private final Colors colors;
    private final Coloring coloring;
    private final Set<Long> highlightedJobs;
    private final Filter filter;

    CellPainter(GraphicsContext graphics, ViewState state, Colors colors, Set<Long> highlightedJobs) {
        this.graphics = graphics;
        this.highlightedJobs = highlightedJobs;
        this.colors = colors;
        coloring = state.coloring.get();
        filter = state.filter.get();
    }

    /** The part of a shared cell that each holder gets, from the left. */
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

    /** Real jobs are dimmed, and simulated ones are only outlined, so that they have no user's colour. */
    void paintForecast(Gpu gpu, Box box) {
        paint(gpu, box);
        List<Box> slices = gpu.use() == Gpu.Use.SHARED ? slices(gpu, box) : List.of(box);
        for (int i = 0; i < gpu.holders().size() && i < slices.size(); i++) {
            Job job = gpu.holders().get(i).job();
            if (job.id() < 0) {
                Box slice = slices.get(i);
                fill(slice, colors.of(Role.PAGE));
                graphics.setStroke(colors.of(Role.TEXT));
                graphics.setLineWidth(2);
                graphics.setLineDashes(4, 4);
                graphics.strokeRect(slice.x() + 1, slice.y() + 1, slice.width() - 2, slice.height() - 2);
                graphics.setLineDashes();
                if (slice.width() >= 12 && slice.height() >= 14) {
                    centeredText(job.label(), slice, colors.of(Role.TEXT), 4, slice.width() - 2);
                }
            }
        }
        if (gpu.cardObstacle().isPresent() && gpu.inUse()) {
            markUnusable(box);
        }
    }

    /** A held GPU gets a bar at its bottom, so that one that is held but idle stands out. */
    void paintReading(Gpu gpu, Box box, Optional<MetricColor> reading) {
        graphics.setGlobalAlpha(filter.highlights(gpu) ? 1 : DIMMED);
        fill(box, reading.map(MetricColor::color).orElse(colors.of(Role.BORDER)));
        Color ink = reading.isPresent() ? Colors.DARK_TEXT : colors.of(Role.MUTED);
        if (gpu.inUse() && box.height() >= 10) {
            fillSquare(new Box(box.x() + 3, box.bottom() - 4, box.width() - 6, 2), ink);
        }
        if (box.height() >= 18 && box.width() >= 12) {
            centeredText(reading.map(MetricColor::label).orElse("?"), box, ink, 3, box.width() - 2);
        }
        graphics.setGlobalAlpha(1);
    }

    void paint(Gpu gpu, Box box) {
        double alpha = filter.highlights(gpu) ? 1 : DIMMED;
        // A node with dozens of MIG instances has cells too small to be hollow.
        boolean tiny = box.width() < 6 || box.height() < 6;
        boolean unusable = gpu.cardObstacle().isPresent();
        if (unusable && !gpu.inUse()) {
            graphics.setGlobalAlpha(alpha);
            paintUnusable(box, tiny);
        } else if (gpu.use() == Gpu.Use.WHOLE) {
            Job job = Coloring.firstJob(gpu);
            graphics.setGlobalAlpha(isHighlighted(job) ? alpha : DIMMED);
            fill(box, colors.of(coloring, gpu, job));
            boolean dimmed = graphics.getGlobalAlpha() < 1;
            graphics.setGlobalAlpha(dimmed ? 0.7 : 1);
            label(gpu, box, dimmed ? colors.of(Role.MUTED) : Colors.DARK_TEXT);
        } else {
            graphics.setGlobalAlpha(alpha);
            Color edge = gpu.use() == Gpu.Use.UNAVAILABLE && tiny
                    ? colors.of(Role.MUTED).deriveColor(0, 1, 1, 0.7)
                    : coloring == Coloring.TYPE
                            ? colors.of(coloring, gpu, null).deriveColor(0, 1, 1, tiny ? 0.35 : 1)
                            : colors.of(Role.MUTED).deriveColor(0, 1, 1, tiny ? 0.25 : 0.55);
            fill(box, edge);
            if (!tiny) {
                fillSquare(box.grown(-1), colors.of(Role.PAGE));
            }
            if (gpu.use() == Gpu.Use.SHARED) {
                paintShares(gpu, box, alpha);
            } else {
                if (gpu.use() == Gpu.Use.UNAVAILABLE && !tiny) {
                    hatch(box);
                }
                label(gpu, box, colors.of(Role.MUTED));
            }
        }
        graphics.setGlobalAlpha(1);
        if (unusable && gpu.inUse()) {
            markUnusable(box);
        }
        if (gpu.doubt() != null && gpu.use() != Gpu.Use.UNKNOWN) {
            graphics.setFill(colors.of(Role.DANGER));
            int size = Math.min(7, box.width());
            graphics.fillPolygon(
                    new double[] {box.right() - size, box.right(), box.right()},
                    new double[] {box.y(), box.y(), box.y() + size},
                    3);
        }
    }

    private void paintUnusable(Box box, boolean tiny) {
        Color danger = colors.of(Role.DANGER);
        fill(box, danger);
        if (!tiny) {
            fillSquare(box.grown(-1), colors.of(Role.PAGE).interpolate(danger, 0.15));
            cross(box, Math.min(4.5, Math.min(box.width(), box.height()) / 4.0), danger);
        }
    }

    /** Marks a held but unusable GPU with a red edge and a crossed corner, and keeps its holder's colour. */
    private void markUnusable(Box box) {
        Color danger = colors.of(Role.DANGER);
        graphics.setStroke(danger);
        graphics.setLineWidth(2);
        graphics.strokeRect(box.x() + 1, box.y() + 1, box.width() - 2, box.height() - 2);
        int size = Math.min(10, Math.min(box.width(), box.height()));
        Box corner = new Box(box.x(), box.y(), size, size);
        fillSquare(corner, danger);
        cross(corner, size / 5.0, colors.of(Role.PAGE));
    }

    private void cross(Box box, double reach, Color color) {
        double x = box.x() + box.width() / 2.0;
        double y = box.y() + box.height() / 2.0;
        graphics.setStroke(color);
        graphics.setLineWidth(1.5);
        graphics.strokeLine(x - reach, y - reach, x + reach, y + reach);
        graphics.strokeLine(x - reach, y + reach, x + reach, y - reach);
    }

    private boolean isHighlighted(@Nullable Job job) {
        return highlightedJobs.isEmpty() || (job != null && highlightedJobs.contains(job.id()));
    }

    private void paintShares(Gpu gpu, Box box, double alpha) {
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
            graphics.setGlobalAlpha(isHighlighted(job) ? alpha : DIMMED);
            fill(slice, colors.of(coloring, gpu, job));
        }
        graphics.setGlobalAlpha(1);
        graphics.setFill(colors.of(Role.PAGE));
        boolean eachShare = gpu.sharesTotal() > 0 && gpu.sharesTotal() * 6 <= box.width();
        for (long share = 1; eachShare && share < gpu.sharesTotal(); share++) {
            graphics.fillRect(
                    box.x() + (int) (share * box.width() / gpu.sharesTotal()), box.y() + 1, 1, box.height() - 2);
        }
        slices.stream()
                .filter(slice -> !eachShare && slice.width() > 3 && slice.right() < box.right())
                .forEach(slice -> graphics.fillRect(slice.right() - 1, box.y(), 1, box.height()));
    }

    private void fillSquare(Box box, Color color) {
        graphics.setFill(color);
        graphics.fillRect(box.x(), box.y(), box.width(), box.height());
    }

    /** Leaves out the corner pixels, which looks rounded and is ten times faster than curves. */
    private void fill(Box box, Color color) {
        if (box.width() < 10 || box.height() < 10) {
            fillSquare(box, color);
        } else {
            fillSquare(new Box(box.x() + 1, box.y(), box.width() - 2, box.height()), color);
            graphics.fillRect(box.x(), box.y() + 1, 1, box.height() - 2);
            graphics.fillRect(box.right() - 1, box.y() + 1, 1, box.height() - 2);
        }
    }

    private void hatch(Box box) {
        graphics.setStroke(colors.of(Role.MUTED).deriveColor(0, 1, 1, 0.7));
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
        centeredText(text, box, color, 4, box.width());
    }

    private void centeredText(String text, Box box, Color color, int baselineOffset, int maxWidth) {
        graphics.setFill(color);
        graphics.setFont(LABEL);
        graphics.setTextAlign(TextAlignment.CENTER);
        graphics.fillText(text, box.x() + box.width() / 2.0, box.y() + box.height() / 2.0 + baselineOffset, maxWidth);
    }
}
