package gresdeck.model.change.job;

import gresdeck.model.accounting.UserRights;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Warns of the changes to jobs that Slurm will refuse this login. */
final class JobRights {
    /** The least that Slurm asks for a change. */
    enum Needs {
        OWNER,
        COORDINATOR,
        OPERATOR
    }

    private final Facts facts;
    private final Map<Job, Needs> changes = new LinkedHashMap<>();

    JobRights(Facts facts) {
        this.facts = facts;
    }

    void add(Job job, Needs needs) {
        changes.put(job, needs);
    }

    void warn(PlanBuilder plan) {
        if (changes.isEmpty()) {
            return;
        }
        facts.rightsWithoutSudo().ifPresent(rights -> {
            List<Job> refused = changes.entrySet().stream()
                    .filter(change -> !allows(rights, change.getKey(), change.getValue()))
                    .map(Map.Entry::getKey)
                    .toList();
            rights.whyRefused(UserRights.Level.OPERATOR)
                    .filter(why -> !refused.isEmpty())
                    .ifPresent(why -> plan.warn(
                            ConcernKind.NO_RIGHTS,
                            "Slurm will refuse this for " + new Occupancy(refused, false).names() + ": " + why));
        });
    }

    private static boolean allows(UserRights rights, Job job, Needs needs) {
        return (needs == Needs.OWNER && job.user().equals(rights.user()))
                || (needs != Needs.OPERATOR
                        && rights.coordinates().contains(job.owner().account()));
    }
}
