package gresdeck.model.usage;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Csv;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.Function;

/**
 * How long jobs waited from eligible to start, by one key.
 *
 * @param rows those that waited most in all come first
 * @param hasSplit whether it is known when GPUs stood free
 */
public record Waits(By by, List<Row> rows, Row total, boolean hasSplit) {
    public static final String SPLIT_ADVICE =
            "Hours with enough GPUs free call for a look at limits, reservations and fragmentation. Only the others call for more GPUs. This is measured, not a forecast. Time in which a job is held or not due does not count.";

    public enum By {
        USER,
        ACCOUNT,
        TYPE,
        SIZE,
        PARTITION
    }

    /**
     * The waits of some jobs.
     *
     * @param started the jobs that started in the period. The median and the 95th percentile are theirs, and empty if there are none
     * @param waiting those that still waited at its end
     * @param cancelled those that ended in it without having started
     * @param longestUnstarted the longest wait of those two kinds
     * @param hours all the waiting within the period, in job-hours
     * @param hoursWithFreeGpus the part of it in which as many GPUs of the wanted kind stood free as a job asked for
     * @param hoursWithoutFreeGpus the part in which they did not. The rest is that of jobs without GPUs
     */
    public record Row(
            String key,
            long started,
            Optional<Duration> median,
            Optional<Duration> p95,
            long waiting,
            long cancelled,
            Optional<Duration> longestUnstarted,
            double hours,
            double hoursWithFreeGpus,
            double hoursWithoutFreeGpus) {
        /** From the key to the longest wait of those that did not start, as a table shows them. */
        public List<String> cells() {
            return List.of(
                    key,
                    Long.toString(started),
                    text(median),
                    text(p95),
                    Long.toString(waiting),
                    Long.toString(cancelled),
                    text(longestUnstarted));
        }
    }

    public static String text(Optional<Duration> wait) {
        return wait.map(length -> length.toHours() >= 1 && length.toHours() < 48
                        ? String.format(Locale.ROOT, "%.1f h", length.toSeconds() / 3600.0)
                        : Times.span(length))
                .orElse("–");
    }

    public String csv(Period period) {
        Function<Optional<Duration>, String> seconds =
                wait -> wait.map(length -> Long.toString(length.toSeconds())).orElse("");
        DoubleFunction<String> hours = value -> hasSplit ? String.format(Locale.ROOT, "%.6f", value) : "";
        return Words.lower(by.name())
                + ",jobs,median_seconds,p95_seconds,still_waiting,cancelled,longest_unstarted_seconds,hours_with_free_gpus,hours_without_free_gpus,since,until\r\n"
                + rows.stream()
                        .map(row -> String.join(
                                        ",",
                                        Csv.cell(row.key()),
                                        Long.toString(row.started()),
                                        seconds.apply(row.median()),
                                        seconds.apply(row.p95()),
                                        Long.toString(row.waiting()),
                                        Long.toString(row.cancelled()),
                                        seconds.apply(row.longestUnstarted()),
                                        hours.apply(row.hoursWithFreeGpus()),
                                        hours.apply(row.hoursWithoutFreeGpus()),
                                        period.from().toString(),
                                        period.until().toString())
                                + "\r\n")
                        .collect(joining());
    }
}
