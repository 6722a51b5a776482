package gresdeck.model.cluster;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A compute node.
 *
 * @param gpus one for each IDX; empty until {@code ClusterAssembler} has joined the node with the jobs
 * @param address where slurmctld reaches it
 * @param slurmdStart when its slurmd started; null until it has registered
 */
public record Node(
        String name,
        NodeState state,
        @Nullable Reason reason,
        List<String> features,
        List<String> activeFeatures,
        List<String> partitions,
        Capacity capacity,
        int allocatedCpus,
        long allocatedMiB,
        long weight,
        String address,
        @Nullable Instant slurmdStart,
        @Nullable Instant bootTime,
        NodeGres gres,
        List<Gpu> gpus,
        Map<NodeLabel, String> labels) {
    /** A node that is known only because a job names it. */
    public static Node unreported(String name) {
        return configured(name, List.of(), List.of(), Capacity.UNKNOWN, 1, List.of());
    }

    public static List<String> names(Collection<Node> nodes) {
        return nodes.stream().map(Node::name).toList();
    }

    public Node withGpus(List<Gpu> newGpus) {
        return copy(state, reason, features, activeFeatures, allocatedCpus, allocatedMiB, gres, newGpus);
    }

    public Node withState(NodeState newState, @Nullable Reason newReason) {
        return copy(newState, newReason, features, activeFeatures, allocatedCpus, allocatedMiB, gres, gpus);
    }

    public Node withFeatures(List<String> available, List<String> active) {
        return copy(state, reason, available, active, allocatedCpus, allocatedMiB, gres, gpus);
    }

    public Node withLoad(int cpus, long mebibytes, NodeGres newGres) {
        return copy(state, reason, features, activeFeatures, cpus, mebibytes, newGres, gpus);
    }

    private Node copy(
            NodeState state,
            @Nullable Reason reason,
            List<String> features,
            List<String> activeFeatures,
            int cpus,
            long mebibytes,
            NodeGres gres,
            List<Gpu> gpus) {
        return new Node(
                name,
                state,
                reason,
                features,
                activeFeatures,
                partitions,
                capacity,
                cpus,
                mebibytes,
                weight,
                address,
                slurmdStart,
                bootTime,
                gres,
                gpus,
                labels);
    }

    /** These replace the labels that it has of the same kinds. */
    public Node withLabels(Map<NodeLabel, String> more) {
        Map<NodeLabel, String> all = new HashMap<>(labels);
        all.putAll(more);
        return new Node(
                name,
                state,
                reason,
                features,
                activeFeatures,
                partitions,
                capacity,
                allocatedCpus,
                allocatedMiB,
                weight,
                address,
                slurmdStart,
                bootTime,
                gres,
                gpus,
                Map.copyOf(all));
    }

    /** Empty if it is not known. */
    public String label(NodeLabel kind) {
        return labels.getOrDefault(kind, "");
    }

    /** A node as slurm.conf describes it, with nothing known of its state. */
    public static Node configured(
            String name,
            List<String> features,
            List<String> partitions,
            Capacity capacity,
            long weight,
            List<GresItem> gres) {
        return new Node(
                name,
                NodeState.UNKNOWN,
                null,
                features,
                features,
                partitions,
                capacity,
                0,
                0,
                weight,
                name,
                null,
                null,
                new NodeGres(gres, null, null),
                List.of(),
                Map.of());
    }

    /** Whether its slurmd should be reachable: it is not powered down, booting, FUTURE, or down and silent. */
    public boolean isAwake() {
        return !state.isAsleep()
                && !state.has(NodeFlag.POWERING_UP)
                && !state.has(NodeFlag.FUTURE)
                && !(state.isDown() && state.has(NodeFlag.NOT_RESPONDING));
    }

    public int count(Gpu.Use use) {
        int count = 0;
        for (Gpu gpu : gpus) {
            count += gpu.use() == use ? 1 : 0;
        }
        return count;
    }

    /** Whether it has registered itself or was made with scontrol, and so is in no file. */
    public boolean isDynamic() {
        return state.flags().stream().anyMatch(flag -> flag.startsWith("DYNAMIC"));
    }

    /** Without a shared journal, only the reason tells of another admin's rollout or MIG change. */
    public boolean isDrainedByGresdeck() {
        return reason != null && reason.text().startsWith("gresdeck: ");
    }

    public boolean isOutOfService() {
        return state.isDrained() || state.isDown();
    }

    /** The GPU types in IDX order, each once. */
    public List<String> types() {
        return gpus.stream().map(Gpu::typeLabel).distinct().toList();
    }

    /** Such as "2 × a100, 1 × v100". */
    public String gpuSummary() {
        Map<String, Long> counts =
                gpus.stream().collect(groupingBy(Gpu::typeLabel, LinkedHashMap::new, Collectors.counting()));
        return counts.isEmpty()
                ? "no GPUs"
                : counts.entrySet().stream()
                        .map(e -> e.getValue() + " × " + e.getKey())
                        .collect(joining(", "));
    }
}
