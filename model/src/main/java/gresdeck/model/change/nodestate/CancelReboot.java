package gresdeck.model.change.nodestate;

import gresdeck.model.accounting.UserRights;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Cancels one node's pending reboot, and leaves it in or out of service as it was. */
public record CancelReboot(String node, ServiceState state) implements Step {
    private static final String ACTION = "cancel the pending reboot";

    @Override
    public String summary() {
        return node + ": " + ACTION;
    }

    @Override
    public Optional<OnNode> onNode() {
        return Optional.of(new OnNode(node, List.of(), ACTION));
    }

    @Override
    public boolean needsItsNodesAlone() {
        return true;
    }

    @Override
    public Risk risk() {
        return Risk.irreversible(
                "An undo does not ask for the reboot again. Use Reboot, which also verifies the node.");
    }

    /** cancel_reboot lifts any drain, also an earlier one, but leaves the state FAIL. */
    @Override
    public List<Operation> operations(Operations cluster) {
        Operation cancel = cluster.scontrol(List.of("cancel_reboot", node));
        return !state.isDrained()
                ? List.of(cancel)
                : Stream.of(hold(cluster, ServiceState.DrainFlag.FAIL), List.of(cancel), hold(cluster, state.flag()))
                        .flatMap(List::stream)
                        .toList();
    }

    private List<Operation> hold(Operations cluster, ServiceState.DrainFlag flag) {
        return new SetServiceState(
                        List.of(node),
                        ServiceState.IN_SERVICE,
                        new ServiceState(false, flag, state.reason().isEmpty() ? "none given" : state.reason()))
                .operations(cluster);
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> {
            Optional<Node> found = cluster.node(node);
            boolean keptItsState = found.map(ServiceState::of)
                    .filter(now -> now.flag() == state.flag() && now.down() == state.down())
                    .isPresent();
            boolean hasReboot = found.filter(one -> one.state().hasReboot()).isPresent();
            return Verdict.of(
                    keptItsState && !hasReboot
                            ? ""
                            : "It reads back as "
                                    + found.map(one -> one.state().toString()).orElse("missing") + ".",
                    keptItsState);
        });
    }

    @Override
    public Recheck recheck(LastCheck now) {
        boolean isSame = Optional.ofNullable(now.nodes(List.of(node)).get(node))
                .filter(found -> found.state().isRebootPending()
                        && ServiceState.of(found).equals(state))
                .isPresent();
        return Recheck.unless(
                Optional.of("The reboot has begun, or someone else has changed the node.")
                        .filter(text -> !isSame),
                this);
    }

    @Override
    public UserRights.Level needsLevel() {
        return UserRights.Level.ADMINISTRATOR;
    }
}
