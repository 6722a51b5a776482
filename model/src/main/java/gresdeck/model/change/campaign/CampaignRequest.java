package gresdeck.model.change.campaign;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Starts a rolling maintenance.
 *
 * @param id names its folders on the nodes
 * @param script its text; empty for none
 * @param minutes the work on one node, for the estimate; 0 for {@link #assumedMinutes}
 */
public record CampaignRequest(
        String id, List<String> nodes, String reason, int atMost, String script, boolean reboots, long minutes)
        implements ChangeRequest {
    public CampaignRequest {
        // scontrol drops a double quote at either end.
        reason = new DrainRequest(nodes, reason, DrainRequest.ExistingReason.KEEP)
                .reason()
                .replace('"', '\'');
        if (atMost < 1) {
            throw new BadInputException(
                    "At least one node must be allowed out at a time, so the limit cannot be " + atMost + ".");
        }
    }

    public static int assumedMinutes(boolean hasScript, boolean reboots) {
        return 1 + (hasScript ? 10 : 0) + (reboots ? 10 : 0);
    }

    /** The open campaign that was started in the same way. */
    public Optional<JournalEntry> sameIn(JournalView history) {
        return Campaign.latestParts(history).stream()
                .filter(last -> last.status() != JournalEntry.Status.DONE
                        && history.partsUpTo(last).get(0).request() instanceof CampaignRequest first
                        && Set.copyOf(first.nodes).equals(Set.copyOf(nodes))
                        && first.reason.equals(reason)
                        && first.atMost == atMost
                        && first.script.equals(script)
                        && first.reboots == reboots)
                .findFirst();
    }

    @Override
    public Plan plan(Facts facts) {
        Cluster cluster = facts.cluster();
        PlanBuilder plan = new PlanBuilder("Maintain " + Hostlist.fold(nodes) + ": " + reason);
        List<Node> found = cluster.require(nodes);
        Map<String, String> taken = Campaign.places(facts.history());
        List<String> twice = nodes.stream()
                .filter(node -> !taken.getOrDefault(node, "done").matches("done|skipped"))
                .toList();
        if (!twice.isEmpty()) {
            plan.block(
                    ConcernKind.JOURNAL,
                    Hostlist.fold(twice) + ": in another campaign already. Finish or stop that one first.");
        }
        if (reboots && cluster.config().get("RebootProgram").isEmpty()) {
            plan.block(ConcernKind.CONFIG, "slurm.conf has no RebootProgram, so Slurm cannot reboot a node.");
        }
        List<Node> available = found.stream().filter(Campaign::isAvailable).toList();
        Map<String, String> leftOut = found.stream()
                .filter(node -> !Campaign.isAvailable(node))
                .collect(groupingBy(
                        node -> Campaign.whyUnavailable(Optional.of(node)),
                        Collectors.collectingAndThen(toList(), group -> Hostlist.fold(Node.names(group)))));
        Campaign campaign = new Campaign(
                id,
                reason + facts.signature().map(admin -> " (" + admin + ")").orElse(""),
                atMost,
                script,
                reboots,
                Hostlist.fold(Node.names(available)),
                List.of(),
                "",
                leftOut,
                Map.of(),
                false);
        plan.blockOrWarnAll(available.isEmpty(), ConcernKind.OTHERS_CHANGE, campaign.leftOutSentences());
        if (!available.isEmpty()) {
            if (script.isEmpty() && !reboots) {
                plan.warn(
                        ConcernKind.NODE_STATE,
                        "With no script and no reboot, each node is only drained, verified and returned.");
            }
            plan.effect("No job is ended. Gresdeck goes on without asking again, and pauses if a script or a"
                    + " verification fails.");
            CampaignEstimate.sentences(
                            CampaignEstimate.inTurn(cluster, available),
                            atMost,
                            Duration.ofMinutes(minutes > 0 ? minutes : assumedMinutes(!script.isEmpty(), reboots)),
                            cluster.readAt())
                    .forEach(plan::effect);
            new CampaignPlanner(plan, facts, new CampaignState(campaign)).plan();
        }
        return plan.build();
    }

    @Override
    public ChangeKind kind() {
        return new CampaignChange();
    }
}
