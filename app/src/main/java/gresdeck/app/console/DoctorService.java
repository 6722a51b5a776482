package gresdeck.app.console;

import gresdeck.connectors.store.MutedFindings;
import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.Doctor;
import gresdeck.model.doctor.DoctorInput;
import gresdeck.model.doctor.Report;
import gresdeck.model.policy.TypeRequirement;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.text.ExplainedException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the doctor's input. Config files and limits are cached until reloaded. Calls block. */
public final class DoctorService {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(15);

    private final Session session;
    private final Supplier<MutedFindings> muted;
    private DoctorInput.@Nullable Config config;
    private Optional<List<LimitOwner>> limits = Optional.empty();
    private volatile SchedulerFacts scheduler = SchedulerFacts.UNREAD;

    DoctorService(Session session, Supplier<MutedFindings> muted) {
        this.session = session;
        this.muted = muted;
    }

    public synchronized DoctorInput.Config readConfig(Cluster cluster, boolean everyNode) {
        try {
            ConfigReport report = session.config()
                    .reportOn(cluster, session.config().deployment(cluster, everyNode), Optional.empty(), false);
            config = new DoctorInput.Config(
                    Optional.of(report.files()),
                    report.faults(),
                    "",
                    cluster.config().get("JobSubmitPlugins").contains("lua")
                            && session.config()
                                    .submitScript(report.files().main().folder())
                                    .filter(script -> TypeRequirement.isLoadedBy(script.text()))
                                    .isPresent());
        } catch (ExplainedException e) {
            config = DoctorInput.Config.missing(e.getMessage());
        }
        scheduler = session.scheduler();
        limits = session.reader()
                .get(Accounting.QOS, true)
                .flatMap(qos -> session.reader()
                        .get(Accounting.ASSOCIATIONS, true)
                        .map(associations -> Stream.<LimitOwner>concat(associations.stream(), qos.stream())
                                .toList()))
                .value();
        return config;
    }

    /** Uses the latest GPU scans, without rescanning. */
    public Report examine(Cluster cluster) {
        return examine(cluster, DoctorInput.Cards.USUAL_IDLE);
    }

    private synchronized Report examine(Cluster cluster, Duration idleAfter) {
        DoctorInput.Config files = config != null ? config : readConfig(cluster, false);
        return Doctor.examine(new DoctorInput(
                        cluster, files, session.gpus().seen(session.wanted().ifKnown(), idleAfter), limits, scheduler))
                .muting(muted.get().keys());
    }

    /** Rereads everything. With a period, polls the GPUs that long; allocated GPUs that stay unused count as idle. */
    public Report reloadAndExamine(boolean onNodes, Optional<Duration> period) {
        Cluster cluster = session.reader().read();
        readConfig(cluster, onNodes);
        if (!onNodes || !session.gpus().isAvailable()) {
            return examine(cluster);
        }
        session.gpus().scanAll(cluster, () -> true);
        if (period.isPresent()) {
            long looks = Math.max(2, period.get().dividedBy(BETWEEN_LOOKS));
            for (long look = 0; look < Math.min(looks, 100); look++) {
                session.timing().pause(period.get().dividedBy(Math.min(looks, 100)));
                session.gpus().scanAll(cluster, () -> true);
            }
        }
        // Read the queue last, so that it has every job whose processes were seen.
        return examine(session.reader().read(), period.orElse(DoctorInput.Cards.USUAL_IDLE));
    }

    /** An empty list means all partitions. */
    public TypeExport requireTypes(Cluster cluster, List<String> partitions) {
        return new TypeExport(session, cluster, partitions);
    }

    /** Returns the updated report. */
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
