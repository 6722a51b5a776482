package gresdeck.app.ui;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.Link;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.History;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.StringProperty;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** What stands above or in place of a screen: the demo's label, a failure with the age of the data, or the wait for a first reading. */
final class StatusLayer {
    final VBox banners = new VBox();
    final StackPane cover = Widgets.styled(new StackPane(), "cover");

    private final Workspace workspace;
    private final Label waited = Widgets.label("", "muted");
    private final Label failureText = Widgets.growing(Widgets.paragraph(""));

    StatusLayer(Workspace workspace, StringProperty filterProblem) {
        this.workspace = workspace;
        failureText.setId("failure");
        HBox demo = banner(
                "note",
                Widgets.growing(
                        Widgets.paragraph("This is a demo cluster. Everything in it is made up, so try anything.")),
                Widgets.button("Connect to your cluster…", () -> workspace.actions.run("connect")));
        HBox failure = banner("bad", failureText, Widgets.button("Try now", workspace.link::refresh));
        Label problem = Widgets.paragraph("", "banner", "warning");
        problem.textProperty().bind(filterProblem);
        VBox waiting = new VBox();
        VBox recovery = new VBox();
        banners.getChildren().addAll(demo, failure, recovery, problem, waiting);
        Workspace.follow(
                () -> recovery.getChildren().setAll(recovery().stream().toList()),
                workspace.link.history(),
                workspace.link.failure());
        Workspace.follow(
                () -> waiting.getChildren().setAll(waitingChanges()),
                workspace.link.history(),
                workspace.link.cluster());
        Workspace.follow(() -> Widgets.show(problem, !filterProblem.get().isEmpty()), filterProblem);
        Workspace.follow(
                () -> {
                    Widgets.show(demo, workspace.link.profile().get().kind() == Profile.Kind.DEMO);

                    showCover();
                },
                workspace.link.profile(),
                workspace.link.cluster(),
                workspace.link.failure());
        Workspace.follow(
                () -> {
                    Widgets.show(
                            failure,
                            workspace.cluster().isPresent()
                                    && (workspace.link.failure().get().isPresent()
                                            || workspace.link.isOld(workspace.now.get())));
                    showAge();
                },
                workspace.now,
                workspace.link.failure(),
                workspace.link.cluster());
    }

    private static HBox banner(String tone, Label text, Button... buttons) {
        HBox banner = Widgets.styled(Widgets.row(12, text), "banner", tone);
        Stream.of(buttons).forEach(button -> banner.getChildren().add(Widgets.styled(button, Styles.SMALL)));
        return banner;
    }

    /** Without slurmctld there may be no Journal screen, and an unfinished rollout is the likely cause. */
    private Optional<HBox> recovery() {
        return workspace
                .link
                .history()
                .get()
                .lastOpen()
                .filter(entry -> entry.changesConfig()
                        && entry.status() != JournalEntry.Status.RUNNING
                        && workspace
                                .link
                                .failure()
                                .get()
                                .filter(Link.Failure::controllerIsSilent)
                                .isPresent())
                .map(entry -> banner(
                        "warning",
                        Widgets.growing(Widgets.paragraph("This change is not finished: "
                                + Words.shortened(Words.printable(entry.title()), 100)
                                + ". If slurmctld has stopped, finishing or undoing it starts slurmctld again.")),
                        Widgets.button("recover-finish", "Finish…", () -> ReviewDialog.finish(workspace, entry)),
                        Widgets.button("recover-undo", "Undo…", () -> ReviewDialog.undo(workspace, entry))));
    }

    /** A change that waits for jobs never goes on by itself. */
    private List<HBox> waitingChanges() {
        History history = workspace.link.history().get();
        return workspace.cluster().stream()
                .flatMap(cluster -> history.entries().stream()
                        .filter(entry -> entry.status() == JournalEntry.Status.WAITING && history.isOpen(entry))
                        .limit(3)
                        .map(entry -> {
                            Occupancy holders = Occupancy.ofGpus(cluster, entry.awaitedNodes());
                            Label text = Widgets.growing(
                                    Widgets.paragraph(Words.shortened(Words.printable(entry.title()), 100)
                                            + (holders.isEmpty()
                                                    ? ": the GPUs are idle, so it can be applied now."
                                                    : ": waits for " + holders.names() + ". "
                                                            + holders.summary(cluster.readAt()) + ".")));
                            HBox banner = holders.isEmpty()
                                    ? banner(
                                            "good",
                                            text,
                                            Widgets.button("Apply…", () -> ReviewDialog.finish(workspace, entry)))
                                    : banner(
                                            "warning",
                                            text,
                                            Widgets.button("Give up…", () -> ReviewDialog.undo(workspace, entry)));
                            banner.setId("waiting-change");
                            return banner;
                        }))
                .toList();
    }

    private void showAge() {
        Instant now = workspace.now.get();
        workspace
                .cluster()
                .ifPresent(cluster -> failureText.setText("What you see is "
                        + Times.span(Duration.between(cluster.readAt(), now)) + " old. "
                        + workspace
                                .link
                                .failure()
                                .get()
                                .map(failure -> failure.message()
                                        + (failure.nextTry() == null
                                                ? ""
                                                : failure.nextTry().isAfter(now)
                                                        ? " · Next try in "
                                                                + Times.span(Duration.between(now, failure.nextTry()))
                                                                + "."
                                                        : " · Trying again…"))
                                .orElse("A new reading is awaited.")));
    }

    private void showCover() {
        String name = Words.printable(workspace.link.profile().get().name());
        cover.setVisible(workspace.cluster().isEmpty());
        if (workspace.cluster().isPresent()) {
            cover.getChildren().clear();
            return;
        }
        Actions actions = workspace.actions;
        cover.getChildren()
                .setAll(workspace
                        .link
                        .failure()
                        .get()
                        .map(failure -> Widgets.placeholder(
                                "Cannot read " + name,
                                failure.message(),
                                actions.button("refresh", "Try again"),
                                actions.button("edit-profile", "Edit or test the connection…"),
                                actions.button("demo", "Open the demo")))
                        .orElseGet(() -> Widgets.placeholder(
                                "Reading " + name + "…",
                                "Asking Slurm for its nodes and jobs.",
                                waited(),
                                Widgets.button("Cancel", workspace.link::cancel))));
    }

    /** Seconds and not a spinner, which would take a software renderer's time from the first reading. */
    private Label waited() {
        Instant since = Instant.now();
        waited.textProperty()
                .bind(workspace.now.map(
                        now -> Times.span(Duration.between(since, now).abs()) + " so far"));
        return waited;
    }
}
