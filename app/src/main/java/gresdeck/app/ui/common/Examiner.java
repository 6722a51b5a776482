package gresdeck.app.ui.common;

import gresdeck.app.console.Checkup;
import gresdeck.app.console.Session;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** Keeps the doctor's report in step with the cluster, for the Doctor screen, the map and the inspector. */
public final class Examiner {
    private static final int SMALL_CLUSTER = 64;
    private static final Duration BETWEEN_EXAMS = Duration.ofSeconds(2);
    private static final Duration FILES_KEEP = Duration.ofMinutes(10);

    public final ObjectProperty<Optional<Report>> report = new SimpleObjectProperty<>(Optional.empty());
    public final StringProperty failure = new SimpleStringProperty("");

    private final Workspace workspace;
    private Map<String, List<Diagnosis>> byNode = Map.of();
    private boolean working;
    private boolean outdated;
    private boolean askNodes;
    private Instant next = Instant.MIN;
    private Instant filesDue = Instant.MIN;

    Examiner(Workspace workspace) {
        this.workspace = workspace;
        workspace.link.session().addListener((property, before, after) -> {
            show(Optional.empty());
            failure.set("");
            askNodes = false;
        });
        workspace.link.cluster().addListener((property, before, after) -> {
            outdated = true;
            // The first map is painted before the doctor takes any time.
            next = before.isEmpty() ? Instant.now().plusSeconds(1) : next;
            filesDue = before.map(Examiner::edition).equals(after.map(Examiner::edition)) ? filesDue : Instant.MIN;
        });
        workspace.link.history().addListener((property, before, after) -> {
            outdated = true;
            filesDue = Instant.MIN;
        });
        workspace.readings.edition.addListener((property, before, after) -> outdated = true);
        workspace.now.addListener((property, before, now) -> examineIfDue());
    }

    /** Changes when slurmctld reads its files, or sees that they were edited. */
    private static String edition(Cluster cluster) {
        return cluster.config().get("HASH_VAL") + cluster.config().get("BOOT_TIME");
    }

    public List<Diagnosis> about(String node) {
        return byNode.getOrDefault(node, List.of());
    }

    /** Reads the files again. The nodes' own copies are compared on a small cluster, or when asked for. */
    public void examineNow(boolean everyNode) {
        askNodes = everyNode
                || workspace
                        .cluster()
                        .filter(cluster -> cluster.nodes().size() <= SMALL_CLUSTER)
                        .isPresent();
        outdated = true;
        next = Instant.MIN;
        filesDue = Instant.MIN;
        examineIfDue();
    }

    private void examineIfDue() {
        Optional<Session> session = workspace.link.session().get();
        if (working
                || !outdated
                || Instant.now().isBefore(next)
                || session.isEmpty()
                || workspace.cluster().isEmpty()
                || workspace.link.failure().get().isPresent()) {
            return;
        }
        Cluster cluster = workspace.cluster().orElseThrow();
        Checkup checkup = session.get().checkup();
        boolean readFiles = Instant.now().isAfter(filesDue);
        boolean everyNode = askNodes;
        filesDue = readFiles ? Instant.now().plus(FILES_KEEP) : filesDue;
        askNodes &= cluster.nodes().size() <= SMALL_CLUSTER;
        working = true;
        outdated = false;
        workspace.background.run(
                () -> {
                    if (readFiles) {
                        checkup.readConfig(cluster, everyNode);
                    }
                    return checkup.examine(cluster);
                },
                fresh -> ended(session, Optional.of(fresh), ""),
                message -> ended(session, report.get(), message));
    }

    private void ended(Optional<Session> session, Optional<Report> fresh, String problem) {
        working = false;
        next = Instant.now().plus(BETWEEN_EXAMS);
        if (session.equals(workspace.link.session().get())) {
            failure.set(problem);
            show(fresh);
        }
    }

    private void show(Optional<Report> fresh) {
        byNode = fresh.map(Report::byNode).orElse(Map.of());
        report.set(fresh);
    }

    public void mute(Diagnosis finding, boolean mute) {
        Optional<Session> session = workspace.link.session().get();
        session.ifPresent(open -> report.get()
                .ifPresent(shown -> workspace.background.run(
                        () -> open.checkup().mute(shown, List.of(finding), mute),
                        fresh -> {
                            if (session.equals(workspace.link.session().get())) {
                                show(Optional.of(fresh));
                            }
                        },
                        workspace.notices::warn)));
    }
}
