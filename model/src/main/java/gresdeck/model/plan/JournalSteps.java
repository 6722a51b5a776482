package gresdeck.model.plan;

import gresdeck.model.config.ConfigFile;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A rollout's steps from its journal entry alone, forwards or backwards. Planning from these needs no slurmctld. */
final class JournalSteps {
    private final JournalEntry entry;
    private final boolean backwards;

    JournalSteps(JournalEntry entry, boolean backwards) {
        this.entry = entry;
        this.backwards = backwards;
    }

    List<Step.WriteFile> writes() {
        List<Step> attempted = entry.attempted();
        return entry.steps(Step.WriteFile.class).stream()
                .filter(write -> !backwards || attempted.contains(write))
                .distinct()
                .map(write -> new Step.WriteFile(
                        write.hosts(), write.path(), backwards ? write.change().reversed() : write.change(), true))
                .toList();
    }

    List<Step.ConfirmFile> arrivals() {
        return entry.steps(Step.ConfirmFile.class).stream()
                .map(seen -> new Step.ConfirmFile(
                        seen.hosts(),
                        seen.path(),
                        backwards ? seen.after() : seen.before(),
                        backwards ? seen.before() : seen.after(),
                        true))
                .distinct()
                .toList();
    }

    /** The files as they were at the review. */
    List<Step.RequireUnchanged> filesBefore() {
        return entry.steps(Step.RequireUnchanged.class).stream()
                .map(check -> {
                    Map<String, String> fingerprints = new TreeMap<>(check.fingerprints());
                    entry.steps(Step.WriteFile.class)
                            .forEach(write -> fingerprints.replace(
                                    write.change().name(),
                                    write.change().after(),
                                    write.change().before()));
                    fingerprints.values().removeIf(ConfigFile.ABSENT::equals);
                    return new Step.RequireUnchanged(check.hosts(), check.folder(), fingerprints);
                })
                .toList();
    }

    List<Step.Restart> restarts(String daemon) {
        return entry.steps(Step.Restart.class).stream()
                .filter(restart -> restart.daemon().equals(daemon))
                .distinct()
                .toList();
    }

    /** Adds what follows the start of slurmctld. */
    void activate(PlanBuilder plan) {
        plan.stage("Restart the nodes", restarts("slurmd"));
        plan.stage(
                "Reconfigure",
                entry.steps(Step.Reconfigure.class).stream().distinct().toList());
        plan.stage(
                "Confirm",
                entry.steps(Step.RequireRegistered.class).stream()
                        .limit(1)
                        .map(check -> !backwards
                                ? check
                                : new Step.RequireRegistered(
                                        /* before= */ check.after(),
                                        /* after= */ check.before(),
                                        check.fenced(),
                                        check.restarted().stream()
                                                .filter(node -> !check.invalid().contains(node))
                                                .toList(),
                                        check.invalid()))
                        .toList());
    }

    static List<Step.SetStanding> returning(Collection<String> nodes) {
        return nodes.isEmpty()
                ? List.of()
                : List.of(new Step.SetStanding(List.copyOf(nodes), Standing.FENCED, Standing.IN_SERVICE));
    }
}
