package gresdeck.model.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.model.setting.GpuOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the journal entry of one part of a procedure holds beside its steps.
 *
 * @param unasked whether a driver ran it, and no admin reviewed it
 * @param accepted the warnings that admins have seen in the reviews so far
 * @param pause why a driver would not run the next part; empty unless this entry only says that
 * @param sharedIn the shared journal in which each further part must be claimed; empty for none
 * @param settings only in the first part
 */
public record Part(
        Procedure procedure,
        boolean unasked,
        List<Concern> accepted,
        String pause,
        String sharedIn,
        @Nullable Settings settings) {

    /**
     * The saved GPU settings of the procedure's nodes, for a driver that does not have this admin's.
     *
     * @param file where they are kept on the head node; empty if they are on the admin's machine
     */
    public record Settings(String file, List<GpuOrder> orders) {}

    public Part {
        requireNonNull(procedure, "a part has no procedure");
        accepted = requireNonNullElse(accepted, List.of());
        pause = requireNonNullElse(pause, "");
        sharedIn = requireNonNullElse(sharedIn, "");
    }

    /** The plan's warnings that no review has shown. Those on jobs name whichever are in the queue, so their kind is enough. */
    public List<Concern> unreviewedIn(Plan plan) {
        boolean knowsOfJobs = accepted.stream().anyMatch(seen -> seen.kind() == ConcernKind.JOBS);
        return plan.warnings().stream()
                .filter(warning -> !warning.isAmong(accepted) && !(knowsOfJobs && warning.kind() == ConcernKind.JOBS))
                .toList();
    }
}
