package gresdeck.model.change.config;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.policy.WeakestFirst;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Plans staged edits: to the files, to the running cluster, or both. */
final class ConfigPlanner {
    private ConfigPlanner() {}

    /** The files are read only if an edit goes there. */
    static Plan plan(Cluster cluster, Supplier<Deployment> files, ConfigRequest request) {
        PlanBuilder plan = new PlanBuilder(request.title());
        boolean gpuEdits = !request.edits().stream().allMatch(ConfigEdit.Features.class::isInstance);
        if (request.features() == ConfigRequest.FeatureTarget.RUNNING) {
            Map<Node, FeatureLists> goals = FeaturePlanner.goals(cluster, request.edits());
            if (gpuEdits && !goals.isEmpty()) {
                plan.block(
                        ConcernKind.CONFIG,
                        "The GPU edits need a reconfigure, which would drop features set on the running"
                                + " cluster alone. Send the features to both, or apply them apart.");
            } else if (!gpuEdits) {
                FeaturePlanner.set(plan, cluster, goals);
                plan.effect("The files stay as they are, so the next reconfigure or restart of slurmctld drops this.");
                return plan.build();
            }
        }
        Deployment now = files.get();
        Draft draft =
                Draft.of(now, request.fileEdits(), cluster.config().version().orElse(SlurmVersion.NEWEST));
        if (now.isLive()
                && !gpuEdits
                && request.features() == ConfigRequest.FeatureTarget.BOTH
                && draft.changes().isEmpty()) {
            // The files say so already, and scontrol can do the rest without a reconfigure's side effects.
            FeaturePlanner.set(plan, cluster, FeaturePlanner.goals(cluster, request.edits()));
            return plan.build();
        }
        boolean activate = gpuEdits || request.features() == ConfigRequest.FeatureTarget.BOTH;
        if (gpuEdits
                && request.features() == ConfigRequest.FeatureTarget.FILES
                && request.edits().stream().anyMatch(ConfigEdit.Features.class::isInstance)) {
            plan.warn(
                    ConcernKind.CONFIG,
                    "The GPU edits need a reconfigure, which brings the features in the files live too.");
        }
        if (request.edits().stream().anyMatch(ConfigEdit.Rank.class::isInstance)) {
            WeakestFirst.preview(cluster, draft)
                    .forEach(preview -> plan.effect("In an empty " + preview.partition() + ", untyped jobs would get "
                            + WeakestFirst.describe(preview.after()) + ". Now they get "
                            + WeakestFirst.describe(preview.before()) + "."));
        }
        List<String> nodes = request.edits().stream()
                .flatMap(edit -> edit.nodes().stream())
                .distinct()
                .toList();
        new RolloutPlanner(plan, cluster, draft)
                .plan(new RolloutPlanner.Options(activate, request.whenIdle(), nodes, Map.of()));
        return plan.build();
    }
}
