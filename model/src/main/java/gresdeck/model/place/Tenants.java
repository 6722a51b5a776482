package gresdeck.model.place;

import gresdeck.model.cluster.Job;
import java.util.ArrayList;
import java.util.List;

/**
 * The visible jobs on a node, and whom they keep out.
 *
 * @param keptFor the user of a job with --exclusive=user; else empty
 * @param keepsBlock whether one has --exclusive=topo
 */
record Tenants(List<Job> jobs, String keptFor, boolean keepsBlock) {
    static final Tenants NONE = new Tenants(List.of(), "", false);

    static Tenants of(List<Job> jobs) {
        String keptFor = "";
        boolean keepsBlock = false;
        for (Job job : jobs) {
            String sharing = job.field("OverSubscribe") + job.field("Exclusive");
            keptFor = sharing.contains("USER") ? job.user() : keptFor;
            keepsBlock |= sharing.contains("TOPO");
        }
        return jobs.isEmpty() ? NONE : new Tenants(jobs, keptFor, keepsBlock);
    }

    Tenants with(Job job) {
        List<Job> more = new ArrayList<>(jobs);
        more.add(job);
        return of(more);
    }

    Tenants without(Job job) {
        List<Job> fewer = new ArrayList<>(jobs);
        fewer.removeIf(one -> one.id() == job.id());
        return of(fewer);
    }

    boolean areAllOf(String user) {
        return !jobs.isEmpty() && jobs.stream().allMatch(job -> job.user().equals(user));
    }
}
