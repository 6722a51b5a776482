package gresdeck.model.change.campaign;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;

/**
 * The last step of each part of a campaign. It holds the campaign as the part was planned.
 *
 * @param acts whether the part has other steps, whose results the next part must look at
 */
public record CampaignProgress(Campaign campaign, boolean acts) implements Step.Check {
    @Override
    public String summary() {
        if (!acts) {
            return campaign.summary()
                    + (campaign.isOver() && !campaign.leftOut().isEmpty()
                            ? ". " + String.join(" ", campaign.leftOutSentences())
                            : "");
        }
        return "Go on with at most " + Words.count(campaign.atMost(), "node") + " at a time: "
                + String.join(
                        ", ",
                        Words.nonEmpty(
                                "drain",
                                "wait for the jobs",
                                campaign.script().isEmpty() ? "" : "run this script as root",
                                campaign.reboots() ? "reboot" : "",
                                "reapply the GPU settings",
                                "verify",
                                "return"));
    }

    @Override
    public List<String> listing() {
        return acts ? campaign.script().lines().map(" "::concat).toList() : List.of();
    }

    @Override
    public boolean runsAfterFailure() {
        return true;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of();
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> !acts && campaign.isOver()
                ? Verdict.of("", true)
                : !acts && campaign.isPaused() ? Verdict.of(causes(), true) : new Verdict(Verdict.Status.PAUSE, ""));
    }

    String causes() {
        NodesByText causes = new NodesByText();
        campaign.failed().forEach(member -> causes.add(member.node(), member.cause()));
        return String.join(" ", causes.sentences());
    }

    /** Slurm does not show the end of a script, so the next part asks the node. */
    @Override
    public Optional<String> waitsFor(Cluster cluster) {
        List<String> waits = campaign.out().stream()
                .filter(member -> campaign.failed().isEmpty() || member.isUnderWay())
                .map(member -> member.phase() == Member.Phase.SCRIPT
                        ? ""
                        : member.repair().waitsFor(cluster))
                .toList();
        boolean hasRoom = campaign.failed().isEmpty()
                && campaign.out().size() < campaign.atMost()
                && Hostlist.expand(campaign.waiting()).stream()
                        .anyMatch(name ->
                                cluster.node(name).filter(Campaign::isAvailable).isPresent());
        return Optional.of(
                acts || hasRoom || waits.isEmpty() || waits.contains("")
                        ? ""
                        : waits.get(0) + " " + campaign.summary() + ".");
    }

    /** The review of the first part covers the later ones, so it names what they do. */
    @Override
    public Risk risk() {
        String work = String.join(
                " and ",
                Words.nonEmpty(
                        campaign.script().isEmpty() ? "" : "runs the script as root on",
                        campaign.reboots() ? "reboots" : ""));
        int nodes = Hostlist.expand(campaign.waiting()).size() + campaign.out().size();
        return new Risk(
                false,
                !acts || work.isEmpty() || campaign.stopping() ? "" : work + " " + Words.count(nodes, "node"),
                "");
    }
}
