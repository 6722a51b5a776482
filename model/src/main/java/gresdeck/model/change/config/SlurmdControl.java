package gresdeck.model.change.config;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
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
import java.util.Optional;

/** Starts or stops slurmd on nodes that join or leave the cluster. */
public interface SlurmdControl extends Step {
    @Override
    default Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    default ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }

    /** {@link RequireRegistered} confirms it. */
    record Start(List<String> nodes) implements SlurmdControl {
        @Override
        public String summary() {
            return "Start slurmd on " + Hostlist.fold(nodes);
        }

        @Override
        public List<Operation> operations(Operations cluster) {
            return List.of(cluster.config().restart(nodes, "slurmd"));
        }

        @Override
        public Recheck recheck(LastCheck now) {
            // The start shows as a new start time, which Slurm gives to the second.
            now.pause(Duration.ofSeconds(1));
            List<String> open = Node.names(nodes.stream()
                    .map(now.nodes(nodes)::get)
                    .filter(node -> node != null && !node.isOutOfService())
                    .toList());
            return Recheck.unless(
                    open.isEmpty()
                            ? Optional.empty()
                            : Optional.of(
                                    "Someone else has returned " + Hostlist.fold(open) + " to service meanwhile."),
                    this);
        }
    }

    /** A new node's slurmd must not register before the node is drained, so there the stop is required. */
    record Stop(List<String> nodes, boolean required) implements SlurmdControl {
        @Override
        public String summary() {
            return "Stop slurmd on " + Hostlist.fold(nodes) + ", if it runs";
        }

        @Override
        public List<Operation> operations(Operations cluster) {
            return List.of(cluster.config().stopSlurmd(nodes, required));
        }

        @Override
        public Recheck recheck(LastCheck now) {
            Cluster cluster = now.cluster();
            Occupancy jobs = Occupancy.of(
                    cluster,
                    nodes.stream().flatMap(name -> cluster.node(name).stream()).toList());
            return Recheck.unless(
                    jobs.isEmpty() ? Optional.empty() : Optional.of("It has " + jobs.names() + " now."), this);
        }
    }
}
