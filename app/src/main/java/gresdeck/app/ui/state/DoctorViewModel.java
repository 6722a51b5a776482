package gresdeck.app.ui.state;

import static java.util.stream.Collectors.toMap;

import gresdeck.app.console.DoctorService;
import gresdeck.app.console.Session;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.Report;
import gresdeck.model.query.Filter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;

/** Keeps the doctor's report up to date for the Doctor screen, the map and the inspector. */
public final class DoctorViewModel {
    private static final int SMALL_CLUSTER = 64;
    private static final Duration BETWEEN_RUNS = Duration.ofSeconds(2);
    private static final Duration MAX_FILE_AGE = Duration.ofMinutes(10);

    public final ObjectProperty<Optional<Report>> report = new SimpleObjectProperty<>(Optional.empty());
    public final StringProperty failure = new SimpleStringProperty("");

    private final ClusterConnection connection;

    private final Clock clock;
    private Map<String, List<Diagnosis>> byNode = Map.of();
    private Map<Long, Diagnosis> idleByJob = Map.of();
    private boolean running;
    private boolean outdated;
    private boolean compareNodeFiles;
    private Instant nextRun = Instant.MIN;
    private Instant filesDue = Instant.MIN;

    /** {@code scans} changes whenever a node's cards have been read. */
    public DoctorViewModel(ClusterConnection connection, Clock clock, ObservableValue<?> scans) {
        this.connection = connection;

        this.clock = clock;
        connection.sessionProperty().subscribe((before, after) -> {
            show(Optional.empty());
            failure.set("");
            compareNodeFiles = false;
            running = false;
        });
        connection.clusterProperty().subscribe((before, after) -> {
            // The first run waits, so that the map is painted first.
            nextRun = before.isEmpty() ? clock.instant().plusSeconds(1) : nextRun;
            invalidate(!configVersion(before).equals(configVersion(after)));
        });
        Listeners.onChange(() -> invalidate(true), connection.historyProperty());
        Listeners.onChange(() -> invalidate(false), scans);
    }

    /** Changes when slurmctld reads its files, or sees that they were edited. */
    private static Optional<String> configVersion(Optional<Cluster> cluster) {
        return cluster.map(Cluster::config).map(config -> config.get("HASH_VAL") + config.get("BOOT_TIME"));
    }

    private void invalidate(boolean filesToo) {
        outdated = true;
        filesDue = filesToo ? Instant.MIN : filesDue;
    }

    public Optional<Diagnosis> idleFinding(long job) {
        return Optional.ofNullable(idleByJob.get(job));
    }

    public int idleJobs() {
        return idleByJob.size();
    }

    public List<Diagnosis> about(String node) {
        return byNode.getOrDefault(node, List.of());
    }

    /** The findings about the whole cluster, and those about a node that passes the filter. Idle jobs are listed with the running jobs. */
    public List<Diagnosis> findings(Filter filter, boolean withMuted) {
        List<Node> shown = connection.cluster().map(filter::nodesOf).orElse(List.of());
        Set<String> names = new HashSet<>(NodeTexts.names(shown));
        return report.get().map(withMuted ? Report::all : Report::findings).orElse(List.of()).stream()
                .filter(found -> !found.isIdleAllocation() || muted().contains(found))
                .filter(found -> filter == Filter.NONE
                        || (found.finding().nodes().isEmpty() && found.jobs().isEmpty())
                        || found.finding().nodes().stream().anyMatch(names::contains)
                        || hasMatchingJob(found, filter))
                .toList();
    }

    private boolean hasMatchingJob(Diagnosis found, Filter filter) {
        return connection.cluster().stream()
                .anyMatch(cluster -> found.jobs().stream()
                        .flatMap(id -> cluster.job(id).stream())
                        .anyMatch(job -> filter.matches(cluster, job)));
    }

    public List<Diagnosis> muted() {
        return report.get().map(Report::muted).orElse(List.of());
    }

    /** The rules that lacked some of their data. */
    public List<String> uncheckedRules() {
        return report.get().stream()
                .flatMap(all -> all.unchecked().stream())
                .flatMap(gap -> gap.rules().stream())
                .distinct()
                .toList();
    }

    /** Reads the files again. The nodes' own copies are compared on a small cluster, or with {@code everyNode}. */
    public void examineNow(boolean everyNode) {
        compareNodeFiles = everyNode
                || connection.cluster().filter(DoctorViewModel::isSmall).isPresent();
        nextRun = Instant.MIN;
        invalidate(true);
        tick();
    }

    private static boolean isSmall(Cluster cluster) {
        return cluster.nodes().size() <= SMALL_CLUSTER;
    }

    /** Call it every second. It examines the cluster if something has changed. */
    public void tick() {
        if (outdated
                && !running
                && !clock.instant().isBefore(nextRun)
                && connection.failure().isEmpty()) {
            connection.ifRead(this::examine);
        }
    }

    private void examine(Session session, Cluster cluster) {
        DoctorService doctor = session.doctor();
        boolean readFiles = clock.instant().isAfter(filesDue);
        boolean everyNode = compareNodeFiles;
        filesDue = readFiles ? clock.instant().plus(MAX_FILE_AGE) : filesDue;
        compareNodeFiles &= isSmall(cluster);
        running = true;
        outdated = false;
        connection
                .tasks()
                .run(
                        () -> {
                            if (readFiles) {
                                doctor.readConfig(cluster, everyNode);
                            }
                            return doctor.examine(cluster);
                        },
                        fresh -> ended(Optional.of(fresh), ""),
                        message -> ended(report.get(), message));
    }

    private void ended(Optional<Report> fresh, String problem) {
        running = false;
        nextRun = clock.instant().plus(BETWEEN_RUNS);
        failure.set(problem);
        show(fresh);
    }

    private void show(Optional<Report> fresh) {
        byNode = fresh.map(Report::byNode).orElse(Map.of());
        idleByJob = fresh.stream()
                .flatMap(known -> known.findings().stream())
                .filter(Diagnosis::isIdleAllocation)
                .collect(toMap(found -> found.jobs().get(0), found -> found, (first, again) -> first));
        report.set(fresh);
    }

    public void mute(Diagnosis finding, boolean mute) {
        report.get().ifPresent(shown -> {
            Session session = connection.session().orElseThrow();
            connection
                    .tasks()
                    .run(() -> session.doctor().mute(shown, List.of(finding), mute), fresh -> show(Optional.of(fresh)));
        });
    }
}
