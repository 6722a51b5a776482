package gresdeck.model.usage;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Csv;
import gresdeck.model.text.Period;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Locale;

/**
 * The GPU-hours of a period, by one key.
 *
 * @param rows the largest first
 */
public record Ledger(By by, List<Period> bars, List<Row> rows, List<Waste> waste, List<String> notes) {
    public enum By {
        USER,
        ACCOUNT,
        TYPE,
        NODE
    }

    /** {@code byBar} has its hours in each of the ledger's bars. */
    public record Row(String key, double gpuHours, Load load, List<Double> byBar) {}

    /** A run that left GPUs idle. {@code held} is in GPU-seconds. */
    public record Waste(Run run, Load load, double held) {
        /** A load that was measured for less than a quarter of the time is not taken to hold for all of it. */
        private static final double MOST_SCALE = 4;

        Waste plus(Waste later) {
            return new Waste(later.run, load.plus(later.load), held + later.held);
        }

        boolean isWasteful() {
            return load.used() < 0.5 * load.covered();
        }

        /** For all the time that it held the GPUs, so that its rank does not depend on how much of that was measured. */
        public double idleHours() {
            return load.idleHours() * Math.max(1, Math.min(MOST_SCALE, held / load.covered()));
        }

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
        return String.format(Locale.ROOT, hours > 0 && hours < 1 ? "%.2f" : "%,.1f", hours);
    }

    public double gpuHours() {
        return rows.stream().mapToDouble(Row::gpuHours).sum();
    }

    public Load load() {
        return Load.sum(rows.stream().map(Row::load).toList());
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
