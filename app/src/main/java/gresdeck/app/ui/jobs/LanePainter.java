package gresdeck.app.ui.jobs;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.theme.Typeface;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import javafx.geometry.Rectangle2D;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.paint.Color;
import javafx.scene.text.Font;

/** Draws the schedule's time axis and its lanes, and finds the bar under the pointer. */
record LanePainter(Colors colors, Instant now, Duration span, double width) {
    static final double LANE_HEIGHT = 36;
    static final double AXIS_HEIGHT = 22;
    private static final double LEFT = 132;
    private static final double PADDING = 2;
    private static final double CPU_STRIP = 3;
    private static final Font FONT = Typeface.plain(12);
    private static final Font BOLD = Typeface.bold(12);
    private static final Font SMALL = Typeface.plain(10.5);

    private record Box(ScheduleLanes.Bar bar, Rectangle2D area) {}

    private double x(Instant time) {
        return LEFT
                + (width - LEFT)
                        * Math.max(
                                0,
                                Math.min(
                                        1, (time.getEpochSecond() - now.getEpochSecond()) / (double) span.toSeconds()));
    }

    /** At round times, at least 150 pixels apart. */
    private List<Instant> ticks() {
        return new Period(now, now.plus(span)).ticks((width - LEFT) / 150);
    }

    void axis(GraphicsContext pen) {
        pen.clearRect(0, 0, pen.getCanvas().getWidth(), AXIS_HEIGHT);
        pen.setFont(FONT);
        pen.setFill(colors.of(Colors.Role.MUTED));
        pen.fillText("now", LEFT, 15);
        ticks().stream()
                .filter(tick -> x(tick) > LEFT + 36 && x(tick) < width - 70)
                .forEach(tick -> pen.fillText(Times.clock(tick, now), x(tick), 15));
    }

    void lane(GraphicsContext pen, ScheduleLanes.Lane lane, Selection selection) {
        pen.setFill(colors.of(Colors.Role.PAGE));
        pen.fillRect(0, 0, width, LANE_HEIGHT);
        if (lane.node().isEmpty()) {
            pen.setFont(BOLD);
            pen.setFill(colors.of(Colors.Role.TEXT));
            pen.fillText(lane.title(), 16, LANE_HEIGHT - 9);
            return;
        }
        Node node = lane.node().get();
        boolean isOut = node.isOutOfService();
        pen.setFont(selection.nodes().contains(node.name()) ? BOLD : FONT);
        pen.setFill(colors.of(selection.nodes().contains(node.name()) ? Colors.Role.ACCENT : Colors.Role.TEXT));
        pen.fillText(Widgets.clip(lane.title(), 16), 16, isOut ? 16 : 22, LEFT - 20);
        pen.setFont(SMALL);
        pen.setFill(colors.of(Colors.Role.WARNING));
        pen.fillText(isOut ? node.state().label() : "", 16, 29, LEFT - 20);
        pen.setFill(colors.of(Colors.Role.CARD));
        pen.fillRect(LEFT, PADDING, width - LEFT, LANE_HEIGHT - 2 * PADDING);
        pen.setFill(colors.of(Colors.Role.BORDER));
        ticks().forEach(tick -> pen.fillRect(Math.floor(x(tick)), 0, 1, LANE_HEIGHT));
        boxes(lane).forEach(box -> bar(pen, box, selection));
    }

    private void bar(GraphicsContext pen, Box box, Selection selection) {
        Rectangle2D area = box.area();
        Optional<Job> job = box.bar().job();
        boolean isSolid = box.bar().kind() == ScheduleLanes.Kind.RUNNING;
        Color color = job.map(one -> colors.of(Coloring.USER, one.user()))
                .orElse(colors.of(
                        box.bar().kind() == ScheduleLanes.Kind.CAMPAIGN ? Colors.Role.WARNING : Colors.Role.MUTED));
        boolean isSelected =
                job.filter(one -> Objects.equals(selection.job(), one.id())).isPresent();
        pen.setFill(isSolid ? color : color.deriveColor(0, 1, 1, 0.3));
        pen.fillRect(area.getMinX(), area.getMinY(), area.getWidth(), area.getHeight());
        pen.setStroke(isSelected ? colors.of(Colors.Role.TEXT) : isSolid ? colors.of(Colors.Role.PAGE) : color);
        pen.setLineWidth(isSelected ? 2 : 1);
        pen.strokeRect(area.getMinX() + 0.5, area.getMinY() + 0.5, area.getWidth() - 1, area.getHeight() - 1);
        String label = job.map(one -> one.label().replaceFirst("_\\[.*", "") + " " + Words.printable(one.user()))
                .orElse(box.bar().kind() == ScheduleLanes.Kind.CAMPAIGN ? "campaign" : "reserved");
        if (area.getHeight() >= 12 && area.getWidth() > 7 * label.length() + 6) {
            pen.setFont(SMALL);
            pen.setFill(isSolid ? Colors.DARK_TEXT : colors.of(Colors.Role.TEXT));
            pen.fillText(label, area.getMinX() + 5, area.getMinY() + area.getHeight() / 2 + 4);
        }
    }

    /** A box for each run of neighbouring IDX. A job without GPUs gets a strip at the bottom, unless the node has none. */
    private List<Box> boxes(ScheduleLanes.Lane lane) {
        int gpus = lane.node().map(node -> node.gpus().size()).orElse(0);
        double height = LANE_HEIGHT - 2 * PADDING;
        List<Box> boxes = new ArrayList<>();
        for (ScheduleLanes.Bar bar : lane.bars()) {
            double left = Math.floor(x(bar.from()));
            double length = Math.max(2, Math.floor(x(bar.until())) - left);
            if (left >= Math.floor(width)) {
                continue;
            }
            if (bar.gpus().isEmpty()) {
                double own = bar.job().isPresent() && gpus > 0 ? CPU_STRIP : height;
                boxes.add(new Box(bar, new Rectangle2D(left, PADDING + height - own, length, own)));
            }
            for (int first : bar.gpus().stream()
                    .filter(index -> !bar.gpus().contains(index - 1))
                    .toList()) {
                long count = IntStream.iterate(first, bar.gpus()::contains, index -> index + 1)
                        .count();
                double each = height / Math.max(1, gpus);
                boxes.add(new Box(bar, new Rectangle2D(left, PADDING + first * each, length, count * each)));
            }
        }
        return boxes;
    }

    Optional<ScheduleLanes.Bar> barAt(ScheduleLanes.Lane lane, double x, double y) {
        return boxes(lane).stream()
                .filter(box -> box.area().contains(x, y))
                .map(Box::bar)
                .reduce((below, above) -> above);
    }
}
