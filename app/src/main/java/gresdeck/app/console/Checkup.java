package gresdeck.app.console;

import gresdeck.connectors.Threads;
import gresdeck.connectors.store.MutedFindings;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.Doctor;
import gresdeck.model.doctor.Facts;
import gresdeck.model.doctor.GroupLimit;
import gresdeck.model.doctor.Report;
import gresdeck.model.policy.TypeRequirement;
import gresdeck.model.text.ExplainedException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers the facts for the doctor. The files and limits are kept until they are asked for again. Calls block. */
public final class Checkup {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(15);

    private final Session session;
    private final Supplier<MutedFindings> muted;
    private Facts.@Nullable Config config;
    private Optional<List<GroupLimit>> limits = Optional.empty();

    Checkup(Session session, Supplier<MutedFindings> muted) {
        this.session = session;
        this.muted = muted;
    }

    public synchronized Facts.Config readConfig(Cluster cluster, boolean everyNode) {
        try {
            ConfigReport report = ConfigReport.of(cluster, session.deployment(cluster, everyNode), Optional.empty());
            config = new Facts.Config(
                    Optional.of(report.files()),
                    report.faults(),
                    "",
                    cluster.config().get("JobSubmitPlugins").contains("lua")
                            && session.submitScript(report.files().main().folder())
                                    .filter(script -> TypeRequirement.isLoadedBy(script.text()))
                                    .isPresent());
        } catch (ExplainedException e) {
            config = Facts.Config.missing(e.getMessage());
        }
        limits = cluster.config().enforcesLimits() ? session.source().groupLimits(cluster) : Optional.empty();
        return config;
    }

    /** Takes the cards as they were last seen. */
    public Report examine(Cluster cluster) {
        return examine(cluster, Facts.Cards.USUAL_IDLE);
    }

    private synchronized Report examine(Cluster cluster, Duration idleAfter) {
        Facts.Config files = config != null ? config : readConfig(cluster, false);
        return Doctor.examine(new Facts(cluster, files, session.gpus().seen(idleAfter), limits))
                .muting(muted.get().keys());
    }

    /** Reads everything now. Given a period, it watches the cards for that long, and held GPUs that stay unused count as idle. */
    public Report examineAfresh(boolean onNodes, Optional<Duration> period) {
        Cluster cluster = session.read();
        readConfig(cluster, onNodes);
        if (!onNodes || !session.gpus().isAvailable()) {
            return examine(cluster);
        }
        session.gpus().scanAll(cluster, false, () -> true);
        if (period.isPresent()) {
            long looks = Math.max(2, period.get().dividedBy(BETWEEN_LOOKS));
            for (long look = 0; look < Math.min(looks, 100); look++) {
                Threads.pause(period.get().dividedBy(Math.min(looks, 100)));
                session.gpus().scanAll(cluster, false, () -> true);
            }
        }
        // The queue is read last, so that it knows every job whose processes were seen.
        return examine(session.read(), period.orElse(Facts.Cards.USUAL_IDLE));
    }

    /** Returns the report as it then stands. */
    public Report mute(Report report, Collection<Diagnosis> findings, boolean mute) {
        muted.get()
                .set(
                        findings.stream()
                                .flatMap(found -> found.muteKeys().stream())
                                .toList(),
                        mute);
        return report.muting(muted.get().keys());
    }
}
