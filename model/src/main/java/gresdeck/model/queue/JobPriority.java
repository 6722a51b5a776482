package gresdeck.model.queue;

import gresdeck.model.accounting.Tres;
import gresdeck.model.fact.Query;
import gresdeck.model.fact.Table;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A waiting job's priority in one partition, and what each factor adds to it. */
public record JobPriority(long job, String partition, Map<String, Long> factors) {
    public static final Query<List<JobPriority>> QUERY = new Query<>(
            "sprio.txt",
            config -> Query.commandIf(
                    config.get("PriorityType").contains("multifactor"),
                    "Priority is by time of submission.",
                    "sprio",
                    "-o",
                    "%i|%r|%u|%o|%Y|%S|%A|%B|%F|%J|%P|%n|%Q|%N|%T"),
            List.of("jobs"),
            JobPriority::parse,
            Duration.ofSeconds(30));

    private static final Map<String, String> COLUMNS = Map.of(
            "AGE",
            "age",
            "FAIRSHARE",
            "fair share",
            "QOS",
            "QOS",
            "JOBSIZE",
            "job size",
            "ASSOC",
            "association",
            "SITE",
            "site factor",
            "PARTITION FACTOR",
            "partition");

    private static List<JobPriority> parse(String text) {
        // sprio heads the partition's name and its factor with the same word.
        return text.isBlank()
                ? List.of()
                : Table.rows(text.replaceFirst("JOBSIZE\\|PARTITION", "JOBSIZE|PARTITION FACTOR"), "sprio", "JOBID")
                        .stream()
                        .map(JobPriority::of)
                        .toList();
    }

    private static JobPriority of(Map<String, String> row) {
        Map<String, Long> factors = new TreeMap<>();
        COLUMNS.forEach((column, name) -> factors.put(name, number(row, column)));
        factors.put("nice", -number(row, "NICE"));
        factors.put(
                "TRES",
                Tres.parse(row.getOrDefault("TRES", "")).values().stream()
                        .mapToLong(Long::longValue)
                        .sum());
        return new JobPriority(number(row, "JOBID"), row.getOrDefault("PARTITION", ""), factors);
    }

    private static long number(Map<String, String> row, String column) {
        String cell = row.getOrDefault(column, "");
        return cell.matches("-?\\d{1,18}") ? Long.parseLong(cell) : 0;
    }

    /** The factor in which the other job is furthest ahead, such as "fair share (4286 against 1429)". */
    public Optional<String> lead(JobPriority other) {
        return factors.keySet().stream()
                .filter(name -> other.factor(name) > factor(name))
                .max(Comparator.comparingLong(name -> other.factor(name) - factor(name)))
                .map(name -> name + " (" + other.factor(name) + " against " + factor(name) + ")");
    }

    private long factor(String name) {
        return factors.getOrDefault(name, 0L);
    }
}
