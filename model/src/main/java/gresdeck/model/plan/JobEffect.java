package gresdeck.model.plan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.cluster.Job;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a change does to one job.
 *
 * @param shift how far its start moves; zero where that is no length of time
 * @param text such as "would start 2 h later, at 14:30."
 */
public record JobEffect(Job job, Kind kind, Duration shift, String text) {
    /** The worst first. */
    public enum Kind {
        ENDS,
        LOSES_ITS_START,
        LATER,
        STILL_WAITS,
        RUNS_ON,
        EARLIER,
        STARTS_NOW
    }

    public JobEffect(Job job, Kind kind, String text) {
        this(job, kind, Duration.ZERO, text);
    }

    /** For a job that the change waits for. */
    public static JobEffect runsOn(Job job, Instant now) {
        return new JobEffect(
                job,
                Kind.RUNS_ON,
                "runs on"
                        + job.latestEnd()
                                .map(end -> " until " + Times.clock(end, now) + " at the latest.")
                                .orElse(" with no end in sight."));
    }

    public String sentence() {
        return (job.isPending()
                        ? "Waiting " + job.mention()
                        : "Job " + job.label() + " (" + Words.printable(job.user()) + ")")
                + " " + text;
    }

    /** At most so many of each kind, and then how many more there are. */
    public static List<String> sentences(List<JobEffect> effects, int most) {
        return effects.stream().collect(groupingBy(JobEffect::kind, TreeMap::new, toList())).values().stream()
                .flatMap(alike -> Stream.concat(
                        alike.stream().limit(most).map(JobEffect::sentence),
                        Stream.of("The same goes for " + (alike.size() - most) + " more.")
                                .filter(unused -> alike.size() > most)))
                .toList();
    }
}
