package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.betweenClicks;
import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.stream.Collectors.toMap;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.DerivedReading;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.change.config.AwaitFiles;
import gresdeck.model.change.mig.MigProcedure;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** The banners above a screen, and the cover that replaces it until the first reading. */
final class StatusLayer {
    final VBox banners = new VBox();
    final StackPane cover = Widgets.styled(new StackPane(), "cover");

    private final ViewState state;
    private final UiServices ui;
    private final ClusterConnection connection;
    private final Label elapsed = Widgets.label("", "muted");
    private final Label failureText = Widgets.paragraph("");
    private final HBox failure;

    private final TextPane recovery = new TextPane(0);
    private static final int MOST_BANNERS = 3;

    private final TextPane waiting = new TextPane(0);

    /** By entry, what it waits for. Only a look at the hosts' files can tell. */
    private final DerivedReading<Map<String, Optional<String>>> awaitedFiles;

    StatusLayer(ViewState state, UiServices ui) {
        this.state = state;
        this.ui = ui;
        connection = ui.connection();
        awaitedFiles = new DerivedReading<>(
                connection,
                (session, cluster) -> session.changes().history().entries().stream()
                        .filter(StatusLayer::waitsForFiles)
                        .limit(MOST_BANNERS)
                        .collect(toMap(
                                JournalEntry::id, entry -> session.changes().awaited(entry, cluster))));
        follow(
                () -> awaitedFiles.setWanted(waitingEntries().anyMatch(StatusLayer::waitsForFiles)),
                connection.historyProperty());
        failureText.setId("failure");
        failure = banner("bad", failureText, Widgets.button("Try now", connection::refresh));

        Label filterProblem = Widgets.message("banner", "warning");
        filterProblem.textProperty().bind(state.filterProblem);
        banners.getChildren().addAll(failure, recovery, filterProblem, waiting);
        follow(betweenClicks(recovery, this::showRecovery), connection.historyProperty(), connection.failureProperty());
        follow(
                betweenClicks(waiting, this::showWaitingChanges),
                awaitedFiles.value,
                connection.historyProperty(),
                connection.clusterProperty());
        follow(
                betweenClicks(cover, this::showCover),
                connection.profileProperty(),
                connection.clusterProperty(),
                connection.failureProperty());
        follow(this::showAge, state.now, connection.failureProperty(), connection.clusterProperty());
    }

    private static HBox banner(String tone, Label text, Button... buttons) {
        HBox banner = Widgets.styled(Widgets.row(12, Widgets.growing(text)), "banner", tone);
        Stream.of(buttons).forEach(button -> banner.getChildren().add(Widgets.styled(button, Styles.SMALL)));
        return banner;
    }

    /** If slurmctld does not answer, an unfinished rollout is the likely cause, and the journal may not be visible. */
    private void showRecovery() {
        recovery.clear();
        recovery.addAll(connection.history().lastOpen().stream()
                .filter(entry -> entry.changesConfig()
                        && entry.status() != JournalEntry.Status.RUNNING
                        && connection.controllerIsSilent())
                .map(this::recoveryBanner));
    }

    private HBox recoveryBanner(JournalEntry entry) {
        return banner(
                "warning",
                Widgets.paragraph("This change is not finished: " + Widgets.clip(entry.title(), 100)
                        + ". If slurmctld has stopped, finishing or undoing it starts slurmctld again."),
                Widgets.button("recover-finish", "Finish…", () -> ReviewDialog.finish(ui, entry)),
                Widgets.button("recover-undo", "Undo…", () -> ReviewDialog.undo(ui, entry)));
    }

    /** A rollout that waits for jobs to end goes on only when the admin applies it. A repair goes on by itself. */
    private void showWaitingChanges() {
        waiting.clear();
        connection
                .cluster()
                .ifPresent(cluster -> waiting.addAll(waitingEntries().map(entry -> waitingBanner(cluster, entry))));
    }

    private Stream<JournalEntry> waitingEntries() {
        JournalView history = connection.history();
        return history.entries().stream()
                .filter(entry -> entry.status() == JournalEntry.Status.WAITING
                        && history.isOpen(entry)
                        && history.isOwnChange(entry)
                        && Campaign.in(entry).isEmpty())
                .limit(MOST_BANNERS);
    }

    private static boolean waitsForFiles(JournalEntry entry) {
        return entry.status() == JournalEntry.Status.WAITING
                && entry.pausedAt().stream().anyMatch(AwaitFiles.class::isInstance);
    }

    private HBox waitingBanner(Cluster cluster, JournalEntry entry) {
        Optional<String> lostDrain = entry.lostDrain(cluster);
        if (lostDrain.isPresent()) {
            return banner(
                    "bad",
                    Widgets.paragraph(Widgets.clip(entry.title(), 100) + ": " + lostDrain.get()
                            + " The change may wait for ever, since new jobs can start there."),
                    Widgets.button("Drain again…", () -> ReviewDialog.finish(ui, entry, "Drain again")),
                    Widgets.button("Give up…", () -> ReviewDialog.undo(ui, entry)));
        }
        Optional<String> awaited = !waitsForFiles(entry)
                ? entry.awaited(cluster)
                : awaitedFiles.value.get().map(known -> known.get(entry.id())).orElse(Optional.of("the files."));
        boolean isReady = awaited.isEmpty() && !entry.isPart();
        String status = isReady
                ? (waitsForFiles(entry) ? ": the files have arrived" : ": no job is in the way")
                        + ", so it can be applied now."
                : awaited.isEmpty()
                        ? ": "
                                + entry.procedure(MigProcedure.class)
                                        .filter(mig -> mig.next() == MigProcedure.Next.DEPLOY)
                                        .map(mig -> mig.outlook().get(0).summary() + ".")
                                        .orElse("going on…")
                        : ": waits for " + Words.printable(awaited.get());
        Label text = Widgets.paragraph(Widgets.clip(entry.title(), 100) + status);
        HBox banner = isReady
                ? banner("good", text, Widgets.button("Apply…", () -> ReviewDialog.finish(ui, entry)))
                : banner("note", text, Widgets.button("Give up…", () -> ReviewDialog.undo(ui, entry)));
        banner.setId("waiting-change");
        return banner;
    }

    private void showAge() {
        Instant now = state.now.get();
        Widgets.show(failure, state.hasCluster() && (connection.failure().isPresent() || connection.isStale(now)));
        String cause = connection
                .failure()
                .map(last -> last.message() + retryText(last.nextTry(), now))
                .orElse("A new reading is awaited.");
        connection
                .cluster()
                .map(cluster -> Times.span(Duration.between(cluster.readAt(), now)))
                .ifPresent(age -> failureText.setText("What you see is " + age + " old. " + cause));
    }

    private static String retryText(@Nullable Instant nextTry, Instant now) {
        if (nextTry == null) {
            return "";
        }
        return nextTry.isAfter(now)
                ? " · Next try in " + Times.span(Duration.between(now, nextTry)) + "."
                : " · Trying again…";
    }

    private void showCover() {
        String name = Words.printable(connection.profile().name());

        cover.setVisible(!state.hasCluster());
        cover.getChildren().clear();
        if (cover.isVisible()) {
            cover.getChildren().add(connection.failure().isPresent() ? failed(name) : loading(name));
        }
    }

    private VBox failed(String name) {
        Actions actions = ui.actions();
        return Widgets.placeholder(
                "Cannot read " + name,
                connection.failure().orElseThrow().message(),
                actions.button(ActionId.REFRESH, "Try again"),
                actions.button(ActionId.EDIT_PROFILE, "Edit or test the connection…"),
                actions.button(ActionId.DEMO, "Open the demo"));
    }

    /** Counts seconds, because a spinner would take CPU time from the first reading under software rendering. */
    private VBox loading(String name) {
        Instant since = state.now.get();
        elapsed.textProperty()
                .bind(state.now.map(
                        now -> Times.span(Duration.between(since, now).abs()) + " so far"));
        Button cancel = Widgets.button("Cancel", connection::cancel);
        return Widgets.placeholder("Reading " + name + "…", "Asking Slurm for its nodes and jobs.", elapsed, cancel);
    }
}
