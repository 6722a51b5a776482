package gresdeck.model.query;

import gresdeck.model.change.campaign.CampaignPlace;
import gresdeck.model.change.repair.RepairProcedure;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.fact.Assessment;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Procedure;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The status of nodes that are out of service, do not respond, or wait for a reboot.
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
        /** Without jobs, but its cards have not been seen to be unused since. */
        NOT_CHECKED,
        SAFE_TO_WORK_ON
    }

    /** By node, the title of the change that works on it, or that has stopped there and has not been dealt with. */
    public static Map<String, String> inHand(JournalView history) {
        Map<String, String> titles = new HashMap<>();
        for (JournalEntry entry : history.changes()) {
            if (entry.isOpenPart()) {
                entry.holds().forEach((node, hold) -> {
                    if (hold != Procedure.Hold.QUEUED) {
                        titles.putIfAbsent(node, entry.title());
                    }
                });
            } else if (entry.status() == JournalEntry.Status.RUNNING || (entry.goesOn() && history.isOpen(entry))) {
                entry.nodesConcerned().forEach(node -> titles.putIfAbsent(node, entry.title()));
            }
        }
        return titles;
    }

    /** With the next step of the nodes' repair, if they are in one. */
    public Outage in(Optional<RepairProcedure.NodeStatus> repair) {
        return repair.map(status -> status.cause()
                        .map(cause -> new Outage(Kind.NEEDS_REPAIR, "Stopped: see the Journal", Words.printable(cause)))
                        .orElseGet(() -> new Outage(Kind.REBOOT, "Next: " + status.next(), full)))
                .orElse(this);
    }

    /** With the node's place in a campaign, if it is in one. */
    private Outage inCampaign(Node node) {
        return switch (CampaignPlace.of(node).orElse(CampaignPlace.DONE)) {
            case FAILED ->
                new Outage(
                        Kind.NEEDS_REPAIR,
                        "Campaign paused: see Maintenance",
                        "Its campaign is paused here. Retry, skip or stop it in Maintenance.");
            case SCRIPT ->
                new Outage(Kind.REBOOT, "Campaign: the script runs", "A campaign is running its script here.");
            case DRAINING, REBOOT, VERIFY ->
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
        return node.isOutOfService()
                || node.state().hasReboot()
                || (node.state().has(NodeFlag.NOT_RESPONDING) && node.isAwake());
    }

    /**
     * All of the nodes must have the same state.
     *
     * @param unused whether nothing uses the nodes' cards. It finds a problem in a stray process
     * @param inHand from {@link #inHand}
     */
    public static Outage of(
            Cluster cluster, List<Node> nodes, Assessment unused, Map<String, String> inHand, Instant now) {
        Outage outage = ofState(cluster, nodes, unused, now);
        Node first = nodes.get(0);
        boolean isInHand = inHand.containsKey(first.name()) || first.isDrainedByGresdeck();
        return (isInHand && outage.kind.compareTo(Kind.NOT_CHECKED) >= 0
                        ? new Outage(
                                Kind.REBOOT,
                                "Gresdeck is changing it",
                                Words.printable(inHand.getOrDefault(first.name(), "A change"))
                                        + " is under way, and may return it to service.")
                        : outage)
                .inCampaign(first);
    }

    private static Outage ofState(Cluster cluster, List<Node> nodes, Assessment unused, Instant now) {
        NodeState state = nodes.get(0).state();
        if (state.has(NodeFlag.INVALID_REG)) {
            return new Outage(Kind.NEEDS_REPAIR, "Invalid registration", "Its registration is invalid.");
        }
        String afterwards = "After the reboot it will be " + state.afterReboot() + ".";
        if (state.isRebooting()) {
            return new Outage(Kind.REBOOT, "Rebooting, then " + state.afterReboot(), "Rebooting. " + afterwards);
        }
        if (state.has(NodeFlag.NOT_RESPONDING)
                && !state.isDown()
                && nodes.get(0).isAwake()) {
            return new Outage(Kind.NEEDS_REPAIR, "Not responding", "Its slurmd does not respond.");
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
        return unused.choose(
                new Outage(Kind.SAFE_TO_WORK_ON, "Empty: safe to work on", "Empty: safe to work on."),
                new Outage(
                        Kind.NOT_CHECKED,
                        "No job · GPUs not checked",
                        "No job is left, but a stray process may still use a GPU. "
                                + String.join(" ", unused.unchecked())),
                new Outage(
                        Kind.OCCUPIED,
                        "No job, but a GPU is in use",
                        "No job is left, but a stray process still uses a GPU."));
    }
}
