package gresdeck.model.fact;

import gresdeck.model.cluster.RunningConfig;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * A fact that one of Slurm's programs prints. Once the catalog lists it, snapshots include it.
 *
 * @param file holds the program's output in a snapshot, and among the demo's resources
 * @param command the program and its arguments, or why this cluster cannot be asked
 * @param privateData the values of PrivateData under which only root sees all of it
 * @param maxAge for how long an answer may be used again
 */
public record Query<T>(
        String file,
        Function<RunningConfig, Answer<List<String>>> command,
        List<String> privateData,
        Function<String, T> parser,
        Duration maxAge) {
    /** Answers queries, from a cache where they allow it. */
    public interface Source {
        <T> Answer<T> get(Query<T> query);
    }

    public <R> Query<R> map(Function<T, R> then) {
        return new Query<>(file, command, privateData, parser.andThen(then), maxAge);
    }

    public static Answer<List<String>> commandIf(boolean applies, String whyNot, String... words) {
        return applies ? Answer.of(List.of(words)) : Answer.unknown(whyNot);
    }
}
