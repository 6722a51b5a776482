package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.DrainedCheck;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import java.util.List;

/** Deletes dynamic nodes. Slurm refuses one that has a job or a reservation. */
public record DeleteNodes(List<String> nodes) implements Step {
    @Override
    public String summary() {
        return "Delete the dynamic node " + Hostlist.fold(nodes);
    }

    @Override
    public Risk risk() {
        return Risk.irreversible("A dynamic node comes back only through 'slurmd -Z' or 'scontrol create'.");
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of(cluster.scontrol(List.of("delete", "NodeName=" + Hostlist.fold(nodes))));
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> {
            List<String> left = nodes.stream()
                    .filter(name -> cluster.node(name).isPresent())
                    .toList();
            return Verdict.of(left.isEmpty() ? "" : Hostlist.fold(left) + " is still there.", left.equals(nodes));
        });
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return Recheck.unless(DrainedCheck.broken(DrainedCheck.class, now), this);
    }

    @Override
    public List<String> nodesConcerned() {
        return nodes;
    }
}
