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
 * @param maxAge for how long an answer may be used again
 */
public record Query<T>(
        String file,
        Function<RunningConfig, Answer<List<String>>> command,
        Function<String, T> parser,
        Duration maxAge) {}
