package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.console.AppServices;
import gresdeck.app.ui.config.Staging;
import gresdeck.app.ui.jobs.JobsViewModel;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Exports;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.CardMonitor;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.DoctorViewModel;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.NodeLabeler;
import gresdeck.app.ui.state.Preferences;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.Background;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.app.ui.widgets.Notices;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.past.Moment;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import javafx.application.Platform;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;

/** Creates the objects that the screens share, and connects them. Only the main window uses it. */
final class Workspace {
    final AppServices services;
    final UiServices ui;
    final ViewState state;
    final NodeHealth health;
    final Staging staging;
    final JobsViewModel jobs;
    final ErrorReporter errors;
    private final ObjectProperty<Instant> now;

    Workspace(AppServices services, Dialogs dialogs, Map<String, String> remembered) {
        this.services = services;
        now = new SimpleObjectProperty<>(services.clock().instant());
        Notices notices = new Notices();
        Background background =
                new Background(AppServices.backgroundThreads("work"), Platform::runLater, this::explain, notices::warn);
        ClusterConnection connection = new ClusterConnection(services, background);
        Exports exports = new Exports(background, dialogs, notices);
        ui = new UiServices(
                connection, background, new Actions(), dialogs, notices, exports, new Preferences(remembered));
        errors = new ErrorReporter(ui, services);
        ObjectProperty<Optional<Cluster>> shown = new SimpleObjectProperty<>(Optional.empty());
        follow(
                () -> shown.set(
                        connection.pastProperty().get().map(Moment::cluster).or(connection::cluster)),
                connection.pastProperty(),
                connection.clusterProperty());
        state = new ViewState(shown, now);
        state.isPast.bind(connection.pastProperty().map(Optional::isPresent));

        // However many nodes answer, the screens are updated a few times a second at most.
        Executor delayed = CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Platform::runLater);
        CardReadings readings = new CardReadings(connection, background, services.clock(), delayed);
        DoctorViewModel doctor = new DoctorViewModel(connection, services.clock(), readings.revision);
        health = new NodeHealth(readings, doctor, new CardMonitor(connection, readings));
        onChange(new NodeLabeler(connection, readings, services.clock())::tick, now);
        staging = new Staging(connection);
        jobs = new JobsViewModel(connection, state, readings, doctor);

        onChange(readings::tick, now);
        onChange(doctor::tick, now);
        onChange(() -> Platform.runLater(readings::poll), state.selection);
        onChange(() -> state.selection.set(Selection.NONE), connection.profileProperty());
        ui.preferences().keep("coloring", state.coloring);
        ui.preferences().keep("grouping", state.grouping);
    }

    private String explain(Throwable failure) {
        return errors.explain(failure);
    }

    /** Call it every second. */
    void tick() {
        now.set(services.clock().instant());
    }
}
