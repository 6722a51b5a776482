package gresdeck.app.ui.usage;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.theme.Typeface;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.UsageChart;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.scene.canvas.Canvas;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.paint.Color;
import javafx.scene.text.Font;
import javafx.scene.text.TextAlignment;

/** Draws a {@link UsageChart}: its axes, bars and capacity line, and the values of the bar under the pointer. */
final class ChartView extends Region {
    private static final double LEFT = 46;
    private static final double TOP = 28;
    private static final double BOTTOM = 22;
    private static final Font FONT = Typeface.plain(11.5);

    private final UsageChart chart;
    private final Colors colors;
    private final Coloring coloring;
    private final Canvas canvas = new Canvas();
    private final Label values = Widgets.styled(new Label(), "hover-card");
    private int hovered = -1;

    ChartView(UsageChart chart, Ledger.By by, Colors colors) {
        this.chart = chart;
        this.colors = colors;
        coloring = by == Ledger.By.NODE ? Coloring.JOB : Coloring.valueOf(by.name());
        Stream.of(canvas, values).forEach(child -> child.setManaged(false));
        values.setVisible(false);
        values.setMouseTransparent(true);
        getChildren().addAll(canvas, values);
        getStyleClass().add("usage-chart");
        setAccessibleText("GPUs held over time");
        setOnMouseMoved(event -> hover(event.getX() < LEFT ? -1 : (int) ((event.getX() - LEFT) / barWidth())));
        setOnMouseExited(event -> hover(-1));
    }

    private double barWidth() {
        return (getWidth() - LEFT) / Math.max(1, chart.bars().size());
    }

    private double y(double gpus) {
        return Math.rint(TOP + (getHeight() - TOP - BOTTOM) * (1 - gpus / chart.top()));
    }

    private Color colorOf(int key) {
        return chart.keys().get(key).equals(UsageChart.OTHERS)
                ? Colors.NO_CATEGORY
                : colors.of(coloring, chart.keys().get(key));
    }

    private void hover(int bar) {
        hovered = bar < chart.bars().size() ? bar : -1;
        values.setVisible(hovered >= 0);
        if (hovered >= 0) {
            values.setText(chart.describe(chart.bars().get(hovered)));
            values.applyCss();
            values.autosize();
            double x = LEFT + (hovered + 1) * barWidth() + 6;
            values.relocate(x + values.getWidth() < getWidth() ? x : x - barWidth() - 12 - values.getWidth(), 0);
        }
        requestLayout();
    }

    @Override
    protected void layoutChildren() {
        canvas.setWidth(getWidth());
        canvas.setHeight(getHeight());
        GraphicsContext pen = canvas.getGraphicsContext2D();
        pen.clearRect(0, 0, getWidth(), getHeight());
        pen.setFont(FONT);
        for (double tick : chart.ticks()) {
            fill(pen, colors.of(Colors.Role.BORDER), LEFT, y(tick), getWidth() - LEFT, 1);
            text(pen, String.format(Locale.ROOT, "%,.0f", tick), TextAlignment.RIGHT, LEFT - 8, y(tick) + 4);
        }
        IntStream.range(0, chart.bars().size()).forEach(index -> bar(pen, index));
        legend(pen);
    }

    private void bar(GraphicsContext pen, int index) {
        UsageChart.Bar bar = chart.bars().get(index);
        double x = Math.rint(LEFT + index * barWidth());
        double width = Math.rint(LEFT + (index + 1) * barWidth()) - x;
        pen.setGlobalAlpha(hovered < 0 || hovered == index ? 1 : 0.55);
        double sum = 0;
        for (int key = 0; key <= bar.held().size(); key++) {
            double gpus = key < bar.held().size() ? bar.held().get(key) : bar.lost();
            fill(
                    pen,
                    key < bar.held().size() ? colorOf(key) : colors.of(Colors.Role.DANGER),
                    x + 1,
                    y(sum + gpus),
                    width - 2,
                    y(sum) - y(sum + gpus));
            sum += gpus;
        }
        pen.setGlobalAlpha(1);
        fill(pen, colors.of(Colors.Role.TEXT), x, y(bar.capacity()) - 1, bar.capacity() > 0 ? width : 0, 2);
        if (!bar.mark().isEmpty() && x < getWidth() - 70) {
            fill(pen, colors.of(Colors.Role.MUTED), x, y(0), 1, BOTTOM - 4);
            text(pen, bar.mark(), TextAlignment.LEFT, x + 4, getHeight() - 6);
        }
    }

    private void legend(GraphicsContext pen) {
        Map<String, Color> keys = new LinkedHashMap<>();
        IntStream.range(0, chart.keys().size())
                .forEach(key -> keys.put(Widgets.clip(chart.keys().get(key), 14), colorOf(key)));
        if (chart.bars().stream().anyMatch(bar -> bar.capacity() > 0)) {
            keys.put("down or drained", colors.of(Colors.Role.DANGER));
            keys.put("capacity", colors.of(Colors.Role.TEXT));
        }
        text(pen, "GPUs", TextAlignment.RIGHT, LEFT - 8, 13);
        double x = LEFT;
        for (Map.Entry<String, Color> key : keys.entrySet()) {
            boolean isLine = key.getKey().equals("capacity");
            fill(pen, key.getValue(), x, isLine ? 8 : 4, 10, isLine ? 2 : 10);
            text(pen, key.getKey(), TextAlignment.LEFT, x + 14, 13);
            x += 28 + 6.2 * key.getKey().length();
        }
    }

    private static void fill(GraphicsContext pen, Color color, double x, double y, double width, double height) {
        pen.setFill(color);
        pen.fillRect(x, y, width, height);
    }

    private void text(GraphicsContext pen, String text, TextAlignment alignment, double x, double y) {
        pen.setFill(colors.of(Colors.Role.MUTED));
        pen.setTextAlign(alignment);
        pen.fillText(text, x, y);
    }
}
