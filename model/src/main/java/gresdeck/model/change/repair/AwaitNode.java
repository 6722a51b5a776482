package gresdeck.model.change.repair;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Risk;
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

    /** The review of the first part covers the later ones, so it names what they do. */
    @Override
    public Risk risk() {
        return new Risk(
                false,
                repair.acted()
                        ? ""
                        : repair.reboots()
                                ? "reboots each node once it is empty"
                                : "resets the faulty cards once their node is empty",
                "");
    }
}
