package gresdeck.model.report;

import gresdeck.model.text.Words;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.UsageChart;
import gresdeck.model.usage.Waits;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** The report's charts. Each bar has its values as a title, which a browser shows under the pointer. */
final class SvgCharts {
    private static final List<String> COLORS =
            List.of("#4e79a7", "#59a14f", "#f28e2b", "#b07aa1", "#76b7b2", "#edc948", "#9c755f", "#bab0ac");
    private static final String LOST = "#e15759";
    private static final double WIDTH = 900;
    private static final double LEFT = 56;
    private static final double TOP = 34;
    private static final double HEIGHT = 190;

    private final StringBuilder svg = new StringBuilder();
    private double legendEnd = LEFT;

    private SvgCharts() {}

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would need a library at run time.
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values));
    }

    private void label(double x, double y, String anchor, String text) {
        add("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>", x, y, anchor, HtmlReport.text(text));
    }

    private void box(double x, double y, double width, double height, String color) {
        add("<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>", x, y, width, height, color);
    }

    private void key(String name, String color) {
        box(legendEnd, 4, 10, 10, color);
        label(legendEnd + 14, 13, "start", name);
        legendEnd += 30 + 7.6 * name.length();
    }

    private String finish(double height, String title) {
        return String.format(
                Locale.ROOT,
                "<svg viewBox=\"0 0 %.0f %.0f\" role=\"img\" aria-label=\"%s\">%s</svg>%n",
                WIDTH,
                height,
                title,
                svg);
    }

    static String held(UsageChart chart) {
        SvgCharts out = new SvgCharts();
        DoubleUnaryOperator y = gpus -> TOP + HEIGHT * (1 - gpus / chart.top());
        IntStream.range(0, chart.keys().size())
                .forEach(index -> out.key(Words.shortened(chart.keys().get(index), 10), COLORS.get(index)));
        if (chart.bars().stream().anyMatch(bar -> bar.capacity() > 0)) {
            out.key("lost", LOST);
            out.key("capacity", "#000");
        }
        out.label(LEFT - 8, 13, "end", "GPUs");
        for (double tick : chart.ticks()) {
            out.box(LEFT, y.applyAsDouble(tick), WIDTH - LEFT, 0.6, "#ccc");
            out.label(LEFT - 8, y.applyAsDouble(tick) + 4, "end", String.format(Locale.ROOT, "%,.0f", tick));
        }
        double width = (WIDTH - LEFT) / Math.max(1, chart.bars().size());
        double x = LEFT;
        for (UsageChart.Bar bar : chart.bars()) {
            out.add("<g><title>%s</title>", HtmlReport.text(chart.describe(bar)));
            double sum = 0;
            for (int index = 0; index <= bar.held().size(); index++) {
                double gpus = index < bar.held().size() ? bar.held().get(index) : bar.lost();
                sum += gpus;
                out.box(
                        x + 1,
                        y.applyAsDouble(sum),
                        width - 2,
                        HEIGHT * gpus / chart.top(),
                        index < bar.held().size() ? COLORS.get(index) : LOST);
            }
            out.box(x, y.applyAsDouble(bar.capacity()) - 1, bar.capacity() > 0 ? width : 0, 2, "#000");
            out.add("</g>");
            out.label(x + 1, TOP + HEIGHT + 16, "start", x < WIDTH - 66 ? bar.mark() : "");
            x += width;
        }
        return out.finish(TOP + HEIGHT + 24, "GPUs held over time, by account");
    }

    static String waits(List<Waits.Row> rows) {
        SvgCharts out = new SvgCharts();
        out.key("job-hours with enough GPUs free", COLORS.get(2));
        out.key("job-hours for lack of GPUs", COLORS.get(0));
        double scale = (WIDTH - 300)
                / rows.stream()
                        .mapToDouble(row -> row.hoursWithFreeGpus() + row.hoursWithoutFreeGpus())
                        .max()
                        .orElse(1);
        double y = 26;
        for (Waits.Row row : rows) {
            double free = scale * row.hoursWithFreeGpus();
            out.label(112, y + 12, "end", Words.shortened(row.key(), 16));
            out.box(120, y, free, 16, COLORS.get(2));
            out.box(120 + free, y, scale * row.hoursWithoutFreeGpus(), 16, COLORS.get(0));
            out.label(
                    126 + free + scale * row.hoursWithoutFreeGpus(),
                    y + 12,
                    "start",
                    Ledger.hours(row.hoursWithFreeGpus()) + " + " + Ledger.hours(row.hoursWithoutFreeGpus()));
            y += 22;
        }
        return rows.isEmpty() ? "" : out.finish(y, "Waiting time by GPU type");
    }
}
