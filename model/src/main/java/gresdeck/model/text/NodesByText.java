package gresdeck.model.text;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects remarks about nodes, and gives one sentence for all nodes with the same remark. */
public final class NodesByText {
    private final Map<String, List<String>> nodes = new LinkedHashMap<>();

    public void add(String node, String text) {
        nodes.computeIfAbsent(withoutName(node, text), key -> new ArrayList<>()).add(node);
    }

    /** Removes a leading node name, which would keep equal remarks from being merged. */
    static String withoutName(String node, String text) {
        return text.startsWith(node + " ") ? text.substring(node.length() + 1) : text;
    }

    /** Such as "gpu[01-02]: not responding". */
    public List<String> sentences() {
        return nodes.entrySet().stream()
                .map(entry -> Hostlist.fold(entry.getValue()) + ": " + entry.getKey())
                .toList();
    }
}
