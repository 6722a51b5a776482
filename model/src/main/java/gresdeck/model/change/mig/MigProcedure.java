package gresdeck.model.change.mig;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Procedure;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A MIG change after one part's steps.
 *
 * @param problem why the change cannot go on; empty if it can
 * @param expectedDiff of the config files, for the review. The instances' device files are known only once they exist
 * @param inCheckout whether the files are written to a local checkout, which the site's tool deploys
 */
public record MigProcedure(
        List<MigNode> nodes, boolean isUndo, Next next, String problem, List<String> expectedDiff, boolean inCheckout)
        implements Procedure {
    /** The names are stored. */
    public enum Next {
        REPARTITION,
        ROLL_OUT,
        DEPLOY,
        VERIFY,
        NOTHING
    }

    public MigProcedure {
        expectedDiff = requireNonNullElse(expectedDiff, List.of());
    }

    /** Its nodes share one rollout, so a failure on one stops all. */
    @Override
    public Phase phaseAfter(List<JournalEntry.Line> lines) {
        if (!problem.isEmpty() || lines.stream().anyMatch(line -> line.progress() != JournalEntry.Progress.DONE)) {
            return Phase.PAUSED;
        }
        return next == Next.NOTHING ? Phase.ENDED : Phase.GOES_ON;
    }

    @Override
    public Optional<String> awaited(Cluster cluster) {
        List<Node> found = nodes.stream()
                .flatMap(node -> cluster.node(node.name()).stream())
                .toList();
        Occupancy left = Occupancy.of(cluster, found);
        return next != Next.REPARTITION || left.isEmpty() || !found.stream().allMatch(Node::isOutOfService)
                ? Optional.empty()
                : Optional.of(left.names() + ". " + left.summary(cluster.readAt()) + ".");
    }

    /** After a failure the node may need a reboot, so that is allowed. */
    @Override
    public Map<String, Hold> holds(List<JournalEntry.Line> lines) {
        boolean hasFailed = !problem.isEmpty() || lines.stream().anyMatch(JournalEntry.Line::hasFailed);
        Hold hold = hasFailed ? Hold.UNFINISHED : next == Next.REPARTITION ? Hold.DRAINING : Hold.UNDER_WAY;
        return nodes.stream().collect(toMap(MigNode::name, node -> hold));
    }

    @Override
    public boolean returns(Node node) {
        return nodes.stream().anyMatch(one -> one.repair().returns(node));
    }

    @Override
    public List<Outlook> outlook() {
        String summary = switch (next) {
            case REPARTITION ->
                "Wait for the jobs, repartition the cards, write and roll out the config, verify and return";
            case ROLL_OUT -> "Write and roll out the config, verify and return";
            case DEPLOY ->
                "Deploy the checkout now. Once the files have arrived, Gresdeck activates them, verifies and returns";
            case VERIFY -> "Verify and return";
            case NOTHING -> Hostlist.fold(nodes.stream().map(MigNode::name).toList()) + ": the change is complete";
        };
        return List.of(new Outlook(summary, "The config files", expectedDiff, problem));
    }

    @Override
    public List<String> reach() {
        return List.of();
    }

    @Override
    public boolean leadsToFileEdit() {
        return next == Next.REPARTITION || next == Next.ROLL_OUT;
    }

    @Override
    public List<String> aheadOfTheirFiles() {
        return next == Next.REPARTITION || next == Next.NOTHING
                ? List.of()
                : nodes.stream().map(MigNode::name).toList();
    }

    @Override
    public boolean canBeUndoneOnceEnded() {
        return !isUndo;
    }
}
