package gresdeck.model.change.campaign;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.repair.ReturnNode;
import gresdeck.model.change.repair.VerifyNode;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.TargetVersion;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A rolling maintenance at one moment. Each of its journal entries holds one, so any entry is enough to go on from.
 *
 * @param script its text; empty for none
 * @param waiting the hostlist of the nodes whose turn has not come
 * @param done the hostlist of the nodes that are back in service
 * @param leftOut hostlists by the reason why the campaign has not finished them
 * @param attempts of the nodes that are queued again, so that no run of the script is taken for an earlier one
 * @param stopping whether it only finishes the nodes that are under way
 */
public record Campaign(
        String id,
        String reason,
        int atMost,
        String script,
        boolean reboots,
        String waiting,
        List<Member> out,
        String done,
        Map<String, String> leftOut,
        Map<String, Integer> attempts,
        boolean stopping,
        CampaignOptions options) {
    public Campaign {
        options = requireNonNullElse(options, CampaignOptions.NONE);
    }

    /** As the entry's steps have left it. */
    public static Optional<Campaign> in(JournalEntry entry) {
        return entry.procedure(CampaignProcedure.class)
                .map(procedure -> procedure.campaign().after(entry.lines()));
    }

    /** With the returns and failed verifications among these lines. No next part may follow, as when the driver has been stopped. */
    Campaign after(List<JournalEntry.Line> lines) {
        List<JournalEntry.Line> results = lines.stream()
                .filter(line -> line.step() instanceof ReturnNode
                        ? line.progress() == JournalEntry.Progress.DONE
                        : line.step() instanceof VerifyNode && line.hasFailed())
                .toList();
        if (results.isEmpty()) {
            return this;
        }
        CampaignState state = new CampaignState(this);
        results.forEach(state::takeResult);
        return state.now();
    }

    /** By node, the target version of the campaign that it is in. */
    public static Map<String, TargetVersion> targets(JournalView history) {
        Map<String, TargetVersion> targets = new HashMap<>();
        open(history)
                .forEach(campaign -> campaign.options()
                        .tests()
                        .targetVersion()
                        .ifPresent(target ->
                                campaign.places().keySet().forEach(node -> targets.putIfAbsent(node, target))));
        return targets;
    }

    private static Stream<Campaign> open(JournalView history) {
        return history.openProcedures().stream().flatMap(entry -> in(entry).stream());
    }

    /** The latest entry of each campaign, newest first. */
    public static List<JournalEntry> latestParts(JournalView history) {
        return history.changes().stream()
                .filter(entry -> entry.kind() instanceof CampaignChange)
                .toList();
    }

    /** By node, where it is in a campaign that has not ended. */
    public static Map<String, CampaignPlace> places(JournalView history) {
        Map<String, CampaignPlace> places = new HashMap<>();
        open(history).forEach(campaign -> campaign.places().forEach(places::putIfAbsent));
        return places;
    }

    public Map<String, CampaignPlace> places() {
        Map<String, CampaignPlace> places = new LinkedHashMap<>();
        out.forEach(member -> places.put(member.node(), member.place()));
        Hostlist.expand(done).forEach(node -> places.put(node, CampaignPlace.DONE));
        leftOut.values()
                .forEach(nodes -> Hostlist.expand(nodes).forEach(node -> places.put(node, CampaignPlace.SKIPPED)));
        Hostlist.expand(waiting).forEach(node -> places.put(node, CampaignPlace.QUEUED));
        return places;
    }

    public List<Member> failed() {
        return out.stream().filter(Member::hasFailed).toList();
    }

    /** Present until its start time has come, by Slurm's clock. */
    public Optional<Instant> startsAfter(Cluster cluster) {
        return Optional.ofNullable(options.start()).filter(cluster.slurmTime()::isBefore);
    }

    /** The nodes that have failed, or else those that may never come back from their reboot. */
    public List<Member> skippable(Cluster cluster) {
        return failed().isEmpty()
                ? out.stream()
                        .filter(member -> member.repair().isOverdue(cluster))
                        .toList()
                : failed();
    }

    boolean isOver() {
        return out.isEmpty() && waiting.isEmpty();
    }

    /** Whether nothing happens until the admin decides. */
    public boolean isPaused() {
        return !failed().isEmpty() && out.stream().noneMatch(Member::isUnderWay);
    }

    /** From 0 to 1. */
    public double share() {
        long settled =
                places().values().stream().filter(CampaignPlace::isSettled).count();
        return (double) settled / Math.max(1, places().size());
    }

    /** Such as "3 of 10 nodes done, 2 out". */
    public String summary() {
        Collection<CampaignPlace> places = places().values();
        int skipped = Collections.frequency(places, CampaignPlace.SKIPPED);
        return Collections.frequency(places, CampaignPlace.DONE) + " of " + Words.count(places.size(), "node") + " done"
                + (out.isEmpty() ? "" : ", " + out.size() + " out")
                + (failed().isEmpty() ? "" : ", " + failed().size() + " failed")
                + (skipped == 0 ? "" : ", " + skipped + " skipped");
    }

    public List<String> leftOutSentences() {
        return new TreeMap<>(leftOut)
                .entrySet().stream()
                        .map(group -> group.getValue() + ": " + group.getKey())
                        .toList();
    }

    /** Where the node keeps the script, its output and its exit status. */
    String folderOf(Member member) {
        return "/var/lib/gresdeck/campaign-" + id + "/" + member.node() + "-" + (member.attempt() + 1);
    }

    /** Whether the campaign may drain the node now. */
    static boolean isAvailable(Node node) {
        return !node.isOutOfService()
                && node.isAwake()
                && !node.state().hasReboot()
                && !node.state().has(NodeFlag.NOT_RESPONDING);
    }

    static String whyUnavailable(Optional<Node> node) {
        return node.map(found -> found.isOutOfService()
                        ? "left alone, as it is already "
                                + ServiceState.of(found).describe() + "."
                        : "left alone, as its state is " + found.state().label() + ".")
                .orElse("no longer in the cluster.");
    }
}
