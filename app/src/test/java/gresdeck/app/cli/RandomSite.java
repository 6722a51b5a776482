package gresdeck.app.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The config of the growing lab as plain values, with random edits. It shares no code with Gresdeck. */
final class RandomSite {
    private static final List<String> HOSTS = List.of("g1", "g2", "g3", "g4", "n1");
    private static final List<String> PARTITIONS = List.of("gpu", "batch", "debug", "long");

    /** Each value is as scontrol prints it. */
    private static final Map<String, List<String>> SETTINGS = new TreeMap<>(Map.of(
            "KillWait",
            List.of("1", "2"),
            "MinJobAge",
            List.of("900", "1000"),
            "MaxArraySize",
            List.of("50", "500"),
            "SchedulerType",
            List.of("sched/backfill", "sched/builtin"),
            "SelectTypeParameters",
            List.of("CR_CORE_MEMORY", "CR_CORE"),
            "MaxJobCount",
            List.of("2", "5000"),
            "GresTypes",
            List.of("gpu", "gpu,mps,shard"),
            "StateSaveLocation",
            List.of("/var/spool/slurmctld", "/var/spool"),
            "TreeWidth",
            List.of("20", "40")));

    private static final Map<String, List<String>> OF_NODES = new TreeMap<>(Map.of(
            "Weight",
            List.of("1", "5", "9"),
            "RealMemory",
            List.of("1500", "2000"),
            "CoresPerSocket",
            List.of("2", "4"),
            "Features",
            List.of("ampere", "ampere,ib", "ib"),
            "Gres",
            List.of("gpu:a100:2", "gpu:big:2", "gpu:a100:1")));

    private static final Map<String, List<String>> OF_PARTITIONS = new TreeMap<>(Map.of(
            "MaxTime",
            List.of("UNLIMITED", "00:05:00", "02:00:00"),
            "State",
            List.of("UP", "DOWN", "DRAIN", "INACTIVE"),
            "MaxNodes",
            List.of("UNLIMITED", "1"),
            "AllowGroups",
            List.of("ALL", "alice"),
            "PriorityTier",
            List.of("1", "7"),
            "OverSubscribe",
            List.of("NO", "EXCLUSIVE")));

    final Map<String, String> settings = new TreeMap<>();
    final Map<String, Map<String, String>> nodes = new TreeMap<>();
    final Map<String, Map<String, String>> partitions = new TreeMap<>();
    final Map<String, Set<String>> members = new TreeMap<>();
    final Map<String, String> switches = new TreeMap<>();

    RandomSite() {
        HOSTS.subList(0, 4).forEach(name -> add(name, name.compareTo("g3") < 0 ? "s1" : "s2"));
        create("gpu", HOSTS.subList(0, 4));
        create("batch", HOSTS.subList(2, 4));
    }

    private void add(String node, String leaf) {
        nodes.put(
                node,
                new TreeMap<>(Map.of(
                        "Sockets",
                        "2",
                        "CoresPerSocket",
                        "4",
                        "RealMemory",
                        "2000",
                        "Features",
                        "ampere",
                        "Gres",
                        "gpu:a100:2")));
        switches.put(node, leaf);
    }

    private void create(String partition, Collection<String> its) {
        partitions.put(partition, new TreeMap<>(Map.of("DefMemPerCPU", "100")));
        members.put(partition, new TreeSet<>(its));
    }

    RandomSite copy() {
        RandomSite copy = new RandomSite();
        Stream.of(copy.nodes, copy.partitions, copy.members, copy.switches).forEach(Map::clear);
        copy.settings.putAll(settings);
        copy.switches.putAll(switches);
        nodes.forEach((name, values) -> copy.nodes.put(name, new TreeMap<>(values)));
        partitions.forEach((name, values) -> copy.partitions.put(name, new TreeMap<>(values)));
        members.forEach((name, its) -> copy.members.put(name, new TreeSet<>(its)));
        return copy;
    }

    static <T> T any(Random dice, Collection<T> items) {
        return List.copyOf(items).get(dice.nextInt(items.size()));
    }

    private static void setAny(Random dice, Map<String, List<String>> choices, Map<String, String> into) {
        String key = any(dice, choices.keySet());
        into.put(
                key,
                any(
                        dice,
                        choices.get(key).stream()
                                .filter(value -> !value.equals(into.get(key)))
                                .toList()));
    }

    void edit(Random dice) {
        String host = any(dice, HOSTS);
        String node = any(dice, nodes.keySet());
        String name = any(dice, PARTITIONS);
        String partition = any(dice, partitions.keySet());
        switch (dice.nextInt(9)) {
            case 0 -> setAny(dice, SETTINGS, settings);
            case 1, 2 -> setAny(dice, OF_NODES, nodes.get(node));
            case 3 -> setAny(dice, OF_PARTITIONS, partitions.get(partition));
            case 4 -> addOrRemoveNode(host, partition);
            case 5 -> createOrDeletePartition(name, node);
            case 6 -> {
                if (!partitions.containsKey(name)) {
                    partitions.put(name, partitions.remove(partition));
                    members.put(name, members.remove(partition));
                }
            }
            case 7 -> {
                if (!members.get(partition).remove(node)) {
                    members.get(partition).add(node);
                }
            }
            default -> switches.put(node, switches.get(node).equals("s1") ? "s2" : "s1");
        }
    }

    private void addOrRemoveNode(String host, String partition) {
        if (!nodes.containsKey(host)) {
            add(host, "s2");
            members.get(partition).add(host);
        } else if (nodes.size() > 2) {
            nodes.remove(host);
            switches.remove(host);
            members.values().forEach(its -> its.remove(host));
        }
    }

    private void createOrDeletePartition(String name, String node) {
        if (!partitions.containsKey(name)) {
            create(name, List.of(node));
        } else if (partitions.size() > 1) {
            partitions.remove(name);
            members.remove(name);
        }
    }

    private static String words(Map<String, String> values) {
        return values.entrySet().stream().map(value -> " " + value).collect(joining());
    }

    /** The lines come in a random order. The head has the lab's own settings. */
    void write(Path folder, String head, Random dice) throws IOException {
        List<String> lines = new ArrayList<>();
        settings.forEach((key, value) -> lines.add(key + "=" + value));
        nodes.forEach((name, values) -> lines.add("NodeName=" + name + words(values)));
        partitions.forEach((name, values) -> lines.add(
                "PartitionName=" + name + " Nodes=\"" + String.join(",", members.get(name)) + "\"" + words(values)));
        Collections.shuffle(lines, dice);
        Files.writeString(
                folder.resolve("slurm.conf"),
                Stream.concat(
                                head.lines().filter(line -> !settings.containsKey(line.replaceFirst("=.*", ""))),
                                lines.stream())
                        .collect(joining("\n", "", "\n")));
        Files.writeString(
                folder.resolve("gres.conf"),
                nodes.entrySet().stream()
                        .map(node -> {
                            String[] gres = node.getValue().get("Gres").split(":", -1);
                            return "NodeName=" + node.getKey() + " Name=gpu Type=" + gres[1] + " File=/dev/nvidia"
                                    + (gres[2].equals("1") ? "0\n" : "[0-1]\n");
                        })
                        .collect(joining()));
        Map<String, String> leaves =
                switches.keySet().stream().collect(groupingBy(switches::get, TreeMap::new, joining(",")));
        Files.writeString(
                folder.resolve("topology.conf"),
                leaves.entrySet().stream()
                                .map(leaf -> "SwitchName=" + leaf.getKey() + " Nodes=" + leaf.getValue() + "\n")
                                .collect(joining())
                        + "SwitchName=top Switches=" + String.join(",", leaves.keySet()) + "\n");
    }
}
