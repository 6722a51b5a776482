package gresdeck.model.change.config;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.AddNodes;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.ConfigEditor;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.RemoveNodes;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.policy.WeakestFirst;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Plans staged edits: to the files, to the running cluster, or both. */
final class ConfigPlanner {
    private ConfigPlanner() {}

    /** The files are read only if an edit goes there. */
    static Plan plan(Facts facts, Supplier<Deployment> files, ConfigRequest request) {
        Cluster cluster = facts.cluster();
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
        requireNodes(cluster, draft);
        if (facts.deployer() != Facts.Deployer.GRESDECK
                && now.isLive()
                && !draft.changes().isEmpty()) {
            if (!draft.adoptsAll()) {
                plan.block(
                        ConcernKind.NOT_ALLOWED,
                        "The profile is export-only, so it writes no config file. Export the edit, and roll the edited files out with 'gresdeck apply'. Or give the profile a local checkout.");
            } else if (AwaitFiles.of(now, draft.after()).lagging(now).isEmpty()) {
                // The site's tool has deployed them, with comments of its own.
                draft = new Draft(now, List.copyOf(draft.edits(ConfigEdit.AdoptAll.class)), now, draft.version());
            }
        }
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
        if (!draft.edits(ConfigEdit.InstallScripts.class).isEmpty()
                && draft.edits(ConfigEdit.Share.class).stream()
                        .anyMatch(share -> share.kind() == ConfigEdit.Sharing.MPS)) {
            plan.effect(
                    "Jobs then ask for a share with --gres=mps:50. The Prolog starts an MPS daemon on the job's GPU, and the Epilog stops it.");
        }
        draft.edits(AddNodes.class).stream()
                .filter(edit -> !edit.like().isEmpty()
                        && edit.leaf().isEmpty()
                        && Topology.isConfigured(cluster.config())
                        && (now.main().has(ConfigSet.TOPOLOGY) || now.main().has(ConfigSet.TOPOLOGY_YAML)))
                .forEach(edit -> plan.warn(
                        ConcernKind.CONFIG,
                        Hostlist.fold(edit.names()) + " gets the switch or block of " + edit.like()
                                + ". Name its own if that is another one (--switch)."));
        new RolloutPlanner(
                        plan,
                        facts,
                        draft,
                        new RolloutPlanner.Options(
                                activate,
                                request.whenIdle(),
                                request.overrides(),
                                nodes,
                                RolloutPlanner.Earlier.NOTHING))
                .plan();
        return plan.build();
    }

    /** These edits also take a node that only the running cluster has. */
    private static void requireNodes(Cluster cluster, Draft draft) {
        Stream<String> named = Stream.concat(
                        draft.edits(ConfigEdit.Adopt.class).stream().map(ConfigEdit::nodes),
                        draft.edits(RemoveNodes.class).stream().map(RemoveNodes::names))
                .flatMap(List::stream);
        ConfigEditor.requireNodes(
                draft.before().main(),
                named.filter(name -> cluster.node(name).isEmpty()).toList());
        draft.edits(AddNodes.class).stream()
                .flatMap(edit -> edit.names().stream())
                .filter(name -> cluster.node(name).filter(Node::isDynamic).isPresent())
                .findFirst()
                .ifPresent(name -> {
                    throw new BadInputException(name + " is in the cluster already, as a dynamic node.");
                });
    }
}
