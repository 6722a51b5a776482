package gresdeck.model.config;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The lines that decide one node's settings. Nodes that are set up alike have equal values.
 *
 * @param slurmLines its own line, then the NodeName=DEFAULT lines before it, the nearest first
 * @param gresLines in the order that slurmd takes them
 * @param table what slurmd has detected, where that has been read
 */
public record NodeConfig(List<ConfigLine> slurmLines, List<ConfigLine> gresLines, IdxTable table) {

    public NodeConfig(List<ConfigLine> slurmLines, List<ConfigLine> gresLines) {
        this(slurmLines, gresLines, IdxTable.UNREAD);
    }

    /** False under AutoDetect until the node has been read, since the files then do not tell which card an IDX is. */
    public boolean knowsOrder() {
        return autoDetect().isEmpty() || table.orders(GresItem.total(gres(), GresItem::isGpu));
    }
    /** Stands for whichever node reads a gres.conf that comes alone and names none. */
    public static final String ANY_NODE = "any-node";

    static Map<String, NodeConfig> resolve(ConfigSet files) {
        Map<String, List<ConfigLine>> slurm = new LinkedHashMap<>();
        List<ConfigLine> defaults = new ArrayList<>();
        for (ConfigLine line : files.slurmLines("NodeName")) {
            if (line.get("NodeName").equalsIgnoreCase("DEFAULT")) {
                defaults.add(0, line);
            } else {
                List<ConfigLine> chain =
                        Stream.concat(Stream.of(line), defaults.stream()).toList();
                line.nodes().forEach(name -> slurm.putIfAbsent(name, chain));
                checkNodeLimit(slurm);
            }
        }
        List<ConfigLine> forAllNodes = files.gresLines().stream()
                .filter(line -> !line.opensWith("NodeName"))
                .toList();
        Map<String, Set<ConfigLine>> gres = new LinkedHashMap<>();
        for (ConfigLine line : files.gresLines()) {
            line.nodes().stream()
                    .filter(name -> slurm.containsKey(name) || !files.has(ConfigSet.SLURM))
                    .forEach(name -> gres.computeIfAbsent(name, key -> new LinkedHashSet<>(forAllNodes))
                            .add(line));
            checkNodeLimit(gres);
        }
        if (!files.has(ConfigSet.SLURM)) {
            (gres.isEmpty() ? Set.of(ANY_NODE) : gres.keySet()).forEach(name -> slurm.put(name, List.of()));
        }
        Map<NodeConfig, NodeConfig> shared = new HashMap<>();
        Map<String, NodeConfig> nodes = new LinkedHashMap<>();
        slurm.forEach((name, chain) -> {
            NodeConfig config =
                    new NodeConfig(chain, gres.containsKey(name) ? List.copyOf(gres.get(name)) : forAllNodes);
            nodes.put(name, shared.computeIfAbsent(config, first -> first));
        });
        return nodes;
    }

    static NodeConfig ofDynamic(Node node, ConfigSet files) {
        List<ConfigLine> gresLines = Stream.concat(
                        files.gresLines().stream().filter(line -> !line.opensWith("NodeName")),
                        files.gresLines().stream().filter(line -> line.nodes().contains(node.name())))
                .toList();
        List<GresLine> gpuLines = new NodeConfig(List.of(), gresLines).records("gpu");
        // Of an invalid node, Slurm shows only the GRES that it had read before the fault.
        Stream<GresItem> gres = node.state().has(NodeFlag.INVALID_REG)
                        && node.gres().gpuCount() > 0
                ? gpuLines.stream()
                        .map(line -> GresItem.of("gpu", line.type().isEmpty() ? null : line.type(), line.count()))
                : node.gres().configured().stream();
        // Where no line is for its GPUs, it reads a gres.conf of its own.
        String list = gpuLines.isEmpty() ? "" : gres.map(GresItem::toString).collect(joining(","));
        Capacity size = node.capacity();
        String text = "NodeName=dynamic Sockets=" + size.sockets() + " CoresPerSocket=" + size.coresPerSocket()
                + (list.isEmpty() ? "" : " Gres=" + list);
        return new NodeConfig(ConfigLine.parse(ConfigFile.of("", text)), gresLines);
    }

    private static void checkNodeLimit(Map<String, ?> nodes) {
        if (nodes.size() > Hostlist.MAX_NAMES) {
            throw new BadInputException("The configuration names more than " + Hostlist.MAX_NAMES + " nodes.");
        }
    }

    public Optional<ConfigLine> lineSetting(String... keys) {
        return slurmLines.stream().filter(line -> line.find(keys).isPresent()).findFirst();
    }

    public String get(String... keys) {
        return lineSetting(keys).map(line -> line.get(keys)).orElse("");
    }

    public List<String> features() {
        return Words.items(get("Feature", "Features"));
    }

    /** What slurm.conf says the node has. A list that cannot be read counts as empty; the check reports it. */
    public List<GresItem> gres() {
        try {
            return GresText.parse(get("Gres"));
        } catch (BadInputException malformed) {
            return List.of();
        }
    }

    public List<GresLine> records(String name) {
        return gresLines.stream()
                .map(GresLine::new)
                .filter(line -> line.name().equals(name))
                .toList();
    }

    public List<String> gpuFlags() {
        return records("gpu").stream().flatMap(line -> line.flags().stream()).toList();
    }

    /** The detector that applies, in lower case; empty if none does. */
    public String autoDetect() {
        String word =
                Words.lower(detectLine().map(line -> line.get("AutoDetect")).orElse(""));
        return Stream.of("nvml", "rsmi", "oneapi", "nrt", "nvidia", "full")
                .filter(word::contains)
                .findFirst()
                .orElse("");
    }

    public Optional<ConfigLine> detectLine() {
        return gresLines.stream()
                .filter(line -> line.find("AutoDetect").isPresent() && !line.opensWith("Name"))
                .reduce((first, second) -> second);
    }

    /** Slurm works out whichever of the figures are left out. */
    public Capacity capacity() {
        int cores = Math.max(1, number("CoresPerSocket"));
        int threads = Math.max(1, number("ThreadsPerCore"));
        int cpus = number("CPUs", "Procs");
        int sockets = number("SocketsPerBoard") > 0
                ? number("SocketsPerBoard") * Math.max(1, number("Boards"))
                : number("Sockets") > 0 ? number("Sockets") : Math.max(1, cpus / cores / threads);
        return new Capacity(
                cpus > 0 ? cpus : sockets * cores * threads,
                sockets,
                cores,
                threads,
                Math.max(1, number("RealMemory")),
                number("MemSpecLimit"),
                Ranges.parseLeading(get("CpuSpecList")),
                number("TmpDisk"));
    }

    public int weight() {
        return Math.max(1, number("Weight"));
    }

    public int number(String... keys) {
        return (int) Math.min(Integer.MAX_VALUE, GresText.count(get(keys)).orElse(0));
    }

    /** The GPUs that gres.conf lists, in IDX order, as far as slurm.conf lets them count. AutoDetect may add others, and has its own order: see {@link #knowsOrder}. */
    public List<Device> devices() {
        List<Device> listed = records("gpu").stream()
                .flatMap(line -> line.devices().stream().map(file -> new Device(file, line)))
                .toList();
        if (slurmLines.isEmpty()) {
            return listed;
        }
        List<Device> unused = new ArrayList<>(listed);
        List<Device> devices = new ArrayList<>();
        for (GresItem item : gres().stream().filter(GresItem::isGpu).toList()) {
            List<Device> taken = unused.stream()
                    .filter(device ->
                            item.type() == null || device.line().type().equalsIgnoreCase(item.type()))
                    .limit(item.count())
                    .toList();
            taken.forEach(unused::remove);
            devices.addAll(taken);
        }
        if (!autoDetect().isEmpty()) {
            devices.sort(Comparator.<Device>comparingInt(device -> table.indexOf(Words.items(device.file())))
                    .thenComparing(Device::file, NaturalOrder.NAMES));
        }
        return devices;
    }

    public List<String> deviceFiles() {
        return devices().stream().map(Device::file).toList();
    }

    /** Everything about its GRES that slurmd acts on. Two configs with the same value can replace each other under a running job. */
    public List<String> gresMeaning() {
        Stream<String> lines = gresLines.stream()
                .map(GresLine::new)
                .filter(line -> !line.name().isEmpty())
                .sorted(Comparator.comparing(GresLine::name))
                .flatMap(line -> line.meaning().stream());
        return Stream.concat(Stream.of(gres().toString(), autoDetect()), lines).toList();
    }
}
