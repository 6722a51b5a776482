package gresdeck.model.config.check;

import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One way in which two configurations differ in meaning. The journal stores it.
 *
 * @param names the nodes, or the one partition, switch, block or file
 * @param key empty where the thing itself is added or removed
 * @param before empty for not set. Of a list of members, those that leave
 * @param after empty for not set. Of a list of members, those that join
 */
public record Difference(Subject subject, List<String> names, String key, String before, String after) {
    /** The names are stored. */
    public enum Subject {
        NODE,
        PARTITION,
        TOPOLOGY,
        SETTING,
        FILE
    }

    /** The key for all that gres.conf says of a node. */
    public static final String GRES_LINES = "gres.conf";

    public String name() {
        return names.get(0);
    }

    public boolean is(Subject wanted, String... keys) {
        return subject == wanted && Stream.of(keys).anyMatch(key::equalsIgnoreCase);
    }

    public boolean adds(Subject wanted) {
        return is(wanted, "") && before.isEmpty();
    }

    public boolean removes(Subject wanted) {
        return is(wanted, "") && after.isEmpty();
    }

    public boolean isOfMembers() {
        return is(Subject.PARTITION, "Nodes") || is(Subject.TOPOLOGY, "Nodes", "Switches");
    }

    public Difference reversed() {
        return new Difference(subject, names, key, after, before);
    }

    public Difference of(List<String> others) {
        return new Difference(subject, others, key, before, after);
    }

    /** Such as "Partition gpu: MaxTime 1-0 → 2-0". */
    public String sentence() {
        String who = switch (subject) {
            case NODE -> Words.shortened(Hostlist.fold(names), 200);
            case PARTITION -> "Partition " + name();
            case TOPOLOGY, SETTING, FILE -> name();
        };
        return Words.printable(who + ": " + change());
    }

    private String change() {
        if (subject == Subject.FILE || key.equals(GRES_LINES)) {
            return subject == Subject.NODE
                    ? "the lines in gres.conf change"
                    : before.isEmpty() ? "added" : after.isEmpty() ? "removed" : "changed";
        }
        if (key.isEmpty()) {
            return after.isEmpty() ? "removed" : "added, with " + shown(after);
        }
        if (isOfMembers()) {
            return String.join(
                    ", ",
                    Words.nonEmpty(
                            after.isEmpty() ? "" : "gains " + shown(after),
                            before.isEmpty() ? "" : "loses " + shown(before)));
        }
        return key + " " + shown(before) + " → " + shown(after);
    }

    private static String shown(String value) {
        return value.isEmpty() ? "not set" : Words.shortened(value, 200);
    }

    /** Joins the nodes that differ in the same way. Of two differences in one key, the first counts. */
    public static List<Difference> merged(List<Difference> all) {
        record Place(Subject subject, String name, String key) {}
        Set<Place> seen = new HashSet<>();
        Map<Difference, List<String>> groups = new LinkedHashMap<>();
        for (Difference one : all) {
            for (String name : one.names) {
                if (seen.add(new Place(one.subject, name, Words.lower(one.key)))) {
                    groups.computeIfAbsent(
                                    one.subject == Subject.NODE ? one.of(List.of()) : one, key -> new ArrayList<>())
                            .add(name);
                }
            }
        }
        return groups.entrySet().stream()
                .map(group -> group.getKey().of(List.copyOf(group.getValue())))
                .sorted(Comparator.comparing(Difference::subject))
                .toList();
    }
}
