package gresdeck.model.change.nodestate;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Optional;

/** A check for jobs on drained nodes. Its result holds only while they stay drained, so later steps test it again. */
public interface DrainedCheck extends Step.Check {
    List<String> nodes();

    /** Empty if there are none. */
    String jobsInTheWay(Cluster cluster);

    @Override
    default List<Operation> operations(Operations cluster) {
        return List.of();
    }

    /** Why one of the checks of this type that have passed no longer holds. */
    static Optional<String> broken(Class<? extends DrainedCheck> type, LastCheck now) {
        return Step.only(type, now.done()).stream()
                .map(check -> whyBroken(check, now.cluster()))
                .filter(text -> !text.isEmpty())
                .findFirst();
    }

    @Override
    default Optional<String> lostDrain(Cluster now) {
        List<String> nodes = nodes().stream()
                .filter(name ->
                        now.node(name).filter(node -> !node.isOutOfService()).isPresent())
                .toList();
        return nodes.isEmpty()
                ? Optional.empty()
                : Optional.of("Someone else has returned " + Hostlist.fold(nodes) + " to service meanwhile.");
    }

    private static String whyBroken(DrainedCheck check, Cluster now) {
        return (check.lostDrain(now).orElse("") + " " + check.jobsInTheWay(now)).strip();
    }
}
