package gresdeck.model.change.reservation;

import static java.util.Objects.requireNonNull;

import gresdeck.model.accounting.UserRights;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Creates, changes or deletes a reservation. A null window means that there is none. */
public record SetReservation(
        String name, @Nullable Window before, @Nullable Window after) implements Step {
    @Override
    public String summary() {
        return after == null
                ? "Delete the reservation " + name + ": "
                        + requireNonNull(before).describe()
                : before == null
                        ? "Create the reservation " + name + ": " + after.describe()
                        : "Change the reservation " + name + ": " + before.describe() + " → " + after.describe();
    }

    @Override
    public Risk risk() {
        return after != null || requireNonNull(before).canBeRestored()
                ? Risk.REVERSIBLE
                : Risk.irreversible("The reservation has settings that Gresdeck cannot give it again.");
    }

    /** Slurm ends the jobs that run in a reservation when it ends. Those that merely overlap it go on. */
    static Optional<String> whyHarmful(String name, @Nullable Window goal, Cluster cluster) {
        Instant now = cluster.slurmTime();
        Instant end = goal == null ? now : goal.endIfMadeAt(now);
        Instant earlierEnd = Window.named(name, cluster)
                .map(window -> window.endIfMadeAt(now))
                .orElse(Instant.MIN);
        List<Job> cutShort = cluster.jobs().stream()
                .filter(job -> job.isOnNodes()
                        && job.field("Reservation").equals(name)
                        && end.isBefore(earlierEnd)
                        && job.latestEnd().orElse(Instant.MAX).isAfter(end))
                .toList();
        if (!cutShort.isEmpty()) {
            return Optional.of(
                    "That would end " + new Occupancy(cutShort, false).names()
                            + ": Slurm ends the jobs that run in a reservation together with it. Keep it until they have ended, or cancel them first.");
        }
        return goal != null && !end.isAfter(now)
                ? Optional.of(
                        "It would have ended already, at " + Times.full(end) + ". Give a longer time, or delete it.")
                : Optional.empty();
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        List<String> words = new ArrayList<>(
                List.of(after == null ? "delete" : before == null ? "create" : "update", "ReservationName=" + name));
        if (after != null) {
            // Seconds since 1970 mean the same in every time zone, and sudo drops TZ.
            if (before == null || !Objects.equals(before.start(), after.start())) {
                words.add("StartTime="
                        + (after.start() == null ? "now" : "uts" + after.start().getEpochSecond()));
            }
            words.addAll(List.of(
                    "Duration=" + after.minutes(),
                    "Nodes=" + (before == null && after.hasFlag("PART_NODES") ? "ALL" : Hostlist.fold(after.nodes()))));
            words.addAll(before == null ? after.access() : List.of());
        }
        return List.of(cluster.scontrol(words));
    }

    @Override
    public UserRights.Level needsLevel() {
        return UserRights.Level.OPERATOR;
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> {
            Optional<Window> found = Window.named(name, cluster);
            return Verdict.of(
                    isMet(after, found)
                            ? ""
                            : found.map(window -> "It reads back as " + window.describe() + ".")
                                    .orElse("Slurm shows no such reservation."),
                    isMet(before, found));
        });
    }

    static boolean isMet(@Nullable Window expected, Optional<Window> found) {
        return expected == null
                ? found.isEmpty()
                : found.filter(expected::isMetBy).isPresent();
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return Recheck.unless(
                isMet(before, Window.named(name, now.cluster()))
                        ? whyHarmful(name, after, now.cluster())
                        : Optional.of("Someone else has changed the reservation meanwhile."),
                this);
    }

    @Override
    public List<String> nodesConcerned() {
        return requireNonNull(after == null ? before : after).nodes();
    }
}
