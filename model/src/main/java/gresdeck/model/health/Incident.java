package gresdeck.model.health;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardIdentity;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.kernel.EventExplanation;
import gresdeck.model.kernel.KernelEvent;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A kernel event, joined to its card and to the jobs that held the card then.
 *
 * @param gpus empty where the card is not known; several for a card in MIG mode
 * @param uuid empty where it is not known
 * @param jobs of those that slurmctld still knows
 * @param candidates jobs that had a GPU of the node then and have ended since. Slurm no longer tells their IDX
 */
public record Incident(
        String node, KernelEvent event, List<Integer> gpus, String uuid, List<Job> jobs, List<Job> candidates) {
    /** Slurm's times are whole seconds. */
    private static final Duration SLACK = Duration.ofSeconds(1);

    /** Joins any event of this scan. */
    public static Function<KernelEvent, Incident> joiner(Cluster cluster, NodeScan scan) {
        List<Job> onNode = scan.log().events().isEmpty()
                ? List.of()
                : cluster.jobs().stream()
                        .filter(job -> job.allocationOn(scan.node()).isPresent())
                        .toList();
        List<Job> ended = scan.log().events().isEmpty()
                ? List.of()
                : cluster.jobs().stream()
                        .filter(job -> !job.isOnNodes()
                                && !job.isPending()
                                && !job.requestedGres().isEmpty()
                                && job.allocationOn(scan.node())
                                        .filter(on -> !on.claims().isEmpty())
                                        .isEmpty()
                                && job.nodes().contains(scan.node()))
                        .toList();
        return event -> {
            List<Integer> gpus = gpusOf(scan, event, true);
            String uuid = gpus.stream()
                    .flatMap(index -> scan.identity(index).stream())
                    .map(CardIdentity::uuid)
                    .findFirst()
                    .orElse(event.uuid());
            List<Job> holders = onNode.stream()
                    .filter(job -> ranAt(job, event.at())
                            && !Collections.disjoint(
                                    job.allocationOn(scan.node())
                                            .orElseThrow()
                                            .claims()
                                            .keySet(),
                                    gpus))
                    .toList();
            List<Job> candidates = holders.isEmpty() && event.kind() != KernelEvent.Kind.SXID
                    ? ended.stream().filter(job -> ranAt(job, event.at())).toList()
                    : List.of();
            // Some job caused this event, and only one can have.
            boolean isTheOnlyOne = candidates.size() == 1 && event.meaning().blame() == EventExplanation.Blame.JOB;
            return new Incident(
                    scan.node(),
                    event,
                    gpus,
                    uuid,
                    isTheOnlyOne ? candidates : holders,
                    isTheOnlyOne ? List.of() : candidates);
        };
    }

    private static boolean ranAt(Job job, @Nullable Instant time) {
        Instant start = job.timing().start();
        Instant end = job.timing().end();
        return time != null
                && start != null
                && !job.isPending()
                && !start.isAfter(time)
                && (job.isOnNodes() || (end != null && !end.plus(SLACK).isBefore(time)));
    }

    static List<Integer> gpusOf(NodeScan scan, KernelEvent event, boolean onlyItsInstance) {
        List<Integer> gpus = Stream.concat(
                        scan.gpus().stream().map(ResolvedGpu::index), scan.lastSeen().keySet().stream())
                .distinct()
                .sorted()
                .filter(index -> {
                    Card.Instance instance = scan.gpu(index).instance();
                    return scan.identity(index)
                                    .filter(card -> event.isAt(card.bus()))
                                    .isPresent()
                            && (!onlyItsInstance
                                    || event.instance() < 0
                                    || instance == null
                                    || instance.gpuInstance() == event.instance());
                })
                .toList();
        if (!gpus.isEmpty()
                || event.kind() == KernelEvent.Kind.SXID
                || scan.cards().stream().anyMatch(card -> event.isAt(card.bus()))) {
            return gpus;
        }
        // A card that was lost before it was ever seen is the only IDX without a card, if there is just one.
        List<Integer> unknown = scan.gpus().stream()
                .map(ResolvedGpu::index)
                .filter(index -> scan.identity(index).isEmpty())
                .toList();
        return unknown.size() == 1 ? unknown : List.of();
    }

    /** Such as "The job is to blame: job 12 (alice)." */
    public String blame() {
        String held = Words.some(jobs.stream().map(Job::mention).toList(), 4);
        return switch (event.meaning().blame()) {
                    case JOB -> "The job is to blame" + (jobs.isEmpty() ? "." : ": " + held + ".");
                    case CARD -> "The card is to blame." + (jobs.isEmpty() ? "" : " It hit " + held + ".");
                    case UNCLEAR ->
                        "The cause is unclear." + (jobs.isEmpty() ? "" : " The card was held by " + held + ".");
                }
                + (candidates.isEmpty()
                        ? ""
                        : " It may have been held by "
                                + Words.some(
                                        candidates.stream().map(Job::mention).toList(), 4) + ", since ended.");
    }
}
