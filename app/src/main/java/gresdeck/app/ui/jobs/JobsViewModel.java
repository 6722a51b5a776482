package gresdeck.app.ui.jobs;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.DerivedReading;
import gresdeck.app.ui.state.DoctorViewModel;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.model.change.campaign.CampaignTimeline;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Schedule;
import gresdeck.model.place.WaitCause;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;

/** What the tables of jobs, the schedule and the inspector know about jobs beyond Slurm's records. */
public final class JobsViewModel {
    /** The schedule, with its rows and each job's cause by job id. */
    public record Outlook(
            Schedule schedule,
            Map<Long, Schedule.Row> starts,
            Map<Long, WaitCause> causes,
            List<CampaignTimeline> campaigns) {}

    final DerivedReading<Outlook> outlook;

    /** The kind of cause that the queue is narrowed to. */
    public final ObjectProperty<Optional<WaitCause.Kind>> cause = new SimpleObjectProperty<>(Optional.empty());

    /** Whether the table of running jobs shows only those with idle GPUs. */
    public final BooleanProperty onlyIdle = new SimpleBooleanProperty();

    final CardReadings readings;
    final DoctorViewModel doctor;
    private final ViewState state;
    private List<Job> selectedRows = List.of();

    public JobsViewModel(ClusterConnection connection, ViewState state, CardReadings readings, DoctorViewModel doctor) {
        this.state = state;
        this.readings = readings;
        this.doctor = doctor;
        outlook = new DerivedReading<>(connection, (session, cluster) -> {
            Pool pool = session.config().queuePool(cluster);
            Schedule schedule = Schedule.of(pool);
            return new Outlook(
                    schedule,
                    schedule.rows().stream().collect(toMap(row -> row.job().id(), row -> row, (first, again) -> first)),
                    WaitCause.ofQueue(
                            pool,
                            schedule.rows().stream()
                                    .filter(row -> row.outcome() == Schedule.Outcome.NEVER)
                                    .toList()),
                    session.campaigns(cluster, schedule.runs()));
        });
        follow(() -> outlook.setWanted(Set.of(PageId.QUEUE, PageId.SCHEDULE).contains(state.page.get())), state.page);
        onChange(
                () -> {
                    cause.set(Optional.empty());
                    onlyIdle.set(false);
                },
                connection.sessionProperty());
    }

    Optional<Schedule.Row> startOf(Job job) {
        return outlook.value.get().map(known -> known.starts().get(job.id()));
    }

    Optional<WaitCause> causeOf(Job job) {
        return outlook.value.get().map(known -> known.causes().get(job.id()));
    }

    private Stream<Job> matching() {
        return state.cluster().stream()
                .flatMap(cluster ->
                        cluster.jobs().stream().filter(job -> state.filter.get().matches(cluster, job)));
    }

    /** In priority order. */
    List<Job> queue() {
        return matching()
                .filter(job -> job.isPending()
                        && (cause.get().isEmpty()
                                || causeOf(job).map(WaitCause::kind).equals(cause.get())))
                .sorted(Comparator.comparingLong(Job::priority).reversed().thenComparingLong(Job::id))
                .toList();
    }

    /** How many of the jobs that pass the filter each kind of cause has. */
    Map<WaitCause.Kind, Long> causes() {
        return matching()
                .flatMap(job -> causeOf(job).stream())
                .collect(groupingBy(WaitCause::kind, TreeMap::new, counting()));
    }

    /** Those on the nodes, or on any if none is given. The jobs with most idle GPUs come first. */
    List<Job> running(Set<String> nodes) {
        return matching()
                .filter(job -> job.isOnNodes()
                        && (nodes.isEmpty() || job.nodes().stream().anyMatch(nodes::contains))
                        && (!onlyIdle.get() || idleGpus(job) > 0))
                .sorted(Comparator.comparingInt(job -> -idleGpus(job)))
                .toList();
    }

    public int idleGpus(Job job) {
        return state.isPast.get()
                ? 0
                : doctor.idleFinding(job.id()).map(Diagnosis::cost).orElse(0);
    }

    /** The mean of its GPUs' latest loads, in percent. Empty unless each has a fresh reading. */
    public OptionalDouble load(Job job) {
        List<OptionalDouble> loads = state.cluster().stream()
                .flatMap(cluster -> cluster.holdings(job).stream())
                .map(held -> readings.of(held.node().name())
                        .filter(scan -> held.shares() == 0
                                && !state.isPast.get()
                                && scan.at().plus(NodeScan.HOLDS_FOR).isAfter(state.now.get())
                                && scan.at()
                                        .isAfter(requireNonNullElse(job.timing().start(), Instant.MAX)))
                        .map(scan -> scan.gpu(held.gpu().index()).metric(Metric.LOAD))
                        .orElse(OptionalDouble.empty()))
                .toList();
        return loads.contains(OptionalDouble.empty())
                ? OptionalDouble.empty()
                : loads.stream().mapToDouble(OptionalDouble::getAsDouble).average();
    }

    void selectRows(List<Job> rows) {
        selectedRows = rows;
    }

    /** The selected rows of a table of jobs. Elsewhere, the selected job or the jobs on the selected GPU. */
    List<Job> chosen() {
        if ((state.page.get() == PageId.QUEUE || state.page.get() == PageId.RUNNING)
                && (!selectedRows.isEmpty() || state.selectedJob().isEmpty())) {
            return selectedRows;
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
}
