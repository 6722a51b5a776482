package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.GresLine;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes drafts into one host's files. A line that serves edited and other nodes is split, and no other line is touched. */
final class ConfigWriter {
    private static final List<Map<String, String>> UNCHANGED = List.of(Map.of());

    private final ConfigSet files;
    private final Map<String, NodeDraft> drafts;
    private final Map<String, NodeDraft> gresDrafts = new LinkedHashMap<>();
    private final List<String> nodesUsingThisGres;
    final LineChanges lines;

    /** Of nodes that read another gres.conf, only the line in slurm.conf is written. */
    ConfigWriter(ConfigSet files, Map<String, NodeDraft> drafts, Predicate<String> readsThisGres) {
        this.files = files;
        this.drafts = drafts;
        lines = new LineChanges(files);
        nodesUsingThisGres =
                files.nodes().keySet().stream().filter(readsThisGres).toList();
        drafts.forEach((node, draft) -> {
            if (readsThisGres.test(node)) {
                gresDrafts.put(node, draft);
            }
        });
    }

    ConfigSet write() {
        drafts.values().stream()
                .map(draft -> draft.config.slurmLines().get(0))
                .distinct()
                .forEach(line -> split(line, line.nodes(), this::slurmChanges));
        gresTypes();
        gresDrafts.values().stream()
                .flatMap(draft -> draft.config.gresLines().stream())
                .distinct()
                .filter(line -> line.opensWith("NodeName"))
                .forEach(line -> split(line, line.nodes(), node -> replacements(line, node)));
        files.gresLines().stream()
                .filter(line -> line.opensWith("Name"))
                .collect(groupingBy(line -> line.get("Name")))
                .forEach(this::splitSharedLines);
        newLines();
        return lines.applied();
    }

    private List<Map<String, String>> slurmChanges(String node) {
        return drafts.containsKey(node) ? List.of(drafts.get(node).slurmChanges()) : UNCHANGED;
    }

    /** One set of changes for each line that takes this line's place on a node. */
    private List<Map<String, String>> replacements(ConfigLine line, String node) {
        NodeDraft draft = gresDrafts.get(node);
        if (draft == null) {
            return UNCHANGED;
        }
        GresLine origin = new GresLine(line);
        List<List<NodeDraft.Entry>> runs = runs(draft.entries.stream()
                .filter(entry -> origin.equals(entry.origin))
                .toList());
        if (runs.isEmpty()
                && line.opensWith("NodeName")
                && line.find("AutoDetect").isPresent()) {
            return List.of(line.settings().stream()
                    .filter(setting -> !setting.is("NodeName", "AutoDetect"))
                    .collect(toMap(ConfigLine.Setting::key, setting -> "", (a, b) -> a)));
        }
        List<Map<String, String>> parts = new ArrayList<>();
        for (List<NodeDraft.Entry> run : runs) {
            Map<String, String> changes = new LinkedHashMap<>(run.get(0).changes);
            if (changes.containsKey("Cores") && line.find("CPUs").isPresent()) {
                changes.put("CPUs", "");
            }
            if (runs.size() > 1) {
                changes.put(line.find("File", "Files").orElseThrow().key(), fileList(run));
                line.find("Count").ifPresent(count -> changes.put("Count", Integer.toString(run.size())));
            }
            parts.add(changes);
        }
        return parts;
    }

    /** Neighbours that end up alike share a line. Only neighbours, since the order of devices is their IDX. */
    private static List<List<NodeDraft.Entry>> runs(List<NodeDraft.Entry> entries) {
        List<List<NodeDraft.Entry>> runs = new ArrayList<>();
        NodeDraft.Entry previous = null;
        for (NodeDraft.Entry entry : entries) {
            if (previous == null
                    || !previous.changes.equals(entry.changes)
                    || entry.file.contains(",")
                    || previous.file.contains(",")) {
                runs.add(new ArrayList<>());
            }
            runs.get(runs.size() - 1).add(entry);
            previous = entry;
        }
        return runs;
    }

    private static String fileList(List<NodeDraft.Entry> run) {
        return Hostlist.foldInOrder(run.stream().map(entry -> entry.file).toList());
    }

    private void split(ConfigLine line, List<String> nodes, Function<String, List<Map<String, String>>> replacements) {
        Map<List<Map<String, String>>, List<String>> groups =
                nodes.stream().collect(groupingBy(replacements, LinkedHashMap::new, toList()));
        if (!groups.keySet().equals(Set.of(UNCHANGED))) {
            replace(line, groups, groups.size() > 1);
        }
    }

    /** The nodes that do not change keep the line, with its comment. */
    private void replace(ConfigLine line, Map<List<Map<String, String>>, List<String>> groups, boolean rename) {
        List<String> texts = new ArrayList<>();
        groups.entrySet().stream()
                .sorted(Comparator.comparing(group -> !group.getKey().equals(UNCHANGED)))
                .forEach(group -> {
                    for (Map<String, String> changes : group.getKey()) {
                        Map<String, String> all =
                                new LinkedHashMap<>(rename ? LineSubset.changes(line, group.getValue()) : Map.of());
                        all.putAll(changes);
                        texts.add(line.rewritten(all, texts.isEmpty()));
                    }
                });
        if (texts.isEmpty()) {
            lines.remove(line);
        } else {
            lines.replace(line, texts);
        }
    }

    /** Lines without NodeName serve every node. If they stop being right for all, each of them must name its nodes, or their order would change. */
    private void splitSharedLines(String name, List<ConfigLine> lines) {
        List<String> affected = nodesUsingThisGres.stream()
                .filter(node -> requireNonNull(files.nodes().get(node)).gres().stream()
                                .anyMatch(item -> item.name().equals(name))
                        || lines.stream()
                                .anyMatch(line -> !replacements(line, node).equals(UNCHANGED)))
                .toList();
        Predicate<ConfigLine> sameForAll = line -> affected.stream()
                        .map(node -> replacements(line, node))
                        .distinct()
                        .count()
                <= 1;
        if (lines.stream().allMatch(sameForAll)) {
            lines.stream()
                    .filter(line -> !affected.isEmpty())
                    .forEach(line -> split(line, affected, node -> replacements(line, node)));
            return;
        }
        int lastShared = files.gresLines().indexOf(lines.get(lines.size() - 1));
        files.gresLines().subList(0, lastShared).stream()
                .filter(line -> line.opensWith("NodeName") && line.get("Name").equals(name))
                .findFirst()
                .ifPresent(line -> {
                    throw new BadInputException(
                            lines.get(lines.size() - 1).place() + " serves every node and stands after " + line.place()
                                    + ", so splitting it would reorder devices. Move the lines without"
                                    + " NodeName to the top first.");
                });
        lines.forEach(line -> replace(
                line,
                nodesUsingThisGres.stream()
                        .collect(groupingBy(node -> replacements(line, node), LinkedHashMap::new, toList())),
                true));
    }

    private void newLines() {
        record Addition(Optional<ConfigLine> after, List<String> settings) {}
        Map<Addition, List<String>> additions = new LinkedHashMap<>();
        gresDrafts.forEach((node, draft) -> {
            List<NodeDraft.Entry> added =
                    draft.entries.stream().filter(entry -> entry.origin == null).toList();
            List<String> settings =
                    runs(added).stream().map(ConfigWriter::settings).toList();
            Optional<ConfigLine> last = draft.config.gresLines().stream()
                    .filter(line -> line.opensWith("NodeName"))
                    .reduce((first, second) -> second);
            if (!settings.isEmpty()) {
                additions
                        .computeIfAbsent(new Addition(last, settings), key -> new ArrayList<>())
                        .add(node);
            }
        });
        additions.forEach((addition, nodes) -> addition.settings()
                .forEach(settings -> lines.add(
                        addition.after(), ConfigSet.GRES, "NodeName=" + Hostlist.fold(nodes) + " " + settings)));
    }

    private static String settings(List<NodeDraft.Entry> run) {
        NodeDraft.Entry first = run.get(0);
        Map<String, String> values = new HashMap<>(first.changes);
        values.put(
                first.file.contains(",") ? "MultipleFiles" : "File",
                first.file.contains(",") ? first.file : fileList(run));
        return Stream.of("AutoDetect", "Name", "Type", "File", "MultipleFiles", "Count", "Cores", "Links", "Flags")
                .filter(key -> !values.getOrDefault(key, "").isEmpty())
                .map(key -> key + "=" + values.get(key))
                .collect(joining(" "));
    }

    private void gresTypes() {
        List<String> types = Stream.concat(
                        files.gresTypes().stream(),
                        drafts.values().stream().flatMap(draft -> draft.newNames().stream()))
                .distinct()
                .toList();
        if (!files.gresTypes().containsAll(types)) {
            lines.set("GresTypes", String.join(",", types));
        }
    }
}
