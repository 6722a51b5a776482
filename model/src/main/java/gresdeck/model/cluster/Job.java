package gresdeck.model.cluster;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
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

    /** How far the record can be trusted, least first. A job's name or comment can imitate scontrol's fields. */
    public enum Evidence {
        /** Text that lacks usual fields, or may lie inside another job's name or comment. */
        SUSPECT,
        /** Text in the usual shape. */
        TEXT,
        /** From JSON, where user text cannot pass for a field. */
        EXACT
    }

    private static final Set<String> ON_NODES_STATES =
            Set.of("RUNNING", "SUSPENDED", "STOPPED", "CONFIGURING", "COMPLETING", "RESIZING", "SIGNALING");
    /** A request field that is set for UNLIMITED. A job that leaves its limit to the partition has no limit in its timing either. */
    public static final String UNLIMITED = "Unlimited";

    private static final String OVER_TIME = "OverTimeLimit";
    private static final List<String> GRES_FIELDS =
            List.of("TresPerJob", "TresPerNode", "Gres", "TresPerSocket", "TresPerTask");
    private static final Map<String, String> UNITS = Map.of(
            "TresPerNode",
            " per node",
            "Gres",
            " per node",
            "TresPerSocket",
            " per socket",
            "TresPerTask",
            " per task");

    /** Whether it is on its nodes now. A suspended job keeps its GPUs, and a completing one may still have processes. */
    public boolean isOnNodes() {
        return ON_NODES_STATES.contains(state);
    }

    public boolean isPending() {
        return state.equals("PENDING");
    }

    public boolean isCompleting() {
        return state.equals("COMPLETING");
    }

    public String user() {
        return owner.user();
    }

    public List<String> nodes() {
        return nodeList.isEmpty() ? allocations.stream().map(Allocation::node).toList() : Hostlist.expand(nodeList);
    }

    public Optional<Allocation> allocationOn(String node) {
        return allocations.stream()
                .filter(allocation -> allocation.node().equals(node))
                .findFirst();
    }

    public boolean namesPartition(String name) {
        return Words.items(partition).contains(name);
    }

    /** When it reaches its time limit. Empty without a limit, and while suspended, when the limit does not run. */
    public Optional<Instant> limitEnd() {
        return timing.limit() == null || state.equals("SUSPENDED")
                ? Optional.empty()
                : Optional.ofNullable(timing.end());
    }

    /** When Slurm ends it, which OverTimeLimit puts off. */
    public Optional<Instant> latestEnd() {
        String minutes = field(OVER_TIME);
        return minutes.isEmpty()
                ? limitEnd()
                : limitEnd()
                        .filter(end -> Words.isDigits(minutes))
                        .map(end -> end.plus(Duration.ofMinutes(Long.parseLong(minutes))));
    }

    /** For estimates: a job runs to its time limit, and one that is past it runs for as long as it may. */
    public Optional<Instant> expectedEnd(Instant now) {
        return limitEnd().filter(now::isBefore).or(this::latestEnd);
    }

    /** The value is minutes or UNLIMITED. */
    public Job withOverTime(String value) {
        Map<String, String> fields = new HashMap<>(request);
        fields.put(OVER_TIME, value);
        return copy(allocations, Map.copyOf(fields), evidence);
    }

    /** Such as "job 12 (alice)". */
    public String mention() {
        return "job " + label + " (" + Words.printable(user()) + ")";
    }

    public List<GresItem> requestedGres() {
        return GRES_FIELDS.stream().flatMap(this::gresIn).toList();
    }

    public Stream<GresItem> gresIn(String requestField) {
        return GresText.parseRequest(request.getOrDefault(requestField, "")).stream();
    }

    /** The GPUs or shares asked for, such as "gpu:a100:2 per node"; empty if none. */
    public String gpuRequest() {
        return GRES_FIELDS.stream()
                .flatMap(field -> gresIn(field).map(item -> item + UNITS.getOrDefault(field, "")))
                .collect(joining(", "));
    }

    /** Adds the CPU ids and request fields that are read only from the text record of the same job. */
    public Job completedFrom(Job text) {
        Map<String, String> fields = new HashMap<>(text.request);
        fields.keySet().removeIf(key -> key.contains("Tres") || key.equals("Gres"));
        fields.putAll(request);
        Map<String, String> cpuIds = new HashMap<>();
        text.allocations.forEach(on -> cpuIds.put(on.node(), on.cpuIds()));
        List<Allocation> withCores = allocations.stream()
                .map(on -> new Allocation(on.node(), cpuIds.getOrDefault(on.node(), ""), on.memoryMiB(), on.gres()))
                .toList();
        return copy(withCores, Map.copyOf(fields), evidence);
    }

    /** The same job, waiting for this reason and with these request fields. */
    public Job waiting(String newReason, Map<String, String> fields) {
        return new Job(
                id, label, name, owner, partition, "PENDING", newReason, timing, "", List.of(), fields, evidence);
    }

    /** Its record once it has ended. One that never ran has no start. */
    public Job completed() {
        return new Job(
                id,
                label,
                name,
                owner,
                partition,
                "COMPLETED",
                "",
                isPending() ? new Timing(timing.submitted(), null, null, timing.limit()) : timing,
                "",
                List.of(),
                request,
                evidence);
    }

    public Job renamed(long newId, String newLabel) {
        return new Job(
                newId,
                newLabel,
                name,
                owner,
                partition,
                state,
                reason,
                timing,
                nodeList,
                allocations,
                request,
                evidence);
    }

    public Job withEvidence(Evidence newEvidence) {
        return copy(allocations, request, newEvidence);
    }

    private Job copy(List<Allocation> allocations, Map<String, String> request, Evidence evidence) {
        return new Job(
                id, label, name, owner, partition, state, reason, timing, nodeList, allocations, request, evidence);
    }

    public static String label(long id, String arrayId, String arrayTasks, String hetId, String hetOffset) {
        if (!arrayId.isEmpty() && !arrayTasks.isEmpty()) {
            return arrayId + "_" + (Words.isDigits(arrayTasks) ? arrayTasks : "[" + arrayTasks + "]");
        }
        return hetId.isEmpty() || hetOffset.isEmpty() ? Long.toString(id) : hetId + "+" + hetOffset;
    }

    /** One of the {@link #request} fields; empty if it is not set. */
    public String field(String key) {
        return request.getOrDefault(key, "");
    }

    /** The TRES that it holds, or that it asks for while it waits. Before 23.02 both are printed as TRES. */
    public String tres() {
        return request.getOrDefault(isPending() ? "ReqTRES" : "AllocTRES", field("TRES"));
    }

    public long priority() {
        return GresText.count(field("Priority")).orElse(0);
    }

    /** Where the backfill scheduler plans to start it. Empty unless it waits and has an expected start. */
    public List<String> plannedNodes() {
        try {
            return isPending() && timing.start() != null ? Hostlist.expand(field("SchedNodeList")) : List.of();
        } catch (BadInputException forged) {
            return List.of();
        }
    }

    public boolean isHeld() {
        return isPending() && (field("Priority").equals("0") || reason.startsWith("JobHeld"));
    }
}
