package gresdeck.model.config.edit;

import static java.util.stream.Collectors.joining;

import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Takes nodes out of every file. A dynamic node has no line of its own, and is deleted with scontrol. */
public record RemoveNodes(List<String> names) implements LineEdit {
    @Override
    public ConfigSet applyTo(ConfigSet files, ConfigSet main) {
        Set<String> gone = Set.copyOf(names);
        LineChanges lines = new LineChanges(files);
        for (ConfigLine line : Stream.concat(files.slurmLines().stream(), files.gresLines().stream())
                .toList()) {
            if (line.opensWith("NodeName")) {
                narrow(lines, line, gone);
            } else if (line.opensWith("PartitionName", "NodeSet") && MemberLists.namesAny(line.get("Nodes"), gone)) {
                String rest = MemberLists.without(line.get("Nodes"), gone);
                lines.change(line, Map.of("Nodes", rest.isEmpty() ? MemberLists.EMPTY : rest));
            } else if (line.opensWith("DownNodes")) {
                takeOut(lines, line, "DownNodes", gone);
            } else {
                takeOut(lines, line, "SuspendExcNodes", gone);
            }
        }
        return TopologyEdits.remove(lines.applied(), gone);
    }

    private static void narrow(LineChanges lines, ConfigLine line, Set<String> gone) {
        List<String> all = line.nodes();
        List<String> rest = all.stream().filter(name -> !gone.contains(name)).toList();
        if (rest.isEmpty() && !all.isEmpty()) {
            lines.remove(line);
        } else if (rest.size() < all.size()) {
            Map<String, String> changes = LineSubset.changes(line, rest);
            lines.change(
                    line,
                    changes.size() > 1 ? changes : Map.of("NodeName", MemberLists.without(line.get("NodeName"), gone)));
        }
    }

    /** A term of SuspendExcNodes may end in a count, as in gpu[1-8]:2. */
    private static void takeOut(LineChanges lines, ConfigLine line, String key, Set<String> gone) {
        List<String> terms = MemberLists.namesAny(line.get(key).replaceAll(":\\d+", ""), gone)
                ? Hostlist.terms(line.get(key))
                : List.of();
        String rest = terms.stream()
                .map(term -> {
                    String list = term.replaceFirst(":\\d+$", "");
                    String kept = MemberLists.without(list, gone);
                    return kept.isEmpty() ? "" : kept + term.substring(list.length());
                })
                .filter(term -> !term.isEmpty())
                .collect(joining(","));
        if (!terms.isEmpty() && rest.isEmpty() && (line.settings().size() == 1 || line.opensWith("DownNodes"))) {
            lines.remove(line);
        } else if (!terms.isEmpty()) {
            lines.change(line, Map.of(key, rest));
        }
    }

    @Override
    public String action() {
        return "Retire " + Hostlist.fold(names);
    }
}
