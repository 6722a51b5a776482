package gresdeck.connectors.slurm;

import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.Hostlist;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads {@code scontrol show partition}, {@code show reservation} and {@code show config}. */
final class SettingsText {
    private static final Pattern CONFIG_LINE = Pattern.compile("(?m)^[ \\t]*([A-Za-z][\\w\\[\\]]*) += ?(.*)$");
    private static final Pattern AS_OF = Pattern.compile("Configuration data as of (\\S+)");

    private SettingsText() {}

    static List<Partition> partitions(String text) {
        return records(text, "PartitionName").stream()
                .map(fields -> new Partition(fields.getOrDefault("PartitionName", ""), fields))
                .toList();
    }

    static List<Reservation> reservations(String text, ZoneId zone) {
        return records(text, "ReservationName").stream()
                .map(fields -> new Reservation(
                        fields.getOrDefault("ReservationName", ""),
                        Hostlist.expand(fields.getOrDefault("Nodes", "")),
                        Values.time(fields.get("StartTime"), zone),
                        Values.time(fields.get("EndTime"), zone),
                        fields))
                .toList();
    }

    private static List<Map<String, String>> records(String text, String firstKey) {
        List<Map<String, String>> records = new ArrayList<>();
        for (Tokens tokens = new Tokens(text); tokens.next(); ) {
            if (tokens.key().equals(firstKey) && tokens.startsLine()) {
                records.add(new LinkedHashMap<>());
            }
            if (!records.isEmpty() && !tokens.key().isEmpty()) {
                String value = tokens.value();
                // A reservation's comment has a line of its own, and may hold spaces and anything that looks like a
                // setting.
                if (tokens.key().equals("Comment") && tokens.startsLine()) {
                    int newline = text.indexOf('\n', tokens.valueStart());
                    int end = newline < 0 ? text.length() : newline;
                    value = text.substring(tokens.valueStart(), end);
                    tokens.skipTo(end);
                }
                records.get(records.size() - 1).putIfAbsent(tokens.key(), value);
            }
        }
        return records.stream().map(Collections::unmodifiableMap).toList();
    }

    static RunningConfig config(String text) {
        Map<String, String> values = new HashMap<>();
        CONFIG_LINE
                .matcher(text)
                .results()
                .forEach(line -> values.putIfAbsent(line.group(1), line.group(2).strip()));
        return new RunningConfig(values);
    }

    static Optional<Instant> configTime(String text, ZoneId zone) {
        return AS_OF.matcher(text).results().findFirst().map(match -> Values.time(match.group(1), zone));
    }
}
