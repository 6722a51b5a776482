package gresdeck.model.doctor;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Device;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.VendorTable;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.text.NaturalOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Jobs that use the wrong card. Without ConstrainDevices, CUDA_VISIBLE_DEVICES holds the job's IDX, which the vendor's
 * library reads as its own card number.
 */
final class IndexMismatch {
    private IndexMismatch() {}

    static void check(RuleContext context) {
        Optional<Boolean> constrained = context.constrainsDevices();
        if (constrained.orElse(false)) {
            return;
        }
        VendorTable renumbered = context.files().map(VendorTable::inUse).orElse(VendorTable.NONE);
        record Numbering(SortedMap<Integer, String> mismatches, List<ConfigEdit.Card> vendorOrder) {}
        Map<Numbering, List<Node>> groups = new LinkedHashMap<>();
        for (Node node : context.gpuNodes) {
            Optional<NodeConfig> config = Optional.ofNullable(context.configs.get(node.name()));
            if (config.filter(known -> renumbered.covers(node.name(), known)
                            || known.gpuFlags().contains("env_uuid"))
                    .isPresent()) {
                continue;
            }
            SortedMap<Integer, String> mismatches = context.scanFor(Rule.INDEX_MISMATCH, node)
                    .filter(scan -> !scan.hidesCards())
                    .map(scan -> mismatchesInScan(context, scan))
                    .or(() -> config.filter(known -> !mayBeDeliberate(context, known))
                            .map(known -> mismatchesInFiles(context, known)))
                    .orElseGet(TreeMap::new);
            if (!mismatches.isEmpty() && constrained.isEmpty()) {
                context.cannotCheck(
                        Rule.INDEX_MISMATCH,
                        node,
                        "IDX is not in device order, and whether devices are constrained is not known.");
            } else if (!mismatches.isEmpty()) {
                groups.computeIfAbsent(
                                new Numbering(mismatches, inVendorOrder(context, node)), key -> new ArrayList<>())
                        .add(node);
            }
        }
        groups.values().forEach(nodes -> report(context, nodes));
    }

    /** Skips the AMD cards of a node with both vendors, because {@link MixedVendors} covers them. */
    private static SortedMap<Integer, String> mismatchesInScan(RuleContext context, NodeScan scan) {
        boolean hasNvidia = scan.gpus().stream().anyMatch(ResolvedGpu::isNvidia);
        SortedMap<Integer, String> mismatches = new TreeMap<>();
        for (ResolvedGpu resolved : scan.gpus()) {
            Card card = resolved.card();
            String visibleNumber = resolved.numberTold(context.version);
            if (card != null
                    && resolved.instance() == null
                    && resolved.isNvidia() == hasNvidia
                    && !visibleNumber.equals(Integer.toString(card.index()))) {
                mismatches.put(
                        resolved.index(),
                        "IDX " + resolved.index() + " is " + resolved.file() + ", which "
                                + (hasNvidia ? "nvidia-smi" : "amd-smi") + " numbers " + card.index()
                                + ". Its job is told " + visibleNumber + ".");
            }
        }
        return mismatches;
    }

    /** A gres.conf that lists devices out of order may follow the vendor's order on purpose. Only a scan can tell. */
    private static boolean mayBeDeliberate(RuleContext context, NodeConfig config) {
        List<String> written = config.records("gpu").stream()
                .flatMap(line -> line.devices().stream())
                .toList();
        return context.input.config().files().filter(Deployment::isLive).isPresent()
                && !written.equals(written.stream().sorted(NaturalOrder.NAMES).toList())
                && written.equals(config.deviceFiles());
    }

    private static SortedMap<Integer, String> mismatchesInFiles(RuleContext context, NodeConfig config) {
        List<Device> devices =
                config.autoDetect().isEmpty() && context.version.atLeast(21, 8) ? config.devices() : List.of();
        SortedMap<Integer, String> mismatches = new TreeMap<>();
        for (int index = 0; index < devices.size(); index++) {
            String file = devices.get(index).file();
            if (file.matches("/dev/nvidia\\d+") && !file.equals("/dev/nvidia" + index)) {
                mismatches.put(
                        index,
                        "By the files, IDX " + index + " is " + file
                                + ". That is right only if nvidia-smi numbers that card " + index + ".");
            }
        }
        return mismatches;
    }

    /** The cards in the vendor's order. Empty if listing them so would not fix the IDX, or would lose Links. */
    private static List<ConfigEdit.Card> inVendorOrder(RuleContext context, Node node) {
        NodeConfig config = context.configs.get(node.name());
        List<Card> cards = context.recentScan(node).map(NodeScan::cards).orElse(List.of());
        if (config == null
                || !config.autoDetect().isEmpty()
                || !context.version.atLeast(21, 8)
                || cards.size() != node.gpus().size()) {
            return List.of();
        }
        List<ConfigEdit.Card> listed = cards.stream()
                .flatMap(card -> config.devices().stream()
                        .filter(device -> device.file().equals(card.file())
                                && device.line().links().isEmpty()
                                && device.line().flags().isEmpty()
                                && GresText.count(device.line().type()).isEmpty()
                                && device.line().type().matches("[A-Za-z0-9][\\w.-]*")))
                .map(device -> new ConfigEdit.Card(
                        device.file(), device.line().type(), device.line().cores()))
                .toList();
        long typeRuns = IntStream.range(0, listed.size())
                .filter(i ->
                        i == 0 || !listed.get(i).type().equals(listed.get(i - 1).type()))
                .count();
        return listed.size() == cards.size() && typeRuns == node.types().size() ? listed : List.of();
    }

    private static void report(RuleContext context, List<Node> nodes) {
        Node first = nodes.get(0);
        SortedMap<Integer, String> mismatches = context.recentScan(first)
                .filter(scan -> scan.problem().isEmpty())
                .map(scan -> mismatchesInScan(context, scan))
                .orElseGet(() -> mismatchesInFiles(context, requireNonNull(context.configs.get(first.name()))));
        List<ConfigEdit.Card> cards = inVendorOrder(context, first);
        String message = "IDX order differs from device order and devices are not constrained, so jobs use another"
                + " card than the one allocated.";
        String advice = cards.isEmpty()
                ? "Turn ConstrainDevices on, or list every card in gres.conf in nvidia-smi's order."
                : "List the cards in gres.conf in the vendor's order, or turn ConstrainDevices on.";
        context.report(Rule.INDEX_MISMATCH
                .warning(Node.names(nodes), message, advice)
                .affecting(RuleContext.gpus(nodes, gpu -> mismatches.containsKey(gpu.index())))
                .withEvidence(List.copyOf(mismatches.values()))
                .fixedBy(
                        cards.isEmpty()
                                ? List.of()
                                : List.of(new ConfigEdit.SetCards(Node.names(nodes), cards, List.of())))
                .withSnippet(cards.isEmpty() ? Confinement.cgroupSettings(context) : ""));
    }
}
