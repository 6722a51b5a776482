package gresdeck.model.change.config;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.nodestate.DrainedCheck;
import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.check.Difference;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A rollout's steps from its journal entry alone, forwards or backwards. Planning from these needs no slurmctld. */
final class RolloutEntry {
    private final JournalEntry entry;
    private final boolean backwards;

    RolloutEntry(JournalEntry entry, boolean backwards) {
        this.entry = entry;
        this.backwards = backwards;
    }

    /** The nodes whose GPUs it changes. */
    static List<String> gpuNodes(JournalEntry entry) {
        return entry.steps(RequireGpusIdle.class).stream()
                .flatMap(step -> step.nodes().stream())
                .toList();
    }

    /** All nodes that it needs free of some or all jobs. */
    static List<String> drainedNodes(JournalEntry entry) {
        return entry.steps(DrainedCheck.class).stream()
                .flatMap(step -> step.nodes().stream())
                .distinct()
                .toList();
    }

    /** All that it changes beyond GPUs and features. */
    RequireRunning differences() {
        RequireRunning all = new RequireRunning(entry.steps(RequireRunning.class).stream()
                .flatMap(step -> step.differences().stream())
                .distinct()
                .toList());
        return backwards ? all.reversed() : all;
    }

    /** Whether the daemons were seen to have taken up its files. */
    static boolean isConfirmed(JournalEntry entry) {
        return !Step.only(RequireRegistered.class, entry.doneSteps()).isEmpty();
    }

    List<WriteFile> writes() {
        List<Step> attempted = entry.attempted();
        return entry.steps(WriteFile.class).stream()
                .filter(write -> !backwards || attempted.contains(write))
                .distinct()
                .map(write -> new WriteFile(
                        write.hosts(), write.path(), backwards ? write.change().reversed() : write.change(), true))
                .toList();
    }

    List<ConfigChecks.ConfirmFile> arrivals() {
        return entry.steps(ConfigChecks.ConfirmFile.class).stream()
                .map(seen -> new ConfigChecks.ConfirmFile(
                        seen.hosts(),
                        seen.path(),
                        backwards ? seen.after() : seen.before(),
                        backwards ? seen.before() : seen.after(),
                        true))
                .distinct()
                .toList();
    }

    /** The files as they were at the review. */
    List<ConfigChecks.RequireUnchanged> filesBefore() {
        return entry.steps(ConfigChecks.RequireUnchanged.class).stream()
                .map(check -> {
                    Map<String, String> fingerprints = new TreeMap<>(check.fingerprints());
                    entry.steps(WriteFile.class)
                            .forEach(write -> fingerprints.replace(
                                    write.change().name(),
                                    write.change().after(),
                                    write.change().before()));
                    fingerprints.values().removeIf(ConfigFile.ABSENT::equals);
                    return new ConfigChecks.RequireUnchanged(check.hosts(), check.folder(), fingerprints);
                })
                .toList();
    }

    List<Activation.Restart> restarts(String daemon) {
        return entry.steps(Activation.Restart.class).stream()
                .filter(restart -> restart.daemon().equals(daemon))
                .distinct()
                .toList();
    }

    /** Adds what follows the start of slurmctld. */
    void activate(PlanBuilder plan) {
        plan.stage("Restart the nodes", restarts("slurmd"));
        plan.stage(
                "Reconfigure",
                entry.steps(Activation.Reconfigure.class).stream().distinct().toList());
        plan.stage("Read back", differences().differences().isEmpty() ? List.of() : List.of(differences()));
        // New nodes are started and verified by a finish, once slurmctld answers.
        Set<String> fresh = Set.copyOf(NewNodes.leftBy(entry));
        plan.stage(
                "Confirm",
                entry.steps(RequireRegistered.class).stream()
                        .limit(1)
                        .filter(check -> backwards || fresh.isEmpty())
                        .map(check -> !backwards
                                ? check
                                : new RequireRegistered(
                                        /* before= */ check.after(),
                                        /* after= */ check.before(),
                                        check.drained(),
                                        check.restarted().stream()
                                                .filter(node -> !check.invalid().contains(node))
                                                .toList(),
                                        check.invalid()))
                        .toList());
    }

    /** For those of the nodes that stay in the cluster. */
    List<SetServiceState> returning(Collection<String> nodes) {
        Set<String> gone = Set.copyOf(differences().removed(Difference.Subject.NODE));
        Set<String> whole = entry.steps(RequireNodesIdle.class).stream()
                .flatMap(step -> step.nodes().stream())
                .collect(toSet());
        return nodes.stream()
                .filter(name -> !gone.contains(name))
                .collect(groupingBy(
                        name -> whole.contains(name) ? RolloutDrain.WHOLE_NODE : RolloutDrain.STATE,
                        LinkedHashMap::new,
                        toList()))
                .entrySet()
                .stream()
                .map(group -> new SetServiceState(group.getValue(), group.getKey(), ServiceState.IN_SERVICE))
                .toList();
    }
}
