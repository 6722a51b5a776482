package gresdeck.model.change.config;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Rollback;
import java.util.Map;
import java.util.Optional;

/** Edits of features, GPU types and other settings. */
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
        facts.stoppedController(RolloutEntry.gpuNodes(replay.entry()))
                .ifPresentOrElse(
                        stopped -> ControllerRecovery.plan(plan, replay, stopped),
                        () -> new ConfigReplay(replay, plan, facts.cluster()).plan(facts::files));
    }

    /** There is none if nothing was changed, or if the daemons have taken the change up. */
    @Override
    public Optional<Rollback> rollback(JournalEntry failed, Cluster earlier) {
        return failed.changesConfig()
                        && !RolloutEntry.isConfirmed(failed)
                        && !failed.attempted().isEmpty()
                ? Optional.of(new RolloutRollback(failed, earlier))
                : Optional.empty();
    }

    @Override
    public Optional<String> explainFailure(JournalEntry failed) {
        return Optional.of("The change is live, but not every node was returned to service.")
                .filter(text -> RolloutEntry.isConfirmed(failed));
    }
}
