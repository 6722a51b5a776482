package gresdeck.app.ui.maintenance;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.reservation.Audience;
import gresdeck.model.change.reservation.ReservationRequest;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;

/** Asks for a reservation's name, nodes, start and length, and who may use it. */
final class ReservationForm extends FieldForm {
    private final Instant now;
    private final TextField name = Widgets.field("reserve-name", "firmware");
    private final TextField nodes = Widgets.field("reserve-nodes", "gpu[01-16]");
    private final TextField start = Widgets.field("reserve-start", "");
    private final TextField length = Widgets.field("reserve-length", "4h");

    private final TextField users = Widgets.field("reserve-users", "none: it is for maintenance");
    private final TextField accounts = Widgets.field("reserve-accounts", "none");

    ReservationForm(List<String> names, Optional<Reservation> existing, Instant now) {
        this.now = now;
        nodes.setText(Hostlist.fold(names));
        start.setPromptText(LocalDate.ofInstant(now, ZoneId.systemDefault()).plusDays(1) + " 08:00, or now+2h");
        start.setPrefWidth(240);
        length.setPrefWidth(110);
        existing.ifPresent(found -> {
            name.setText(found.name());
            name.setDisable(true);
            start.setText(found.start() == null ? "" : Times.full(found.start()));
            users.setText(found.isMaintenance() ? "" : found.settings().getOrDefault("Users", ""));
            accounts.setText(found.isMaintenance() ? "" : found.settings().getOrDefault("Accounts", ""));
            Stream.of(users, accounts).forEach(field -> field.setDisable(true));
            length.setText(found.settings().getOrDefault("Duration", ""));
        });
        body.add(new HBox(
                12,
                Widgets.captioned("Name", name),
                Widgets.growing(Widgets.captioned("Nodes", nodes)),
                Widgets.captioned("Start", start),
                Widgets.captioned("Duration", length)));
        body.add(new HBox(
                12, Widgets.captioned("For the users", users), Widgets.captioned("For the accounts", accounts)));
        focusFirst(existing.isEmpty() ? name : start);
        watch(
                name.textProperty(),
                nodes.textProperty(),
                start.textProperty(),
                length.textProperty(),
                users.textProperty(),
                accounts.textProperty());
    }

    @Override
    public ChangeRequest request() {
        if (Stream.of(name, start, length).anyMatch(field -> field.getText().isBlank())
                || Hostlist.expand(nodes.getText()).isEmpty()) {
            throw new BadInputException("Give a name, the nodes, a start and a duration.");
        }
        return ReservationRequest.of(
                name.getText().strip(),
                Hostlist.expand(nodes.getText()),
                start.getText(),
                length.getText(),
                Audience.parse(users.getText(), accounts.getText()),
                now);
    }
}
