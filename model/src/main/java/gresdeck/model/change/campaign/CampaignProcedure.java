package gresdeck.model.change.campaign;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Procedure;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A campaign as one of its parts was planned.
 *
 * @param acts whether the part has steps, whose results the next part must look at
 */
public record CampaignProcedure(Campaign campaign, boolean acts) implements Procedure {
    @Override
    public Phase phaseAfter(List<JournalEntry.Line> lines) {
        if (!acts && campaign.isOver()) {
            return Phase.ENDED;
        }
        return !acts && campaign.isPaused() ? Phase.PAUSED : Phase.GOES_ON;
    }

    /** Slurm does not show the end of a script, so the next part asks the node. */
    @Override
    public Optional<String> awaited(Cluster cluster) {
        if (acts) {
            return Optional.empty();
        }
        Optional<Instant> start = campaign.startsAfter(cluster);
        if (start.isPresent()) {
            return Optional.of("its start, at " + Times.clock(start.get(), cluster.readAt()) + ".");
        }
        List<Optional<String>> waits = campaign.out().stream()
                .filter(member -> campaign.failed().isEmpty() || member.isUnderWay())
                .map(member -> member.phase() == Member.Phase.SCRIPT
                        ? Optional.<String>empty()
                        : member.repair().awaited(cluster))
                .toList();
        boolean hasRoom = campaign.failed().isEmpty()
                && campaign.out().size() < campaign.atMost()
                && Hostlist.expand(campaign.waiting()).stream()
                        .anyMatch(name ->
                                cluster.node(name).filter(Campaign::isAvailable).isPresent());
        return hasRoom || waits.isEmpty() || waits.stream().anyMatch(Optional::isEmpty)
                ? Optional.empty()
                : waits.get(0)
                        .map(first -> first + " " + campaign.summary() + "."
                                + (campaign.failed().isEmpty()
                                                && !campaign.skippable(cluster).isEmpty()
                                        ? " A node that does not come back can be skipped."
                                        : ""));
    }

    @Override
    public Map<String, Hold> holds(List<JournalEntry.Line> lines) {
        Map<String, Hold> holds = new HashMap<>();
        campaign.after(lines).places().forEach((node, place) -> {
            switch (place) {
                case QUEUED -> holds.put(node, Hold.QUEUED);
                case DRAINING -> holds.put(node, Hold.DRAINING);
                case SCRIPT, REBOOT, VERIFY -> holds.put(node, Hold.UNDER_WAY);
                case FAILED -> holds.put(node, Hold.UNFINISHED);
                case DONE, SKIPPED -> {}
            }
        });
        for (JournalEntry.Line line : lines) {
            if (line.step() instanceof StartScript start && line.wasSent()) {
                holds.put(start.repair().node(), Hold.UNDER_WAY);
            }
        }
        return holds;
    }

    @Override
    public boolean returns(Node node) {
        return campaign.out().stream()
                .anyMatch(member -> !member.hasFailed() && member.repair().returns(node));
    }

    private boolean announcesWork() {
        boolean awaitsStart = campaign.options().start() != null
                && campaign.done().isEmpty()
                && campaign.out().isEmpty();
        return !campaign.isOver() && (acts || awaitsStart);
    }

    @Override
    public List<Outlook> outlook() {
        if (!announcesWork()) {
            return List.of(new Outlook(
                    campaign.summary()
                            + (campaign.isOver() && !campaign.leftOut().isEmpty()
                                    ? ". " + String.join(" ", campaign.leftOutSentences())
                                    : ""),
                    !acts && campaign.isPaused() ? causes() : ""));
        }
        if (campaign.stopping()) {
            return List.of(new Outlook("Finish the nodes that are under way, and end the campaign", ""));
        }
        List<String> work = Words.nonEmpty(
                "drain",
                "wait for the jobs",
                campaign.script().isEmpty() ? "" : "run this script as root",
                campaign.reboots() ? "reboot" : "",
                "reapply the GPU settings",
                campaign.options().tests().action(),
                "return");
        return List.of(new Outlook(
                "Go on with at most " + Words.count(campaign.atMost(), "node") + " at a time: "
                        + String.join(", ", work),
                "The script",
                campaign.script().lines().map(" "::concat).toList(),
                ""));
    }

    String causes() {
        NodesByText causes = new NodesByText();
        campaign.failed().forEach(member -> causes.add(member.node(), member.cause()));
        return String.join(" ", causes.sentences());
    }

    @Override
    public List<String> reach() {
        if (!announcesWork() || campaign.stopping()) {
            return List.of();
        }

        int nodes = Hostlist.expand(campaign.waiting()).size() + campaign.out().size();
        String count = Words.count(nodes, "node");
        return Stream.concat(
                        Words.nonEmpty(
                                campaign.script().isEmpty() ? "" : "runs the script as root on " + count,
                                campaign.reboots() ? "reboots " + count : "")
                                .stream(),
                        campaign.options().tests().reach().stream())
                .toList();
    }

    @Override
    public boolean resumesUnasked() {
        return true;
    }
}
