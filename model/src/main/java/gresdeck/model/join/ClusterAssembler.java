package gresdeck.model.join;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Builds a cluster from node and job records. Users can fake parts of a job record, so each job's GPUs are checked
 * against what the node reports as used.
 */
public final class ClusterAssembler {
    private static final int MAX_GPUS = 2_000_000;

    private final Map<String, NodeClaims> claimsByNode = new LinkedHashMap<>();
    private final UnreportedNodes unreported = new UnreportedNodes();
    private final List<String> notes = new ArrayList<>();

    private ClusterAssembler() {}

    /** An id may occur in several jobs, where a name or comment made its record ambiguous. One of them is kept. */
    public static Cluster assemble(Cluster.Context context, List<Node> nodes, List<Job> jobs) {
        return assemble(context, nodes, !nodes.isEmpty(), jobs);
    }

    /** With {@code nodesRead}, an empty list is Slurm's answer and not a gap in the input. */
    public static Cluster assemble(Cluster.Context context, List<Node> nodes, boolean nodesRead, List<Job> jobs) {
        if (nodes.stream().mapToDouble(node -> node.gres().gpuCount()).sum() > MAX_GPUS) {
            throw new BadInputException("The nodes list more than " + MAX_GPUS + " GPUs.");
        }
        return new ClusterAssembler().run(context, nodes, nodesRead, withOverTime(context, jobs));
    }

    /** A partition's OverTimeLimit takes the place of the cluster's. */
    private static List<Job> withOverTime(Cluster.Context context, List<Job> jobs) {
        Function<String, Optional<String>> read =
                text -> Optional.of(text.toUpperCase(Locale.ROOT).replace(" MIN", ""))
                        .filter(value -> value.matches("\\d{1,6}|UNLIMITED|INFINITE"));
        String ofCluster = read.apply(context.config().get("OverTimeLimit")).orElse("0");
        Map<String, String> byPartition = new HashMap<>();
        context.partitions()
                .forEach(partition -> read.apply(partition.setting("OverTimeLimit"))
                        .ifPresent(value -> byPartition.put(partition.name(), value)));
        return jobs.stream()
                .map(job -> {
                    String value = byPartition.getOrDefault(job.partition(), ofCluster);
                    return value.equals("0") ? job : job.withOverTime(value);
                })
                .toList();
    }

    private Cluster run(Cluster.Context context, List<Node> nodes, boolean nodesRead, List<Job> records) {
        nodes.forEach(node -> claimsByNode.put(node.name(), new NodeClaims(node, notes::add)));
        Map<Long, List<Job>> candidates = new LinkedHashMap<>();
        records.forEach(job ->
                candidates.computeIfAbsent(job.id(), id -> new ArrayList<>(1)).add(job));
        // Unambiguous records go first, so that the others are judged by the GPUs that remain unclaimed.
        candidates.values().stream().filter(list -> list.size() == 1).forEach(list -> add(list.get(0)));
        List<Job> jobs = new ArrayList<>(candidates.size());
        for (List<Job> list : candidates.values()) {
            jobs.add(list.size() == 1 ? list.get(0) : addMostPlausible(list));
        }
        Map<String, String> closed = context.closedPartitions();
        Set<String> withJobs = jobs.stream()
                .filter(Job::isOnNodes)
                .flatMap(job -> job.allocations().stream())
                .map(Allocation::node)
                .collect(toSet());
        // A suspended job keeps its GPUs on an idle node, so every job must be visible.
        boolean seesAllJobs = context.jobsRead()
                && context.config().isKnown()
                && !context.config().lists("PrivateData", "jobs");
        List<Node> joined = new ArrayList<>(claimsByNode.values().stream()
                .map(claims -> markIfClosed(claims.resolve(), closed))
                .map(node -> seesAllJobs && !withJobs.contains(node.name()) ? markIfUsedByNoJob(node) : node)
                .toList());
        joined.addAll(unreported.nodes());
        if (!nodesRead || !nodes.isEmpty()) {
            noteMissingInput(context, joined, !nodesRead);
        }
        return new Cluster(context, joined, jobs, notes);
    }

    /** Marks the GPUs as unusable if all of the node's partitions are known to start no jobs. */
    private static Node markIfClosed(Node node, Map<String, String> closed) {
        if (node.partitions().isEmpty() || !closed.keySet().containsAll(node.partitions())) {
            return node;
        }
        Obstacle obstacle = new Obstacle(
                Obstacle.Kind.NO_PARTITION,
                node.partitions().stream()
                        .map(name -> "Partition " + Words.printable(name) + " is " + closed.get(name) + ".")
                        .collect(joining(" ")));
        return node.withGpus(node.gpus().stream().map(gpu -> gpu.with(obstacle)).toList());
    }

    private static Node markIfUsedByNoJob(Node node) {
        if (!node.state().has(NodeFlag.IDLE)
                || node.state().isBusy()
                || node.allocatedCpus() > 0
                || node.gpus().stream().noneMatch(Gpu::inUse)) {
            return node;
        }
        Obstacle obstacle = new Obstacle(
                Obstacle.Kind.NO_JOB,
                "Slurm counts it in GresUsed, and so gives it to no job, but the node is idle and has no job.");
        return node.withGpus(node.gpus().stream()
                .map(gpu -> gpu.inUse()
                        ? gpu.withUse(Gpu.Use.UNAVAILABLE, List.of(), 0).with(obstacle)
                        : gpu)
                .toList());
    }

    private Job addMostPlausible(List<Job> candidates) {
        Job best = Collections.max(
                candidates,
                Comparator.comparing((Job job) -> plausibility(job) >= 0)
                        .thenComparing(Job::evidence)
                        .thenComparingInt(this::plausibility));
        notes.add("Job " + best.label() + " appears " + candidates.size()
                + " times, as when a job's name or comment imitates a record. The reading that fits"
                + " the nodes is shown.");
        Job chosen = best.evidence() == Job.Evidence.EXACT ? best : best.withEvidence(Job.Evidence.SUSPECT);
        add(chosen);
        return chosen;
    }

    private int plausibility(Job job) {
        int score = 0;
        for (Allocation allocation : job.isOnNodes() ? job.allocations() : List.<Allocation>of()) {
            NodeClaims claims = claimsByNode.get(allocation.node());
            score += claims == null ? 0 : claims.plausibility(allocation);
        }
        return score;
    }

    private void add(Job job) {
        if (!job.isOnNodes()) {
            return;
        }
        for (Allocation allocation : job.allocations()) {
            NodeClaims claims = claimsByNode.get(allocation.node());
            if (claims != null) {
                claims.add(job, allocation);
            } else if (claimsByNode.isEmpty()) {
                unreported.add(job, allocation);
            } else if (!allocation.claims().isEmpty()) {
                notes.add("Job " + job.label() + " has GPUs on " + Words.printable(allocation.node())
                        + ", of which there is no node record.");
            }
        }
    }

    private void noteMissingInput(Cluster.Context context, List<Node> nodes, boolean noNodeRecords) {
        if (noNodeRecords) {
            notes.add(
                    0,
                    "There are no node records, so only the GPUs that jobs name are shown. Add the output"
                            + " of 'scontrol -d show node'.");
        } else if (!context.jobsRead()) {
            notes.add(
                    0,
                    "There are no job records, so GPUs in use show no holder. Add the output of 'scontrol"
                            + " -d show job'.");
        } else if (context.config().lists("PrivateData", "jobs")
                && nodes.stream().flatMap(node -> node.gpus().stream()).anyMatch(Gpu::hasHiddenHolder)) {
            notes.add(
                    0,
                    "PrivateData hides other users' jobs from this login, so some GPUs show no holder."
                            + " Connect as a Slurm operator, or with sudo.");
        }
    }
}
