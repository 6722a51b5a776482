package gresdeck.model.config;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The config files of a whole cluster.
 *
 * @param hosts the primary controller first, then whichever other hosts were looked at
 * @param controllers the hosts that run slurmctld; none where the files are not the running cluster's own
 * @param unreached why some hosts could not be looked at
 * @param tables by node, which device each IDX is, for the nodes under AutoDetect that have been read
 */
public record Deployment(
        List<Host> hosts,
        List<String> controllers,
        Map<String, String> unreached,
        LastRead lastRead,
        Map<String, IdxTable> tables) {

    public Deployment(List<Host> hosts, List<String> controllers, Map<String, String> unreached, LastRead lastRead) {
        this(hosts, controllers, unreached, lastRead, Map.of());
    }

    public Deployment withTablesOf(Cluster cluster) {
        return withTables(cluster.nodes().stream()
                .filter(node -> node.gres().table().isDetected())
                .collect(toMap(Node::name, node -> node.gres().table())));
    }

    public Deployment withTables(Map<String, IdxTable> more) {
        Map<String, IdxTable> all = new HashMap<>(tables);
        all.putAll(more);
        return new Deployment(hosts, controllers, unreached, lastRead, all);
    }
    /**
     * What slurmctld last read.
     *
     * @param hash Slurm's verdict on the controller's slurm.conf: Match, Different, or empty where it gave none
     * @param at when it read the files. Before 23.11 this is its start, and a later reconfigure does not show
     */
    public record LastRead(String hash, @Nullable Instant at) {
        public static final LastRead UNKNOWN = new LastRead("", null);
    }

    /** The fingerprint is the content's hash, or a time where the login may not read the file. */
    public record FileStamp(String fingerprint, Instant changed) {}

    public static final String LOCAL = "this machine";

    /**
     * The files that one host reads.
     *
     * @param writers for each file that it shares with another host, that host; the folder itself goes by "."
     * @param configless whether it gets the files from the controller, and so has none to write
     * @param gresChanged when its gres.conf was last written
     * @param stamps every file that a reconfigure makes it read, also those that Gresdeck does not edit
     */
    public record Host(
            String name,
            ConfigSet files,
            Map<String, String> writers,
            boolean configless,
            @Nullable Instant gresChanged,
            Map<String, FileStamp> stamps) {
        public Host with(ConfigSet newFiles) {
            return new Host(name, newFiles, writers, configless, gresChanged, stamps);
        }

        /** The host through which a file is written. A new file is shared if its folder is. */
        public String writerOf(String file) {
            return writers.getOrDefault(files.file(file).isPresent() ? file : ".", name);
        }

        /** A configless host gets its config from the controller, but not the scripts that it runs. */
        public boolean keeps(String file) {
            return !configless || ConfigSet.SCRIPTS.containsValue(file);
        }
    }

    public static Deployment local(ConfigSet files) {
        return new Deployment(
                List.of(new Host(LOCAL, files, Map.of(), false, null, Map.of())),
                List.of(),
                Map.of(),
                LastRead.UNKNOWN);
    }

    public ConfigSet main() {
        return hosts.get(0).files();
    }

    public boolean isLive() {
        return !controllers.isEmpty();
    }

    /** For each node, the files that its slurmd reads: the controller's, unless it was seen to have its own. */
    public Function<String, ConfigSet> filesByNode() {
        Map<String, ConfigSet> own = hosts.stream().collect(toMap(Host::name, Host::files));
        return node -> own.getOrDefault(node, main());
    }

    /** Each node with the controller's line for it and the gres.conf lines that its slurmd reads. */
    public Map<String, NodeConfig> nodes() {
        Function<String, ConfigSet> files = filesByNode();
        Map<String, NodeConfig> nodes = new LinkedHashMap<>(main().nodes());
        nodes.replaceAll((name, config) -> {
            NodeConfig own = files.apply(name).nodes().getOrDefault(name, config);
            return own.equals(config) && !tables.containsKey(name)
                    ? config
                    : new NodeConfig(config.slurmLines(), own.gresLines(), tables.getOrDefault(name, IdxTable.UNREAD));
        });
        return nodes;
    }

    /**
     * The nodes that registered themselves (slurmd -Z) and are in no file. Their line is made from what Slurm shows, and
     * lies in a file without a name.
     */
    public Map<String, NodeConfig> dynamicNodes(Cluster cluster) {
        Function<String, ConfigSet> files = filesByNode();
        Map<String, NodeConfig> nodes = new LinkedHashMap<>();
        for (Node node : cluster.nodes()) {
            if (node.isDynamic()
                    && node.capacity().sockets() > 0
                    && node.capacity().coresPerSocket() > 0
                    && main().has(ConfigSet.SLURM)
                    && !main().nodes().containsKey(node.name())) {
                nodes.put(node.name(), NodeConfig.ofDynamic(node, files.apply(node.name())));
            }
        }
        return nodes;
    }

    /** Hosts with equal files hold the same instance, so each kind is listed once. */
    public List<ConfigSet> variants() {
        return hosts.stream().map(Host::files).distinct().toList();
    }

    public Deployment with(Function<Host, ConfigSet> newFiles) {
        ConfigSet main = newFiles.apply(hosts.get(0));
        return new Deployment(
                hosts.stream()
                        .map(host ->
                                host.with(host.configless() || host.equals(hosts.get(0)) ? main : newFiles.apply(host)))
                        .toList(),
                controllers,
                unreached,
                lastRead,
                tables);
    }

    public Deployment withHosts(List<Host> others) {
        return new Deployment(others, controllers, unreached, lastRead, tables);
    }

    /** How the files get to the nodes, in words. */
    public String distribution() {
        Map<String, List<String>> hostsByMethod = hosts.stream()
                .skip(1)
                .collect(groupingBy(Deployment::distributionOf, LinkedHashMap::new, mapping(Host::name, toList())));
        if (hostsByMethod.size() > 1) {
            return hostsByMethod.entrySet().stream()
                    .map(method -> method.getKey() + " (" + Words.shortened(Hostlist.fold(method.getValue()), 60) + ")")
                    .collect(joining("; "));
        }
        return hostsByMethod.keySet().stream()
                .findFirst()
                .orElse(
                        !isLive()
                                ? "saved files"
                                : unreached.isEmpty()
                                        ? "the controller's files"
                                        : "not known, as no node could be reached");
    }

    private static String distributionOf(Host host) {
        return host.configless()
                ? "configless"
                : host.files().files().stream().allMatch(file -> host.writers().containsKey(file.name()))
                        ? "a shared folder"
                        : "a copy on each node";
    }
}
