package gresdeck.model.usage;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Csv;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The GPU-hours of a period.
 *
 * @param rows the largest first
 * @param bars by the start of each equal part of the period, the hours held by each key
 * @param states GPU-hours by state, for the {@code recorded} part of the period
 */
public record Ledger(
        Instant from,
        Instant until,
        By by,
        List<Row> rows,
        Map<Instant, Map<String, Double>> bars,
        List<Waste> waste,
        Map<GpuState, Double> states,
        Duration recorded,
        List<String> notes) {
    public enum By {
        USER,
        ACCOUNT,
        TYPE,
        NODE
    }

    public record Row(String key, double gpuHours, Load load) {}

    /** A run that left GPUs idle. */
    public record Waste(Run run, Load load) {
        public String percent() {
            return Math.round(100 * load.used() / load.covered()) + " %";
        }

        public String noteForOwner() {
            return Words.printableLines("Hello " + run.user() + ",\n\nyour job " + run.label() + " on " + run.nodeList()
                    + (run.end() == null ? " has held" : " held") + " its GPUs for "
                    + hours(load.covered() / 3600) + " measured GPU-hours, at an average load of " + percent()
                    + ". That left " + hours(load.idleHours())
                    + " GPU-hours idle. Please check whether it needs that many GPUs, and whether it"
                    + " waits for data or for the CPU.\n");
        }
    }

    public static String hours(double hours) {
        return String.format(Locale.ROOT, hours < 10 ? "%.2f" : "%,.0f", hours);
    }

    public double gpuHours() {
        return rows.stream().mapToDouble(Row::gpuHours).sum();
    }

    public String statesSentence() {
        if (recorded.isZero()) {
            return "No record of this period is at hand, so it is not known where the other hours went. The window and 'gresdeck watch' record.";
        }
        return "GPU-hours in the " + Times.span(recorded) + " that were recorded: "
                + states.entrySet().stream()
                        .filter(state -> state.getValue() > 0)
                        .map(state -> hours(state.getValue()) + " "
                                + Words.lower(state.getKey().name()))
                        .collect(joining(", "))
                + ".";
    }

    public String csv() {
        return Words.lower(by.name()) + ",gpu_hours,used_gpu_hours,measured_gpu_hours\r\n"
                + rows.stream()
                        .map(row -> String.join(
                                        ",",
                                        Csv.cell(row.key()),
                                        number(row.gpuHours()),
                                        row.load()
                                                .usedHours()
                                                .map(Ledger::number)
                                                .orElse(""),
                                        number(row.load().covered() / 3600))
                                + "\r\n")
                        .collect(joining());
    }

    private static String number(double hours) {
        return String.format(Locale.ROOT, "%.6f", hours);
    }
}
