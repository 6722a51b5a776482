package gresdeck.model.health;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.Interconnect;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Port;
import gresdeck.model.gpu.Vital;
import gresdeck.model.kernel.NeededAction;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the faults that show only beside a node's earlier readings and those of like nodes. */
public final class Comparison {
    private static final Duration FLAP_WINDOW = Duration.ofHours(1);
    private static final int MANY_DROPS = 3;

    /** A change of clocks is over sooner. */
    private static final Duration LASTING_SLOWDOWN = Duration.ofSeconds(5);

    private static final String CHECK_PORT =
            "Check its cable, the switch and the subnet manager. If it is meant to be so, accept it in Verify.";

    private final NodeScan scan;
    private final Baseline own;
    private final List<Baseline> peers;
    private final List<Fault> faults = new ArrayList<>();

    private Comparison(NodeScan scan, Baseline own, List<Baseline> peers) {
        this.scan = scan;
        this.own = own;
        this.peers = own.isConfirmed() ? List.of() : peers;
    }

    /** The scan with those faults. The peers are like nodes, without the node itself. */
    public static NodeScan of(NodeScan scan, Optional<NodeScan> previous, Baseline own, List<Baseline> peers) {
        if (scan.isUnreached()) {
            return scan;
        }
        Interconnect now = new Interconnect(
                scan.interconnect().manager(),
                scan.interconnect().ports().stream()
                        .map(port -> withDrops(port, previous, scan.at()))
                        .toList());
        Comparison comparison = new Comparison(scan, own, peers);
        scan.cards().forEach(card -> comparison.compare(card, previous));
        now.ports().forEach(comparison::compare);
        comparison.findMissingPorts();
        return scan.with(now, List.copyOf(comparison.faults));
    }

    private static Port withDrops(Port port, Optional<NodeScan> previous, Instant now) {
        Instant oldest = now.minus(FLAP_WINDOW);
        return previous.filter(scan -> scan.at().isAfter(oldest))
                .flatMap(scan -> scan.interconnect().port(port.name()))
                .filter(old -> old.downed() >= 0 && port.downed() >= old.downed())
                .map(old -> port.with(Stream.concat(
                                old.drops().stream().filter(oldest::isBefore),
                                Stream.generate(() -> now).limit(Math.min(MANY_DROPS, port.downed() - old.downed())))
                        .toList()))
                .orElse(port);
    }

    private void compare(Card card, Optional<NodeScan> previous) {
        long earlier = own.links().getOrDefault(card.uuid(), 0L);
        // MIG turns off a card's links, and with them those of the cards at their other ends.
        if (scan.cards().stream().noneMatch(Card::migEnabled)
                && !card.vitals().fabric().isDown()) {
            card.vitals()
                    .get(Vital.NVLINKS_UP)
                    .filter(up -> up < earlier)
                    .ifPresent(up -> faults.add(Fault.ofCard(
                            Fault.Part.LINKS,
                            scan,
                            card,
                            NeededAction.RESET,
                            up + " NVLinks are up, and " + earlier + " were earlier.",
                            Faults.RESET)));
        }
        boolean staysSlow = card.vitals().isSet(Vital.HARDWARE_SLOWDOWN)
                && previous.filter(last -> last.at().plus(LASTING_SLOWDOWN).isBefore(scan.at())
                                || last.compared().contains(slowdown(card)))
                        .flatMap(last -> last.card(card.uuid()))
                        .filter(last -> last.vitals().isSet(Vital.HARDWARE_SLOWDOWN))
                        .isPresent();
        if (staysSlow) {
            faults.add(slowdown(card));
        }
    }

    private Fault slowdown(Card card) {
        return Fault.ofCard(
                Fault.Part.READINGS,
                scan,
                card,
                NeededAction.SERVICE,
                "Hardware slowdown active in two readings.",
                Faults.COOLING);
    }

    private void compare(Port port) {
        if (port.state().isEmpty()) {
            return;
        }
        if (!compareRate(port.name(), port.rate(), "is " + (port.isActive() ? "at " : "") + port.describe())
                && port.state().matches("INIT|ARMED")) {
            add(NeededAction.WATCH, port.name(), "has a link, but stays " + port.state());
        }
        long usualDrops = peers.stream()
                .flatMap(peer -> Stream.ofNullable(peer.ports().get(port.name())))
                .map(Baseline.PortMark::downed)
                .sorted()
                .skip(peers.size() / 2)
                .findFirst()
                .orElse(-1L);
        if (port.drops().size() >= MANY_DROPS) {
            add(NeededAction.SERVICE, port.name(), "has gone down " + MANY_DROPS + " times or more within an hour");
        } else if (usualDrops >= 0 && port.downed() >= usualDrops + MANY_DROPS) {
            add(
                    NeededAction.WATCH,
                    port.name(),
                    "has gone down " + port.downed() + " times, and " + usualDrops + " times on like nodes");
        }
    }

    private void findMissingPorts() {
        Stream.concat(Stream.of(own), peers.stream())
                .flatMap(baseline -> baseline.ports().keySet().stream())
                .distinct()
                .sorted()
                .filter(name -> scan.interconnect().port(name).isEmpty())
                .forEach(name -> compareRate(name, 0, "is missing"));
    }

    /** Returns whether it found a fault. Like nodes keep a node from jobs only if two or more agree, and it has a port at all. */
    private boolean compareRate(String port, long rate, String now) {
        if (rate < own.rateOf(port)) {
            add(NeededAction.SERVICE, port, now + ", and was at " + own.rateOf(port) + " Gb/s earlier");
            return true;
        }
        long usual = Faults.usual(peers.stream().map(peer -> peer.rateOf(port)).toList())
                .orElse(0L);
        if (rate < usual) {
            add(
                    peers.size() > 1 && !own.ports().isEmpty() ? NeededAction.SERVICE : NeededAction.WATCH,
                    port,
                    now + ". On like nodes it is up at " + usual + " Gb/s");
        }
        return rate < usual;
    }

    private void add(NeededAction needs, String port, String text) {
        faults.add(
                Fault.ofNode(Fault.Part.PORTS, needs, "Port " + Words.printable(port) + " " + text + ".", CHECK_PORT));
    }
}
