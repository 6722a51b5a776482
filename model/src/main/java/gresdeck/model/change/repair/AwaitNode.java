package gresdeck.model.change.repair;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Verdict;
import java.util.Optional;

/** Ends this part of the repair. The next part is planned from the node as it is then. */
public record AwaitNode(Repair repair) implements RepairStep.Passive {
    @Override
    public String action() {
        return !repair.acted()
                ? "wait for its jobs to end"
                : repair.reboots() ? "wait for the reboot" : "read the cards again";
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> new Verdict(Verdict.Status.PAUSE, ""));
    }

    @Override
    public Optional<String> waitsFor(Cluster cluster) {
        return Optional.of(repair.waitsFor(cluster));
    }
}
