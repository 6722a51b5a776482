package gresdeck.model.config.check;

import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.Partitions;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Compares who may use a running partition, and for how much, with its lines in slurm.conf. */
final class PartitionLimits {
    /** Each with what scontrol shows where the files say nothing. */
    private static final Map<String, String> UNSET = new TreeMap<>(Map.ofEntries(
            Map.entry("AllowAccounts", "ALL"),
            Map.entry("AllowGroups", "ALL"),
            Map.entry("AllowQos", "ALL"),
            Map.entry("DenyAccounts", "NONE"),
            Map.entry("DenyQos", "NONE"),
            Map.entry("QoS", "N/A"),
            Map.entry("Hidden", "NO"),
            Map.entry("RootOnly", "NO"),
            Map.entry("ReqResv", "NO"),
            Map.entry("MaxNodes", "UNLIMITED"),
            Map.entry("MaxTime", "UNLIMITED"),
            Map.entry("DefaultTime", "NONE")));

    private PartitionLimits() {}

    /** Such as "MaxTime from 1-00:00:00 to 2-0". The lines are the partition's own, and the DEFAULT lines before it. */
    static List<String> changes(Partition running, List<ConfigLine> lines) {
        return UNSET.entrySet().stream()
                .flatMap(unset -> {
                    String key = unset.getKey();
                    String now = running.setting(key);
                    String written = Optional.of(Partitions.written(lines, key, ""))
                            .filter(value -> !value.isEmpty())
                            .orElse(unset.getValue());
                    return now.isEmpty() || meaning(key, now).equals(meaning(key, written))
                            ? Stream.empty()
                            : Stream.of(key + " from " + now + " to " + written);
                })
                .toList();
    }

    private static Object meaning(String key, String value) {
        if (key.endsWith("Time")) {
            // Slurm rounds up to whole minutes.
            return Times.limit(value)
                    .map(limit -> limit.plusSeconds(59).toMinutes())
                    .orElse(0L);
        }
        if (key.equals("MaxNodes")) {
            return GresText.count(value).orElse(-1);
        }
        return "NO".equals(UNSET.get(key))
                ? value.matches("(?i)yes|up|true|1")
                : new TreeSet<>(Words.items(Words.lower(value)));
    }
}
