package gresdeck.model.plan;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;

/** The inverse of a rollout that failed. It is made from the journal alone, since slurmctld may be what broke. */
public final class Rollback {
    private Rollback() {}

    /** Empty if there is nothing to take back, or if the change itself has taken effect. */
    public static Optional<Plan> of(JournalEntry entry) {
        List<Step> attempted = entry.attempted();
        boolean failed =
                entry.status() == JournalEntry.Status.FAILED || entry.status() == JournalEntry.Status.CANCELLED;
        boolean confirmed = entry.lines().stream()
                .anyMatch(line ->
                        line.step() instanceof Step.RequireRegistered && line.progress() == JournalEntry.Progress.DONE);
        if (!failed || !entry.changesConfig() || confirmed || attempted.isEmpty()) {
            return Optional.empty();
        }
        PlanBuilder plan = new PlanBuilder("Roll back: " + entry.title());
        List<Step.WriteFile> writes = entry.steps(Step.WriteFile.class).stream()
                .filter(attempted::contains)
                .toList();
        plan.stage(
                "Restore",
                writes.stream()
                        .map(write -> new Step.WriteFile(
                                write.hosts(), write.path(), write.change().reversed(), true))
                        .toList());
        if (attempted.stream().anyMatch(step -> step instanceof Step.Restart || step instanceof Step.Reconfigure)) {
            plan.stage(
                    "See the files arrive",
                    entry.steps(Step.ConfirmFile.class).stream()
                            .map(seen -> new Step.ConfirmFile(
                                    seen.hosts(), seen.path(), /* before= */ seen.after(), /* after= */ seen.before()))
                            .toList());
            entry.steps(Step.Restart.class)
                    .forEach(restart -> plan.stage("Restart " + restart.daemon(), List.of(restart)));
            plan.stage("Reconfigure", entry.steps(Step.Reconfigure.class));
            plan.stage(
                    "Confirm",
                    entry.steps(Step.RequireRegistered.class).stream()
                            .map(check -> new Step.RequireRegistered(
                                    /* before= */ check.after(),
                                    /* after= */ check.before(),
                                    check.fenced(),
                                    check.restarted().stream()
                                            .filter(node -> !check.invalid().contains(node))
                                            .toList(),
                                    check.invalid()))
                            .toList());
        }
        plan.stage(
                "Return to service",
                entry.steps(Step.SetStanding.class).stream()
                        .filter(attempted::contains)
                        .map(move -> new Step.SetStanding(
                                move.nodes(), /* before= */ move.after(), /* after= */ move.before()))
                        .toList());
        return Optional.of(plan.build());
    }

    /** Says where the files stand after a rollback that failed. */
    public static String stateOfFiles(JournalEntry entry, JournalEntry rollback) {
        boolean restored = rollback.lines().stream()
                .filter(line -> line.step() instanceof Step.WriteFile)
                .allMatch(line -> line.progress() == JournalEntry.Progress.DONE);
        return restored
                ? "The old files are back in place."
                : "The old content is in "
                        + entry.steps(Step.WriteFile.class).stream()
                                .map(write -> write.path() + "." + write.backupTag() + ".bak")
                                .distinct()
                                .collect(joining(" and "))
                        + ".";
    }
}
