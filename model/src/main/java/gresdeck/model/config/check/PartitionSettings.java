package gresdeck.model.config.check;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Partitions;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares every setting that scontrol prints of a running partition with its lines in slurm.conf. */
final class PartitionSettings {

    /** Each with what scontrol shows where the files say nothing. */
    private static final Map<String, String> UNSET = Stream.of(
                    "ALL AllowAccounts AllowGroups AllowQos AllocNodes",
                    "NONE DenyAccounts DenyQos DefaultTime OverTimeLimit SelectTypeParameters Alternate CpuBind TRESBillingWeights Topology",
                    "N/A QoS",
                    "NO Hidden RootOnly ReqResv Default DisableRootJobs ExclusiveUser ExclusiveTopo Exclusive LLN OverSubscribe PowerDownOnIdle",
                    "UNLIMITED MaxNodes MaxTime MaxCPUsPerNode MaxCPUsPerSocket DefMemPerCPU DefMemPerNode MaxMemPerCPU MaxMemPerNode DefCpuPerGPU DefMemPerGPU",
                    "0 GraceTime MinNodes",
                    "1 PriorityJobFactor PriorityTier",
                    "OFF PreemptMode",
                    "GLOBAL ResumeTimeout SuspendTimeout SuspendTime")
            .map(row -> List.of(row.split(" ")))
            .flatMap(row -> row.stream().skip(1).map(key -> Map.entry(key, row.get(0))))
            .collect(toMap(
                    Map.Entry::getKey,
                    Map.Entry::getValue,
                    (a, b) -> a,
                    () -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER)));

    /** Compared elsewhere, or worked out from the nodes. */
    private static final Pattern OTHER_KEYS =
            Pattern.compile("(?i)PartitionName|Nodes|NodeSets|NodeIndices|State|Total\\w+|TRES|JobDefaults");

    /** scontrol leaves these out while they are not set. An older version may lack any other. */
    private static final Pattern PRINTED_IF_SET = Pattern.compile(
            "(Allow|Deny)(Accounts|Qos)|Alternate|CpuBind|TRESBillingWeights|(Def|Max)(Mem|Cpu)Per\\w+");

    private PartitionSettings() {}

    static Stream<String> unknownKeys(Partition running) {
        return running.settings().keySet().stream()
                .filter(key ->
                        !UNSET.containsKey(key) && !OTHER_KEYS.matcher(key).matches());
    }

    /** Where a partition sets no PreemptMode, scontrol prints that of its own slurm.conf, applied or not. */
    static List<Difference> unapplied(
            Partition running, List<ConfigLine> lines, RunningConfig cluster, ConfigSet files) {
        boolean inheritsMode = Partitions.written(lines, "PreemptMode", "").isEmpty()
                && isSame(
                        "PreemptMode",
                        running.setting("PreemptMode"),
                        Partitions.written(files.linesSetting("PreemptMode"), "PreemptMode", "OFF"));
        return changes(running, lines, cluster).stream()
                .filter(change -> !(inheritsMode && change.is(Difference.Subject.PARTITION, "PreemptMode")))
                .toList();
    }

    /** The lines are the partition's own, and the DEFAULT lines before it. */
    static List<Difference> changes(Partition running, List<ConfigLine> lines, RunningConfig cluster) {
        Map<String, String> now = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        now.putAll(running.settings());
        Words.items(running.setting("JobDefaults")).stream()
                .map(item -> item.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> now.put(pair[0], pair[1]));
        Map<String, String> written = written(lines, now);
        List<Difference> changes = new ArrayList<>();
        UNSET.forEach((key, unset) -> {
            String fallback = key.matches("PreemptMode|DisableRootJobs")
                            && !cluster.get(key).isEmpty()
                    ? cluster.get(key)
                    : unset;
            String value = now.getOrDefault(key, PRINTED_IF_SET.matcher(key).matches() ? fallback : "");
            String wanted = written.getOrDefault(key, fallback);
            if (!value.isEmpty() && !meaning(key, value).equals(meaning(key, wanted))) {
                changes.add(change(running, key, now.containsKey(key) ? value : "", wanted));
            }
        });
        unknownKeys(running)
                .filter(key -> written.containsKey(key) && !written.get(key).equalsIgnoreCase(running.setting(key)))
                .forEach(key -> changes.add(change(running, key, running.setting(key), written.getOrDefault(key, ""))));
        return changes;
    }

    private static Difference change(Partition running, String key, String before, String after) {
        return new Difference(Difference.Subject.PARTITION, List.of(running.name()), key, before, after);
    }

    /** Of two written values, where an empty one is not set. */
    static boolean isSame(String key, String one, String other) {
        String spelled = UNSET.keySet().stream()
                .filter(key::equalsIgnoreCase)
                .findFirst()
                .orElse(key);
        // Where these are not set, the cluster's value applies.
        String unset = spelled.matches("PreemptMode|DisableRootJobs")
                ? ""
                : key.equalsIgnoreCase("State") ? "UP" : UNSET.getOrDefault(key, "");
        String first = one.isEmpty() ? unset : one;
        String second = other.isEmpty() ? unset : other;
        return first.isEmpty() == second.isEmpty() && meaning(spelled, first).equals(meaning(spelled, second));
    }

    /** The settings of the lines, under the keys that scontrol prints. */
    static Map<String, String> written(List<ConfigLine> lines, Map<String, String> printed) {
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (ConfigLine.Setting setting : lines.stream()
                .flatMap(line -> line.settings().stream())
                .filter(one -> !one.value().isEmpty())
                .toList()) {
            String key = setting.is("Shared") ? "OverSubscribe" : setting.key();
            // A later one of these takes the place of the other.
            if (key.matches("(?i)(Def|Max)MemPer(CPU|Node)")) {
                values.keySet().removeIf(other -> other.matches("(?i)" + key.substring(0, 9) + "(CPU|Node)"));
            }
            values.put(key, setting.value());
        }
        Optional.ofNullable(values.get("Priority"))
                .ifPresent(both ->
                        Stream.of("PriorityJobFactor", "PriorityTier").forEach(key -> values.putIfAbsent(key, both)));
        // Slurm ignores a Deny list beside an Allow list.
        Stream.of("Accounts", "Qos")
                .filter(list -> values.containsKey("Allow" + list))
                .forEach(list -> values.remove("Deny" + list));
        // From 26.05, one key stands for three older ones.
        if (printed.containsKey("Exclusive")) {
            boolean wholeNodes = "EXCLUSIVE".equalsIgnoreCase(values.get("OverSubscribe"));
            values.putIfAbsent(
                    "Exclusive",
                    isYes(values.get("ExclusiveTopo"))
                            ? "TOPO"
                            : wholeNodes ? "NODE" : isYes(values.get("ExclusiveUser")) ? "USER" : "NO");
            if (wholeNodes) {
                values.remove("OverSubscribe");
            }
        }
        return values;
    }

    private static boolean isYes(@Nullable String value) {
        return value != null && value.matches("(?i)yes|up|true|1");
    }

    private static Object meaning(String key, String value) {
        String text =
                Words.lower(value).replaceFirst("^(infinite|-1)$", "unlimited").replace("(null)", "none");
        return switch (key) {
            // Slurm rounds up to whole minutes.
            case "MaxTime", "DefaultTime" ->
                Times.limit(value).map(Times::minutesRoundedUp).orElse(0L);
            case "OverSubscribe" -> text.replaceFirst("^(yes|force)$", "$1:4").replace("yes:1", "no");
            case "MinNodes" -> Math.max(1, GresText.count(text).orElse(0));
            case "AllocNodes" -> Set.copyOf(Hostlist.expandOrEmpty(text));
            // The cluster's GANG applies to every partition.
            case "PreemptMode" ->
                Words.items(text).stream()
                        .filter(word -> !word.matches("gang|off|within|priority"))
                        .collect(toSet());
            case "Exclusive" -> text;
            case "Topology" -> text.replaceFirst("^default$", "none");
            default ->
                "NO".equals(UNSET.get(key))
                        ? isYes(value)
                        : "UNLIMITED".equals(UNSET.get(key))
                                ? GresText.count(text).orElse(0)
                                : Set.copyOf(Words.items(text));
        };
    }
}
