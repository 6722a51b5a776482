package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.DrainedCheck;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import java.time.Duration;
import java.util.List;

/** A step that makes daemons read the config files. {@link RequireRegistered} confirms it. */
public interface Activation extends Step {
    @Override
    default ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }

    @Override
    default Recheck recheck(LastCheck now) {
        // A restart shows as a new start time, which Slurm gives to the second. The wait comes before the checks.
        now.pause(Duration.ofSeconds(1));
        Step.only(ConfigChecks.RequireUnchanged.class, now.done()).forEach(now::repeat);
        if (now.earlier().isEmpty()
                && this instanceof Restart restart
                && restart.daemon().equals("slurmctld")) {
            return Recheck.of(this);
        }
        Cluster cluster = now.cluster();
        // After the controller's restart, the differences from the earlier reading are this plan's own.
        boolean isFirst = Step.only(Restart.class, now.done()).isEmpty();
        List<String> ownNodes = Step.only(RequireRegistered.class, now.steps()).stream()
                .flatMap(check -> check.nodes().stream())
                .toList();
        return Recheck.unless(
                DrainedCheck.broken(DrainedCheck.class, now)
                        .or(() -> now.earlier()
                                .filter(earlier -> isFirst)
                                .flatMap(earlier -> ReconfigureLosses.since(earlier, cluster, ownNodes))),
                this);
    }

    record Restart(List<String> hosts, String daemon) implements Activation {
        @Override
        public String summary() {
            return "Restart " + daemon + " on " + Hostlist.fold(hosts);
        }

        @Override
        public Risk risk() {
            return Risk.activating("restarts " + daemon);
        }

        @Override
        public List<Operation> operations(Operations cluster) {
            return List.of(cluster.config().restart(hosts, daemon));
        }
    }

    record Reconfigure() implements Activation {
        @Override
        public String summary() {
            return "Have all daemons read the files again";
        }

        @Override
        public Risk risk() {
            return Risk.activating("reconfigures the cluster");
        }

        @Override
        public List<Operation> operations(Operations cluster) {
            return List.of(cluster.scontrol(List.of("reconfigure")));
        }
    }
}
