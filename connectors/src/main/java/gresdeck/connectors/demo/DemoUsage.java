package gresdeck.connectors.demo;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Reason;
import gresdeck.model.usage.FinishedJob;
import gresdeck.model.usage.Load;
import gresdeck.model.usage.NodeEvent;
import gresdeck.model.usage.Run;
import gresdeck.model.usage.Sacct;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Makes up the demo's past: its jobs, their load, and its outages. The same time always gives the same jobs. */
final class DemoUsage {
    private static final long SLOT_SECONDS = 9 * 3600;
    private static final long FIRST_PAST_ID = 100_000;
    private static final List<String> NAMES = List.of("finetune", "eval", "sweep", "render", "dock");

    private record Past(
            long id,
            Job.Owner owner,
            String partition,
            long eligible,
            long start,
            long end,
            String state,
            String nodes,
            String tres) {
        String row() {
            return String.join(
                            "|",
                            Long.toString(id),
                            Long.toString(id),
                            owner.user(),
                            owner.account(),
                            partition,
                            Long.toString(eligible),
                            Long.toString(eligible),
                            start == 0 ? "Unknown" : Long.toString(start),
                            end == 0 ? "Unknown" : Long.toString(end),
                            state,
                            nodes,
                            tres,
                            start == 0 ? "" : tres)
                    + "\n";
        }

        String name() {
            return NAMES.get((int) (id / 100 % NAMES.size()));
        }
    }

    private DemoUsage() {}

    /** What Slurm prints for a query about the past. Empty for any other query. */
    static Optional<String> answer(String file, List<String> command, Cluster cluster) {
        long now = cluster.readAt().getEpochSecond();
        List<Long> window = command.stream()
                .filter(word -> word.matches("(\\w+=)?uts\\d+"))
                .map(word -> Long.valueOf(word.replaceAll("\\D", "")))
                .toList();
        long from = window.isEmpty() ? now - 30 * 86_400 : window.get(0);
        long until = window.isEmpty() ? now : window.get(1);
        return switch (file) {
            case Sacct.FILE ->
                Optional.of(Stream.concat(
                                ended(cluster, from, until).stream(),
                                cluster.jobs().stream().map(job -> present(job, cluster)))
                        .map(Past::row)
                        .collect(joining("", Sacct.FIELDS.replace(',', '|') + "\n", "")));
            case NodeEvent.FILE -> Optional.of(events(cluster));
            case FinishedJob.FILE -> Optional.of(finished(command, ended(cluster, from, until)));
            default -> Optional.empty();
        };
    }

    /** A node that is down has ended its last job. */
    private static List<Past> ended(Cluster cluster, long from, long until) {
        List<String> users = DemoAccounting.users();
        List<Past> jobs = new ArrayList<>();
        for (int position = 0; position < cluster.gpuNodes().size(); position++) {
            Node node = cluster.gpuNodes().get(position);
            long today = Stream.concat(
                            cluster.jobsOn(node.name()).stream()
                                    .map(job -> job.timing().start()),
                            Stream.ofNullable(node.reason()).map(Reason::time))
                    .filter(Objects::nonNull)
                    .min(Comparator.naturalOrder())
                    .orElse(cluster.readAt())
                    .getEpochSecond();
            for (long slot = from / SLOT_SECONDS; slot * SLOT_SECONDS < until + SLOT_SECONDS; slot++) {
                long id = FIRST_PAST_ID + slot % 9000 * 100 + position;
                SplittableRandom random = new SplittableRandom(id);
                long start = slot * SLOT_SECONDS + random.nextLong(SLOT_SECONDS / 8);
                boolean fails = node.state().isDown() && slot == (today - SLOT_SECONDS / 8) / SLOT_SECONDS;
                long end = fails ? today : start + SLOT_SECONDS / 2 + random.nextLong(SLOT_SECONDS * 3 / 8);
                Job.Owner owner = DemoAccounting.owner(
                        users.get(Math.min(random.nextInt(users.size()), random.nextInt(users.size()))));
                int gpus = node.gpus().size() - random.nextInt((node.gpus().size() + 1) / 2);
                if (fails || end < today - (node.state().isDown() ? SLOT_SECONDS : 0)) {
                    jobs.add(new Past(
                            id,
                            owner,
                            node.partitions().stream().findFirst().orElse(""),
                            start - (long) (Math.pow(random.nextDouble(), 4) * 3000 * gpus),
                            start,
                            end,
                            fails ? "NODE_FAIL" : id % 11 == 0 ? "FAILED" : "COMPLETED",
                            node.name(),
                            "gres/gpu=" + gpus
                                    + (node.types().size() == 1
                                            ? ",gres/gpu:" + node.types().get(0) + "=" + gpus
                                            : "")));
                }
            }
        }
        return jobs;
    }

    private static Past present(Job job, Cluster cluster) {
        return new Past(
                job.id(),
                job.owner(),
                job.partition(),
                requireNonNullElse(job.timing().submitted(), cluster.readAt()).getEpochSecond(),
                job.isPending()
                        ? 0
                        : requireNonNullElse(job.timing().start(), cluster.readAt())
                                .getEpochSecond(),
                0,
                job.state(),
                job.nodeList(),
                job.tres());
    }

    private static String events(Cluster cluster) {
        return "|2020-01-01T00:00:00|Unknown|||gres/gpu="
                + cluster.nodes().stream().mapToInt(node -> node.gpus().size()).sum() + "||Cluster Registered TRES\n"
                + cluster.nodes().stream()
                        .filter(node -> node.isOutOfService()
                                && cluster.jobsOn(node.name()).isEmpty())
                        .flatMap(node -> Stream.ofNullable(node.reason())
                                .map(reason -> String.join(
                                                "|",
                                                node.name(),
                                                time(requireNonNullElse(reason.time(), cluster.readAt())
                                                        .getEpochSecond()),
                                                "Unknown",
                                                node.state().isDown() ? "DOWN|1" : "DRAIN|514",
                                                "gres/gpu=" + node.gpus().size(),
                                                String.valueOf(reason.user()),
                                                reason.text())
                                        + "\n"))
                        .collect(joining());
    }

    private static String finished(List<String> command, List<Past> jobs) {
        String delimiter = command.stream()
                .filter(word -> word.startsWith("--delimiter="))
                .map(word -> word.replaceFirst(".*?=", ""))
                .collect(joining());
        return jobs.stream()
                .filter(job ->
                        (job.state().contains("FAIL") && command.stream().anyMatch(word -> word.startsWith("--state=")))
                                || !Collections.disjoint(
                                        command,
                                        List.of(
                                                "--jobs=" + job.id(),
                                                "--user=" + job.owner().user(),
                                                "--name=" + job.name())))
                .map(job -> String.join(
                        delimiter,
                        Long.toString(job.id()),
                        job.name(),
                        job.owner().user(),
                        job.owner().account(),
                        job.partition(),
                        "normal",
                        job.state(),
                        job.state().equals("FAILED") ? "1:0" : "0:0",
                        time(job.start()),
                        time(job.end()),
                        job.nodes(),
                        job.tres(),
                        "/home/" + job.owner().user(),
                        "sbatch " + job.name() + ".sh",
                        "\n"))
                .collect(joining());
    }

    private static String time(long second) {
        return Instant.ofEpochSecond(second).toString().replace("Z", "");
    }

    static Map<Run.Key, Map<String, Load>> load(List<Run> runs, Instant from, Instant until) {
        return runs.stream().collect(toMap(Run::key, run -> {
            double load = run.id() >= FIRST_PAST_ID && run.id() % 23 == 0
                    ? 0.03
                    : Math.min(1, (20 + Math.floorMod(run.id() * 37, 85)) / 100.0);
            return run.nodes().stream()
                    .collect(toMap(
                            node -> node,
                            node -> new Load(1, load)
                                    .times((double) run.count("gpu")
                                            * run.secondsWithin(from, until)
                                            / run.nodes().size())));
        }));
    }
}
