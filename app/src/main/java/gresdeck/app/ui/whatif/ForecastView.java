package gresdeck.app.ui.whatif;

import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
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

/** Shows the reasons for a forecast, and the job's environment variables. */
final class ForecastView {
    private static final int MAX_REASONS = 40;

    private ForecastView() {}

    static String tone(Forecast forecast) {
        return switch (forecast.placement().outcome()) {
            case STARTS -> forecast.unusable().isEmpty() ? "good" : "bad";
            case WAITS -> "note";
            case REFUSED -> "bad";
            case UNKNOWN -> "note";
        };
    }

    static String word(Forecast forecast) {
        return forecast.unusable().isEmpty()
                ? Words.lower(forecast.placement().outcome().name())
                : "may fail";
    }

    static VBox reasons(Forecast asked, List<String> moreNotes) {
        Forecast forecast = asked.withoutPlugins().orElse(asked);
        TextPane view = new TextPane(7);
        if (!forecast.change().isEmpty()) {
            view.addCallout("To start now: " + forecast.change(), "note");
        }
        Stream.concat(forecast.notes().stream(), moreNotes.stream())
                .forEach(note -> view.addText(Words.printable(note), "muted", "fine"));
        if (!forecast.passedOver().isEmpty()) {
            view.add(Widgets.label("Passed over", "strong", "section"));
        }
        forecast.passedOver().stream().limit(MAX_REASONS).forEach(passed -> {
            Label nodes = Widgets.paragraph(Widgets.clip(Hostlist.fold(passed.nodes()), 80), "mono");
            Label reason = Widgets.growing(Widgets.paragraph(Words.printable(passed.reason()), "fine"));
            nodes.setMinWidth(124);
            view.add(nodes.getText().length() > 17 ? new VBox(1, nodes, reason) : new HBox(8, nodes, reason));
        });
        int omitted = forecast.passedOver().size() - MAX_REASONS;
        if (omitted > 0) {
            view.add(Widgets.label("and " + omitted + " more kinds of node", "muted"));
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
        table.setHgap(stacked ? 12 : 10);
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
            Label name = Widgets.fixed(JobEnvironment.VARIABLES.get(row), "mono", "uuid", "muted");
            table.add(name, 0, row * pitch + 1, stacked ? places.size() : 1, 1);
        }
        return table;
    }
}
