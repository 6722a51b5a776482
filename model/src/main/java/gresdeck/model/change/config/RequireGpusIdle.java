package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.DrainedCheck;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Optional;

/** Checks that no job holds a GPU on the nodes. If it waits, such a job pauses the plan instead of failing it. */
public record RequireGpusIdle(List<String> nodes, boolean waits) implements DrainedCheck {
    @Override
    public String summary() {
        return (waits ? "Wait until" : "Make sure that") + " no job holds a GPU on " + Hostlist.fold(nodes);
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(
                cluster -> Verdict.of(jobsInTheWay(cluster), waits ? Verdict.Status.PAUSE : Verdict.Status.UNCHANGED));
    }

    @Override
    public String jobsInTheWay(Cluster cluster) {
        Occupancy holders = Occupancy.ofGpus(cluster, nodes);
        return holders.isEmpty()
                ? ""
                : "GPUs are held by " + holders.names() + ". " + holders.summary(cluster.readAt()) + ".";
    }

    @Override
    public Optional<String> awaited(Cluster cluster) {
        Occupancy holders = Occupancy.ofGpus(cluster, nodes);
        return holders.isEmpty()
                ? Optional.empty()
                : Optional.of(holders.names() + ". " + holders.summary(cluster.readAt()) + ".");
    }
}
