package gresdeck.app.ui.maintenance;

import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.reservation.ReservationRequest;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Optional;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The reservations that are in force or still to come. */
final class ReservationsPane extends TextPane {
    private static final int MOST_SHOWN = 100;

    private final ViewState state;
    private final UiServices ui;

    ReservationsPane(ViewState state, UiServices ui) {
        super(10);
        this.state = state;
        this.ui = ui;
        setId("reservations");
        getStyleClass().add("detail");
    }

    void fill() {
        List<Reservation> all = state.cluster()
                .map(cluster -> cluster.context().currentReservations())
                .orElse(List.of());
        replace(ui.actions().button("reserve", "New maintenance reservation…"));
        addAll(all.stream().limit(MOST_SHOWN).map(this::row));
        if (all.isEmpty()) {
            add(Widgets.placeholder(
                    "No reservations",
                    "A maintenance reservation keeps jobs off its nodes from a set time. Until"
                            + " then, they run the jobs that end in time."));
        }
    }

    private HBox row(Reservation reservation) {
        VBox text = new VBox(
                3,
                Widgets.paragraph(reservation.sentence(state.now.get())),
                Widgets.link(Widgets.clip(Hostlist.fold(reservation.nodes()), 120), () -> {
                    state.select(reservation.nodes());
                    ui.actions().run("show-on-map");
                }));
        HBox row = Widgets.styled(Widgets.row(10, Widgets.growing(text)), "panel");
        if (reservation.isMaintenance() && ui.connection().canChange()) {
            row.getChildren()
                    .addAll(
                            Widgets.button(
                                    "Change…",
                                    () -> ReviewDialog.open(
                                            ui,
                                            "Change the reservation " + reservation.name(),
                                            "Change",
                                            new ReservationForm(
                                                    reservation.nodes(), Optional.of(reservation), state.now.get()))),
                            Widgets.button(
                                    "Delete…",
                                    () -> ReviewDialog.open(
                                            ui,
                                            "Delete the reservation " + reservation.name(),
                                            "Delete",
                                            () -> ReservationRequest.deleting(reservation.name()))));
        }
        return row;
    }
}
