package gresdeck.app.ui.state;

import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.model.doctor.Report;
import gresdeck.model.notice.Briefing;
import gresdeck.model.plan.JournalView;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;

/** Keeps the answers to the morning's questions up to date. */
public final class BriefingViewModel {
    /** Empty until the first one has been made for the open cluster. */
    public final ObjectProperty<Optional<Briefing>> briefing = new SimpleObjectProperty<>(Optional.empty());

    private final ClusterConnection connection;
    private final DoctorViewModel doctor;
    private final ObservableValue<Instant> now;
    private final SerialTask task;

    /** The minute of the last reading, and the profile that it was of. */
    private String lastLook = "";

    public BriefingViewModel(
            ClusterConnection connection,
            DoctorViewModel doctor,
            Preferences preferences,
            ObservableValue<Instant> now) {
        this.connection = connection;
        this.doctor = doctor;
        this.now = now;
        task = new SerialTask(connection.tasks(), this::update);
        preferences.keep(
                "last-look",
                text -> lastLook = text,
                () -> connection
                        .cluster()
                        .map(cluster -> cluster.readAt().getEpochSecond() / 60 + " "
                                + connection.profile().name())
                        .orElse(lastLook));
        Listeners.onChange(() -> briefing.set(Optional.empty()), connection.sessionProperty());
        Listeners.onChange(
                this::update,
                connection.clusterProperty(),
                connection.historyProperty(),
                connection.failureProperty(),
                doctor.report);
        // Readings also go out of date while nothing arrives.
        now.subscribe(time -> {
            if (time.getEpochSecond() % 15 == 0) {
                update();
            }
        });
    }

    private void update() {
        if (task.deferIfBusy()) {
            return;
        }
        JournalView history = connection.history();
        Optional<Report> report = doctor.report.get();
        Instant time = now.getValue();
        Optional<Instant> looked = Optional.of(lastLook)
                .filter(text -> text.matches(
                        "\\d{1,12} " + Pattern.quote(connection.profile().name())))
                .map(text -> Instant.ofEpochSecond(60 * Long.parseLong(text.replaceFirst(" .*", ""))));
        connection.ifRead((session, cluster) -> task.run(
                () -> session.briefing().of(cluster, history, report, looked, time),
                made -> briefing.set(Optional.of(made)),
                connection.tasks()::warn));
    }
}
