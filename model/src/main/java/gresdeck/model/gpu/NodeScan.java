package gresdeck.model.gpu;

import gresdeck.model.cluster.IdxTable;
import gresdeck.model.kernel.KernelLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/**
 * What was seen on one node.
 *
 * @param cards also those that Slurm is not configured with
 * @param sockets for each card's PCI address, Slurm's sockets that it is near. Empty unless the scan was thorough and
 *     Slurm's sockets are the hardware's
 * @param fault why the node could not be read; empty if it could
 * @param log since the node booted
 * @param lastSeen by IDX, the cards that were last seen where there is none now
 * @param compared the faults that show only beside the node's registration, its earlier readings and those of like nodes
 */
public record NodeScan(
        String node,
        Instant at,
        List<ResolvedGpu> gpus,
        List<Card> cards,
        List<MpsDaemon> daemons,
        Map<String, List<Integer>> sockets,
        Optional<ScanFault> fault,
        KernelLog log,
        Map<Integer, CardIdentity> lastSeen,
        Interconnect interconnect,
        IdxTable table,
        List<Fault> compared) {

    /** An older scan supports no verdict. */
    public static final Duration HOLDS_FOR = Duration.ofMinutes(20);

    public NodeScan(
            String node,
            Instant at,
            List<ResolvedGpu> gpus,
            List<Card> cards,
            List<MpsDaemon> daemons,
            Map<String, List<Integer>> sockets,
            Optional<ScanFault> fault) {
        this(
                node,
                at,
                gpus,
                cards,
                daemons,
                sockets,
                fault,
                KernelLog.QUIET,
                Map.of(),
                Interconnect.NONE,
                IdxTable.UNREAD,
                List.of());
    }

    public NodeScan with(KernelLog newLog) {
        return new NodeScan(
                node, at, gpus, cards, daemons, sockets, fault, newLog, lastSeen, interconnect, table, compared);
    }

    public NodeScan with(IdxTable newTable) {
        return new NodeScan(
                node, at, gpus, cards, daemons, sockets, fault, log, lastSeen, interconnect, newTable, compared);
    }

    public NodeScan with(Interconnect newInterconnect, List<Fault> newCompared) {
        return new NodeScan(
                node, at, gpus, cards, daemons, sockets, fault, log, lastSeen, newInterconnect, table, newCompared);
    }

    public NodeScan withLastSeen(Map<Integer, CardIdentity> known) {
        return new NodeScan(node, at, gpus, cards, daemons, sockets, fault, log, known, interconnect, table, compared);
    }

    public NodeScan withCards(Instant time, List<ResolvedGpu> newGpus, List<Card> newCards) {
        return new NodeScan(
                node, time, newGpus, newCards, daemons, sockets, fault, log, lastSeen, interconnect, table, compared);
    }

    /**
     * Where a missing card has left slurmd's list short, this puts the other cards at their IDX by another clue. It does
     * so only if every card finds an IDX of its own.
     */
    public NodeScan withCardsAt(BiPredicate<Integer, Card> isAt) {
        if (gpus.stream().anyMatch(resolved -> !resolved.has(ScanFault.Kind.TOO_FEW))
                || cards.stream().anyMatch(Card::migEnabled)) {
            return this;
        }
        List<ResolvedGpu> placed = gpus.stream()
                .map(resolved -> cards.stream()
                        .filter(card -> isAt.test(resolved.index(), card))
                        .findFirst()
                        .map(card ->
                                new ResolvedGpu(resolved.index(), List.of(card.file()), card, null, Optional.empty()))
                        .orElse(resolved))
                .toList();
        return cards.stream()
                        .allMatch(card -> placed.stream()
                                        .filter(resolved -> card.equals(resolved.card()))
                                        .count()
                                == 1)
                ? withCards(at, placed, cards)
                : this;
    }

    /** The IDX that lead to a card. */
    public List<Integer> gpusOf(Card card) {
        return gpus.stream()
                .filter(resolved -> resolved.card() != null
                        && resolved.card().bus().equals(card.bus())
                        && resolved.card().uuid().equals(card.uuid()))
                .map(ResolvedGpu::index)
                .toList();
    }

    /** The card at this IDX, or else the last one that was seen there. */
    public Optional<CardIdentity> identity(int index) {
        return Optional.ofNullable(gpu(index).card())
                .map(CardIdentity::of)
                .or(() -> Optional.ofNullable(lastSeen.get(index)));
    }

    public static NodeScan failed(String node, Instant at, ScanFault.Kind kind, String message) {
        return new NodeScan(
                        node, at, List.of(), List.of(), List.of(), Map.of(), Optional.of(new ScanFault(kind, message)))
                .with(KernelLog.QUIET.withGap(message));
    }

    /** Empty if there is no fault. */
    public String problem() {
        return fault.map(ScanFault::message).orElse("");
    }

    public boolean has(ScanFault.Kind kind) {
        return fault.filter(found -> found.kind() == kind).isPresent();
    }

    public boolean isUnreached() {
        return fault.filter(ScanFault::isUnreached).isPresent();
    }

    public boolean hasLostCard() {
        return gpus.stream().anyMatch(resolved -> resolved.has(ScanFault.Kind.DRIVER_ERROR));
    }

    public boolean callsForDrain() {
        return fault.filter(ScanFault::callsForDrain).isPresent();
    }

    public ResolvedGpu gpu(int index) {
        return index < gpus.size()
                ? gpus.get(index)
                : ResolvedGpu.unresolved(
                        index,
                        List.of(),
                        fault.orElse(new ScanFault(ScanFault.Kind.IDX_UNKNOWN, "slurmd does not list this GPU.")));
    }

    /** If so, the vendor's tool shows and numbers only some of the cards. */
    public boolean hidesCards() {
        return gpus.stream().anyMatch(resolved -> resolved.has(ScanFault.Kind.HIDDEN));
    }

    public Optional<MpsDaemon> daemonOf(ResolvedGpu resolved) {
        return daemons.stream().filter(daemon -> daemon.serves(resolved)).findFirst();
    }

    /** The IDX that a daemon serves. */
    public List<Integer> gpusOf(MpsDaemon daemon) {
        return gpus.stream().filter(daemon::serves).map(ResolvedGpu::index).toList();
    }

    /** The GPU, with the other MIG instances of its card. */
    public List<ResolvedGpu> onSameCard(ResolvedGpu gpu) {
        return gpu.instance() == null
                ? List.of(gpu)
                : gpus.stream()
                        .filter(resolved -> resolved.cardUuid().equals(gpu.cardUuid()))
                        .toList();
    }

    /** Also finds a card that no IDX leads to. */
    public Optional<Card> card(String uuid) {
        return cards.stream().filter(card -> card.uuid().equals(uuid)).findFirst();
    }
}
