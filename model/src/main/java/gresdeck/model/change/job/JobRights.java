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
        facts.userWithoutSudo()
                .filter(user -> !changes.isEmpty())
                .ifPresent(user -> UserRights.of(user, facts.cluster().config(), facts)
                        .value()
                        .ifPresent(rights -> {
                            List<Job> refused = changes.entrySet().stream()
                                    .filter(change -> !allows(user, rights, change.getKey(), change.getValue()))
                                    .map(Map.Entry::getKey)
                                    .toList();
                            rights.lackOf(UserRights.Level.OPERATOR)
                                    .filter(lack -> !refused.isEmpty())
                                    .ifPresent(lack -> plan.warn(
                                            ConcernKind.NO_RIGHTS,
                                            "Slurm will refuse this for " + new Occupancy(refused, false).names() + ": "
                                                    + UserRights.lacking(user, lack)));
                        }));
    }

    private static boolean allows(String user, UserRights rights, Job job, Needs needs) {
        return (needs == Needs.OWNER && job.user().equals(user))
                || (needs != Needs.OPERATOR
                        && rights.coordinates().contains(job.owner().account()));
    }
}
