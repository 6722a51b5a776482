package gresdeck.connectors.demo;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.usage.Load;
import gresdeck.model.usage.Run;
import gresdeck.model.usage.Sacct;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Makes up the demo's past jobs and their load. The same time always gives the same jobs. */
final class DemoUsage {
    private static final long SLOT_SECONDS = 9 * 3600;
    private static final long FIRST_PAST_ID = 100_000;

    private DemoUsage() {}

    /** What sacct prints for that command line. */
    static String sacct(List<String> command, Cluster cluster) {
        List<Long> window = command.stream()
                .filter(word -> word.startsWith("uts"))
                .map(word -> Long.valueOf(word.substring(3)))
                .toList();
        StringBuilder text = new StringBuilder(Sacct.FIELDS.replace(',', '|') + "\n");
        List<String> users = DemoAccounting.users();
        for (int position = 0; position < cluster.nodes().size(); position++) {
            Node node = cluster.nodes().get(position);
            long today = cluster.jobsOn(node.name()).stream()
                    .map(job -> requireNonNullElse(job.timing().start(), cluster.readAt()))
                    .min(Comparator.naturalOrder())
                    .orElse(cluster.readAt())
                    .getEpochSecond();
            for (long gpu = window.get(0) / SLOT_SECONDS;
                    !node.gpus().isEmpty() && gpu * SLOT_SECONDS < window.get(1);
                    gpu++) {
                long id = FIRST_PAST_ID + gpu % 9000 * 100 + position;
                SplittableRandom random = new SplittableRandom(id);
                long start = gpu * SLOT_SECONDS + random.nextLong(SLOT_SECONDS / 4);
                long end = start + SLOT_SECONDS / 4 + random.nextLong(SLOT_SECONDS / 2);
                Job.Owner owner = DemoAccounting.owner(
                        users.get(Math.min(random.nextInt(users.size()), random.nextInt(users.size()))));
                if (end < today) {
                    text.append(row(
                            id,
                            Long.toString(id),
                            owner,
                            start,
                            Long.toString(end),
                            node.name(),
                            node.gpus().size() - random.nextInt((node.gpus().size() + 1) / 2)));
                }
            }
        }
        cluster.jobs().stream()
                .filter(Job::isOnNodes)
                .forEach(job -> text.append(row(
                        job.id(),
                        job.label(),
                        job.owner(),
                        requireNonNullElse(job.timing().start(), cluster.readAt())
                                .getEpochSecond(),
                        "Unknown",
                        job.nodeList(),
                        cluster.holdings(job).stream()
                                .filter(held -> held.shares() == 0)
                                .count())));
        return text.toString();
    }

    private static String row(long id, String label, Job.Owner owner, long start, String end, String nodes, long gpus) {
        return id + "|" + label + "|" + owner.user() + "|" + owner.account() + "|" + start + "|" + end + "|" + nodes
                + "|gres/gpu=" + gpus + "\n";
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
