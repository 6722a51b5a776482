package gresdeck.connectors.slurm;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The fixed fields of a job record, from {@code UserId=} on. A genuine record has exactly one such block. */
final class JobBlock {
    /** The fields that describe what a job asked for. */
    static final Map<String, String> REQUEST_FIELDS_BY_JSON_NAME = Map.ofEntries(
            Map.entry("tres_per_job", "TresPerJob"),
            Map.entry("tres_per_node", "TresPerNode"),
            Map.entry("tres_per_socket", "TresPerSocket"),
            Map.entry("tres_per_task", "TresPerTask"),
            Map.entry("cpus_per_tres", "CpusPerTres"),
            Map.entry("memory_per_tres", "MemPerTres"),
            Map.entry("features", "Features"),
            Map.entry("required_nodes", "ReqNodeList"),
            Map.entry("excluded_nodes", "ExcNodeList"),
            Map.entry("qos", "QOS"),
            Map.entry("resv_name", "Reservation"),
            Map.entry("dependency", "Dependency"),
            Map.entry("priority", "Priority"),
            Map.entry("node_count", "NumNodes"),
            Map.entry("cpus", "NumCPUs"),
            Map.entry("tasks", "NumTasks"),
            Map.entry("cpus_per_task", "CPUs/Task"),
            Map.entry("memory_per_cpu", "MinMemoryCPU"),
            Map.entry("memory_per_node", "MinMemoryNode"),
            Map.entry("minimum_cpus_per_node", "MinCPUsNode"),
            Map.entry("minimum_tmp_disk_per_node", "MinTmpDiskNode"),
            Map.entry("tasks_per_node", "NtasksPerN:B:S:C"),
            Map.entry("tasks_per_tres", "NtasksPerTRES"),
            Map.entry("licenses", "Licenses"),
            Map.entry("prefer", "Prefer"),
            Map.entry("required_switches", "Switches"),
            Map.entry("restart_cnt", "Restarts"),
            Map.entry("scheduled_nodes", "SchedNodeList"),
            Map.entry("tres_req_str", "ReqTRES"),
            Map.entry("tres_alloc_str", "AllocTRES"),
            Map.entry("time_minimum", "TimeMin"),
            Map.entry("burst_buffer", "BurstBuffer"));

    private static final Set<String> REQUEST_FIELDS = Stream.concat(
                    REQUEST_FIELDS_BY_JSON_NAME.values().stream(),
                    Stream.of(
                            "OverSubscribe",
                            "Exclusive",
                            "Gres",
                            "ReqB:S:C:T",
                            "TRES",
                            "Contiguous",
                            "CoreSpec",
                            "ThreadSpec",
                            "SegmentSize",
                            "Deadline",
                            "LastSchedEval",
                            "Scheduler",
                            "Nice",
                            "Reboot"))
            .collect(toSet());
    private static final Set<String> USUALLY_UNSET = Set.of(
            "MinTmpDiskNode",
            "NtasksPerTRES",
            "Switches",
            "Restarts",
            "Deadline",
            "TimeMin",
            "Contiguous",
            "CoreSpec",
            "Nice",
            "Reboot");

    private static final Set<String> OTHER_FIELDS = Set.of("Account", "Reason", "TimeLimit", "StartTime", "EndTime");
    private static final Set<String> ALWAYS_PRINTED =
            Set.of("UserId", "Priority", "JobState", "SubmitTime", "Partition", "NodeList", "NumNodes", "MinCPUsNode");
    private static final Set<String> FREE_TEXT = Set.of(
            "Command",
            "SubmitLine",
            "WorkDir",
            "Comment",
            "AdminComment",
            "SystemComment",
            "Extra",
            "StdErr",
            "StdIn",
            "StdOut");

    /** Whether each field that is read is free text. One look-up serves for every word of a record. */
    private static final Map<String, Boolean> IS_FREE_TEXT = Stream.of(
                    REQUEST_FIELDS, ALWAYS_PRINTED, OTHER_FIELDS, FREE_TEXT)
            .flatMap(Set::stream)
            .distinct()
            .collect(toMap(key -> key, FREE_TEXT::contains));

    /** Where the block starts in the text, which is where the job's name ends. */
    final int start;

    private final Map<String, String> fields = new HashMap<>(64);
    private final List<Map<String, String>> details = new ArrayList<>(1);
    private boolean pastDetails;
    private boolean inFreeText;
    private boolean hasWorkDir;
    private boolean openComment;
    private boolean repeatsField;

    JobBlock(int start) {
        this.start = start;
    }

    void add(String key, Tokens tokens) {
        Boolean isFreeText = IS_FREE_TEXT.get(key);
        if (isFreeText != null && isFreeText) {
            inFreeText = true;
            pastDetails = true;
            hasWorkDir |= key.equals("WorkDir");
            openComment = key.equals("Comment") || (openComment && !key.startsWith("Std"));
        } else if (isFreeText != null) {
            addField(key, tokens.value());
        } else if (!pastDetails && key.equals("Nodes") && fields.containsKey("JobState")) {
            details.add(new HashMap<>(Map.of(key, tokens.value())));
        } else if (!pastDetails && !details.isEmpty()) {
            details.get(details.size() - 1).putIfAbsent(key, tokens.value());
        }
    }

    private void addField(String key, String value) {
        if (!inFreeText) {
            repeatsField |= fields.putIfAbsent(key, value) != null;
            pastDetails |= key.equals("MinCPUsNode");
        } else if (key.contains("PerTres")
                || key.equals("Switches")
                || key.equals("NtasksPerTRES")
                || (key.startsWith("TresPer") && isRequest(value))) {
            // These come after the free text, so the last one is Slurm's.
            fields.put(key, value);
        }
    }

    /** A malformed request can only come from a user's comment, and must not hide the job by failing the parse. */
    private static boolean isRequest(String value) {
        try {
            GresText.parseRequest(value);
            return true;
        } catch (BadInputException forged) {
            return false;
        }
    }

    String get(String key) {
        return fields.getOrDefault(key, "");
    }

    String user() {
        String user = get("UserId");
        return user.contains("(") ? user.substring(0, user.lastIndexOf('(')) : user;
    }

    /** Whether it has every field that Slurm always prints, each once. */
    boolean isIntact() {
        return hasWorkDir && !repeatsField && ALWAYS_PRINTED.stream().allMatch(fields::containsKey);
    }

    /** Whether the block seems to end inside a comment, so the following text may belong to that comment. */
    boolean endsInComment() {
        return openComment;
    }

    boolean hasFreeText() {
        return inFreeText;
    }

    Job toJob(Map<String, String> header, String name, Job.Evidence evidence, ZoneId zone) {
        long id = Values.number(header.get("JobId"));
        Map<String, String> request = new HashMap<>(32);
        fields.forEach((key, value) -> {
            if (!value.isEmpty() && REQUEST_FIELDS.contains(key) && !isUnset(key, value)) {
                request.put(key.intern(), value.intern());
            }
        });
        if (get("TimeLimit").equals("UNLIMITED")) {
            request.put(Job.UNLIMITED, "1");
        }
        // Both calls throw on malformed text: fail here rather than when the job is used.
        Hostlist.expand(get("NodeList"));
        GresText.parseRequest(String.join(
                ",", get("TresPerJob"), get("TresPerNode"), get("TresPerSocket"), get("TresPerTask"), get("Gres")));
        return new Job(
                id,
                Job.label(
                        id,
                        header.getOrDefault("ArrayJobId", ""),
                        header.getOrDefault("ArrayTaskId", ""),
                        header.getOrDefault("HetJobId", ""),
                        header.getOrDefault("HetJobOffset", "")),
                name,
                new Job.Owner(user().intern(), get("Account").intern()),
                get("Partition").intern(),
                get("JobState").intern(),
                get("Reason").equals("None") ? "" : get("Reason").intern(),
                new Job.Timing(
                        Values.time(get("SubmitTime"), zone),
                        Values.time(get("StartTime"), zone),
                        Values.time(get("EndTime"), zone),
                        Times.limit(get("TimeLimit")).orElse(null)),
                get("NodeList"),
                allocations(),
                Map.copyOf(request),
                evidence);
    }

    private List<Allocation> allocations() {
        // A completing job's NodeList has only the nodes that it has yet to leave.
        Set<String> allowed = fields.containsKey("NodeList") ? new HashSet<>(Hostlist.expand(get("NodeList"))) : null;
        Map<String, Allocation> allocations = new LinkedHashMap<>();
        for (Map<String, String> detail : details) {
            List<GresItem> gres = GresText.parse(detail.getOrDefault("GRES", detail.getOrDefault("GRES_IDX", "")));
            long mebibytes = Values.number(detail.get("Mem"));
            for (String node : Hostlist.expand(detail.getOrDefault("Nodes", ""))) {
                if (allowed == null || allowed.contains(node)) {
                    allocations.putIfAbsent(
                            node, new Allocation(node, detail.getOrDefault("CPU_IDs", ""), mebibytes, gres));
                }
            }
        }
        return List.copyOf(allocations.values());
    }

    /** Such fields are not kept, which saves memory on a long queue. */
    static boolean isUnset(String key, String value) {
        return (value.equals("0") || value.equals("*") || value.equals("N/A")) && USUALLY_UNSET.contains(key);
    }
}
