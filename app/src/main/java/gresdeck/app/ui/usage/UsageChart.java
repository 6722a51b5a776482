package gresdeck.app.ui.usage;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.text.Times;
import gresdeck.model.usage.Ledger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javafx.geometry.Pos;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.scene.paint.Color;
import javafx.scene.shape.Rectangle;

/** The GPU-hours of each part of the period, stacked by the largest keys. */
final class UsageChart extends VBox {
    private static final int MOST_KEYS = 7;
    private static final int TIME_MARKS = 7;

    UsageChart(Ledger ledger, Colors colors, Instant now) {
        super(6);
        Coloring coloring = switch (ledger.by()) {
            case USER -> Coloring.USER;
            case ACCOUNT -> Coloring.ACCOUNT;
            case TYPE -> Coloring.TYPE;
            case NODE -> Coloring.JOB;
        };
        List<String> keys =
                ledger.rows().stream().limit(MOST_KEYS).map(Ledger.Row::key).toList();
        double top = Math.max(
                0.01,
                ledger.bars().values().stream()
                        .mapToDouble(UsageChart::sum)
                        .max()
                        .orElse(0));
        HBox bars = Widgets.styled(new HBox(3), "usage-bars");
        ledger.bars().forEach((start, hours) -> {
            VBox bar = Widgets.growing(new VBox());
            bar.setAlignment(Pos.BOTTOM_CENTER);
            bar.setPrefWidth(0);
            keys.forEach(key -> bar.getChildren()
                    .add(0, piece(bars, hours.getOrDefault(key, 0.0) / top, colors.of(coloring, key))));
            bar.getChildren()
                    .add(
                            0,
                            piece(
                                    bars,
                                    (sum(hours)
                                                    - keys.stream()
                                                            .mapToDouble(key -> hours.getOrDefault(key, 0.0))
                                                            .sum())
                                            / top,
                                    Colors.NO_CATEGORY));
            bar.setAccessibleText("From " + Times.clock(start, now) + ": " + Ledger.hours(sum(hours)) + " GPU-hours");
            Tooltip.install(bar, new Tooltip(bar.getAccessibleText()));
            bars.getChildren().add(bar);
        });
        HBox legend = Widgets.row(
                12,
                Widgets.fixed("The highest bar is " + Ledger.hours(top) + " GPU-hours", "muted", "fine"),
                Widgets.spacer());
        keys.forEach(key -> legend.getChildren().add(key(Widgets.clip(key, 16), colors.of(coloring, key))));
        if (ledger.rows().size() > MOST_KEYS) {
            legend.getChildren().add(key("others", Colors.NO_CATEGORY));
        }
        getChildren().addAll(legend, bars, axis(ledger, now));
    }

    /** Each label begins at the time that it names. */
    private static HBox axis(Ledger ledger, Instant now) {
        Duration part = Duration.between(ledger.from(), ledger.until()).dividedBy(TIME_MARKS);
        return new HBox(IntStream.range(0, TIME_MARKS)
                .mapToObj(i -> {
                    Label mark = Widgets.growing(Widgets.label(
                            Times.clock(ledger.from().plus(part.multipliedBy(i)), now), "muted", "fine", "time-mark"));
                    mark.setPrefWidth(0);
                    mark.setMaxWidth(Double.MAX_VALUE);
                    return mark;
                })
                .toArray(Label[]::new));
    }

    private static double sum(Map<String, Double> hours) {
        return hours.values().stream().mapToDouble(value -> value).sum();
    }

    private static Region piece(Region bars, double share, Color color) {
        Region piece = new Region();
        piece.setBackground(javafx.scene.layout.Background.fill(color));
        piece.prefHeightProperty()
                .bind(bars.heightProperty().subtract(MOST_KEYS).multiply(share));
        return piece;
    }

    private static Label key(String text, Color color) {
        Label label = Widgets.label(text, "muted", "fine");
        label.setGraphic(new Rectangle(11, 11, color));
        return label;
    }
}
