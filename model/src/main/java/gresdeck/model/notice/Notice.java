package gresdeck.model.notice;

import static java.util.stream.Collectors.joining;

import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Something that needs the admin for as long as it lasts.
 *
 * @param key the same for as long as it is the same event
 * @param cleared what to say when it is over
 * @param scannedNodes the nodes whose cards must be read to see that it is over
 */
public record Notice(String key, Kind kind, String text, String cleared, List<String> scannedNodes) {
    /** The names are stored. */
    public enum Kind {
        SICK_CARD,
        NODE_DOWN,
        PAUSED_CAMPAIGN,
        EMPTIED_NODE,
        IDLE_ALLOCATION
    }

    /** The cluster has the obstacles that scans have found. Nodes that a campaign or a repair works on are not reported as down or empty. */
    public static List<Notice> in(Cluster cluster, JournalView history, List<Diagnosis> findings) {
        List<Notice> notices = new ArrayList<>();
        Set<String> inHand = new HashSet<>(history.nextSteps().keySet());
        Campaign.places(history).forEach((node, place) -> {
            if (!place.matches("queued|done|skipped")) {
                inHand.add(node);
            }
        });
        for (Node node : cluster.nodes()) {
            String name = node.name();
            node.gpus()
                    .forEach(gpu -> gpu.cardObstacle()
                            .filter(obstacle -> obstacle.kind() != Obstacle.Kind.PROHIBITED)
                            .ifPresent(obstacle -> notices.add(new Notice(
                                    "card " + name + " " + gpu.index(),
                                    Kind.SICK_CARD,
                                    name + " IDX " + gpu.index() + " needs a repair. " + obstacle.detail(),
                                    name + " IDX " + gpu.index() + " no longer shows a fault.",
                                    List.of(name)))));
            if (node.state().needsRepair() && !inHand.contains(name)) {
                notices.add(new Notice(
                        "down " + name,
                        Kind.NODE_DOWN,
                        name + " is " + node.state().label()
                                + (node.reason() == null
                                        ? "."
                                        : ": " + node.reason().text()),
                        name + " is no longer down.",
                        List.of()));
            } else if (node.state().isDrained()
                    && !node.state().hasReboot()
                    && !inHand.contains(name)
                    && Occupancy.of(cluster, List.of(node)).isEmpty()) {
                notices.add(new Notice(
                        "empty " + name,
                        Kind.EMPTIED_NODE,
                        name + " is " + ServiceState.of(node).describe() + ", and has no job left.",
                        name + " is no longer drained and empty.",
                        List.of()));
            }
        }
        Campaign.latestParts(history).stream()
                .filter(entry -> !Set.of(
                                JournalEntry.Status.DONE, JournalEntry.Status.WAITING, JournalEntry.Status.RUNNING)
                        .contains(entry.status()))
                .flatMap(entry -> Campaign.in(entry).stream())
                .forEach(campaign -> notices.add(new Notice(
                        "campaign " + campaign.id(),
                        Kind.PAUSED_CAMPAIGN,
                        ("The campaign " + Words.quoted(campaign.reason()) + " is paused: " + campaign.summary() + ". "
                                        + campaign.failed().stream()
                                                .map(member -> member.node() + ": " + member.cause())
                                                .collect(joining(" ")))
                                .strip(),
                        "The campaign " + Words.quoted(campaign.reason()) + " is no longer paused.",
                        List.of())));
        findings.forEach(found -> found.idleJob(cluster)
                .ifPresent(job -> notices.add(new Notice(
                        "idle " + job.id() + " " + job.timing().start(),
                        Kind.IDLE_ALLOCATION,
                        found.finding().message(),
                        "Job " + job.label() + " no longer holds idle GPUs.",
                        found.finding().nodes()))));
        return notices;
    }
}
