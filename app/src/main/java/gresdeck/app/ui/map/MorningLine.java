package gresdeck.app.ui.map;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import gresdeck.app.console.GpuWatch;
import gresdeck.app.console.Session;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.app.ui.widgets.Icons;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.Report;
import gresdeck.model.notice.Notice;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;

/** One line above the map that says what needs the admin, and what has changed since they last looked. */
final class MorningLine extends HBox {
    private final ViewState state;
    private final UiServices ui;
    private final NodeHealth health;
    private final SerialTask task;
    private final HBox items = Widgets.row(16);
    private final Hyperlink since;
    private String lastLook = "";
    private List<Object> shown = List.of();

    MorningLine(ViewState state, UiServices ui, NodeHealth health) {
        super(16);
        this.state = state;
        this.ui = ui;
        this.health = health;
        task = new SerialTask(ui.background(), this::update);
        setId("morning");
        getStyleClass().addAll("banner", "plain", "middle");
        since = Widgets.link("", () -> state.screen.set(ScreenId.JOURNAL));
        since.visibleProperty().bind(since.textProperty().isNotEmpty());
        since.accessibleTextProperty().bind(since.textProperty().concat(" Open the journal."));
        Hyperlink demo = Widgets.styled(
                Widgets.link(
                        "This demo is made up. Connect to your cluster…",
                        () -> ui.actions().run("connect")),
                "more");
        demo.setMinWidth(Region.USE_PREF_SIZE);
        getChildren().addAll(items, since, Widgets.spacer(), demo);
        ClusterConnection connection = ui.connection();
        follow(
                () -> {
                    Widgets.show(demo, connection.profile().kind() == Profile.Kind.DEMO);
                    since.setText("");
                },
                connection.profileProperty());
        // It keeps its room, so that the time slider below it does not move under the pointer.
        follow(() -> setVisible(!state.isPast.get()), state.isPast);
        ui.preferences()
                .keep(
                        "last-look",
                        text -> lastLook = text,
                        () -> connection
                                .cluster()
                                .map(cluster -> cluster.readAt().getEpochSecond() / 60 + " "
                                        + connection.profile().name())
                                .orElse(lastLook));
        connection.clusterProperty().subscribe((before, after) -> {
            if (before.isEmpty()) {
                connection.ifRead(this::showChanges);
            }
        });
        onChange(this::update, connection.clusterProperty(), connection.historyProperty(), health.doctor().report);
    }

    private void showChanges(Session session, Cluster cluster) {
        if (lastLook.matches("\\d{1,12} " + Pattern.quote(session.profile().name()))
                && session.profile().kind() != Profile.Kind.FILES) {
            Instant then = Instant.ofEpochSecond(60 * Long.parseLong(lastLook.replaceFirst(" .*", "")) + 59);
            ui.background()
                    .run(
                            () -> session.past().changesSince(then, cluster),
                            changes -> since.setText(
                                    changes.isEmpty() || !ui.connection().isCurrent(session)
                                            ? ""
                                            : "Since " + Times.clock(then, cluster.readAt()) + ": "
                                                    + Words.printable(String.join(", ", changes))),
                            message -> {});
        }
    }

    private void update() {
        if (task.deferIfBusy()) {
            return;
        }
        JournalView history = ui.connection().history();
        List<Diagnosis> findings =
                health.doctor().report.get().map(Report::findings).orElse(List.of());
        ui.connection()
                .ifRead((session, cluster) -> task.run(
                        () -> Notice.in(cluster, history, findings),
                        notices -> show(
                                notices,
                                session.gpus().isAvailable()
                                        ? cluster.nodes().stream()
                                                .filter(node -> GpuWatch.isReadable(node)
                                                        && session.gpus()
                                                                .latest(node.name())
                                                                .isEmpty())
                                                .count()
                                        : 0,
                                cluster.notes().size(),
                                session.recorder().problem()),
                        ui.notices()::warn));
    }

    private void show(List<Notice> notices, long unread, int notes, String recordingProblem) {
        if (shown.equals(List.of(notices, unread, notes, recordingProblem))) {
            return;
        }
        shown = List.of(notices, unread, notes, recordingProblem);
        items.getChildren().clear();
        notices.stream()
                .collect(groupingBy(Notice::kind, TreeMap::new, toList()))
                .forEach((kind, found) -> {
                    Hyperlink link = switch (kind) {
                        case SICK_CARD ->
                            item(
                                    Feather.ALERT_TRIANGLE,
                                    Words.count(found.size(), "faulty GPU"),
                                    "bad",
                                    () -> showFinding(found));
                        case NODE_DOWN ->
                            item(
                                    Feather.X_OCTAGON,
                                    Words.count(found.size(), "node") + " down",
                                    "bad",
                                    () -> select(found));
                        case PAUSED_CAMPAIGN ->
                            item(
                                    Feather.PAUSE_CIRCLE,
                                    Words.count(found.size(), "paused campaign"),
                                    "bad",
                                    () -> ui.actions().run("show-campaigns"));
                        case EMPTIED_NODE ->
                            item(
                                    Feather.CHECK_CIRCLE,
                                    Words.count(found.size(), "drained node") + " empty",
                                    "good",
                                    () -> select(found));
                        case IDLE_ALLOCATION ->
                            item(
                                    Feather.MOON,
                                    Words.count(found.size(), "idle allocation"),
                                    "warning",
                                    () -> showFinding(found));
                    };
                    link.setTooltip(new Tooltip(found.stream()
                            .limit(8)
                            .map(notice -> Widgets.clip(notice.text(), 160))
                            .collect(joining("\n"))));
                });
        if (notices.isEmpty()) {
            items.getChildren().add(Widgets.fixed("Nothing that was read needs you.", "muted"));
        }
        if (unread > 0) {
            item(
                    Feather.EYE,
                    "Check the GPUs of " + Words.count(unread, "unread node") + "…",
                    "note",
                    () -> health.readings().scanAll(false));
        }
        if (notes > 0) {
            item(Feather.INFO, Words.count(notes, "note") + " on the data", "warning", () -> {
                state.selection.set(Selection.NONE);
                ui.actions().run("inspector");
            });
        }
        if (!recordingProblem.isEmpty()) {
            item(Feather.DATABASE, "Not recording", "bad", () -> ui.notices().warn(recordingProblem));
        }
    }

    /** The Doctor opens at the selected nodes' worst finding. */
    private void showFinding(List<Notice> notices) {
        state.select(notices.get(0).scannedNodes());
        state.screen.set(ScreenId.DOCTOR);
    }

    private void select(List<Notice> notices) {
        state.select(notices.stream()
                .map(notice -> notice.key().replaceFirst("^\\w+ ", ""))
                .toList());
        ui.actions().run("show-on-map");
    }

    private Hyperlink item(Feather icon, String text, String tone, Runnable action) {
        Hyperlink link = Widgets.styled(Widgets.link(text, action), tone, "need");
        link.setGraphic(Icons.of(icon));
        link.setMinWidth(Region.USE_PREF_SIZE);
        items.getChildren().add(link);
        return link;
    }
}
