package gresdeck.app.ui.map;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import gresdeck.app.console.Session;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.app.ui.widgets.Icons;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.doctor.Report;
import gresdeck.model.fact.Assessment;
import gresdeck.model.notice.Notice;
import gresdeck.model.notice.Status;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** One line above the map that says what needs the admin, and what has changed since they last looked. */
final class StatusLine extends HBox {
    private final ViewState state;
    private final UiServices ui;
    private final NodeHealth health;
    private final SerialTask task;
    private final FlowPane items = new FlowPane(16, 2);
    private final Hyperlink since;
    private String lastLook = "";
    private @Nullable Content shown;

    private record Content(List<Notice> notices, List<String> unchecked, String recordingProblem) {}

    StatusLine(ViewState state, UiServices ui, NodeHealth health) {
        super(16);
        this.state = state;
        this.ui = ui;
        this.health = health;
        task = new SerialTask(ui.connection().tasks(), this::update);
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
        getChildren().addAll(Widgets.growing(items), since, demo);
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
        onChange(
                this::update,
                connection.clusterProperty(),
                connection.historyProperty(),
                connection.failureProperty(),
                health.doctor().report);
        // Readings also go out of date while nothing arrives.
        state.now.subscribe(now -> {
            if (now.getEpochSecond() % 15 == 0) {
                update();
            }
        });
    }

    private void showChanges(Session session, Cluster cluster) {
        if (lastLook.matches("\\d{1,12} " + Pattern.quote(session.profile().name()))
                && session.profile().kind() != Profile.Kind.FILES) {
            Instant then = Instant.ofEpochSecond(60 * Long.parseLong(lastLook.replaceFirst(" .*", "")) + 59);
            ui.connection()
                    .tasks()
                    .run(
                            () -> session.past().changesSince(then, cluster),
                            changes -> since.setText(
                                    changes.isEmpty()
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
        Optional<Report> report = health.doctor().report.get();
        Instant now = state.now.get();
        ui.connection()
                .ifRead((session, cluster) -> task.run(
                        () -> session.status(cluster, history, report, now),
                        status -> show(status, session.recorder().problem()),
                        ui.notices()::warn));
    }

    private void show(Status status, String recordingProblem) {
        Assessment verdict = status.assessment();
        Content content = new Content(status.notices(), verdict.unchecked(), recordingProblem);
        if (content.equals(shown)) {
            return;
        }
        shown = content;
        items.getChildren().clear();
        status.notices().stream()
                .collect(groupingBy(Notice::kind, TreeMap::new, toList()))
                .forEach(this::showKind);
        if (verdict.isClear()) {
            items.getChildren().add(Widgets.fixed("Nothing needs you.", "muted"));
        }
        if (!verdict.unchecked().isEmpty()) {
            item(Feather.EYE_OFF, "Not all checked", "warning", () -> showUnchecked(verdict.unchecked()))
                    .setTooltip(firstOf(verdict.unchecked()));
        }
        if (!recordingProblem.isEmpty()) {
            item(Feather.DATABASE, "Not recording", "bad", () -> ui.notices().warn(recordingProblem));
        }
    }

    private void showKind(Notice.Kind kind, List<Notice> found) {
        Function<String, String> count = noun -> Words.count(found.size(), noun);
        Runnable finding = () -> showFinding(found);
        Hyperlink link = switch (kind) {
            case NOT_WATCHING, SICK_CARD -> item(Feather.ALERT_TRIANGLE, count.apply("faulty GPU"), "bad", finding);
            case NO_FABRIC -> item(Feather.SHARE_2, count.apply("fabric") + " down", "bad", finding);
            case PORT_FAULT -> item(Feather.WIFI_OFF, count.apply("port fault"), "bad", finding);
            case NODE_DOWN -> item(Feather.X_OCTAGON, count.apply("node") + " down", "bad", () -> select(found));
            case PAUSED_CAMPAIGN ->
                item(
                        Feather.PAUSE_CIRCLE,
                        count.apply("paused campaign"),
                        "bad",
                        () -> ui.actions().run("show-campaigns"));
            case STOPPED_CHANGE ->
                item(
                        Feather.PAUSE_CIRCLE,
                        count.apply("stopped change"),
                        "bad",
                        () -> state.screen.set(ScreenId.JOURNAL));
            case MINOR_FAULT -> item(Feather.ALERT_CIRCLE, count.apply("minor fault"), "warning", finding);
            case IDLE_ALLOCATION -> item(Feather.MOON, count.apply("idle allocation"), "warning", finding);
            case EMPTIED_NODE ->
                item(Feather.TOOL, count.apply("drained node") + " empty", "note", () -> select(found));
        };
        link.setTooltip(firstOf(found.stream().map(Notice::text).toList()));
    }

    private static Tooltip firstOf(List<String> lines) {
        return new Tooltip(
                lines.stream().limit(8).map(line -> Widgets.clip(line, 160)).collect(joining("\n")));
    }

    private void showUnchecked(List<String> gaps) {
        TextPane body = new TextPane(0);
        gaps.stream().limit(60).forEach(gap -> body.addText(Words.printable(Words.shortened(gap, 600))));
        Sheet sheet = new Sheet("Not checked", 720, body);
        sheet.setButtons("Close");
        ui.dialogs().show(sheet);
    }

    /** The Doctor opens at the selected nodes' worst finding. */
    private void showFinding(List<Notice> notices) {
        state.select(notices.get(0).scannedNodes());
        state.screen.set(ScreenId.DOCTOR);
    }

    private void select(List<Notice> notices) {
        state.select(notices.stream().flatMap(notice -> notice.nodes().stream()).toList());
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
