package gresdeck.app.ui.map;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.app.ui.widgets.Tracks;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import javafx.animation.PauseTransition;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Label;
import javafx.scene.control.Slider;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** The slider that rewinds the map. The strip under it shows which times were recorded. */
final class TimeBar extends HBox {
    private static final List<Duration> RANGES =
            List.of(Duration.ofHours(1), Duration.ofDays(1), Duration.ofDays(7), Duration.ofDays(30));

    private final ViewState state;
    private final UiServices ui;
    private final ObjectProperty<Duration> range = new SimpleObjectProperty<>(RANGES.get(1));
    private final Slider slider = new Slider(0, 1, 1);
    private final Pane recorded = Widgets.styled(new Pane(), "recorded");
    private final Label time = Widgets.fixed("", "strong");
    private final Label source = Widgets.label("", "fine");
    private final SerialTask reading;

    /** A time that was not recorded asks sacct, so the map follows only once the slider rests. */
    private final PauseTransition rest = new PauseTransition(javafx.util.Duration.millis(150));

    private Instant end = Instant.EPOCH;

    TimeBar(ViewState state, UiServices ui) {
        super(12);
        this.state = state;
        this.ui = ui;
        reading = new SerialTask(ui.connection().tasks(), this::read);
        setId("time-bar");
        getStyleClass().addAll("banner", "note", "middle");
        slider.setAccessibleText("Time");
        slider.setBlockIncrement(1.0 / 288);
        VBox texts = new VBox(time, source);
        texts.setMinWidth(290);
        texts.setMaxWidth(290);
        getChildren()
                .addAll(
                        texts,
                        Widgets.growing(new VBox(2, slider, recorded)),
                        Widgets.segments(RANGES, Times::span, range),
                        Widgets.button("Back to now", this::close));
        rest.setOnFinished(event -> read());
        onChange(
                () -> {
                    time.setText("The past, read-only: " + Times.clock(chosen(), end));
                    rest.playFromStart();
                },
                slider.valueProperty(),
                range);
        onChange(this::showRecorded, range);
        follow(this::close, state.page, ui.connection().sessionProperty());
        ui.actions()
                .define(ActionId.REWIND, "View", "Rewind the map, or go back to now")
                .key("P")
                .when(() -> ui.connection().profile().kind() != Profile.Kind.FILES)
                .does(() -> {
                    if (isVisible()) {
                        close();
                    } else {
                        open();
                    }
                });
    }

    private Instant chosen() {
        return end.minusSeconds(Math.round((1 - slider.getValue()) * range.get().toSeconds()));
    }

    private void open() {
        state.page.set(PageId.MAP);
        ui.connection().ifRead((session, cluster) -> {
            end = cluster.readAt();
            slider.setValue(1);
            time.setText("Move the slider to go back in time.");
            source.setText("The strip under it marks what was recorded.");
            rest.stop();
            Widgets.show(this, true);
            slider.requestFocus();
            showRecorded();
        });
    }

    private void close() {
        Widgets.show(this, false);
        ui.connection().pastProperty().set(Optional.empty());
    }

    private void showRecorded() {
        Period shown = new Period(end.minus(range.get()), end);
        ui.connection()
                .session()
                .ifPresent(session -> ui.background()
                        .run(
                                session.past()::spans,
                                spans -> recorded.getChildren()
                                        .setAll(spans.stream()
                                                .flatMap(span -> span.within(shown).stream())
                                                .map(span -> Tracks.place(
                                                        Widgets.styled(new Region(), "span"), recorded, span, shown))
                                                .toList())));
    }

    private void read() {
        if (reading.deferIfBusy() || !isVisible()) {
            return;
        }
        Instant at = chosen();
        ui.connection()
                .session()
                .ifPresent(session -> reading.run(
                        () -> session.past().at(at),
                        moment -> {
                            if (isVisible()) {
                                source.setText(
                                        switch (moment.source()) {
                                            case RECORD -> "As it was recorded.";
                                            case ACCOUNTING -> "Not recorded. sacct gives only each node's jobs.";
                                            case NONE -> "Not recorded, and sacct cannot tell.";
                                        });
                                source.setTooltip(new Tooltip(moment.sentence()));
                                ui.connection().pastProperty().set(Optional.of(moment));
                            }
                        },
                        message -> {
                            close();
                            ui.notices().warn(message);
                        }));
    }
}
