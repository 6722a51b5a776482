package gresdeck.model.doctor;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Device;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Slot;
import gresdeck.model.gpu.VendorTable;
import gresdeck.model.text.NaturalOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Without ConstrainDevices, a job is told its IDX, and the vendor's library takes that for its own number. */
final class IndexMismatch {
    private IndexMismatch() {}

    static void check(Exam exam) {
        Optional<Boolean> constrained = exam.constrainsDevices();
        if (constrained.orElse(false)) {
            return;
        }
        VendorTable renumbered = exam.files().map(VendorTable::inUse).orElse(VendorTable.NONE);
        Map<List<Object>, List<Node>> alike = new LinkedHashMap<>();
        for (Node node : exam.gpuNodes) {
            Optional<NodeConfig> config = Optional.ofNullable(exam.configs.get(node.name()));
            if (config.filter(known -> renumbered.covers(node.name(), known)
                            || known.records("gpu").stream()
                                    .anyMatch(line -> line.flags().contains("env_uuid")))
                    .isPresent()) {
                continue;
            }
            SortedMap<Integer, String> wrong = exam.scanFor(Rule.INDEX_MISMATCH, node)
                    .filter(scan -> !scan.hidesCards())
                    .map(scan -> byCards(exam, scan))
                    .or(() -> config.filter(known -> !mayBeDeliberate(exam, known))
                            .map(known -> byFiles(exam, known)))
                    .orElseGet(TreeMap::new);
            if (!wrong.isEmpty() && constrained.isEmpty()) {
                exam.cannotCheck(
                        Rule.INDEX_MISMATCH,
                        List.of(node.name()),
                        "IDX is not in device order, and whether devices are constrained is not known.");
            } else if (!wrong.isEmpty()) {
                alike.computeIfAbsent(List.of(wrong, reordered(exam, node)), key -> new ArrayList<>())
                        .add(node);
            }
        }
        alike.values().forEach(nodes -> report(exam, nodes));
    }

    /** On a node with two vendors the AMD cards' numbers are another rule's concern. */
    private static SortedMap<Integer, String> byCards(Exam exam, NodeScan scan) {
        boolean hasNvidia = scan.slots().stream().anyMatch(Slot::isNvidia);
        SortedMap<Integer, String> wrong = new TreeMap<>();
        for (Slot slot : scan.slots()) {
            Card card = slot.card();
            String told = slot.numberTold(exam.version);
            if (card != null
                    && slot.instance() == null
                    && slot.isNvidia() == hasNvidia
                    && !told.equals(Integer.toString(card.index()))) {
                wrong.put(
                        slot.index(),
                        "IDX " + slot.index() + " is " + slot.file() + ", which "
                                + (hasNvidia ? "nvidia-smi" : "amd-smi") + " numbers " + card.index()
                                + ". Its job is told " + told + ".");
            }
        }
        return wrong;
    }

    /** A gres.conf that itself lists the devices out of order may be following the vendor's, and a scan can tell. */
    private static boolean mayBeDeliberate(Exam exam, NodeConfig config) {
        List<String> written = config.records("gpu").stream()
                .flatMap(line -> line.devices().stream())
                .toList();
        return exam.facts.config().files().filter(Deployment::isLive).isPresent()
                && !written.equals(written.stream().sorted(NaturalOrder.NAMES).toList())
                && written.equals(config.devices().stream().map(Device::file).toList());
    }

    private static SortedMap<Integer, String> byFiles(Exam exam, NodeConfig config) {
        List<Device> devices =
                config.autoDetect().isEmpty() && exam.version.atLeast(21, 8) ? config.devices() : List.of();
        SortedMap<Integer, String> wrong = new TreeMap<>();
        for (int index = 0; index < devices.size(); index++) {
            String file = devices.get(index).file();
            if (file.matches("/dev/nvidia\\d+") && !file.equals("/dev/nvidia" + index)) {
                wrong.put(
                        index,
                        "By the files, IDX " + index + " is " + file
                                + ". That is right only if nvidia-smi numbers that card " + index + ".");
            }
        }
        return wrong;
    }

    /** The cards in the vendor's order; none where listing them so would not make IDX follow it, or would lose Links. */
    private static List<ConfigEdit.Card> reordered(Exam exam, Node node) {
        NodeConfig config = exam.configs.get(node.name());
        List<Card> cards = exam.recentScan(node).map(NodeScan::cards).orElse(List.of());
        if (config == null
                || !config.autoDetect().isEmpty()
                || !exam.version.atLeast(21, 8)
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
        long runs = IntStream.range(0, listed.size())
                .filter(i ->
                        i == 0 || !listed.get(i).type().equals(listed.get(i - 1).type()))
                .count();
        return listed.size() == cards.size() && runs == node.types().size() ? listed : List.of();
    }

    private static void report(Exam exam, List<Node> nodes) {
        Node first = nodes.get(0);
        SortedMap<Integer, String> wrong = exam.recentScan(first)
                .filter(scan -> scan.problem().isEmpty())
                .map(scan -> byCards(exam, scan))
                .orElseGet(() -> byFiles(exam, requireNonNull(exam.configs.get(first.name()))));
        List<ConfigEdit.Card> cards = reordered(exam, first);
        exam.report(Diagnosis.of(
                        Rule.INDEX_MISMATCH,
                        Finding.Severity.WARNING,
                        Exam.names(nodes),
                        "IDX order differs from device order and devices are not constrained, so jobs use another card than the one allocated.",
                        cards.isEmpty()
                                ? "Turn ConstrainDevices on, or list every card in gres.conf in nvidia-smi's order."
                                : "List the cards in gres.conf in the vendor's order, or turn ConstrainDevices on.")
                .costing(Exam.gpus(nodes, gpu -> wrong.containsKey(gpu.index())))
                .shownBy(List.copyOf(wrong.values()))
                .mendedBy(
                        cards.isEmpty()
                                ? List.of()
                                : List.of(new ConfigEdit.SetCards(Exam.names(nodes), cards, List.of())))
                .byHand(Confinement.cgroupSettings(exam)));
    }
}
