package gresdeck.model.accounting;

import gresdeck.model.cluster.GresText;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One limit of an association or a QOS.
 *
 * @param tres empty for a limit on jobs or on wall time
 * @param value in minutes where it is a time
 */
public record Limit(LimitKind kind, String tres, long value) {
    static List<Limit> inRow(Map<String, String> row) {
        List<Limit> limits = new ArrayList<>();
        for (LimitKind kind : LimitKind.values()) {
            String cell = row.getOrDefault(kind.column, "");
            if (kind.isPerTres()) {
                Tres.parse(cell).forEach((tres, value) -> limits.add(new Limit(kind, tres, value)));
            } else if (!cell.isEmpty()) {
                limits.add(new Limit(kind, "", number(kind, cell)));
            }
        }
        return List.copyOf(limits);
    }

    private static long number(LimitKind kind, String cell) {
        Optional<Long> value = kind.measure == LimitKind.Measure.WALL
                ? Times.limit(cell).map(Duration::toMinutes)
                : GresText.count(cell).stream().boxed().findFirst();
        return value.orElseThrow(
                () -> new BadInputException(kind.setting + " has the unreadable value " + Words.quoted(cell) + "."));
    }

    /** Such as "4 GPUs", "2 jobs" or "3000 GPU-minutes". */
    public String describe(long amount) {
        return switch (kind.measure) {
            case TRES -> Tres.describe(tres, amount);
            case MINUTES, RUN_MINUTES ->
                Words.count(
                        amount,
                        (tres.equals("mem") ? "MiB" : Tres.describe(tres, 1).substring(2)) + "-minute");
            case JOBS -> Words.count(amount, "running job");
            case SUBMITTED -> Words.count(amount, "job") + " in the queue";
            case WALL -> Times.slurmLimit(Duration.ofMinutes(amount));
        };
    }

    public boolean isAboutGpus() {
        return tres.startsWith(Tres.GPU);
    }

    boolean isSameKindAs(Limit other) {
        return kind == other.kind && tres.equals(other.tres);
    }

    /** Such as "GrpTRES gres/gpu". */
    public String name() {
        return (kind.setting + " " + Words.printable(tres)).strip();
    }

    /** Such as "GrpTRES gres/gpu=16". */
    @Override
    public String toString() {
        return kind.setting
                + (tres.isEmpty() ? "=" : " " + Words.printable(tres) + "=")
                + (kind.measure == LimitKind.Measure.WALL ? describe(value) : value + (tres.equals("mem") ? "M" : ""));
    }
}
