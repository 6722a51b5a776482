package gresdeck.model.change.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.access.Command;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.AddNodes;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.ConfigEditor;
import gresdeck.model.config.edit.Detection;
import gresdeck.model.fact.Answer;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.Facts;
import gresdeck.model.text.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads what new nodes have, and makes the edits that add them. */
public final class NewHardware {
    /** The kernel's share of the memory varies between versions, and a node with less than RealMemory is invalid. */
    private static final double USABLE_MEMORY = 0.98;

    private static final List<String> SIZE_KEYS =
            List.of("CPUs", "Boards", "SocketsPerBoard", "CoresPerSocket", "ThreadsPerCore");

    private NewHardware() {}

    /** With a like node, nothing is read. */
    public static List<ConfigEdit> edits(
            Facts facts, List<String> names, String like, List<String> partitions, String leaf) {
        ConfigSet files = facts.files().main();
        AddNodes bare = new AddNodes(names, like, Map.of(), partitions, leaf);
        bare.applyTo(files, files);
        if (!like.isEmpty()) {
            return List.of(bare);
        }
        Map<Map<String, String>, List<String>> bySize =
                names.stream().collect(groupingBy(name -> size(facts, files, name), LinkedHashMap::new, toList()));
        List<ConfigEdit> edits = new ArrayList<>();
        bySize.forEach((size, nodes) -> edits.add(new AddNodes(nodes, "", size, partitions, leaf)));
        Map<String, NodeConfig> configs =
                ConfigEditor.apply(Deployment.local(files), edits).nodes();
        Map<String, NodeScan> scans = facts.scans(names.stream()
                .map(name -> Node.configured(
                        name,
                        List.of(),
                        List.of(),
                        requireNonNull(configs.get(name)).capacity(),
                        1,
                        List.of()))
                .toList());
        Map<List<ConfigEdit.Card>, List<String>> byCards = new LinkedHashMap<>();
        for (String name : names) {
            NodeScan scan = requireNonNull(scans.get(name));
            if (scan.fault().isPresent() || scan.hidesCards()) {
                throw new BadInputException("The cards of " + name + " could not be read. " + scan.problem());
            }
            List<ConfigEdit.Card> cards = Detection.ofNewNode(
                    scan,
                    requireNonNull(configs.get(name)),
                    files,
                    facts.cluster().config().versionOrNewest());
            if (!cards.isEmpty()) {
                byCards.computeIfAbsent(cards, key -> new ArrayList<>()).add(name);
            }
        }
        byCards.forEach((cards, nodes) -> edits.add(
                requireNonNull(configs.get(nodes.get(0))).autoDetect().isEmpty()
                        ? Detection.edit(nodes, cards)
                        : new ConfigEdit.SetDetected(
                                nodes, cards.stream().map(ConfigEdit.Card::type).toList(), List.of())));
        return edits;
    }

    private static Map<String, String> size(Facts facts, ConfigSet files, String name) {
        Answer<String> printed = facts.ask(
                name,
                tools -> Command.script(
                        "PATH=$1../sbin:$1:$PATH:/usr/sbin:/usr/local/sbin; slurmd -C", files.programFolder()));
        ConfigLine line = printed.value().stream()
                .flatMap(text -> ConfigLine.parse(ConfigFile.of("", text)).stream())
                .filter(one -> one.opensWith("NodeName")
                        && Stream.concat(SIZE_KEYS.stream(), Stream.of("RealMemory"))
                                .allMatch(key -> one.get(key).matches("\\d{1,9}")))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "The hardware of " + name + " could not be read with 'slurmd -C'. " + printed.whyUnknown()));
        Map<String, String> size = new LinkedHashMap<>();
        size.put("CPUs", line.get("CPUs"));
        if (line.get("Boards").equals("1")) {
            size.put("Sockets", line.get("SocketsPerBoard"));
        } else {
            Stream.of("Boards", "SocketsPerBoard").forEach(key -> size.put(key, line.get(key)));
        }
        Stream.of("CoresPerSocket", "ThreadsPerCore").forEach(key -> size.put(key, line.get(key)));
        // Rounded, so that like nodes share a line.
        long usable = (long) (Long.parseLong(line.get("RealMemory")) * USABLE_MEMORY);
        size.put("RealMemory", Long.toString(usable - usable % (usable > 50_000 ? 1000 : 100)));
        return size;
    }
}
