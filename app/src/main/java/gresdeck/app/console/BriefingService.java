package gresdeck.app.console;

import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.doctor.Report;
import gresdeck.model.notice.Briefing;
import gresdeck.model.notice.Overnight;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Schedule;
import gresdeck.model.place.WaitCause;
import gresdeck.model.plan.JournalView;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gathers the answers to the morning's questions. Calls block. */
public final class BriefingService {
    /** slurmdbd is asked no more often than this for what happened overnight. */
    private static final Duration OVERNIGHT_HOLDS_FOR = Duration.ofMinutes(10);

    private record Causes(Instant readAt, Map<Long, WaitCause> byJob) {}

    private final Session session;
    private @Nullable Overnight overnight;
    private @Nullable List<String> moved;
    private @Nullable Causes causes;

    BriefingService(Session session) {
        this.session = session;
    }

    /** The cluster has the obstacles that scans have found. No node is read. */
    public synchronized Briefing of(
            Cluster cluster, JournalView history, Optional<Report> doctor, Optional<Instant> lastLook, Instant now) {
        return Briefing.of(
                cluster,
                session.status(cluster, history, doctor, now),
                history,
                doctor,
                causes(cluster),
                overnight(cluster, history, lastLook));
    }

    private Map<Long, WaitCause> causes(Cluster cluster) {
        if (causes == null || !causes.readAt().equals(cluster.readAt())) {
            Pool pool = session.config().queuePool(cluster);
            causes = new Causes(
                    cluster.readAt(),
                    WaitCause.ofQueue(
                            pool,
                            Schedule.neverStarting(
                                    pool,
                                    cluster.jobs().stream()
                                            .filter(Job::isPending)
                                            .toList())));
        }
        return causes.byJob();
    }

    private Briefing.Section overnight(Cluster cluster, JournalView history, Optional<Instant> lastLook) {
        if (session.profile().kind() == Profile.Kind.FILES) {
            return new Briefing.Section(Briefing.Topic.OVERNIGHT, "not in saved output", List.of());
        }
        if (overnight == null
                || overnight.period().until().plus(OVERNIGHT_HOLDS_FOR).isBefore(cluster.slurmTime())) {
            overnight = Overnight.read(session.reader()::ask, cluster.slurmTime(), lastLook);
            moved = null;
        }
        Instant from = overnight.period().from();
        return overnight.section(history, session.records().since(from), () -> moved(from, cluster));
    }

    /** It decodes a whole recorded state, so it is kept for as long as slurmdbd's answer. */
    private List<String> moved(Instant from, Cluster cluster) {
        if (moved == null) {
            moved = session.past().changesSince(from, cluster);
        }
        return moved;
    }
}
