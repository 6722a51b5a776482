package gresdeck.model.change.repair;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Verdict;
import java.util.List;
import java.util.Optional;

/**
 * Has Slurm reboot an empty node, which stays out of service.
 *
 * @param setsFail whether FAIL takes the place of DRAIN until the node is back
 */
public record RebootNode(Repair repair, boolean setsFail) implements RepairStep {
    /** At ResumeTimeout, Slurm 22.05 clears DRAIN and keeps FAIL. 24.11 keeps DRAIN, and the versions between are untried. */
    public static RebootNode of(Repair repair, RunningConfig config) {
        return new RebootNode(
                repair,
                config.get("ReturnToService").equals("2")
                        && !config.versionOrNewest().atLeast(24, 11));
    }

    @Override
    public String action() {
        return "reboot, and keep it out of service";
    }

    @Override
    public Risk risk() {
        return Risk.irreversible("A reboot ends every process on the node, also those outside Slurm.");
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        // ASAP and nextstate both end the drain at the boot, and ReturnToService=2 returns a node that is merely DOWN.
        Operation reboot = cluster.scontrol(List.of("reboot", "reason=" + repair.reason(), repair.node()));
        Operation hold = cluster.scontrol(List.of(
                "update",
                "NodeName=" + repair.node(),
                setsFail ? "State=FAIL" : "State=DRAIN",
                "Reason=" + repair.reason()));
        return setsFail || (repair.before().down() && repair.before().flag() != ServiceState.DrainFlag.DRAIN)
                ? List.of(hold, reboot)
                : List.of(reboot);
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> Verdict.of(
                cluster.node(repair.node())
                                .filter(repair.withActed(true)::rebootHasBegun)
                                .isPresent()
                        ? ""
                        : "Slurm shows no reboot.",
                true));
    }

    @Override
    public Recheck recheck(LastCheck now) {
        boolean begun =
                now.cluster().node(repair.node()).filter(repair::rebootHasBegun).isPresent();
        return begun ? Recheck.unless(Optional.of("Someone else has rebooted it meanwhile."), this) : onlyIfEmpty(now);
    }

    @Override
    public List<String> takesOut() {
        return List.of(repair.node());
    }
}
