package gresdeck.model.usage;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The time that one run of a job waited, as sacct has it.
 *
 * @param eligible null if a hold, a dependency or a begin time has not let it wait yet
 * @param end when it started or was cancelled; null while it waits
 * @param wanted the GPUs and shares that it asked for
 * @param got those that it was given
 * @param tasks more than one for the waiting tasks of an array, which share a record
 */
public record Wait(
        long id,
        String label,
        String user,
        String account,
        String partition,
        @Nullable Instant eligible,
        @Nullable Instant end,
        boolean started,
        List<GresItem> wanted,
        List<GresItem> got,
        long tasks) {
    public long gpus() {
        return Run.count(wanted, "gpu");
    }

    /** The one type of GPU among the items; empty if there is none, or several. */
    static String typeIn(List<GresItem> items) {
        String found = "";
        for (GresItem item : items) {
            if (item.isGpu() && item.type() != null) {
                if (!found.isEmpty()) {
                    return "";
                }
                found = item.type();
            }
        }
        return found;
    }

    Job asJob() {
        return Run.asJob(
                id,
                label,
                new Job.Owner(user, account),
                partition,
                "PENDING",
                new Job.Timing(eligible, null, null, null),
                "",
                typeIn(wanted).isEmpty() && started ? got : wanted);
    }
}
