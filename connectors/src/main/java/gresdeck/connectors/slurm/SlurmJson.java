package gresdeck.connectors.slurm;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.NextState;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.CutOffException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Reads the JSON of scontrol, squeue, sinfo and slurmrestd, from schema v0.0.37 on, one record at a time. */
final class SlurmJson {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();
    /** Older schemas print "not set" and "infinite" as numbers from here up. */
    private static final long NO_VALUE = 0xfffffffeL;

    /** A list is null if the document lacks it. {@code length} is where the JSON ends; more text may follow. */
    record Content(
            @Nullable List<Node> nodes,
            @Nullable List<Job> jobs,
            @Nullable Instant updated,
            String release,
            int length) {}

    private SlurmJson() {}

    static Content parse(String text) {
        List<Node> nodes = null;
        List<Job> jobs = null;
        JsonNode errors = MissingNode.getInstance();
        Instant updated = null;
        String release = "";
        int length;
        try (JsonParser parser = MAPPER.createParser(text)) {
            for (JsonToken token = parser.nextToken() == JsonToken.START_OBJECT ? parser.nextToken() : null;
                    token == JsonToken.PROPERTY_NAME;
                    token = parser.nextToken()) {
                String name = parser.currentName();
                boolean isList = parser.nextToken() == JsonToken.START_ARRAY;
                if (isList && name.equals("nodes")) {
                    nodes = each(parser, SlurmJson::node);
                } else if (isList && name.equals("jobs")) {
                    jobs = each(parser, SlurmJson::job);
                } else if (name.equals("errors")) {
                    errors = MAPPER.readTree(parser);
                } else if (name.equals("last_update")) {
                    updated = time(MAPPER.readTree(parser));
                } else if (name.equals("meta")) {
                    release = text(MAPPER.readTree(parser).findPath("release"));
                } else {
                    parser.skipChildren();
                }
            }
            length = (int) parser.currentLocation().getCharOffset();
        } catch (JacksonException e) {
            String where =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            if (e.getOriginalMessage().contains("end-of-input")) {
                throw new CutOffException("The JSON is cut off" + where + ".");
            }
            throw new BadInputException(
                    "The JSON is malformed" + where + ": " + Words.quoted(e.getOriginalMessage()) + ".", e);
        }
        if (!errors.isEmpty() && (nodes == null || nodes.isEmpty()) && (jobs == null || jobs.isEmpty())) {
            throw new BadInputException("Slurm answered with an error: "
                    + Words.printable(text(errors.path(0).path("error")) + " "
                                    + text(errors.path(0).path("description")))
                            .strip()
                    + ".");
        }
        return new Content(nodes, jobs, updated, release, length);
    }

    /** Fills in JSON jobs from their text records, if the record's id is unique and it is not suspect. */
    static List<Job> completed(Collection<Job> exact, Collection<Job> asText) {
        Map<Long, List<Job>> texts = asText.stream().collect(groupingBy(Job::id));
        return exact.stream()
                .map(job -> {
                    List<Job> same = texts.getOrDefault(job.id(), List.of());
                    return same.size() == 1 && same.get(0).evidence() != Job.Evidence.SUSPECT
                            ? job.completedFrom(same.get(0))
                            : job;
                })
                .toList();
    }

    private static <T> List<T> each(JsonParser parser, Function<JsonNode, T> reader) {
        List<T> records = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            records.add(reader.apply(MAPPER.readTree(parser)));
        }
        return records;
    }

    private static Node node(JsonNode json) {
        String name = text(json.path("name"));
        List<String> state = stateWords(json, "state");
        if (name.isEmpty() || state.isEmpty() || json.path("gpus").isArray()) {
            throw new BadInputException(
                    "The JSON has a list of nodes, but not Slurm's: its entries lack Slurm's name, state or gres.");
        }
        String reason = text(json.path("reason"));
        String user = text(json.path("reason_set_by_user"));
        String used = text(json.path("gres_used"));
        return new Node(
                name,
                NodeState.parse(String.join("+", state))
                        .withNext(NextState.of(stateWords(json, "next_state_after_reboot"))),
                reason.isEmpty()
                        ? null
                        : new Reason(reason, user.isEmpty() ? null : user, time(json.path("reason_changed_at"))),
                words(json.path("features")),
                words(json.path("active_features")),
                words(json.path("partitions")),
                new Capacity(
                        intValue(json, "cpus"),
                        intValue(json, "sockets"),
                        intValue(json, "cores"),
                        intValue(json, "threads"),
                        number(json.path("real_memory")).orElse(0),
                        number(json.path("specialized_memory")).orElse(0),
                        Ranges.parseLeading(text(json.path("specialized_cpus"))),
                        number(json.path("temporary_disk")).orElse(0)),
                intValue(json, "alloc_cpus"),
                number(json.path("alloc_memory")).orElse(0),
                number(json.path("weight")).orElse(0),
                json.hasNonNull("address") ? text(json.path("address")) : name,
                time(json.path("slurmd_start_time")),
                time(json.path("boot_time")),
                new NodeGres(
                        GresText.parse(text(json.path("gres"))),
                        used.isEmpty() || used.equals("N/A") ? null : GresText.parse(used),
                        Values.trackedGpus(
                                text(json.path("tres")), json.has("tres_used") ? text(json.path("tres_used")) : null)),
                List.of(),
                NodeLabel.versions(text(json.path("version")), text(json.path("operating_system"))));
    }

    /** Older schemas keep a state's flags in a field of their own. */
    private static List<String> stateWords(JsonNode node, String key) {
        return Stream.concat(words(node.path(key)).stream(), words(node.path(key + "_flags")).stream())
                .toList();
    }

    private static Job job(JsonNode json) {
        long id = number(json.path("job_id")).orElse(0);
        List<String> states = words(json.path("job_state"));
        if (id == 0 || states.isEmpty()) {
            throw new BadInputException(
                    "The JSON has a list of jobs whose entries lack job_id or job_state. It may come from"
                            + " sacct; use 'scontrol --json show job'.");
        }
        Map<String, String> request = new HashMap<>();
        JobBlock.REQUEST_FIELDS_BY_JSON_NAME.forEach((key, field) -> {
            String value = json.path(key).isString() ? text(json.path(key)) : digits(json.path(key));
            if (!value.isEmpty() && !JobBlock.isUnset(field, value)) {
                request.put(field, value);
            }
        });
        addComposedFields(json, request);
        if (json.path("time_limit").path("infinite").asBoolean(false)) {
            request.put(Job.UNLIMITED, "1");
        }
        String user = text(json.path("user_name"));
        String reason = text(json.path("state_reason"));
        String tasks = text(json.path("array_task_string"));
        OptionalLong minutes = number(json.path("time_limit"));
        return new Job(
                id,
                Job.label(
                        id,
                        nonZero(json.path("array_job_id")),
                        tasks.isEmpty() ? digits(json.path("array_task_id")) : tasks,
                        nonZero(json.path("het_job_id")),
                        digits(json.path("het_job_offset"))),
                text(json.path("name")),
                new Job.Owner(user.isEmpty() ? digits(json.path("user_id")) : user, text(json.path("account"))),
                text(json.path("partition")),
                Stream.of("COMPLETING", "CONFIGURING")
                        .filter(states::contains)
                        .findFirst()
                        .orElse(states.get(0)),
                reason.equals("None") ? "" : reason,
                new Job.Timing(
                        time(json.path("submit_time")),
                        time(json.path("start_time")),
                        time(json.path("end_time")),
                        minutes.isPresent() ? Duration.ofMinutes(minutes.getAsLong()) : null),
                text(json.path("nodes")),
                allocations(json),
                Map.copyOf(request),
                Job.Evidence.EXACT);
    }

    /** gres_detail has one string per allocated node; a completing job's node list no longer matches that order. */
    private static List<Allocation> allocations(JsonNode json) {
        JsonNode resources = json.path("job_resources");
        JsonNode allocated =
                resources.path("nodes").isObject() ? resources.path("nodes").path("list") : resources.path("nodes");
        List<String> nodes = Hostlist.expand(text(text(allocated).isEmpty() ? json.path("nodes") : allocated));
        JsonNode details = json.path("gres_detail");
        List<Allocation> allocations = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            JsonNode memory = resources.has("allocated_nodes")
                    ? resources.path("allocated_nodes").path(i).path("memory_allocated")
                    : resources
                            .path("nodes")
                            .path("allocation")
                            .path(i)
                            .path("memory")
                            .path("allocated");
            allocations.add(
                    new Allocation(nodes.get(i), "", number(memory).orElse(0), GresText.parse(text(details.path(i)))));
        }
        return List.copyOf(allocations);
    }

    private static String text(JsonNode json) {
        return json.isString() ? json.stringValue() : "";
    }

    private static List<String> words(JsonNode json) {
        return json.isArray()
                ? json.valueStream()
                        .map(SlurmJson::text)
                        .filter(word -> !word.isEmpty())
                        .toList()
                : Values.list(text(json));
    }

    private static OptionalLong number(JsonNode json) {
        boolean unset = json.isObject()
                && (!json.path("set").asBoolean(true) || json.path("infinite").asBoolean(false));
        JsonNode value = json.isObject() ? json.path("number") : json;
        if (unset || !value.canConvertToLong()) {
            return OptionalLong.empty();
        }
        long number = value.longValue();
        return number < 0 || number >= NO_VALUE ? OptionalLong.empty() : OptionalLong.of(number);
    }

    private static int intValue(JsonNode json, String key) {
        return (int) Math.min(Integer.MAX_VALUE, number(json.path(key)).orElse(0));
    }

    private static String digits(JsonNode json) {
        return number(json).stream().mapToObj(Long::toString).findFirst().orElse("");
    }

    private static String nonZero(JsonNode json) {
        return number(json).orElse(0) == 0 ? "" : digits(json);
    }

    private static @Nullable Instant time(JsonNode json) {
        long seconds = number(json).orElse(0);
        return seconds == 0 ? null : Instant.ofEpochSecond(seconds);
    }

    /** The fields that scontrol's text composes of several JSON values. */
    private static void addComposedFields(JsonNode json, Map<String, String> request) {
        String maxNodes = nonZero(json.path("max_nodes"));
        request.computeIfPresent("NumNodes", (key, min) -> maxNodes.isEmpty() ? min : min + "-" + maxNodes);
        request.put(
                "ReqB:S:C:T",
                Stream.of("sockets_per_node", "cores_per_socket", "threads_per_core")
                        .map(key -> nonZero(json.path(key)))
                        .map(value -> value.isEmpty() ? "*" : value)
                        .collect(joining(":", "0:", "")));
        Map<String, String> sharing = Map.of("none", "NO", "user", "USER", "mcs", "MCS", "oversubscribe", "YES");
        words(json.path("shared")).stream()
                .map(sharing::get)
                .filter(Objects::nonNull)
                .forEach(value -> request.put("OverSubscribe", value));
        if (json.path("contiguous").isBoolean() && json.path("contiguous").booleanValue()) {
            request.put("Contiguous", "1");
        }
    }
}
