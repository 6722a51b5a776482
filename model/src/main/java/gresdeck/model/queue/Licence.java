package gresdeck.model.queue;

import gresdeck.model.fact.Query;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A licence, local or remote. */
public record Licence(String name, long total, long free) {
    public static final Query<List<Licence>> QUERY = new Query<>(
            "scontrol-show-licenses.txt",
            config -> Query.commandIf(
                    !config.get("Licenses").isEmpty() || config.hasSlurmdbd(),
                    "This cluster has no licences.",
                    "scontrol",
                    "show",
                    "licenses"),
            List.of(),
            Licence::parse,
            Duration.ofSeconds(30));

    private static final Pattern RECORD =
            Pattern.compile("LicenseName=(\\S+)\\s+Total=(\\d{1,18}) Used=\\d+ Free=(\\d{1,18})");

    private static List<Licence> parse(String text) {
        return RECORD.matcher(text)
                .results()
                .map(found ->
                        new Licence(found.group(1), Long.parseLong(found.group(2)), Long.parseLong(found.group(3))))
                .toList();
    }

    /** Reads a list such as solver:2,mesher. */
    public static Map<String, Long> counts(String list) {
        Map<String, Long> counts = new LinkedHashMap<>();
        for (String item : Words.items(list)) {
            String[] parts = item.split("[:*](?=\\d{1,9}$)", 2);
            counts.merge(parts[0], parts.length > 1 ? Long.parseLong(parts[1]) : 1, Long::sum);
        }
        return counts;
    }
}
