package gresdeck.app.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Schedule;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** The schedule of 2,000 waiting jobs on 1,000 nodes, beside a refresh of that cluster. Takes a scratch folder. */
final class ScheduleBenchmark {
    private static final int WAITING = 2000;

    private ScheduleBenchmark() {}

    private static <T> T any(Random dice, List<T> values) {
        return values.get(dice.nextInt(values.size()));
    }

    /** With running jobs that end at any time within two days, and a queue of 48 shapes in each partition. */
    private static Cluster withQueue(Cluster read, boolean inOnePartition) {
        Random dice = new Random(1);
        Instant now = read.readAt();
        List<Job> jobs = new ArrayList<>();
        for (Job job : read.jobs().stream().filter(Job::isOnNodes).toList()) {
            Job.Timing timing = new Job.Timing(now, now, now.plusSeconds(dice.nextInt(172_800)), Duration.ofDays(2));
            jobs.add(new Job(
                    job.id(),
                    job.label(),
                    job.name(),
                    job.owner(),
                    job.partition(),
                    job.state(),
                    "",
                    timing,
                    job.nodeList(),
                    job.allocations(),
                    job.request(),
                    job.evidence()));
        }
        Job model = jobs.get(0);
        for (long id = 10_000_000; id < 10_000_000 + WAITING; id++) {
            Map<String, String> fields = Map.of(
                    "NumNodes",
                    any(dice, List.of("1", "1", "1", "1", "2", "4", "16")),
                    "TresPerNode",
                    "gres/gpu:" + any(dice, List.of(1, 2, 4, 8)),
                    "MinMemoryNode",
                    any(dice, List.of("8G", "16G", "32G")),
                    "Priority",
                    Integer.toString(1 + dice.nextInt(10_000)));
            jobs.add(new Job(
                    id,
                    Long.toString(id),
                    "job",
                    model.owner(),
                    inOnePartition ? "" : "p" + dice.nextInt(8),
                    "PENDING",
                    "Priority",
                    new Job.Timing(now, null, null, Duration.ofMinutes(30L + dice.nextInt(1440))),
                    "",
                    List.of(),
                    fields,
                    Job.Evidence.EXACT));
        }
        // Where no partition is known, all nodes count as one.
        return new Cluster(
                new Cluster.Context(now, read.config(), List.of(), List.of(), true), read.nodes(), jobs, List.of());
    }

    public static void main(String[] arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        try (Session session = new AppServices(Map.of("HOME", scratch.toString()), null)
                .open(SavedScontrol.multiplied(scratch.resolve("queue"), 1000))) {
            for (boolean inOnePartition : List.of(false, true)) {
                Cluster cluster = withQueue(session.reader().read(), inOnePartition);
                Supplier<Schedule> schedule = () -> Schedule.of(Pool.of(cluster, Map.of()));
                assertThat(schedule.get().rows().stream()
                                .filter(row -> row.start().isPresent()))
                        .hasSize(Schedule.DEPTH);
                double refresh = Figures.median(7, () -> Figures.seconds(session.reader()::read));
                Figures.ratio(
                        "schedule of 2,000 waiting jobs on 1,000 nodes in "
                                + (inOnePartition ? "one partition" : "eight partitions") + ", beside a refresh",
                        Figures.median(
                                5,
                                () -> Figures.seconds(
                                        () -> assertThat(schedule.get().rows()).hasSize(WAITING))),
                        refresh,
                        "s",
                        "target 5");
            }
        }
    }
}
