package gresdeck.model.policy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.summingLong;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Resources;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A job_submit.lua that rejects GPU requests without a type, and the accounting lines that go with it. */
public final class TypeRequirement {
    public static final String SCRIPT = "job_submit.lua";
    /** The script's file name at a site that already has a job_submit.lua. */
    public static final String ADD_ON = "gresdeck-require-type.lua";

    private static final String CHECKSUM_PREFIX = "-- Written by Gresdeck. Checksum of the rest: ";
    private static final Set<String> ALWAYS_TRACKED =
            Set.of("cpu", "mem", "energy", "node", "billing", "fs/disk", "vmem", "pages");

    private final Cluster cluster;
    private final RunningConfig settings;
    private final boolean everywhere;
    private final Map<String, List<Node>> members;

    /** An empty list means all partitions, future ones included. */
    public TypeRequirement(Cluster cluster, RunningConfig settings, List<String> partitions) {
        this.cluster = cluster;
        this.settings = settings;
        everywhere = partitions.isEmpty();
        members = members(cluster);
        for (String name : partitions) {
            if (!members.containsKey(name)) {
                throw new BadInputException("There is no partition " + Words.quoted(name) + " with GPUs."
                        + Words.suggestion(name, members.keySet()));
            }
            if (typesOf(requireNonNull(members.get(name))).isEmpty()) {
                throw new BadInputException(
                        "The GPUs of partition " + Words.quoted(name) + " have no type, so none can be required.");
            }
        }
        members.keySet().removeIf(name -> !everywhere && !partitions.contains(name));
        if (typesOf(cluster.nodes()).isEmpty()) {
            throw new BadInputException("No GPU here has a type, so none can be required. Give them types first.");
        }
    }

    /** The GPU nodes of each partition that has any. */
    public static Map<String, List<Node>> members(Cluster cluster) {
        Map<String, List<Node>> members = new TreeMap<>(NaturalOrder.NAMES);
        for (Node node : cluster.gpuNodes()) {
            for (String name : node.partitions()) {
                members.computeIfAbsent(name, key -> new ArrayList<>()).add(node);
            }
        }
        return members;
    }

    public static List<String> typesOf(List<Node> nodes) {
        return gpus(nodes)
                .flatMap(item -> Stream.ofNullable(item.type()))
                .distinct()
                .toList();
    }

    private static Stream<GresItem> gpus(List<Node> nodes) {
        return nodes.stream().flatMap(node -> node.gres().configured().stream()).filter(GresItem::isGpu);
    }

    /** Whether the text is a generated script that nobody has edited, so that it can be replaced safely. */
    public static boolean isUntouched(String text) {
        return text.equals(withChecksum(text.substring(text.indexOf('\n') + 1)));
    }

    public static boolean isLoadedBy(String script) {
        return script.startsWith(CHECKSUM_PREFIX)
                || script.lines().anyMatch(line -> line.strip().startsWith("dofile") && line.contains(ADD_ON));
    }

    private static String withChecksum(String body) {
        return CHECKSUM_PREFIX + ConfigFile.of("", body).hash().substring(0, 16) + "\n" + body;
    }

    public String script() {
        String table = members.entrySet().stream()
                .map(partition -> {
                    List<String> types = typesOf(partition.getValue());
                    return "  [" + quoted(partition.getKey()) + "] = "
                            + (types.isEmpty() ? "false" : quoted(String.join(", ", types))) + ",\n";
                })
                .collect(joining());
        return withChecksum(Resources.text(TypeRequirement.class, SCRIPT)
                .replace(
                        "-- SETTINGS\n",
                        "local types_of = {\n" + table + "}\nlocal types_elsewhere = "
                                + (everywhere ? quoted(String.join(", ", typesOf(cluster.nodes()))) : "false") + "\n"));
    }

    private static String quoted(String text) {
        return '"' + Words.printable(text).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    /** The lines for slurm.conf. */
    public String settings() {
        String plugins = Words.withItem(settings.get("JobSubmitPlugins").replace("job_submit/", ""), "lua");
        String tracked = Stream.of(
                        Words.items(settings.get("AccountingStorageTRES")).stream()
                                .filter(name -> !ALWAYS_TRACKED.contains(name)),
                        Stream.of("gres/gpu"),
                        typesOf(cluster.nodes()).stream().map(type -> "gres/gpu:" + type))
                .flatMap(names -> names)
                .distinct()
                .collect(joining(","));
        return Words.printableLines("JobSubmitPlugins=" + plugins + "\n"
                        + (settings.get("AccountingStorageType").contains("slurmdbd")
                                ? ""
                                : "# Only with slurmdbd: without it, slurmctld exits on this line.\n#")
                        + "AccountingStorageTRES=" + tracked)
                + "\n";
    }

    public String limits() {
        Map<String, Long> totals = gpus(cluster.nodes())
                .filter(item -> item.type() != null && item.type().matches("[\\w.-]+"))
                .collect(groupingBy(
                        item -> requireNonNull(item.type()), LinkedHashMap::new, summingLong(GresItem::count)));
        return """
            # Each number is all that the cluster has of that type. Lower them, then run these once AccountingStorageTRES is live.
            # They hold only with AccountingStorageEnforce=limits. Never set gres/gpu=0: it blocks typed requests too.
            """
                + totals.entrySet().stream()
                        .map(type -> "sacctmgr modify qos normal set MaxTRESPerUser=gres/gpu:" + type.getKey() + "="
                                + type.getValue() + "\n")
                        .collect(joining());
    }

    public List<String> warnings() {
        List<String> untyped = members.values().stream()
                .filter(nodes -> !typesOf(nodes).isEmpty())
                .flatMap(List::stream)
                .filter(node -> typesOf(List.of(node)).isEmpty())
                .map(Node::name)
                .toList();
        return untyped.isEmpty()
                ? List.of()
                : List.of("The GPUs of " + Hostlist.fold(untyped)
                        + " have no type, so no job could ask for them any more. Give them one first.");
    }
}
