package gresdeck.connectors.demo;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardIdentity;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.kernel.KernelLog;
import gresdeck.model.kernel.LogTimes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The demo's failing cards: one is lost, one needs a reset, and one has a job that faults. */
final class DemoFaults {
    private final Map<String, List<String>> logs = new HashMap<>();
    private final Instant start;

    DemoFaults(Instant now) {
        start = now;
        logs.put(
                "h14",
                new ArrayList<>(
                        List.of(xid(36, 3, "79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus."))));
        logs.put(
                "h15",
                new ArrayList<>(
                        List.of(xid(4, 0, "31, pid=24815, name=python, Ch 00000008, MMU Fault: ENGINE GRAPHICS"))));
        logs.put(
                "cloud02",
                new ArrayList<>(List.of(
                        xid(
                                9,
                                3,
                                "48, pid='<unknown>', name=<unknown>, An uncorrectable double bit error"
                                        + " (DBE) has been detected"),
                        xid(9, 3, "63, pid='<unknown>', name=<unknown>, Row Remapper: New row marked for remapping"))));
    }

    static String bus(int index) {
        return "0000:" + (17 + 10 * index) + ":00.0";
    }

    /** The lines are the same at every start, so that a card's record has each once. */
    private static String xid(int minutesAgo, int index, String text) {
        return "[" + (3600 - 60 * minutesAgo) + ".000000] NVRM: Xid (PCI:"
                + bus(index).replace(".0", "") + "): " + text;
    }

    void reboot(String node) {
        logs.remove(node);
    }

    void reset(String node, List<CardIdentity> cards) {
        cards.forEach(
                card -> logs.computeIfAbsent(node, key -> new ArrayList<>()).add(KernelLog.RESET_MARK + card.bus()));
    }

    NodeScan addTo(NodeScan scan) {
        KernelLog log = KernelLog.parse(
                logs.getOrDefault(scan.node(), List.of()).stream(),
                new LogTimes(ZoneOffset.UTC, start, start.minusSeconds(3600)));
        Predicate<Card> isLost =
                card -> log.events().stream().anyMatch(event -> event.code() == 79 && event.isAt(card.bus()));
        Map<Integer, CardIdentity> lost = new HashMap<>();
        scan.gpus()
                .forEach(gpu -> Optional.ofNullable(gpu.card())
                        .filter(isLost)
                        .ifPresent(card -> lost.put(gpu.index(), CardIdentity.of(card))));
        List<ResolvedGpu> gpus = scan.gpus().stream()
                .map(gpu -> lost.containsKey(gpu.index())
                        ? ResolvedGpu.unresolved(
                                gpu.index(),
                                gpu.files(),
                                new ScanFault(
                                        ScanFault.Kind.DRIVER_ERROR,
                                        "nvidia-smi: GPU " + bus(gpu.index()) + " is lost."))
                        : gpu)
                .toList();
        return scan.withCards(
                        scan.at(),
                        gpus,
                        scan.cards().stream().filter(isLost.negate()).toList())
                .with(log)
                .withLastSeen(lost);
    }
}
