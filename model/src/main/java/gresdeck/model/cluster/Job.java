package gresdeck.model.cluster;

import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A job, one task of an array, or one component of a heterogeneous job.
 *
 * @param id Slurm's numeric JobId
 * @param label the id as squeue shows it: {@code 8_1}, {@code 8_[2-9%2]}, {@code 100+1}
 * @param nodeList the allocated nodes as a hostlist; empty if there are none
 * @param request Slurm's own fields that describe what was asked for, such as TresPerNode, by their text names
 */
public record Job(
        long id,
        String label,
        String name,
        Owner owner,
        String partition,
        String state,
        String reason,
        Timing timing,
        String nodeList,
        List<Allocation> allocations,
        Map<String, String> request,
        Evidence evidence) {

    public record Owner(String user, String account) {}

    /** Slurm's times for the job. The limit is null where there is none or it is not known. */
    public record Timing(
            @Nullable Instant submitted,
            @Nullable Instant start,
            @Nullable Instant end,
            @Nullable Duration limit) {}

    /** How far the record can be believed, weakest first. scontrol prints names and comments raw. */
    public enum Evidence {
        /** Text that lacks usual fields, or may lie inside another job's name or comment. */
        SUSPECT,
        /** Text in the usual shape. */
        TEXT,
        /** From JSON, where user text cannot pass for a field. */
        EXACT
    }

    private static final Set<String> HOLDING =
            Set.of("RUNNING", "SUSPENDED", "STOPPED", "CONFIGURING", "COMPLETING", "RESIZING", "SIGNALING");
    private static final Map<String, String> REQUEST_UNITS = requestUnits();

    private static Map<String, String> requestUnits() {
        Map<String, String> units = new LinkedHashMap<>();
        units.put("TresPerJob", "");
        units.put("TresPerNode", " a node");
        units.put("Gres", " a node");
        units.put("TresPerSocket", " a socket");
        units.put("TresPerTask", " a task");
        return units;
    }

    /** Whether it is on its nodes now. A suspended job keeps its GPUs, and a completing one may still have processes. */
    public boolean isOnNodes() {
        return HOLDING.contains(state);
    }

    public boolean isPending() {
        return state.equals("PENDING");
    }

    public String user() {
        return owner.user();
    }

    public List<String> nodes() {
        return nodeList.isEmpty() ? allocations.stream().map(Allocation::node).toList() : Hostlist.expand(nodeList);
    }

    /** When it will have left its nodes at the latest. Empty without a limit, and while suspended, as its clock stands. */
    public Optional<Instant> latestEnd() {
        return timing.limit() == null || state.equals("SUSPENDED")
                ? Optional.empty()
                : Optional.ofNullable(timing.end());
    }

    /** Such as "job 12 (alice)". */
    public String mention() {
        return "job " + label + " (" + Words.printable(user()) + ")";
    }

    public List<GresItem> requestedGres() {
        return REQUEST_UNITS.keySet().stream()
                .flatMap(field -> GresText.parseRequest(request.getOrDefault(field, "")).stream())
                .toList();
    }

    /** The GPUs or shares asked for, such as "gpu:a100:2 a node"; empty if none. */
    public String gpuRequest() {
        StringJoiner text = new StringJoiner(", ");
        REQUEST_UNITS.forEach((field, unit) ->
                GresText.parseRequest(request.getOrDefault(field, "")).forEach(item -> text.add(item + unit)));
        return text.toString();
    }

    /** Adds what only the text record of the same job is read for: its cores, and some fields of its request. */
    public Job completedFrom(Job text) {
        Map<String, String> fields = new HashMap<>(text.request);
        fields.keySet().removeIf(key -> key.contains("Tres") || key.equals("Gres"));
        fields.putAll(request);
        Map<String, String> cpuIds = new HashMap<>();
        text.allocations.forEach(on -> cpuIds.put(on.node(), on.cpuIds()));
        List<Allocation> withCores = allocations.stream()
                .map(on -> new Allocation(on.node(), cpuIds.getOrDefault(on.node(), ""), on.memoryMiB(), on.gres()))
                .toList();
        return new Job(
                id,
                label,
                name,
                owner,
                partition,
                state,
                reason,
                timing,
                nodeList,
                withCores,
                Map.copyOf(fields),
                evidence);
    }

    public Job withEvidence(Evidence newEvidence) {
        return new Job(
                id, label, name, owner, partition, state, reason, timing, nodeList, allocations, request, newEvidence);
    }

    public static String label(long id, String arrayId, String arrayTasks, String hetId, String hetOffset) {
        if (!arrayId.isEmpty() && !arrayTasks.isEmpty()) {
            return arrayId + "_" + (Words.isDigits(arrayTasks) ? arrayTasks : "[" + arrayTasks + "]");
        }
        return hetId.isEmpty() || hetOffset.isEmpty() ? Long.toString(id) : hetId + "+" + hetOffset;
    }
}
