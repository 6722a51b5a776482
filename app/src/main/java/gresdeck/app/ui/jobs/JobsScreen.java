package gresdeck.app.ui.jobs;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.ui.screen.Screen;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.DerivedReading;
import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.job.JobAction;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.place.Schedule;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javafx.beans.InvalidationListener;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The jobs that run, the queue, its schedule, and the limits. */
public final class JobsScreen extends Screen {
    private enum View {
        RUNNING,
        QUEUE,
        SCHEDULE,
        LIMITS;

        boolean isTable() {
            return this == RUNNING || this == QUEUE;
        }
    }

    private final ObjectProperty<View> view = new SimpleObjectProperty<>(View.RUNNING);
    private final JobTable running;
    private final JobTable queue;
    private final CheckBox finished = Widgets.checkBox("Recently finished jobs too", false);
    private final Label count = Widgets.fixed("", "strong");
    private final Button scopeButton = Widgets.small("", () -> narrowTo(Set.of()));
    private Set<String> scope = Set.of();

    public JobsScreen(ViewState state, UiServices ui, Colors colors) {
        super(ScreenId.JOBS, state, ui);
        running = new JobTable(state, ui, false);
        queue = new JobTable(state, ui, true);
        DerivedReading<Schedule> schedule = new DerivedReading<>(
                ui.connection(), (session, cluster) -> session.config().schedule(cluster));
        schedule.value.subscribe(
                made -> queue.setStarts(made.map(Schedule::rows).orElse(List.of())));
        SchedulePane chart = new SchedulePane(state, ui, colors, schedule.value);
        ui.preferences().keepSwitch("finished-jobs", finished.selectedProperty());
        // slurmctld forgets a job after MinJobAge.
        follow(
                () -> finished.setText(state.cluster()
                        .map(cluster -> cluster.config().get("MinJobAge").replaceFirst(" sec$", ""))
                        .filter(seconds -> seconds.matches("[1-9]\\d{0,8}"))
                        .map(seconds -> "Also jobs that ended in the last "
                                + Times.span(Duration.ofSeconds(Long.parseLong(seconds))))
                        .orElse("Recently finished jobs too")),
                state.clusterProperty());
        JobActions.register(ui, this::chosen);
        HBox head = Widgets.styled(
                Widgets.row(
                        14,
                        Widgets.segments(List.of(View.values()), Widgets::title, view),
                        count,
                        scopeButton,
                        Widgets.spacer(),
                        finished),
                "screen-head");
        LimitsPane limits = new LimitsPane(state, ui);
        HBox foot = buttons();
        setContent(
                () -> {
                    if (view.get() == View.LIMITS) {
                        limits.focus();
                    } else if (view.get() == View.SCHEDULE) {
                        chart.focus();
                    } else {
                        table().requestFocus();
                    }
                },
                new VBox(
                        head,
                        Widgets.tall(running),
                        Widgets.tall(queue),
                        Widgets.tall(chart),
                        Widgets.tall(limits),
                        foot));
        follow(
                () -> {
                    Stream.of(running, finished).forEach(part -> Widgets.show(part, view.get() == View.RUNNING));
                    Widgets.show(queue, view.get() == View.QUEUE);
                    Widgets.show(foot, view.get().isTable());
                    Widgets.show(chart, view.get() == View.SCHEDULE);
                    chart.setShowing(isShowing() && view.get() == View.SCHEDULE);
                    schedule.setWanted(isShowing() && (view.get() == View.QUEUE || view.get() == View.SCHEDULE));
                    Widgets.show(limits, view.get() == View.LIMITS);
                    limits.setShowing(isShowing() && view.get() == View.LIMITS);
                },
                view,
                state.screen);
        ui.actions()
                .define("show-limits", "Go to", "Limits of users, accounts and QOS")
                .does(() -> {
                    view.set(View.LIMITS);
                    show();
                    limits.focus();
                });
        ui.actions()
                .define("show-schedule", "Go to", "The schedule: when waiting jobs would start")
                .does(() -> {
                    view.set(View.SCHEDULE);
                    show();
                    chart.focus();
                });
        ui.actions().define("show-queue", "Go to", "The queue of waiting jobs").does(() -> {
            view.set(View.QUEUE);
            show();
            queue.requestFocus();
        });
        ui.actions()
                .define("show-jobs", "Selection", "Show the jobs on the selected nodes")
                .key("J")
                .when(() -> !state.selectedNames().isEmpty())
                .does(() -> {
                    view.set(View.RUNNING);
                    show();
                    narrowTo(state.selectedNames());
                });
        onChange(
                () -> {
                    state.selectedJob()
                            .filter(job -> view.get().isTable())
                            .ifPresent(job -> view.set(job.isPending() ? View.QUEUE : View.RUNNING));
                    narrowTo(state.selection.get().job() == null ? state.selectedNames() : Set.of());
                },
                state.screen);
        follow(this::fill, state.clusterProperty(), state.filter, finished.selectedProperty());
        state.selection.addListener((property, before, after) -> {
            if (after.nodes().isEmpty() && after.job() == null && !scope.isEmpty()) {
                narrowTo(Set.of());
            }
        });
    }

    private HBox buttons() {
        HBox foot = Widgets.paneFoot();
        for (JobAction action : JobActions.OFFERED) {
            Button button = ui.actions().button(JobActions.idOf(action), Widgets.title(action) + "…");
            Runnable update = () -> button.setDisable(
                    !isShowing() || !ui.actions().get(JobActions.idOf(action)).isEnabled());
            Stream.of(running, queue)
                    .forEach(table -> table.getSelectionModel()
                            .getSelectedItems()
                            .addListener((InvalidationListener) changed -> update.run()));
            onChange(update, view, state.screen);
            foot.getChildren().add(button);
        }
        return foot;
    }

    private JobTable table() {
        return view.get() == View.QUEUE ? queue : running;
    }

    /** The selected rows here. On other screens, the selected job or the jobs on the selected GPU. */
    private List<Job> chosen() {
        if (isShowing() && view.get().isTable()) {
            return table().chosen();
        }
        Integer gpu = state.selection.get().gpu();
        return gpu == null
                ? state.selectedJob().stream().toList()
                : state.selectedNodes().stream()
                        .flatMap(node -> node.gpus().stream().skip(gpu).limit(1))
                        .flatMap(one -> one.holders().stream())
                        .map(Gpu.Holder::job)
                        .toList();
    }

    private void narrowTo(Set<String> nodes) {
        scope = nodes;
        fill();
        table().scrollTo(Math.max(0, table().getSelectionModel().getSelectedIndex() - 3));
    }

    /** Does nothing while the screen is hidden, because sorting a large queue is slow. */
    private void fill() {
        if (!isShowing()) {
            return;
        }
        List<Job> jobs = state.cluster()
                .map(cluster -> cluster.jobs().stream()
                        .filter(job -> state.filter.get().matches(cluster, job))
                        .toList())
                .orElse(List.of());
        running.fill(jobs.stream()
                .filter(job -> !job.isPending()
                        && (job.isOnNodes() || finished.isSelected())
                        && (scope.isEmpty() || job.nodes().stream().anyMatch(scope::contains)))
                .toList());
        queue.fill(jobs.stream()
                .filter(Job::isPending)
                .sorted(Comparator.comparingLong(Job::priority).reversed().thenComparingLong(Job::id))
                .toList());
        count.setText(running.getItems().stream().filter(Job::isOnNodes).count() + " running · "
                + queue.getItems().size() + " waiting");
        scopeButton.setText("Running only on " + Words.shortened(Hostlist.fold(scope), 40) + "  ✕");
        Widgets.show(scopeButton, !scope.isEmpty());
        running.setPlaceholder(placeholder("running", !scope.isEmpty()));
        queue.setPlaceholder(placeholder("waiting", false));
    }

    private VBox placeholder(String doing, boolean isNarrowed) {
        if (state.cluster().filter(cluster -> cluster.context().jobsRead()).isEmpty()) {
            return Widgets.placeholder(
                    "Jobs are not known", "The input has no job records. Add the output of 'scontrol -d show job'.");
        }
        return Widgets.placeholder(
                "No jobs",
                isNarrowed || state.filter.get() != Filter.NONE
                        ? "None matches the filter and the selected nodes."
                        : "Nothing is " + doing + ", as far as this login can see.");
    }
}
