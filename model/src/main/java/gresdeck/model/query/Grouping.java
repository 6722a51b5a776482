package gresdeck.model.query;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.NaturalOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The ways to sort nodes into the map's sections. A node appears in every section that it belongs to. */
public enum Grouping {
    PARTITION("no partition"),
    TYPE("no GPUs"),
    FEATURE("no features"),
    NONE("all nodes");

    public record Group(String name, List<Node> nodes) {
        public int freeGpus() {
            return nodes.stream().mapToInt(node -> node.count(Gpu.Use.FREE)).sum();
        }

        public int gpus() {
            return nodes.stream().mapToInt(node -> node.gpus().size()).sum();
        }

        public List<String> names() {
            return nodes.stream().map(Node::name).toList();
        }
    }

    private final String leftover;

    Grouping(String leftover) {
        this.leftover = leftover;
    }

    /** The groups, those with the most GPUs first. */
    public List<Group> groups(List<Node> nodes) {
        Map<String, List<Node>> members = new TreeMap<>(NaturalOrder.NAMES);
        for (Node node : nodes) {
            List<String> keys = switch (this) {
                case PARTITION -> node.partitions();
                case TYPE -> node.types();
                case FEATURE -> node.features();
                case NONE -> List.of();
            };
            for (String key : keys.isEmpty() ? List.of(leftover) : keys) {
                members.computeIfAbsent(key, name -> new ArrayList<>()).add(node);
            }
        }
        Map<String, Integer> sizes = new HashMap<>();
        List<Group> groups = new ArrayList<>();
        members.forEach((name, list) -> {
            Group group = new Group(name, list);
            groups.add(group);
            sizes.put(name, name.equals(leftover) ? -1 : group.gpus());
        });
        groups.sort(Comparator.comparingInt(group -> -sizes.getOrDefault(group.name(), 0)));
        return groups;
    }
}
