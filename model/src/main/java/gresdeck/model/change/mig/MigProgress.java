package gresdeck.model.change.mig;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Optional;

/**
 * The last step of each part of a MIG change. It holds all that the next part needs.
 *
 * @param problem why the change cannot go on; empty if it can
 * @param expectedDiff of the config files, for the review. The instances' device files are known only once they exist
 */
public record MigProgress(List<MigNode> nodes, boolean isUndo, Next next, String problem, List<String> expectedDiff)
        implements Step.Check {
    public MigProgress {
        expectedDiff = requireNonNullElse(expectedDiff, List.of());
    }

    @Override
    public List<String> listing() {
        return expectedDiff;
    }
    /** The names are stored. */
    public enum Next {
        REPARTITION,
        ROLL_OUT,
        VERIFY,
        NOTHING
    }

    @Override
    public String summary() {
        return switch (next) {
            case REPARTITION ->
                "Wait for the jobs, repartition the cards, write and roll out the config, verify and return";
            case ROLL_OUT -> "Write and roll out the config, verify and return";
            case VERIFY -> "Verify and return";
            case NOTHING -> Hostlist.fold(nodes.stream().map(MigNode::name).toList()) + ": the change is complete";
        };
    }

    @Override
    public boolean leadsToFileEdit() {
        return true;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of();
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> !problem.isEmpty() || next == Next.NOTHING
                ? Verdict.of(problem, true)
                : new Verdict(Verdict.Status.PAUSE, ""));
    }

    @Override
    public Optional<String> waitsFor(Cluster cluster) {
        List<Node> found = nodes.stream()
                .flatMap(node -> cluster.node(node.name()).stream())
                .toList();
        Occupancy left = Occupancy.of(cluster, found);
        return Optional.of(
                next != Next.REPARTITION || left.isEmpty() || !found.stream().allMatch(Node::isOutOfService)
                        ? ""
                        : left.names() + ". " + left.summary(cluster.readAt()) + ".");
    }

    @Override
    public List<String> nodesConcerned() {
        return nodes.stream().map(MigNode::name).toList();
    }
}
