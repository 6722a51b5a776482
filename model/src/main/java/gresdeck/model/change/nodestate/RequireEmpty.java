package gresdeck.model.change.nodestate;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import java.util.List;

/** Fails if a job has started on the nodes since the plan was made. */
public record RequireEmpty(List<String> nodes, boolean allowsCompleting) implements DrainedCheck {
    @Override
    public String summary() {
        return "Make sure that no job is on " + Hostlist.fold(nodes);
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> Verdict.of(jobsInTheWay(cluster), true));
    }

    @Override
    public String jobsInTheWay(Cluster cluster) {
        NodesByText problems = new NodesByText();
        for (String name : nodes) {
            Occupancy all = Occupancy.of(cluster, cluster.node(name).stream().toList());
            Occupancy occupancy = allowsCompleting ? all.withoutCompleting() : all;
            if (!occupancy.isEmpty()) {
                problems.add(name, "not empty; it has " + occupancy.names() + ".");
            }
        }
        return String.join(" ", problems.sentences());
    }
}
