package gresdeck.model.change.campaign;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.repair.RebootNode;
import gresdeck.model.change.repair.ReturnNode;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A campaign while its next part is planned. */
final class CampaignState {
    final Campaign start;
    final Set<String> waiting;
    final Map<String, Member> out = new LinkedHashMap<>();

    /** The nodes whose script was sent without a reply, and which have not booted since. */
    final Set<String> unconfirmed = new HashSet<>();

    /** The nodes on which scontrol has just failed, so that it is not tried again unasked. */
    final Set<String> unmarkable = new HashSet<>();

    final Map<String, Integer> attempts;
    String script;
    boolean stopping;
    private final List<String> done;
    private final Map<String, List<String>> leftOut = new TreeMap<>();

    CampaignState(Campaign start) {
        this.start = start;
        script = start.script();
        attempts = new TreeMap<>(start.attempts());
        stopping = start.stopping();
        waiting = new LinkedHashSet<>(Hostlist.expand(start.waiting()));
        done = new ArrayList<>(Hostlist.expand(start.done()));
        start.out().forEach(member -> out.put(member.node(), member));
        start.leftOut().forEach((why, nodes) -> leftOut.put(why, new ArrayList<>(Hostlist.expand(nodes))));
    }

    Campaign now() {
        Map<String, String> folded = new TreeMap<>();
        leftOut.forEach((why, nodes) -> folded.put(why, Hostlist.fold(nodes)));
        return new Campaign(
                start.id(),
                start.reason(),
                start.atMost(),
                script,
                start.reboots(),
                Hostlist.fold(waiting),
                List.copyOf(out.values()),
                Hostlist.fold(done),
                folded,
                Map.copyOf(attempts),
                stopping,
                start.options());
    }

    /** The nodes that are back in service, or were never begun when it was stopped. */
    List<String> released() {
        return Stream.concat(done.stream(), leftOut.getOrDefault(CampaignPlanner.NOT_BEGUN, List.of()).stream())
                .toList();
    }

    List<Member> members() {
        return List.copyOf(out.values());
    }

    boolean hasFailure() {
        return out.values().stream().anyMatch(Member::hasFailed);
    }

    void put(Member member) {
        out.put(member.node(), member);
    }

    void leaveOut(String node, String why) {
        out.remove(node);
        waiting.remove(node);
        leftOut.computeIfAbsent(why, key -> new ArrayList<>()).add(node);
    }

    void requeue(String node) {
        Optional.ofNullable(out.remove(node))
                .filter(member -> member.attempt() > 0)
                .ifPresent(member -> attempts.put(node, member.attempt()));
        waiting.add(node);
    }

    /** For a step that has failed on its node, or has returned it. */
    void takeResult(JournalEntry.Line line) {
        line.step().onNode().map(place -> out.get(place.node())).ifPresent(member -> {
            if (line.hasFailed()) {
                put(member.failed(line.detail()));
            } else {
                markDone(member);
            }
        });
    }

    private void markDone(Member member) {
        out.remove(member.node());
        done.add(member.node());
    }

    /** Takes in what the steps of the last part did. */
    void follow(JournalEntry entry, Cluster cluster) {
        for (JournalEntry.Line line : entry.lines()) {
            line.step()
                    .onNode()
                    .map(place -> out.get(place.node()))
                    .ifPresent(member -> cluster.node(member.node())
                            .ifPresentOrElse(
                                    node -> follow(line, member, node),
                                    () -> leaveOut(member.node(), Campaign.whyUnavailable(Optional.empty()))));
        }
    }

    private void follow(JournalEntry.Line line, Member member, Node node) {
        boolean isDone = line.progress() == JournalEntry.Progress.DONE;
        boolean failed = line.hasFailed();
        if (line.step() instanceof MoveMember move) {
            followMove(line, move, member, node);
        } else if (line.step() instanceof StartScript && line.wasSent()) {
            put(
                    failed
                            ? member.in(Member.Phase.SCRIPT).failed("The script could not be started. " + line.detail())
                            : member.in(Member.Phase.SCRIPT));
            if (!isDone && !member.repair().hasBooted(node)) {
                unconfirmed.add(member.node());
            }
        } else if (line.step() instanceof RebootNode
                && (isDone || (line.wasSent() && member.repair().rebootHasBegun(node)))) {
            put(member.with(member.repair().withActed(true)));
        } else if (line.step() instanceof ReturnNode && (isDone || (line.wasSent() && !node.isOutOfService()))) {
            markDone(member);
        } else if (failed && !(line.step() instanceof StartScript)) {
            // A script is refused only while the node is not empty or not held, which the next part sees for itself.
            put(member.failed(line.detail()));
        }
    }

    private void followMove(JournalEntry.Line line, MoveMember move, Member member, Node node) {
        boolean arrived = line.progress() == JournalEntry.Progress.DONE
                || (line.wasSent() && ServiceState.of(node).equals(move.after()));
        if (arrived && move.after().equals(ServiceState.IN_SERVICE)) {
            leaveOut(member.node(), CampaignPlanner.NOT_BEGUN);
        } else if (arrived) {
            put(member.withReason(move.after().reason()));
        } else if (move.before().equals(ServiceState.IN_SERVICE)
                && (line.detail().isEmpty() || !Campaign.isAvailable(node))) {
            requeue(member.node());
        } else if (line.hasFailed()) {
            put(member.failed("Its state could not be set. " + line.detail()));
            unmarkable.add(member.node());
        }
    }
}
