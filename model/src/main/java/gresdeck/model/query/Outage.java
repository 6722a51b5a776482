package gresdeck.model.query;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The status of nodes that are out of service or wait for a reboot.
 *
 * @param brief a few words, for a card in the drain lane
 * @param full the same in sentences
 */
public record Outage(Kind kind, String brief, String full) {
    public enum Kind {
        NEEDS_REPAIR,
        REBOOT,
        /** Drained, with jobs or stray processes left. */
        OCCUPIED,
        SAFE_TO_WORK_ON
    }

    /** With the next step of the nodes' repair, if they are in one. */
    public Outage in(Optional<JournalEntry.Line> repair) {
        return repair.map(line -> line.detail().isEmpty()
                        ? new Outage(
                                Kind.REBOOT,
                                "Next: " + line.step().onNode().orElseThrow().action(),
                                full)
                        : new Outage(Kind.NEEDS_REPAIR, "Stopped: see the Journal", Words.printable(line.detail())))
                .orElse(this);
    }

    /** With the node's place in a campaign, if it is in one. */
    private Outage inCampaign(Node node) {
        return switch (node.label(NodeLabel.CAMPAIGN)) {
            case "failed" ->
                new Outage(
                        Kind.NEEDS_REPAIR,
                        "Campaign paused: see Maintenance",
                        "Its campaign is paused here. Retry, skip or stop it in Maintenance.");
            case "script" ->
                new Outage(Kind.REBOOT, "Campaign: the script runs", "A campaign is running its script here.");
            case "draining", "reboot", "verify" ->
                kind == Kind.OCCUPIED
                        ? this
                        : new Outage(
                                Kind.REBOOT,
                                "Campaign: " + node.label(NodeLabel.CAMPAIGN),
                                "A campaign is working on it.");
            default -> this;
        };
    }

    public static boolean concerns(Node node) {
        return node.isOutOfService() || node.state().hasReboot();
    }

    /**
     * All of the nodes must have the same state.
     *
     * @param withStrays the nodes on whose cards a stray process was seen
     */
    public static Outage of(Cluster cluster, List<Node> nodes, Set<String> withStrays, Instant now) {
        return ofState(cluster, nodes, withStrays, now).inCampaign(nodes.get(0));
    }

    private static Outage ofState(Cluster cluster, List<Node> nodes, Set<String> withStrays, Instant now) {
        NodeState state = nodes.get(0).state();
        if (state.has("INVALID_REG")) {
            return new Outage(Kind.NEEDS_REPAIR, "Invalid registration", "Its registration is invalid.");
        }
        String afterwards = "After the reboot it will be " + state.afterReboot() + ".";
        if (state.isRebooting()) {
            return new Outage(Kind.REBOOT, "Rebooting, then " + state.afterReboot(), "Rebooting. " + afterwards);
        }
        if (state.isDown()) {
            return state.isRebootPending()
                    ? new Outage(Kind.NEEDS_REPAIR, "Down, reboot pending", "Down, with a reboot pending.")
                    : new Outage(Kind.NEEDS_REPAIR, "Down until resumed", "Down until it is resumed.");
        }
        Occupancy left = Occupancy.of(cluster, nodes);
        if (state.isRebootPending()) {
            return new Outage(
                    Kind.REBOOT,
                    "Reboot pending"
                            + (left.isEmpty() || left.hidden()
                                    ? ""
                                    : " · " + Words.count(left.jobs().size(), "job")),
                    (state.takesJobs()
                                    ? "Reboot pending: it takes jobs until it happens to be empty. "
                                    : "Reboot pending. ")
                            + (left.isEmpty() ? "" : left.summary(now) + ". ")
                            + afterwards);
        }
        if (!left.isEmpty()) {
            return new Outage(Kind.OCCUPIED, left.shortSummary(now), left.summary(now) + ".");
        }
        if (nodes.stream().anyMatch(node -> withStrays.contains(node.name()))) {
            return new Outage(
                    Kind.OCCUPIED,
                    "No job, but a GPU is in use",
                    "No job is left, but a stray process still uses a GPU.");
        }
        return new Outage(Kind.SAFE_TO_WORK_ON, "Empty: safe to work on", "Empty: safe to work on.");
    }
}
