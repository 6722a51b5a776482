package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.NodeStateChange;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.text.NodesByText;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Plans the undo or the finish of a config change, from the files and nodes as they are now. */
record ConfigReplay(Replay replay, PlanBuilder plan, Cluster cluster) {
    /** The files are read only if the change concerned them. */
    void plan(Supplier<Deployment> files) {
        NodesByText leftAlone = new NodesByText();
        Map<Node, ServiceState> states = NodeStateChange.goals(replay, cluster, leftAlone);
        Map<Node, FeatureLists> features = featureGoals(leftAlone);
        boolean isRollout = !replay.steps(WriteFile.class).isEmpty()
                || !replay.steps(Activation.Reconfigure.class).isEmpty();
        plan.blockOrWarnAll(
                !isRollout && states.isEmpty() && features.isEmpty() && !replay.givesUp(),
                ConcernKind.OTHERS_CHANGE,
                leftAlone.sentences());
        if (isRollout) {
            rollout(files.get(), states);
        } else {
            ServiceStatePlanner.move(plan, cluster, states);
        }
        FeaturePlanner.set(plan, cluster, features);
    }

    private Map<Node, FeatureLists> featureGoals(NodesByText leftAlone) {
        Map<Node, FeatureLists> goals = new LinkedHashMap<>();
        for (SetFeatures step : replay.steps(SetFeatures.class)) {
            FeatureLists start = replay.isUndo() ? step.after() : step.before();
            FeatureLists goal = replay.isUndo() ? step.before() : step.after();
            step.nodes().stream()
                    .flatMap(name -> cluster.node(name).stream())
                    .filter(node -> !goal.sameAs(FeatureLists.of(node)))
                    .forEach(node -> {
                        if (start.sameAs(FeatureLists.of(node))) {
                            goals.put(node, goal);
                        } else {
                            leftAlone.add(node.name(), "its features have changed since. Left alone.");
                        }
                    });
        }
        return goals;
    }

    private void rollout(Deployment now, Map<Node, ServiceState> states) {
        Map<List<Object>, ConfigSet> editedFiles = new HashMap<>();
        NodesByText conflicts = new NodesByText();
        Deployment target = now.with(host -> {
            List<FileChange> changes = changesOn(host);
            return editedFiles.computeIfAbsent(
                    List.of(host.files(), changes), key -> edited(host.files(), changes, conflicts));
        });
        if (!conflicts.sentences().isEmpty()) {
            if (replay.givesUp() && replay.busy() == BusyGpus.OVERRIDE) {
                plan.warnAll(ConcernKind.OTHERS_CHANGE, conflicts.sentences());
                plan.warn(ConcernKind.JOURNAL, "The files and the nodes stay as they are now. Check them yourself.");
            } else if (replay.givesUp()) {
                conflicts
                        .sentences()
                        .forEach(conflict -> plan.block(
                                ConcernKind.OTHERS_CHANGE,
                                conflict + " An override only closes the entry.",
                                Remedy.OVERRIDE));
            } else {
                plan.blockAll(ConcernKind.OTHERS_CHANGE, conflicts.sentences());
            }
            return;
        }
        List<RequireRegistered> checks = replay.entry().steps(RequireRegistered.class);
        List<String> drained =
                checks.stream().flatMap(check -> check.drained().stream()).toList();
        List<String> changed =
                checks.stream().flatMap(check -> check.nodes().stream()).toList();
        // Files that this change never activated may have gone live through someone else's reconfigure.
        boolean activate = !replay.steps(Activation.class).isEmpty() || !checks.isEmpty();
        Draft draft = new Draft(
                now,
                activate ? List.of(new ConfigEdit.Adopt(drained)) : List.of(),
                target,
                cluster.config().version().orElse(SlurmVersion.NEWEST));
        new RolloutPlanner(plan, cluster, draft).plan(new RolloutPlanner.Options(activate, false, changed, states));
    }

    private static ConfigSet edited(ConfigSet found, List<FileChange> changes, NodesByText conflicts) {
        ConfigSet files = found;
        for (FileChange change : changes) {
            Optional<ConfigSet> changed = change.applyTo(files);
            if (changed.isEmpty()) {
                conflicts.add(
                        change.name(),
                        "the same lines have been edited since. Undo the later change first, or make the edit anew.");
            }
            files = changed.orElse(files);
        }
        return files;
    }

    private List<FileChange> changesOn(Deployment.Host host) {
        return replay.steps(WriteFile.class).stream()
                .filter(write ->
                        write.hosts().contains(host.writerOf(write.change().name())))
                .map(write -> replay.isUndo() ? write.change().reversed() : write.change())
                .toList();
    }
}
