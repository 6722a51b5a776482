package gresdeck.model.doctor;

import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.check.Finding;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Vital;
import gresdeck.model.health.Faults;
import gresdeck.model.health.Incident;
import gresdeck.model.health.ScanCoverage;
import gresdeck.model.kernel.KernelEvent;
import gresdeck.model.kernel.NeededAction;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Cards that are lost, broken or slow. A finding stays while its node is drained. */
final class CardHealth {
    private static final int MAX_EVIDENCE = 12;

    /** Cards of one model at one address, in different nodes. */
    private record Peers(String model, String bus, Vital vital) {}

    private CardHealth() {}

    static void check(RuleContext context) {
        Map<Peers, Optional<Long>> usual = usualValues(context);
        for (Node node : context.gpuNodes) {
            Optional<NodeScan> found = context.recentScan(node)
                    .filter(NodeScan::callsForDrain)
                    .or(() -> node.isOutOfService()
                            ? context.recentScan(node)
                                    .filter(scan -> scan.problem().isEmpty())
                            : context.scanFor(Rule.UNHEALTHY_GPU, node));
            found.ifPresent(scan -> {
                if (!scan.callsForDrain()) {
                    ScanCoverage.of(node, scan)
                            .assess(false, scan.at())
                            .unchecked()
                            .forEach(gap -> context.cannotCheck(Rule.UNHEALTHY_GPU, node, gap));
                }
                List<Fault> faults = Stream.concat(Faults.of(scan).stream(), belowPeers(scan, usual))
                        .toList();
                if (!faults.isEmpty()) {
                    diagnoses(scan, Optional.of(node), faults, incidents(context.cluster, scan))
                            .forEach(context::report);
                }
            });
        }
    }

    private static Map<Peers, Optional<Long>> usualValues(RuleContext context) {
        Map<Peers, List<Long>> values = new HashMap<>();
        context.gpuNodes.stream()
                .flatMap(node -> context.recentScan(node).stream())
                .flatMap(scan -> scan.cards().stream())
                .filter(card -> !card.migEnabled())
                .forEach(card -> Stream.of(Vital.PCIE_WIDTH, Vital.NVLINKS_UP)
                        .forEach(vital -> card.vitals()
                                .get(vital)
                                .ifPresent(value -> values.computeIfAbsent(
                                                new Peers(card.name(), card.bus(), vital), key -> new ArrayList<>())
                                        .add(value))));
        return values.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, peers -> Faults.usual(peers.getValue())));
    }

    /** A slot may be narrow by design, and a link may narrow at idle, so this is only a warning. */
    private static Stream<Fault> belowPeers(NodeScan scan, Map<Peers, Optional<Long>> usual) {
        return scan.gpus().stream()
                .flatMap(gpu -> Stream.ofNullable(gpu.card())
                        .filter(card -> !card.migEnabled())
                        .flatMap(card -> Stream.of(Vital.PCIE_WIDTH, Vital.NVLINKS_UP)
                                .flatMap(vital -> card
                                        .vitals()
                                        .get(vital)
                                        .flatMap(own -> usual.getOrDefault(
                                                        new Peers(card.name(), card.bus(), vital), Optional.empty())
                                                .filter(others -> own < others)
                                                .map(others -> new Fault(
                                                        vital == Vital.NVLINKS_UP
                                                                ? Fault.Part.LINKS
                                                                : Fault.Part.READINGS,
                                                        List.of(gpu.index()),
                                                        card.bus(),
                                                        NeededAction.WATCH,
                                                        own + " " + vital.label + ", and " + others + " in like nodes.",
                                                        "If it stays so under load, have the card seated again.")))
                                        .stream())));
    }

    private static List<String> incidents(Cluster cluster, NodeScan scan) {
        Function<KernelEvent, Incident> join = Incident.joiner(cluster, scan);
        return scan.log().bursts().stream()
                .filter(burst ->
                        burst.pending() && burst.worst().meaning().needs().compareTo(NeededAction.WATCH) >= 0)
                .limit(MAX_EVIDENCE)
                .map(burst -> Optional.ofNullable(burst.first().at())
                                .map(at -> Times.clock(at, cluster.readAt()) + ", ")
                                .orElse("")
                        + burst.sentence() + " " + join.apply(burst.worst()).blame())
                .toList();
    }

    /** The node is empty for saved output. */
    static List<Diagnosis> diagnoses(NodeScan scan, Optional<Node> node, List<Fault> faults, List<String> incidents) {
        List<Fault> urgent =
                faults.stream().filter(fault -> fault.needs().isUrgent()).toList();
        List<Fault> shown = urgent.isEmpty() ? faults : urgent;
        if (shown.isEmpty()) {
            return List.of();
        }
        List<Integer> gpus = node.stream()
                .flatMap(known -> known.gpus().stream())
                .map(Gpu::index)
                .filter(index -> shown.stream().anyMatch(fault -> fault.affects(index)))
                .toList();
        Stream<String> cards = gpus.size() > 2
                ? Stream.empty()
                : gpus.stream()
                        .flatMap(index -> scan.identity(index).stream()
                                .map(card -> "IDX " + index + " is " + card.model() + ", " + card.uuid()
                                        + (card.serial().isEmpty() ? "." : ", serial number " + card.serial() + ".")));
        List<String> evidence = Stream.of(
                        faults.stream().limit(MAX_EVIDENCE).map(Fault::sentence), incidents.stream(), cards)
                .flatMap(lines -> lines)
                .toList();
        boolean takesJobs = !urgent.isEmpty()
                && node.filter(known -> !known.isOutOfService()).isPresent();
        String subject = switch (shown.get(0).part()) {
            case FABRIC -> "its NVLink fabric";
            case PORTS -> "a network port";
            default -> "a GPU";
        };
        String state = urgent.isEmpty() || node.isEmpty()
                ? ""
                : scan.node()
                        + (takesJobs
                                ? " still takes jobs, though " + subject + " is faulty. "
                                : " is out of service, and " + subject + " is still faulty. ");
        return List.of(Diagnosis.of(
                        urgent.isEmpty() ? Rule.GPU_WARNING : Rule.UNHEALTHY_GPU,
                        urgent.isEmpty() ? Finding.Severity.WARNING : Finding.Severity.ERROR,
                        Words.nonEmpty(scan.node()),
                        state + shown.get(0).sentence(),
                        shown.get(0).action()
                                + (takesJobs
                                        ? (shown.get(0).gpus().isEmpty() ? "" : " Slurm cannot drain a single GPU.")
                                                + " A drain of the node lets running jobs run on."
                                        : ""))
                .titled(
                        switch (shown.get(0).part()) {
                            case FABRIC -> "The NVLink fabric has a fault";
                            case PORTS -> "A network port has a fault";
                            default -> (urgent.isEmpty() ? Rule.GPU_WARNING : Rule.UNHEALTHY_GPU).title;
                        })
                .affecting(node.isEmpty() ? Map.of() : Map.of(scan.node(), gpus))
                .withEvidence(evidence)
                .fixedBy(
                        takesJobs
                                ? Optional.of(new DrainRequest(
                                        List.of(scan.node()),
                                        Faults.reason(urgent),
                                        DrainRequest.ExistingReason.APPEND))
                                : Optional.<DrainRequest>empty()));
    }
}
