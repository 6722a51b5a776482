package gresdeck.model.doctor;

import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.Finding;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.health.CardEvent;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.setting.WantedSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Everything that the doctor may look at.
 *
 * @param limits empty where the accounting database could not be asked
 */
public record DoctorInput(
        Cluster cluster, Config config, Cards cards, Optional<List<LimitOwner>> limits, SchedulerFacts scheduler) {
    public DoctorInput(Cluster cluster, Config config, Cards cards, Optional<List<LimitOwner>> limits) {
        this(cluster, config, cards, limits, SchedulerFacts.UNREAD);
    }

    /**
     * The config files with the check's findings, or else why there are none.
     *
     * @param requiresTypes whether the generated job_submit.lua was seen to be in place
     */
    public record Config(Optional<Deployment> files, List<Finding> faults, String whyMissing, boolean requiresTypes) {
        public static Config missing(String cause) {
            return new Config(Optional.empty(), List.of(), cause, false);
        }
    }

    /**
     * What was read from the nodes' cards.
     *
     * @param wanted empty where the wanted settings could not be read
     * @param idleAfter how long a held GPU must have been seen unused
     * @param events those of the last {@link #RECENT} in the cards' records
     */
    public record Cards(
            Map<String, NodeScan> scans,
            ReadingHistory history,
            Optional<WantedSettings> wanted,
            Duration idleAfter,
            List<CardEvent> events) {
        public static final Duration RECENT = Duration.ofDays(30);
        public static final Duration USUAL_IDLE = Duration.ofMinutes(20);

        public Cards(
                Map<String, NodeScan> scans,
                ReadingHistory history,
                Optional<WantedSettings> wanted,
                Duration idleAfter) {
            this(scans, history, wanted, idleAfter, List.of());
        }
    }
}
