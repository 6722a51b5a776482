package gresdeck.connectors.slurm;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import gresdeck.model.usage.JobRecords;
import gresdeck.model.usage.Sacct;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads saved output of sacct, as text or as the JSON of {@code sacct --json}. */
public final class SacctJson {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();
    private static final Pattern START = Pattern.compile("(?m)^\\s*\\{\\s*\"(jobs|meta|errors|warnings)\"");

    /** From here up, a number stands for "not set". */
    private static final long NO_VALUE = 0xfffffffeL;

    private SacctJson() {}

    public static JobRecords parse(String text, ZoneId zone, Sacct.Purpose purpose) {
        Matcher start = START.matcher(text);
        if (!start.find() || text.substring(0, start.start()).contains("JobID")) {
            return Sacct.parse(text, zone, purpose);
        }
        Sacct reader = new Sacct(Words.items(Sacct.FIELDS + ",Cluster"), zone);
        boolean hasJobs = false;
        try (JsonParser parser = MAPPER.createParser(text.substring(start.start()))) {
            parser.nextToken();
            while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
                String name = parser.currentName();
                if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("jobs")) {
                    hasJobs = true;
                    while (parser.nextToken() != JsonToken.END_ARRAY) {
                        reader.add(cells(MAPPER.readTree(parser)));
                    }
                } else if (name.equals("errors")) {
                    JsonNode errors = MAPPER.readTree(parser);
                    if (!errors.isEmpty()) {
                        throw new BadInputException("sacct answered with an error: "
                                + Words.quoted(
                                        errors.path(0).path("description").asString("")) + ".");
                    }
                } else {
                    parser.skipChildren();
                }
            }
        } catch (JacksonException e) {
            throw new BadInputException(
                    "The JSON of sacct is cut off or malformed: " + Words.quoted(e.getOriginalMessage()) + ".", e);
        }
        if (!hasJobs) {
            throw new BadInputException("The JSON has no list of jobs, so it is not from 'sacct --json'.");
        }
        return reader.records();
    }

    /** In the order of {@link Sacct#FIELDS}, and then the cluster. */
    private static List<String> cells(JsonNode job) {
        JsonNode time = job.path("time");
        if (!time.has("start") || !job.path("tres").has("allocated")) {
            throw new BadInputException(
                    "A job in the JSON lacks its times or its TRES, so it is not from 'sacct --json'.");
        }
        String id = number(job.path("job_id"));
        String array = number(job.path("array").path("job_id"));
        JsonNode task = job.path("array").path("task_id");
        String tasks = taskList(job.path("array").path("task").asString(""));
        boolean isTask =
                !array.isEmpty() && (task.isNumber() || task.path("set").asBoolean(false));
        JsonNode state = job.path("state").path("current");
        return List.of(
                id,
                isTask
                        ? array + "_" + (task.isNumber() ? task : task.path("number")).asLong(0)
                        : !array.isEmpty() && tasks.matches("[\\d,:%-]+") ? array + "_[" + tasks + "]" : id,
                job.path("user").asString(""),
                job.path("account").asString(""),
                job.path("partition").asString(""),
                number(time.path("submission")),
                number(time.path("eligible")),
                number(time.path("start")),
                number(time.path("end")),
                state.valueStream()
                        .map(flag -> flag.asString(""))
                        .filter(flag -> flag.matches("RESIZING|REQUEUED"))
                        .findFirst()
                        .orElse((state.isArray() ? state.path(0) : state).asString("")),
                job.path("nodes").asString(""),
                tres(job.path("tres").path("requested")),
                tres(job.path("tres").path("allocated")),
                job.path("cluster").asString(""));
    }

    /** The JSON may give the tasks as a bit mask in hexadecimal. */
    private static String taskList(String text) {
        if (!text.matches("0x\\p{XDigit}{1,100000}")) {
            return text;
        }
        BigInteger mask = new BigInteger(text.substring(2), 16);
        return IntStream.range(0, mask.bitLength())
                .filter(mask::testBit)
                .mapToObj(Integer::toString)
                .collect(joining(","));
    }

    /** Empty where it is 0 or not set. */
    private static String number(JsonNode field) {
        long value = (field.isObject() ? field.path("number") : field).asLong(0);
        return value <= 0 || value >= NO_VALUE ? "" : Long.toString(value);
    }

    private static String tres(JsonNode list) {
        return list.valueStream()
                .map(item -> String.join(
                                "/",
                                Words.nonEmpty(
                                        item.path("type").asString(""),
                                        item.path("name").asString("")))
                        + "=" + item.path("count").asLong(0))
                .collect(joining(","));
    }
}
