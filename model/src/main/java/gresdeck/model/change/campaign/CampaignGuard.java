package gresdeck.model.change.campaign;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps other changes off the nodes that a campaign works on. */
final class CampaignGuard {
    private CampaignGuard() {}

    /** Another admin's campaign only gives a warning, as it may have been abandoned and cannot be stopped from here. */
    static Plan check(ChangeKind other, Plan plan, Facts facts) {
        boolean takesLong = other.runsInParts();
        Set<String> touched = plan.steps().stream()
                .flatMap(step -> takesLong || step.wanted().isPresent() || returns(step)
                        ? step.nodesConcerned().stream()
                        : Stream.empty())
                .collect(toSet());
        if (touched.isEmpty()) {
            return plan;
        }
        Plan checked = plan;
        JournalView history = facts.history();
        for (JournalEntry entry : Campaign.latestParts(history)) {
            Optional<Campaign> campaign = Campaign.in(entry);
            List<String> inHand = campaign.stream()
                    .flatMap(found -> found.out().stream())
                    .filter(member ->
                            touched.contains(member.node()) && (takesLong ? !member.hasFailed() : member.isUnderWay()))
                    .map(Member::node)
                    .toList();
            if (entry.status() != JournalEntry.Status.DONE && !inHand.isEmpty()) {
                String fact =
                        "The campaign " + Words.quoted(campaign.orElseThrow().reason()) + " of "
                                + Words.printable(entry.admin()) + " is working on " + Hostlist.fold(inHand) + ".";
                checked = history.isOwn(entry)
                        ? checked.withBlocker(
                                ConcernKind.OTHERS_CHANGE,
                                fact + " Let it finish there, or stop it twice to give that up.")
                        : checked.withWarning(ConcernKind.OTHERS_CHANGE, fact);
            }
        }
        return checked;
    }

    private static boolean returns(Step step) {
        return step instanceof SetServiceState move && move.after().equals(ServiceState.IN_SERVICE);
    }
}
