package gresdeck.model.text;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects remarks about GPUs, and gives one sentence for all GPUs with the same remark. */
public final class GpusByText {
    private final Map<String, Map<String, List<Integer>>> gpus = new LinkedHashMap<>();

    public void add(String node, Collection<Integer> indices, String text) {
        gpus.computeIfAbsent(NodesByText.withoutName(node, text), key -> new LinkedHashMap<>())
                .computeIfAbsent(node, key -> new ArrayList<>())
                .addAll(indices);
    }

    /** Such as "gpu[01-02] IDX 0-3, gpu03 IDX 1: in use". */
    public List<String> sentences() {
        return gpus.entrySet().stream()
                .map(entry -> places(entry.getValue()) + ": " + entry.getKey())
                .toList();
    }

    public static String places(Map<String, List<Integer>> byNode) {
        return byNode.entrySet().stream()
                .collect(groupingBy(
                        node -> Ranges.fold(node.getValue()), LinkedHashMap::new, mapping(Map.Entry::getKey, toList())))
                .entrySet()
                .stream()
                .map(alike ->
                        Hostlist.fold(alike.getValue()) + (alike.getKey().isEmpty() ? "" : " IDX " + alike.getKey()))
                .collect(joining(", "));
    }
}
