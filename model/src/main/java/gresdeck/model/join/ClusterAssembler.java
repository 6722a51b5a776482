package gresdeck.model.join;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds a cluster from node and job records, believing a job only as far as the nodes bear it out. */
public final class ClusterAssembler {
    private static final int MAX_GPUS = 2_000_000;

    private final Map<String, NodeLedger> ledgers = new LinkedHashMap<>();
    private final UnreportedNodes unreported = new UnreportedNodes();
    private final List<String> notes = new ArrayList<>();

    private ClusterAssembler() {}

    /** The jobs may hold several readings of one id, where user text made a record ambiguous. */
    public static Cluster assemble(Cluster.Context context, List<Node> nodes, List<Job> jobs) {
        if (nodes.stream().mapToDouble(node -> node.gres().gpuCount()).sum() > MAX_GPUS) {
            throw new BadInputException("The nodes list more than " + MAX_GPUS + " GPUs.");
        }
        return new ClusterAssembler().run(context, nodes, jobs);
    }

    private Cluster run(Cluster.Context context, List<Node> nodes, List<Job> records) {
        nodes.forEach(node -> ledgers.put(node.name(), new NodeLedger(node, notes::add)));
        Map<Long, List<Job>> readings = new LinkedHashMap<>();
        records.forEach(job ->
                readings.computeIfAbsent(job.id(), id -> new ArrayList<>(1)).add(job));
        // Plain records go first, so that an ambiguous one is weighed against what they leave unexplained.
        readings.values().stream().filter(list -> list.size() == 1).forEach(list -> enter(list.get(0)));
        List<Job> jobs = new ArrayList<>(readings.size());
        for (List<Job> list : readings.values()) {
            jobs.add(list.size() == 1 ? list.get(0) : enterLikeliest(list));
        }
        Map<String, String> closed = context.closedPartitions();
        List<Node> joined = new ArrayList<>(ledgers.values().stream()
                .map(ledger -> markIfClosed(ledger.settle(), closed))
                .toList());
        joined.addAll(unreported.nodes());
        noteGaps(context, joined, nodes.isEmpty());
        return new Cluster(context, joined, jobs, notes);
    }

    /** One partition that is up, or whose state is not known, leaves the node open. */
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

    private Job enterLikeliest(List<Job> readings) {
        Job best = Collections.max(
                readings,
                Comparator.comparing((Job job) -> support(job) >= 0)
                        .thenComparing(Job::evidence)
                        .thenComparingInt(this::support));
        notes.add(
                "Job " + best.label() + " appears " + readings.size()
                        + " times, as when a job's name or comment imitates a record. The reading that fits the nodes is shown.");
        Job chosen = best.evidence() == Job.Evidence.EXACT ? best : best.withEvidence(Job.Evidence.SUSPECT);
        enter(chosen);
        return chosen;
    }

    private int support(Job job) {
        int support = 0;
        for (Allocation allocation : job.isOnNodes() ? job.allocations() : List.<Allocation>of()) {
            NodeLedger ledger = ledgers.get(allocation.node());
            support += ledger == null ? 0 : ledger.support(allocation);
        }
        return support;
    }

    private void enter(Job job) {
        if (!job.isOnNodes()) {
            return;
        }
        for (Allocation allocation : job.allocations()) {
            NodeLedger ledger = ledgers.get(allocation.node());
            if (ledger != null) {
                ledger.enter(job, allocation);
            } else if (ledgers.isEmpty()) {
                unreported.enter(job, allocation);
            } else if (!allocation.claims().isEmpty()) {
                notes.add("Job " + job.label() + " has GPUs on " + Words.printable(allocation.node())
                        + ", of which there is no node record.");
            }
        }
    }

    private void noteGaps(Cluster.Context context, List<Node> nodes, boolean noNodeRecords) {
        if (noNodeRecords) {
            notes.add(
                    0,
                    "There are no node records, so only the GPUs that jobs name are shown. Add the output of 'scontrol -d show node'.");
        } else if (!context.jobsRead()) {
            notes.add(
                    0,
                    "There are no job records, so GPUs in use show no holder. Add the output of 'scontrol -d show job'.");
        } else if (context.config().lists("PrivateData", "jobs")
                && nodes.stream().flatMap(node -> node.gpus().stream()).anyMatch(Gpu::hasHiddenHolder)) {
            notes.add(
                    0,
                    "PrivateData hides other users' jobs from this login, so some GPUs show no holder. Connect as a Slurm operator, or with sudo.");
        }
    }
}
