package gresdeck.model.kernel;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.text.Ranges;
import gresdeck.model.text.Resources;
import java.util.Map;

/** The names of the Xids in NVIDIA's catalogue, also of those that present drivers no longer use. */
final class XidNames {
    private static final Map<Integer, String> NAMES = Resources.text(XidNames.class, "xids.txt")
            .lines()
            .filter(line -> !line.startsWith("#"))
            .map(line -> line.split(" ", 2))
            .flatMap(parts -> Ranges.parse(parts[0]).stream().map(xid -> Map.entry(xid, parts[1])))
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));

    private XidNames() {}

    static String of(int xid) {
        return NAMES.getOrDefault(xid, "not in Gresdeck's list");
    }
}
