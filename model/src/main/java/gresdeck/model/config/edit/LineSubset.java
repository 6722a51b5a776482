package gresdeck.model.config.edit;

import gresdeck.model.config.ConfigLine;
import gresdeck.model.text.Hostlist;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Narrows a line to some of its nodes. */
final class LineSubset {
    private LineSubset() {}

    /** Addresses and ports are listed by position, so they are narrowed in step with the names. */
    static Map<String, String> changes(ConfigLine line, List<String> chosen) {
        List<String> all = line.nodes();
        Set<String> wanted = Set.copyOf(chosen);
        int[] positions = IntStream.range(0, all.size())
                .filter(i -> wanted.contains(all.get(i)))
                .toArray();
        Map<String, String> changes = new LinkedHashMap<>();
        for (String key : List.of("NodeAddr", "NodeHostname", "BcastAddr", "Port")) {
            List<String> values = line.listByPosition(key);
            if (values.size() > 1 && values.size() >= all.size()) {
                changes.put(key, foldAt(positions, values));
            }
        }
        changes.put("NodeName", changes.isEmpty() ? Hostlist.fold(chosen) : foldAt(positions, all));
        return changes;
    }

    private static String foldAt(int[] positions, List<String> values) {
        return Hostlist.foldInOrder(
                IntStream.of(positions).mapToObj(values::get).toList());
    }
}
