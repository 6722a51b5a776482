package gresdeck.model.queue;

import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The switches of topology/tree, or the blocks of topology/block, in Slurm's order.
 *
 * @param blockSizes the size of each level of blocks, smallest first; empty where the input does not say
 */
public record Topology(Kind kind, List<Switch> switches, List<Integer> blockSizes) {
    public enum Kind {
        FLAT,
        TREE,
        BLOCK,
        OTHER
    }

    /** A leaf switch or a block has no children. The nodes are all those below it. */
    public record Switch(String name, List<String> children, List<String> nodes) {}

    public static final Topology FLAT = new Topology(Kind.FLAT, List.of(), List.of());

    /** From 25.05 a topology.yaml can set a topology although TopologyPlugin does not. */
    public static final Query<Topology> QUERY = new Query<>(
            "topology.txt",
            config -> Query.commandIf(
                    isConfigured(config) || config.versionOrNewest().atLeast(25, 5),
                    "This cluster has no topology.",
                    "scontrol",
                    "show",
                    "topology"),
            List.of(),
            Topology::parse,
            Duration.ofMinutes(5));

    private static final int MAX_DEPTH = 32;
    private static final Pattern SETTING = Pattern.compile("(\\w+)=(\\S+)");

    public static boolean isConfigured(RunningConfig config) {
        return !config.get("TopologyPlugin").matches("|(topology/)?(none|default|flat)");
    }

    /** Reads {@code scontrol show topology}, or topology.conf, which has the same keys. */
    public static Topology parse(String text) {
        Map<String, Map<String, String>> lines = new LinkedHashMap<>();
        boolean blocks = false;
        List<String> sizes = new ArrayList<>();
        for (String line : text.replace("\\\n", " ").lines().toList()) {
            Map<String, String> settings = new HashMap<>();
            SETTING.matcher(line.replaceFirst("#.*", ""))
                    .results()
                    .forEach(found -> settings.put(
                            Words.lower(found.group(1)), found.group(2).replace("(null)", "")));
            blocks |= settings.containsKey("blockname");
            sizes.addAll(Words.items(settings.getOrDefault("blocksizes", settings.getOrDefault("blocksize", ""))));
            Optional.ofNullable(settings.getOrDefault("switchname", settings.get("blockname")))
                    .ifPresent(name -> lines.put(name, settings));
        }
        Map<String, Switch> resolved = new HashMap<>();
        List<Switch> switches = lines.keySet().stream()
                .map(name -> resolve(name, lines, resolved, 0))
                .toList();
        return new Topology(
                blocks ? Kind.BLOCK : switches.isEmpty() ? Kind.FLAT : Kind.TREE, switches, sizes(sizes.stream()));
    }

    static List<Integer> sizes(Stream<String> written) {
        return written.filter(size -> size.matches("[1-9]\\d{0,8}"))
                .map(Integer::valueOf)
                .distinct()
                .sorted()
                .toList();
    }

    private static Switch resolve(
            String name, Map<String, Map<String, String>> lines, Map<String, Switch> resolved, int depth) {
        Map<String, String> settings = lines.get(name);
        if (settings == null || depth > MAX_DEPTH) {
            throw new BadInputException("In the topology, the switch " + Words.quoted(name)
                    + (settings == null
                            ? " is not defined."
                            : " lies below itself, or more than " + MAX_DEPTH + " levels deep."));
        }
        Switch known = resolved.get(name);
        if (known == null) {
            List<String> children = Hostlist.expand(settings.getOrDefault("switches", ""));
            known = new Switch(
                    name,
                    children,
                    children.isEmpty()
                            ? Hostlist.expand(settings.getOrDefault("nodes", ""))
                            : children.stream()
                                    .flatMap(child -> resolve(child, lines, resolved, depth + 1).nodes().stream())
                                    .distinct()
                                    .toList());
            resolved.put(name, known);
        }
        return known;
    }

    /** The base size, its half and its quarter. None unless it has blocks. */
    public List<Integer> segmentSizes() {
        int base = kind != Kind.BLOCK
                ? 0
                : blockSizes.isEmpty() ? switches.get(0).nodes().size() : blockSizes.get(0);
        return Stream.of(base, base / 2, base / 4).filter(size -> size > 1).toList();
    }

    /** How many segments of that size the usable nodes make. Each lies within a block. */
    public long segments(int size, Predicate<String> isUsable) {
        return leaves().stream()
                .mapToLong(block -> block.nodes().stream().filter(isUsable).count() / size)
                .sum();
    }

    public List<Switch> leaves() {
        return switches.stream().filter(one -> one.children().isEmpty()).toList();
    }
}
