package gresdeck.model.change.campaign;

import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.text.Hostlist;
import java.util.Map;
import java.util.Optional;

/** Rolling maintenance. */
public record CampaignChange() implements ChangeKind {
    @Override
    public String id() {
        return "campaign";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.of(
                "maintain",
                CampaignRequest.class,
                "campaign-procedure",
                CampaignProcedure.class,
                "move-member",
                MoveMember.class,
                "start-script",
                StartScript.class,
                "script-result",
                ScriptResult.class);
    }

    @Override
    public String undoVerb() {
        return "Stop";
    }

    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        if (replay.entry().status() == JournalEntry.Status.DONE) {
            if (replay.isUndo()) {
                plan.block(ConcernKind.JOURNAL, "That campaign has ended, and cannot be undone.");
            }
            return;
        }
        CampaignProcedure last =
                replay.entry().procedure(CampaignProcedure.class).orElseThrow();
        CampaignState state = new CampaignState(last.campaign());
        state.follow(replay.entry(), facts.cluster());
        state.script = replay.script().isEmpty() ? state.script : replay.script();
        CampaignPlanner planner = new CampaignPlanner(plan, facts, state);
        if (replay.isUndo()) {
            planner.stop();
        } else if (replay.remedy().equals(Optional.of(Remedy.RETRY))) {
            planner.retry();
        } else if (replay.remedy().isPresent()) {
            planner.skip();
        } else if (replay.entry().status() == JournalEntry.Status.FAILED
                && !last.acts()
                && last.campaign().isPaused()) {
            plan.block(
                    ConcernKind.NODE_STATE,
                    "The campaign is paused. " + last.causes() + " Retry the node, skip it, or stop the campaign.",
                    Remedy.RETRY,
                    Remedy.SKIP_NODE);
            return;
        }
        planner.plan();
    }

    @Override
    public Optional<String> explainFailure(JournalEntry failed) {
        return Campaign.in(failed)
                .filter(Campaign::isPaused)
                .map(campaign -> "The campaign is paused. Finish it with a retry or a skip of "
                        + Hostlist.fold(
                                campaign.failed().stream().map(Member::node).toList()) + ", or stop it with an undo.");
    }
}
