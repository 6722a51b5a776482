package gresdeck.model.change.config;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.nodestate.NodeStateChange;
import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Survey;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.ConfigEditor;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.config.edit.RemoveNodes;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.NodesByText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Plans the undo or the finish of a config change, from the files and nodes as they are now. */
final class ConfigReplay {
    private final Replay replay;
    private final PlanBuilder plan;
    private final Facts facts;
    private final Cluster cluster;
    private final JournalEntry entry;

    /** What the entry changes, in the direction of this replay. */
    private final RequireRunning differences;

    private final List<String> dynamicNodes;

    ConfigReplay(Replay replay, PlanBuilder plan, Facts facts) {
        this.replay = replay;
        this.plan = plan;
        this.facts = facts;
        cluster = facts.cluster();
        entry = replay.entry();
        differences = new RolloutEntry(entry, replay.isUndo()).differences();
        dynamicNodes = replay.isUndo()
                ? List.of()
                : entry.steps(DeleteNodes.class).stream()
                        .flatMap(step -> step.nodes().stream())
                        .filter(name -> cluster.node(name).isPresent())
                        .toList();
    }

    /** The files are read only if the change concerned them. */
    void plan() {
        boolean isRollout = !replay.steps(WriteFile.class).isEmpty()
                || !replay.steps(Activation.class).isEmpty()
                || !dynamicNodes.isEmpty();
        NodesByText leftAlone = new NodesByText();
        Map<Node, ServiceState> states =
                NodeStateChange.goals(replay, cluster, isRollout ? joiningOrLeaving() : Set.of(), leftAlone);
        Map<Node, FeatureLists> features = featureGoals(leftAlone);
        plan.blockOrWarnAll(
                !isRollout && states.isEmpty() && features.isEmpty() && !replay.givesUp(),
                ConcernKind.OTHERS_CHANGE,
                leftAlone.sentences());
        if (replay.isUndo() && refusesOthersFiles()) {
            ServiceStatePlanner.move(plan, facts, states);
        } else if (isRollout) {
            rollout(files(), states);
        } else {
            ServiceStatePlanner.move(plan, facts, states);
        }
        FeaturePlanner.set(plan, cluster, features);
    }

    /** The rollout itself decides their state. A node whose removal never went live only needs its drain lifted. */
    private Set<String> joiningOrLeaving() {
        Stream<String> back = differences.reversed().removed(Difference.Subject.NODE).stream()
                .filter(name -> !replay.isUndo() || cluster.node(name).isEmpty());
        return Stream.of(differences.removed(Difference.Subject.NODE).stream(), back, dynamicNodes.stream())
                .flatMap(names -> names)
                .collect(toSet());
    }

    private Deployment files() {
        List<FileChange> changes =
                entry.steps(WriteFile.class).stream().map(WriteFile::change).toList();
        if (entry.steps(WriteFile.class).stream()
                .anyMatch(write -> write.hosts().equals(List.of(Deployment.LOCAL)))) {
            Deployment local = facts.files();
            if (local.isLive()) {
                throw new BadInputException(
                        "That change was made to a local checkout. Use the profile that has it, or give --config-dir.");
            }
            return local;
        }
        Stream<String> names = Stream.concat(
                changes.stream().flatMap(change -> Stream.concat(Stream.of(change.name()), change.includes().stream())),
                entry.steps(AwaitFiles.class).stream().flatMap(step -> step.edit().files().stream()));
        return facts.deployed(new Survey(
                names.distinct()
                        .filter(name -> !ConfigSet.USUAL.contains(name) && !ConfigSet.SCRIPTS.containsValue(name))
                        .toList(),
                List.of()));
    }

    /** Files that others have put in place can be taken back only by them. */
    private boolean refusesOthersFiles() {
        boolean hasArrived = entry.steps(AwaitFiles.class).stream()
                .anyMatch(step -> !step.lagging(files()).contains(step.hosts().get(0)));
        boolean wasApplied = entry.steps(WriteFile.class).isEmpty()
                && !differences.differences().isEmpty()
                && !Step.only(Activation.Reconfigure.class, entry.attempted()).isEmpty();
        String cause =
                "Gresdeck did not write the files that are deployed now, so it cannot take them back. Put the old ones back where they come from, and apply those.";
        if ((hasArrived || wasApplied) && replay.busy() == BusyGpus.OVERRIDE) {
            plan.warn(
                    ConcernKind.CONFIG,
                    "The files stay as they are. Where Slurm has not read them yet, the next reconfigure may end jobs.");
        } else if (hasArrived || wasApplied) {
            plan.block(ConcernKind.CONFIG, cause + " An override only returns the nodes.", Remedy.OVERRIDE);
        }
        return hasArrived || wasApplied;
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
        record Edited(ConfigSet files, List<FileChange> changes) {}
        Map<Edited, ConfigSet> editedFiles = new HashMap<>();
        NodesByText conflicts = new NodesByText();
        Deployment target = now.with(host -> editedFiles.computeIfAbsent(
                new Edited(host.files(), changesOn(host)), key -> edited(key.files(), key.changes(), conflicts)));
        for (AwaitFiles awaited : replay.steps(AwaitFiles.class)) {
            target = awaited.lagging(now).isEmpty() ? now : ConfigEditor.apply(now, List.of(awaited.edit()));
        }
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
        List<ConfigEdit> edits = new ArrayList<>(activate ? List.of(new ConfigEdit.Adopt(drained)) : List.of());
        // Files that are in place and not yet live show as edits that nobody has applied. They are this change's own.
        boolean isHalfDone = !RolloutEntry.isConfirmed(entry)
                && !differences.differences().isEmpty()
                && (entry.steps(WriteFile.class).isEmpty()
                        || entry.attempted().stream()
                                .anyMatch(step -> step instanceof WriteFile || step instanceof Activation));
        if (isHalfDone || !replay.steps(AwaitFiles.class).isEmpty()) {
            edits.add(new ConfigEdit.AdoptAll(""));
        }
        if (!dynamicNodes.isEmpty()) {
            edits.add(new RemoveNodes(dynamicNodes));
        }
        Draft draft = new Draft(now, edits, target, cluster.config().version().orElse(SlurmVersion.NEWEST));
        boolean isWritten = !entry.steps(WriteFile.class).isEmpty()
                || entry.steps(AwaitFiles.class).stream()
                        .anyMatch(step -> step.lagging(now).isEmpty());
        List<Difference> unseen = differences.differences().stream()
                .filter(one -> isHalfDone
                        && !replay.isUndo()
                        && !one.isOfMembers()
                        && !one.is(Difference.Subject.NODE, "")
                        && !one.is(Difference.Subject.PARTITION, "")
                        && isWritten)
                .toList();
        RolloutPlanner.Earlier earlier = new RolloutPlanner.Earlier(
                states,
                unseen,
                replay.isUndo() ? List.of() : NewNodes.leftBy(entry),
                RolloutDrain.leftBy(entry),
                entry.steps(RequireNodesIdle.class).stream()
                        .filter(step -> replay.isUndo())
                        .flatMap(step -> step.reasons().entrySet().stream())
                        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (first, again) -> first)));
        Optional<String> lostDrain = entry.lostDrain(cluster).filter(unused -> !replay.isUndo());
        lostDrain.ifPresent(cause -> plan.warn(ConcernKind.OTHERS_CHANGE, cause + " This drains it again."));
        new RolloutPlanner(
                        plan,
                        facts,
                        draft,
                        new RolloutPlanner.Options(
                                activate,
                                lostDrain.isPresent(),
                                !replay.isUndo() || replay.busy() == BusyGpus.OVERRIDE,
                                changed,
                                earlier))
                .plan();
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
