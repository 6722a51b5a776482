package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.DrainedCheck;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Checks that the nodes have no job at all. If it waits, such a job pauses the plan instead of failing it.
 *
 * @param leaving those that leave the cluster. Slurm ends a waiting job that asks for one of them by name
 * @param reasons for those that leave and were out of service, why. An undo drains them with it again
 */
public record RequireNodesIdle(List<String> nodes, List<String> leaving, boolean waits, Map<String, String> reasons)
        implements DrainedCheck {
    @Override
    public String summary() {
        return (waits ? "Wait until" : "Make sure that") + " no job is on " + Hostlist.fold(nodes)
                + (leaving.isEmpty() ? "" : ", or asks for it by name");
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(
                cluster -> Verdict.of(jobsInTheWay(cluster), waits ? Verdict.Status.PAUSE : Verdict.Status.UNCHANGED));
    }

    @Override
    public String jobsInTheWay(Cluster cluster) {
        return awaited(cluster).map("In the way: "::concat).orElse("");
    }

    @Override
    public Optional<String> awaited(Cluster cluster) {
        Occupancy left = Occupancy.of(
                cluster,
                nodes.stream().flatMap(name -> cluster.node(name).stream()).toList());
        if (!left.isEmpty()) {
            return Optional.of(left.names() + ". " + left.summary(cluster.readAt()) + ".");
        }
        List<Job> asking = askingFor(cluster, leaving);
        return asking.isEmpty()
                ? Optional.empty()
                : Optional.of(new Occupancy(asking, false).names()
                        + ", with --nodelist. Cancel it, or change its ReqNodeList.");
    }

    @Override
    public boolean needsItsNodesAlone() {
        return true;
    }

    @Override
    public List<String> nodesConcerned() {
        return nodes;
    }

    static List<Job> askingFor(Cluster cluster, Collection<String> nodes) {
        Set<String> names = Set.copyOf(nodes);
        return cluster.jobs().stream()
                .filter(job -> !names.isEmpty()
                        && job.isPending()
                        && !Collections.disjoint(names, Hostlist.expandOrEmpty(job.field("ReqNodeList"))))
                .toList();
    }
}
