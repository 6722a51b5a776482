package gresdeck.model.health;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.CardIdentity;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.kernel.KernelEvent;
import gresdeck.model.kernel.KernelLog;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * An entry in a card's record: a burst of kernel events, a fault that the card reported, or a change that it caused.
 *
 * @param key the same whenever the same thing is seen again
 * @param jobs such as "job 12 (alice)"
 */
public record CardEvent(
        String uuid,
        String node,
        String key,
        Instant at,
        Kind kind,
        String summary,
        List<String> jobs,
        List<String> lines) {
    /** The names are stored. */
    public enum Kind {
        CARD,
        JOB,
        UNCLEAR,
        READING,
        CHANGE
    }

    /** Of the cards whose UUID is known. */
    public static List<CardEvent> of(Cluster cluster, NodeScan scan) {
        Function<KernelEvent, Incident> join = Incident.joiner(cluster, scan);
        Stream<CardEvent> bursts = scan.log().bursts().stream().map(burst -> {
            Incident incident = join.apply(burst.worst());
            return new CardEvent(
                    incident.uuid(),
                    scan.node(),
                    burst.first().line(),
                    Objects.requireNonNullElse(burst.first().at(), scan.at()),
                    Kind.valueOf(burst.worst().meaning().blame().name()),
                    burst.sentence(),
                    incident.jobs().stream().map(Job::mention).toList(),
                    burst.sample());
        });
        Instant boot = cluster.node(scan.node())
                .map(Node::bootTime)
                .orElse(Instant.EPOCH)
                .truncatedTo(ChronoUnit.HOURS);
        Stream<CardEvent> readings = Faults.urgent(scan.with(KernelLog.QUIET)).stream()
                .flatMap(fault -> uuidsOf(scan, fault)
                        .map(uuid -> new CardEvent(
                                uuid,
                                scan.node(),
                                boot + " " + fault.text(),
                                scan.at(),
                                Kind.READING,
                                fault.text(),
                                List.of(),
                                List.of())));
        return Stream.concat(bursts, readings)
                .filter(event -> !event.uuid().isEmpty())
                .toList();
    }

    public static CardEvent ofChange(String uuid, String node, String key, Instant at, String summary) {
        return new CardEvent(uuid, node, key, at, Kind.CHANGE, summary, List.of(), List.of());
    }

    /** The UUIDs of the cards that a change of the node is recorded for. */
    public static Stream<String> faultyCards(NodeScan scan) {
        return Faults.urgent(scan).stream().flatMap(fault -> uuidsOf(scan, fault));
    }

    private static Stream<String> uuidsOf(NodeScan scan, Fault fault) {
        return fault.gpus().stream()
                .flatMap(index -> scan.identity(index).stream())
                .map(CardIdentity::uuid)
                .filter(uuid -> !uuid.isEmpty())
                .distinct();
    }

    /** Not a change, and not an error that a job caused. */
    public boolean isFault() {
        return kind != Kind.CHANGE && kind != Kind.JOB;
    }

    public String sentence() {
        return summary + (jobs.isEmpty() ? "" : " Held by " + Words.some(jobs, 4) + ".");
    }
}
