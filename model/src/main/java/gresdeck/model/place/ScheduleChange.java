package gresdeck.model.place;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.accounting.Charge;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A waiting job whose start differs between two schedules. */
public record ScheduleChange(Schedule.Row before, Schedule.Row after) {
    /** Below this, Slurm's own cycles decide. */
    private static final Duration LEAST = Duration.ofMinutes(1);

    /** Those that lose most come first, and those that gain most last. */
    public static List<ScheduleChange> between(Schedule before, Schedule after) {
        Map<Long, Schedule.Row> old =
                before.rows().stream().collect(toMap(row -> row.job().id(), row -> row, (first, again) -> first));
        return after.rows().stream()
                .filter(row -> old.containsKey(row.job().id()))
                .map(row -> new ScheduleChange(requireNonNull(old.get(row.job().id())), row))
                .filter(ScheduleChange::matters)
                .sorted(Comparator.comparingLong(ScheduleChange::lostSeconds).reversed())
                .toList();
    }

    private boolean matters() {
        boolean isEstimated =
                before.outcome() != Schedule.Outcome.NOT_ESTIMATED && after.outcome() != Schedule.Outcome.NOT_ESTIMATED;
        return isEstimated && Math.abs(lostSeconds()) >= LEAST.toSeconds();
    }

    private long lostSeconds() {
        return rank(after) - rank(before);
    }

    /** An unknown start counts as later than any, and none as later still. */
    private static long rank(Schedule.Row row) {
        return row.start()
                .map(Instant::getEpochSecond)
                .orElse(row.outcome() == Schedule.Outcome.NEVER ? Long.MAX_VALUE / 2 : Long.MAX_VALUE / 4);
    }

    public boolean isLoss() {
        return lostSeconds() > 0;
    }

    public JobEffect effect(Instant now) {
        if (after.start().isEmpty()) {
            return new JobEffect(
                    after.job(),
                    isLoss() ? JobEffect.Kind.LOSES_ITS_START : JobEffect.Kind.STILL_WAITS,
                    (after.outcome() == Schedule.Outcome.NEVER
                                    ? "could not start at all. "
                                    : "would have no start in sight. ")
                            + after.reason()
                            + (after.topic().equals(WaitingJobs.REQUEST)
                                    ? " Slurm may then hold it as BadConstraints, and an undo does not release it."
                                    : ""));
        }
        Duration shift = before.start().isEmpty() ? Duration.ZERO : Duration.ofSeconds(Math.abs(lostSeconds()));
        if (!isLoss() && after.startsAtOnce(now)) {
            return new JobEffect(
                    after.job(),
                    JobEffect.Kind.STARTS_NOW,
                    shift,
                    "would start at once, on " + Words.shortened(Hostlist.fold(after.nodes()), 60)
                            + (Charge.arrayTasks(after.job()) > 1 ? ", with its next task at least." : "."));
        }
        return new JobEffect(
                after.job(),
                isLoss() ? JobEffect.Kind.LATER : JobEffect.Kind.EARLIER,
                shift,
                shift.isZero()
                        ? "could start, " + after.at(now) + "."
                        : "would start " + Times.span(shift) + (isLoss() ? " later, " : " earlier, ") + after.at(now)
                                + ".");
    }
}
