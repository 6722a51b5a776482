package gresdeck.app.ui.whatif;

import gresdeck.app.ui.common.Widgets;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.JobEnvironment;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The reasons behind one forecast. */
final class ForecastView {
    private static final int MOST_REASONS = 40;

    private ForecastView() {}

    static String tone(Forecast forecast) {
        return switch (forecast.placement().outcome()) {
            case STARTS -> forecast.unusable().isEmpty() ? "good" : "bad";
            case WAITS -> "warning";
            case REFUSED -> "bad";
        };
    }

    static String word(Forecast forecast) {
        return forecast.unusable().isEmpty()
                ? Words.lower(forecast.placement().outcome().name())
                : "may fail";
    }

    static VBox reasons(Forecast forecast, List<String> moreNotes) {
        VBox view = new VBox(7);
        if (!forecast.change().isEmpty()) {
            view.getChildren().add(Widgets.callout("To start now: " + forecast.change(), "note"));
        }
        Stream.concat(forecast.notes().stream(), moreNotes.stream())
                .forEach(note -> view.getChildren().add(Widgets.paragraph(Words.printable(note), "muted", "fine")));
        if (!forecast.passedOver().isEmpty()) {
            view.getChildren().add(Widgets.label("Passed over", "strong", "section"));
        }
        forecast.passedOver().stream().limit(MOST_REASONS).forEach(passed -> {
            Label nodes =
                    Widgets.paragraph(Words.shortened(Words.printable(Hostlist.fold(passed.nodes())), 80), "mono");
            Label reason = Widgets.growing(Widgets.paragraph(Words.printable(passed.reason()), "fine"));
            nodes.setMinWidth(124);
            view.getChildren()
                    .add(nodes.getText().length() > 17 ? new VBox(1, nodes, reason) : new HBox(8, nodes, reason));
        });
        if (forecast.passedOver().size() > MOST_REASONS) {
            view.getChildren()
                    .add(Widgets.label(
                            "and " + (forecast.passedOver().size() - MOST_REASONS) + " more kinds of node", "muted"));
        }
        return view;
    }

    static GridPane environment(JobEnvironment job, boolean constrained) {
        GridPane table = new GridPane(10, 4);
        List<Map<String, String>> places = Stream.of(JobEnvironment.Place.values())
                .map(place -> job.in(place, constrained))
                .toList();
        List<String> headings = List.of("Prolog", "Script", "srun", "salloc");
        // Long values need the whole width, so each name then gets a row of its own.
        boolean stacked =
                places.stream().flatMap(place -> place.values().stream()).anyMatch(value -> value.length() > 5);
        int pitch = stacked ? 2 : 1;
        int indent = stacked ? 0 : 1;
        table.setHgap(stacked ? 26 : 10);
        for (int column = 0; column < places.size(); column++) {
            table.add(Widgets.fixed(headings.get(column), "caption"), column + indent, 0);
            Map<String, String> values = places.get(column);
            for (int row = 0; row < JobEnvironment.VARIABLES.size(); row++) {
                String value = values.get(JobEnvironment.VARIABLES.get(row));
                Label cell = value == null ? Widgets.label("–", "muted") : Widgets.paragraph(value, "mono");
                cell.setMinWidth(36);
                table.add(cell, column + indent, (row + 1) * pitch);
            }
        }
        for (int row = 0; row < JobEnvironment.VARIABLES.size(); row++) {
            table.add(
                    Widgets.fixed(JobEnvironment.VARIABLES.get(row), "mono", "uuid", "muted"),
                    0,
                    row * pitch + 1,
                    stacked ? places.size() : 1,
                    1);
        }
        return table;
    }
}
