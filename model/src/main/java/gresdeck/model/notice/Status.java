package gresdeck.model.notice;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.change.campaign.Member;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.repair.RepairProcedure;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.Report;
import gresdeck.model.fact.Assessment;
import gresdeck.model.fact.Coverage;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.Faults;
import gresdeck.model.health.ScanCoverage;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Procedure;
import gresdeck.model.query.Outage;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What needs the admin now. The line above the map, {@code status} and {@code watch} all show this.
 *
 * @param notices the worst first
 */
public record Status(List<Notice> notices, Assessment assessment) {

    /** The cluster has the obstacles that scans have found. The report is empty until the doctor has run. */
    public static Status of(
            Cluster cluster,
            Coverage ofSlurm,
            JournalView history,
            Optional<Report> doctor,
            Function<String, Optional<NodeScan>> scans,
            Instant now) {
        List<Notice> notices = new ArrayList<>();
        Set<String> inHand = Outage.inHand(history).keySet();
        Set<String> rebuilt = beingRebuilt(history);
        for (Node node : cluster.nodes()) {
            if (!rebuilt.contains(node.name())) {
                ofHardware(node, scans.apply(node.name())).forEach(notices::add);
            }
            ofState(cluster, node, inHand.contains(node.name())).ifPresent(notices::add);
        }
        history.changes().stream()
                .filter(entry -> history.whyStateIsUnknown(entry).isEmpty())
                .forEach(entry -> ofChange(cluster, history, entry).ifPresent(notices::add));
        doctor.stream()
                .flatMap(report -> report.findings().stream())
                .forEach(found -> ofFinding(cluster, found).ifPresent(notices::add));
        notices.sort(Comparator.comparing(Notice::kind));
        Coverage coverage = ofSlurm.without(cluster.notes())
                .without(history.unreadable())
                .without(Words.nonEmpty(history.sharingProblem()))
                .without(history.openProcedures().stream()
                        .flatMap(entry -> history.whyStateIsUnknown(entry).stream())
                        .toList())
                .without(
                        rebuilt.isEmpty()
                                ? List.of()
                                : List.of(Hostlist.fold(rebuilt) + ": a change is working on the cards."))
                .without(doctor.isEmpty() ? List.of("The doctor has not run yet.") : List.of())
                .and(ScanCoverage.of(
                        cluster.nodes().stream().filter(Node::isAwake).toList(), scans));
        return new Status(notices, coverage.assess(!notices.isEmpty(), now));
    }

    /** Such as "2 things need you". The faulty cards of one node count once. */
    public String needs() {
        long count = notices.stream()
                .map(notice -> notice.kind() == Notice.Kind.SICK_CARD ? "cards " + notice.nodes() : notice.key())
                .distinct()
                .count();
        return Words.count(count, "thing") + (count == 1 ? " needs" : " need") + " you";
    }

    /** Cards are meant to vanish for a while under a script or a MIG change, which then verifies them. */
    public static Set<String> beingRebuilt(JournalView history) {
        return history.openProcedures().stream()
                .filter(entry ->
                        entry.goesOn() && entry.procedure(RepairProcedure.class).isEmpty())
                .flatMap(entry -> entry.holds().entrySet().stream())
                .filter(hold -> hold.getValue() == Procedure.Hold.UNDER_WAY)
                .map(Map.Entry::getKey)
                .collect(toSet());
    }

    private static Stream<Notice> ofHardware(Node node, Optional<NodeScan> scan) {
        String name = node.name();
        List<String> only = List.of(name);
        Map<String, Notice> byKey = new LinkedHashMap<>();
        BiConsumer<Obstacle, String> add = (obstacle, gpu) -> {
            Notice notice = switch (obstacle.kind()) {
                case NO_FABRIC ->
                    new Notice(
                            "fabric " + name,
                            Notice.Kind.NO_FABRIC,
                            name + ": " + obstacle.detail(),
                            name + "'s NVLink fabric is ready.",
                            only,
                            only);
                case PORT_FAULT ->
                    new Notice(
                            "port " + name,
                            Notice.Kind.PORT_FAULT,
                            name + ": " + obstacle.detail(),
                            name + "'s ports no longer show a fault.",
                            only,
                            only);
                default ->
                    new Notice(
                            "card " + name + " " + gpu,
                            Notice.Kind.SICK_CARD,
                            name + " IDX " + gpu + " needs a repair. " + obstacle.detail(),
                            name + " IDX " + gpu + " no longer shows a fault.",
                            only,
                            only);
            };
            byKey.putIfAbsent(notice.key(), notice);
        };
        node.gpus()
                .forEach(gpu -> gpu.cardObstacle()
                        .filter(obstacle -> obstacle.kind() != Obstacle.Kind.PROHIBITED)
                        .ifPresent(obstacle -> add.accept(obstacle, Integer.toString(gpu.index()))));
        // A GPU shows one obstacle, which may hide a second of the whole node.
        scan.filter(unused -> !byKey.isEmpty()).map(Faults::urgent).orElse(List.of()).stream()
                .filter(fault -> !fault.isOfCard())
                .forEach(fault -> add.accept(CardObstacles.of(fault), ""));
        return byKey.values().stream();
    }

    /** A node that a change works on is meant to be down or empty, but not to stay away. */
    private static Optional<Notice> ofState(Cluster cluster, Node node, boolean isInHand) {
        String name = node.name();
        NodeState state = node.state();
        String reason = node.reason() == null ? "" : node.reason().text();
        boolean isSilent = state.has(NodeFlag.NOT_RESPONDING)
                && !state.isRebooting()
                && !state.isAsleep()
                && !state.has(NodeFlag.POWERING_UP)
                && !state.has(NodeFlag.FUTURE);
        if (isInHand
                ? state.needsRepair() && (isSilent || reason.endsWith("reboot timed out"))
                : state.needsRepair() || isSilent) {
            return Optional.of(new Notice(
                    "down " + name,
                    Notice.Kind.NODE_DOWN,
                    name + " is " + (state.needsRepair() ? state.label() : "not responding")
                            + (reason.isEmpty() ? "." : ": " + reason),
                    name + " is no longer down.",
                    List.of(),
                    List.of(name)));
        }
        if (!state.isDrained()
                || state.hasReboot()
                || isInHand
                || !Occupancy.of(cluster, List.of(node)).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Notice(
                "empty " + name,
                Notice.Kind.EMPTIED_NODE,
                name + " is " + ServiceState.of(node).describe() + ", and has no job left.",
                name + " is no longer drained and empty.",
                List.of(),
                List.of(name)));
    }

    /** Someone has put these nodes into service by other means, so the cause alone would mislead. */
    private static String returnedSince(Cluster cluster, JournalEntry entry) {
        List<String> nodes = entry.holds().entrySet().stream()
                .filter(hold ->
                        hold.getValue() == Procedure.Hold.UNFINISHED || hold.getValue() == Procedure.Hold.GIVEN_UP)
                .flatMap(hold -> cluster.node(hold.getKey()).stream())
                .filter(node -> !node.isOutOfService())
                .map(Node::name)
                .toList();
        return nodes.isEmpty()
                ? ""
                : " Slurm now has " + Hostlist.fold(nodes) + " in service, which this change has not verified.";
    }

    private static Optional<Notice> ofChange(Cluster cluster, JournalView history, JournalEntry entry) {
        boolean goesOn = Set.of(JournalEntry.Status.DONE, JournalEntry.Status.WAITING, JournalEntry.Status.RUNNING)
                .contains(entry.status());
        Optional<Campaign> campaign = Campaign.in(entry);
        if (campaign.isPresent()) {
            return campaign.filter(found -> !goesOn
                            || (entry.status() != JournalEntry.Status.DONE
                                    && !found.failed().isEmpty()))
                    .map(found -> new Notice(
                            "campaign " + found.id(),
                            Notice.Kind.PAUSED_CAMPAIGN,
                            ("The campaign " + Words.quoted(found.reason()) + " is paused: " + found.summary() + ". "
                                                    + (found.failed().isEmpty()
                                                            ? entry.cause().orElse("It was cut short.")
                                                            : found.failed().stream()
                                                                    .map(member ->
                                                                            member.node() + ": " + member.cause())
                                                                    .collect(joining(" "))))
                                            .strip()
                                    + returnedSince(cluster, entry),
                            "The campaign " + Words.quoted(found.reason()) + " is no longer paused.",
                            List.of(),
                            found.failed().stream().map(Member::node).toList()));
        }
        Optional<String> lostDrain = entry.lostDrain(cluster).filter(unused -> history.isOpen(entry));
        if (lostDrain.isEmpty()
                && (goesOn || !(history.isCutShort(entry) || (entry.isPart() && history.isOpen(entry))))) {
            return Optional.empty();
        }
        String cause = lostDrain.or(entry::cause).orElse("It was cut short.");
        return Optional.of(new Notice(
                "change " + entry.id(),
                Notice.Kind.STOPPED_CHANGE,
                Words.quoted(entry.title()) + " has stopped. " + cause + returnedSince(cluster, entry),
                Words.quoted(entry.title()) + " is no longer stopped.",
                List.of(),
                List.copyOf(entry.nodesConcerned())));
    }

    private static Optional<Notice> ofFinding(Cluster cluster, Diagnosis found) {
        List<String> nodes = found.finding().nodes();
        if (found.isMinorFault()) {
            return Optional.of(new Notice(
                    "minor " + found.place(),
                    Notice.Kind.MINOR_FAULT,
                    found.place() + " has a minor fault. " + found.finding().message(),
                    found.place() + " no longer shows that minor fault.",
                    nodes,
                    nodes));
        }
        return found.idleJob(cluster)
                .map(job -> new Notice(
                        "idle " + job.id() + " " + job.timing().start(),
                        Notice.Kind.IDLE_ALLOCATION,
                        found.finding().message(),
                        "Job " + job.label() + " no longer holds idle GPUs.",
                        nodes,
                        nodes));
    }
}
