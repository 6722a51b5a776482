package gresdeck.model.change.config;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.AddNodes;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.EditPartition;
import gresdeck.model.config.edit.MoveNodes;
import gresdeck.model.config.edit.RemoveNodes;
import gresdeck.model.config.edit.ReplaceText;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.Step;
import java.util.Map;
import java.util.Optional;

/** Any edit of Slurm's config files. */
public record ConfigChange() implements ChangeKind {
    @Override
    public String id() {
        return "config";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.ofEntries(
                Map.entry("configure", ConfigRequest.class),
                Map.entry("features", ConfigEdit.Features.class),
                Map.entry("rename-type", ConfigEdit.Rename.class),
                Map.entry("set-type", ConfigEdit.SetType.class),
                Map.entry("set-cores", ConfigEdit.SetCores.class),
                Map.entry("set-flags", ConfigEdit.SetFlags.class),
                Map.entry("share", ConfigEdit.Share.class),
                Map.entry("set-cards", ConfigEdit.SetCards.class),
                Map.entry("set-detected", ConfigEdit.SetDetected.class),
                Map.entry("install-scripts", ConfigEdit.InstallScripts.class),
                Map.entry("set-settings", ConfigEdit.SetSettings.class),
                Map.entry("rank-types", ConfigEdit.Rank.class),
                Map.entry("mix-vendors", ConfigEdit.MixVendors.class),
                Map.entry("apply-files", ConfigEdit.Adopt.class),
                Map.entry("apply-all-files", ConfigEdit.AdoptAll.class),
                Map.entry("replace-text", ReplaceText.class),
                Map.entry("add-nodes", AddNodes.class),
                Map.entry("remove-nodes", RemoveNodes.class),
                Map.entry("move-nodes", MoveNodes.class),
                Map.entry("edit-partition", EditPartition.class),
                Map.entry("require-nodes-idle", RequireNodesIdle.class),
                Map.entry("require-running", RequireRunning.class),
                Map.entry("require-programs", ConfigChecks.RequirePrograms.class),
                Map.entry("delete-partition", DeletePartition.class),
                Map.entry("delete-nodes", DeleteNodes.class),
                Map.entry("start-slurmd", SlurmdControl.Start.class),
                Map.entry("stop-slurmd", SlurmdControl.Stop.class),
                Map.entry("await-files", AwaitFiles.class),
                Map.entry("set-features", SetFeatures.class),
                Map.entry("require-gpus-idle", RequireGpusIdle.class),
                Map.entry("validate-config", ConfigChecks.TrySlurmd.class),
                Map.entry("try-config", ConfigChecks.TrySlurmctld.class),
                Map.entry("require-writable", ConfigChecks.RequireWritable.class),
                Map.entry("require-unchanged", ConfigChecks.RequireUnchanged.class),
                Map.entry("require-restartable", ConfigChecks.RequireRestartable.class),
                Map.entry("write-file", WriteFile.class),
                Map.entry("confirm-file", ConfigChecks.ConfirmFile.class),
                Map.entry("restart", Activation.Restart.class),
                Map.entry("reconfigure", Activation.Reconfigure.class),
                Map.entry("require-registered", RequireRegistered.class));
    }

    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        facts.stoppedController(RolloutEntry.drainedNodes(replay.entry()))
                .ifPresentOrElse(
                        stopped -> ControllerRecovery.plan(plan, replay, stopped),
                        () -> new ConfigReplay(replay, plan, facts).plan());
    }

    /** There is none if nothing was changed, if the daemons have taken the change up, or if they have read files that it did not write. */
    @Override
    public Optional<Rollback> rollback(JournalEntry failed, Cluster earlier) {
        return failed.changesConfig()
                        && !RolloutEntry.isConfirmed(failed)
                        && !failed.attempted().isEmpty()
                        && !hasActivatedOthersFiles(failed)
                ? Optional.of(new RolloutRollback(failed, earlier))
                : Optional.empty();
    }

    private static boolean hasActivatedOthersFiles(JournalEntry entry) {
        return entry.steps(WriteFile.class).isEmpty()
                && !entry.steps(RequireRunning.class).isEmpty()
                && !Step.only(Activation.class, entry.attempted()).isEmpty();
    }

    @Override
    public Optional<String> explainFailure(JournalEntry failed) {
        if (RolloutEntry.isConfirmed(failed)) {
            return Optional.of(
                    "The change is live, but not every node was returned to service. Fix the cause, and finish it.");
        }
        return hasActivatedOthersFiles(failed)
                ? Optional.of(
                        "Gresdeck did not write these files, so it cannot roll them back, and its nodes stay drained. Fix the cause or deploy the old files, and finish it.")
                : Optional.empty();
    }
}
