package gresdeck.app.cli;

import gresdeck.app.testing.Gresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Compares the schedule, and squeue --start, with recorded queues. Each folder is a snapshot, and its starts.json what Slurm then did. */
final class ScheduleScore {
    private static final long TOLERANCE_SECONDS = 60;

    /** The jobs, and for how many each estimate was within the tolerance. No estimate is a miss. */
    static final class Tally {
        int jobs;
        int gresdeck;
        int squeue;

        @Override
        public String toString() {
            return "Gresdeck %d/%d, squeue --start %d/%d".formatted(gresdeck, jobs, squeue, jobs);
        }
    }

    final Tally all = new Tally();
    final Tally heldByLimitOrDependency = new Tally();
    final List<String> misses = new ArrayList<>();

    static ScheduleScore of(Path root, Gresdeck gresdeck) throws IOException {
        ScheduleScore score = new ScheduleScore();
        try (Stream<Path> files = Files.walk(root)) {
            files.filter(file -> file.endsWith("starts.json")).sorted().forEach(file -> score.add(file, gresdeck));
        }
        return score;
    }

    private void add(Path file, Gresdeck gresdeck) {
        JsonNode recorded = JsonMapper.shared().readTree(file);
        Map<String, Long> predicted = new HashMap<>();
        JsonNode schedule =
                gresdeck.run("schedule", "--json", "--from", file.getParent()).json();
        long at = Instant.parse(schedule.get("at").asString()).getEpochSecond();
        schedule.get("jobs")
                .valueStream()
                .filter(row -> !row.get("start").isNull())
                .forEach(row -> predicted.merge(
                        row.get("id").asString().replaceFirst("_.*", ""),
                        Instant.parse(row.get("start").asString()).getEpochSecond() - at,
                        Math::min));
        recorded.get("jobs").forEachEntry((id, job) -> {
            long real = job.get("real").asLong();
            boolean isRight = predicted.containsKey(id) && Math.abs(predicted.get(id) - real) <= TOLERANCE_SECONDS;
            for (Tally tally : job.get("reason").asString().matches("(Dependency|QOS|Assoc).*")
                    ? List.of(all, heldByLimitOrDependency)
                    : List.of(all)) {
                tally.jobs++;
                tally.gresdeck += isRight ? 1 : 0;
                tally.squeue += !job.get("squeue").isNull()
                                && Math.abs(job.get("squeue").asLong() - real) <= TOLERANCE_SECONDS
                        ? 1
                        : 0;
            }
            if (!isRight) {
                misses.add(
                        file.getParent().getFileName() + " job " + id + ": " + predicted.get(id) + " s against " + job);
            }
        });
    }

    /** Takes folders of queues, and prints the score and the misses of each. */
    public static void main(String[] folders) throws IOException {
        for (String folder : folders) {
            ScheduleScore score = of(Path.of(folder), new Gresdeck(Files.createTempDirectory("score")));
            score.misses.forEach(miss -> System.out.println("  miss: " + miss));
            System.out.println(folder + ": all jobs: " + score.all + ". Held by a limit or a dependency: "
                    + score.heldByLimitOrDependency);
        }
    }
}
