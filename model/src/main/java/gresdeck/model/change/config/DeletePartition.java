package gresdeck.model.change.config;

import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Words;
import java.util.List;

/**
 * Deletes a partition before the files lose it. A reconfigure would end its jobs, while scontrol refuses if it has any, also
 * one that was submitted a moment ago or that this login cannot see. A reconfigure with the old files brings it back.
 */
public record DeletePartition(String name) implements Activation {
    @Override
    public String summary() {
        return "Delete the partition " + Words.printable(name) + ", which Slurm refuses if it has a job";
    }

    @Override
    public Risk risk() {
        return Risk.activating("");
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of(cluster.scontrol(List.of("delete", "PartitionName=" + name)));
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster ->
                Verdict.of(cluster.partition(name).isPresent() ? "The partition is still there." : "", true));
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return Recheck.of(this);
    }
}
