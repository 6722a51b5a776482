package gresdeck.model.inventory;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.TargetVersion;
import gresdeck.model.gpu.CardFact;
import gresdeck.model.gpu.Interconnect;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Port;
import gresdeck.model.setting.GpuSettings;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The versions and settings of nodes, each compared among the nodes with the same GPU types. The odd rows come first. */
public record Inventory(List<Row> rows) {
    public static final List<NodeLabel> ITEMS = List.of(
            NodeLabel.DRIVER,
            NodeLabel.CUDA,
            NodeLabel.VBIOS,
            NodeLabel.KERNEL,
            NodeLabel.SLURMD,
            NodeLabel.ECC,
            NodeLabel.POWER,
            NodeLabel.FABRIC,
            NodeLabel.PORTS,
            NodeLabel.FIRMWARE);

    private static final String NONE = "none";

    /**
     * Like nodes with the same value.
     *
     * @param value empty if it is not known. Where a node's cards differ, it lists their values
     * @param usual the value that most like nodes have; of equally common ones, the highest. During a campaign, its target
     */
    public record Row(NodeLabel item, String types, String value, String usual, List<String> nodes) {
        public boolean isOdd() {
            return !value.isEmpty() && !value.equals(usual);
        }
    }

    public static Inventory of(
            List<Node> nodes, Function<String, Optional<NodeScan>> scans, Map<String, TargetVersion> targets) {
        List<Row> rows = new ArrayList<>();
        nodes.stream()
                .collect(groupingBy(
                        node -> node.gpus().isEmpty()
                                ? "no GPUs"
                                : node.gpus().stream()
                                        .map(gpu -> gpu.migProfile().isPresent() ? "MIG" : gpu.typeLabel())
                                        .distinct()
                                        .sorted()
                                        .collect(joining(", ")),
                        TreeMap::new,
                        toList()))
                .forEach((types, alike) -> {
                    for (NodeLabel item : ITEMS.stream()
                            .filter(one ->
                                    !one.needsScan() || !alike.get(0).gpus().isEmpty())
                            .toList()) {
                        Map<String, List<String>> byValue = alike.stream()
                                .collect(groupingBy(
                                        node -> valueOf(node, scans.apply(node.name()), item),
                                        TreeMap::new,
                                        mapping(Node::name, toList())));
                        String usual = byValue.keySet().stream()
                                .filter(value -> !value.isEmpty())
                                .max(Comparator.<String>comparingInt(value -> requireNonNull(byValue.get(value))
                                                .size())
                                        .thenComparing(
                                                value -> !value.matches(".*(stopped|Progress|Started|DOWN|none).*"))
                                        .thenComparing(value -> !value.contains(","))
                                        .thenComparing(NaturalOrder.NAMES))
                                .orElse("");
                        boolean isLackedByAll = item.compareTo(NodeLabel.FABRIC) >= 0
                                && Set.of("", NONE).containsAll(byValue.keySet());
                        if (!isLackedByAll) {
                            Optional<TargetVersion> target = alike.stream()
                                    .flatMap(node -> Stream.ofNullable(targets.get(node.name())))
                                    .filter(version -> version.item() == item)
                                    .findFirst();
                            byValue.forEach((value, names) -> rows.add(new Row(
                                    item,
                                    types,
                                    value,
                                    target.map(version -> version.isMetBy(value) ? value : version.version())
                                            .orElse(usual),
                                    names)));
                        }
                    }
                });
        // Where nothing is odd, the same value on several kinds of node is one row.
        List<Row> folded = new ArrayList<>(rows.stream()
                .collect(toMap(
                        row -> List.of(row.item(), row.value(), row.isOdd() ? row.types() : ""),
                        row -> row,
                        Inventory::joined,
                        LinkedHashMap::new))
                .values());
        folded.sort(Comparator.<Row, Boolean>comparing(row -> !row.isOdd())
                .thenComparing(row -> row.value().isEmpty())
                .thenComparing(row -> ITEMS.indexOf(row.item())));
        return new Inventory(folded);
    }

    private static Row joined(Row one, Row other) {
        return new Row(
                one.item(),
                Stream.of((one.types() + ", " + other.types()).split(", "))
                        .distinct()
                        .collect(joining(", ")),
                one.value(),
                one.value(),
                Stream.concat(one.nodes().stream(), other.nodes().stream()).toList());
    }

    /** Empty if it is not known. */
    public static String valueOf(Node node, Optional<NodeScan> scan, NodeLabel item) {
        return item.needsScan() ? scan.map(read -> valueIn(read, item)).orElse("") : node.label(item);
    }

    private static String valueIn(NodeScan scan, NodeLabel item) {
        Interconnect links = scan.interconnect();
        return switch (item) {
            case FABRIC ->
                scan.cards().isEmpty()
                        ? ""
                        : orNone(
                                links.manager() == Interconnect.FabricManager.STOPPED
                                        ? Stream.of("Fabric Manager stopped")
                                        : Stream.concat(
                                                Stream.of("Fabric Manager running")
                                                        .filter(unused ->
                                                                links.manager() == Interconnect.FabricManager.RUNNING
                                                                        && scan.cards().stream()
                                                                                .noneMatch(card -> card.vitals()
                                                                                        .fabric()
                                                                                        .applies())),
                                                scan.cards().stream()
                                                        .map(card -> card.vitals()
                                                                .fabric()
                                                                .describe())));
            case PORTS -> scan.isUnreached() ? "" : orNone(Stream.of(links.portSummary()));
            case FIRMWARE ->
                scan.isUnreached() ? "" : orNone(links.ports().stream().map(Port::firmware));
            default -> valueOfCards(scan, item);
        };
    }

    private static String orNone(Stream<String> values) {
        String joined = values.filter(value -> !value.isEmpty())
                .distinct()
                .sorted(NaturalOrder.NAMES)
                .collect(joining(", "));
        return joined.isEmpty() ? NONE : joined;
    }

    private static String valueOfCards(NodeScan scan, NodeLabel item) {
        return scan.cards().stream()
                .map(card -> switch (item) {
                    case DRIVER -> card.vitals().driver();
                    case VBIOS -> card.vitals().vbios();
                    case CUDA -> card.fact(CardFact.CUDA).orElse("");
                    case ECC -> Words.lower(card.fact(CardFact.ECC_MODE).orElse(""));
                    default ->
                        Optional.ofNullable(card.settings().get(GpuSettings.POWER_LIMIT))
                                .map(watts -> watts + " W")
                                .orElse("");
                })
                .filter(value -> !value.isEmpty())
                .distinct()
                .sorted(NaturalOrder.NAMES)
                .collect(joining(", "));
    }

    /** By node, what its cards have shown and its {@link NodeLabel#DRIFT}. A node with unread cards is not said to have no drift. */
    public Map<String, Map<NodeLabel, String>> labels() {
        Map<String, Map<NodeLabel, String>> labels = new HashMap<>();
        for (Row row : rows) {
            if (row.isOdd() || (row.item().needsScan() && !row.value().isEmpty())) {
                for (String node : row.nodes()) {
                    Map<NodeLabel, String> own = labels.computeIfAbsent(node, name -> new EnumMap<>(NodeLabel.class));
                    own.put(row.item(), row.value());
                    own.merge(
                            NodeLabel.DRIFT,
                            row.isOdd() ? row.item().key() : NodeLabel.NO_DRIFT,
                            (found, next) -> row.isOdd() ? found + ", " + next : found);
                }
            }
        }
        return labels;
    }
}
