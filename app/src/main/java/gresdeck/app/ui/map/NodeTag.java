package gresdeck.app.ui.map;

import gresdeck.app.ui.theme.Colors.Role;
import gresdeck.model.change.campaign.CampaignPlace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The text in the corner of a node's card: its most urgent condition, or else its GPU type.
 *
 * @param brief for a small card; empty if nothing is urgent
 */
record NodeTag(String text, String brief, Role role) {
    private static final String STRANDED = "stranded-by-";
    /** A later reservation is shown only in the section's header, since its tag would hide the GPU type for days. */
    private static final Duration SOON = Duration.ofHours(24);

    static NodeTag of(Cluster cluster, Node node, List<Diagnosis> findings) {
        NodeState state = node.state();
        Role edge = edge(node);
        if (edge != null) {
            String brief =
                    state.needsRepair() ? state.isDown() ? "down" : "invalid" : state.hasReboot() ? "reboot" : "drain";
            String text = CampaignPlace.of(node)
                    .filter(Set.of(CampaignPlace.SCRIPT, CampaignPlace.VERIFY, CampaignPlace.FAILED)::contains)
                    .map(place -> "maint: " + place.word())
                    .orElse(state.label());
            return new NodeTag(text, brief, edge);
        }
        if (state.equals(NodeState.UNKNOWN) && !cluster.jobsOn(node.name()).isEmpty()) {
            return new NodeTag(
                    Words.printable(Words.some(
                            cluster.jobsOn(node.name()).stream()
                                    .map(Job::user)
                                    .distinct()
                                    .toList(),
                            2)),
                    "",
                    Role.TEXT);
        }
        if (!state.takesJobs()) {
            return new NodeTag(state.label(), "", state.has(NodeFlag.NOT_RESPONDING) ? Role.WARNING : Role.TEXT);
        }
        return obstacle(node)
                .or(() -> CampaignPlace.of(node)
                        .filter(Set.of(CampaignPlace.QUEUED, CampaignPlace.DONE)::contains)
                        .map(place -> new NodeTag(
                                "maint: " + place.word(), "", place == CampaignPlace.DONE ? Role.ACCENT : Role.MUTED)))
                .or(() -> reservation(cluster, node))
                .or(() -> planned(cluster, node))
                .or(() -> stranded(node, findings))
                .orElseGet(() -> new NodeTag(plain(node), "", Role.MUTED));
    }

    /** The colour of the card's edge, where the node's state calls for one. */
    static @Nullable Role edge(Node node) {
        NodeState state = node.state();
        return state.needsRepair() ? Role.DANGER : state.isDrained() || state.hasReboot() ? Role.WARNING : null;
    }

    private static Optional<NodeTag> obstacle(Node node) {
        List<Obstacle.Kind> kinds = node.gpus().stream()
                .flatMap(gpu -> Stream.ofNullable(gpu.obstacle()))
                .map(Obstacle::kind)
                .toList();
        return kinds.stream().min(Comparator.naturalOrder()).map(kind -> switch (kind) {
            case LOST, FAULTY, PROHIBITED ->
                new NodeTag(Collections.frequency(kinds, kind) + " " + kind.label(), "", Role.DANGER);
            case DRIVER_FAULT, NO_FABRIC, PORT_FAULT -> new NodeTag(kind.label(), "", Role.DANGER);
            case NO_PARTITION, NO_JOB -> new NodeTag(kind.label(), "", Role.WARNING);
        });
    }

    private static Optional<NodeTag> reservation(Cluster cluster, Node node) {
        return cluster.reservationsOn(node.name()).stream()
                .filter(reservation -> reservation
                        .startsIn(cluster.readAt())
                        .filter(wait -> wait.compareTo(SOON) < 0)
                        .isPresent())
                .findFirst()
                .map(reservation -> new NodeTag(
                        countdown(reservation, cluster.readAt()),
                        reservation.isMaintenance() ? "maint" : "resv",
                        Role.ACCENT));
    }

    /** Such as "maint in 30 min". */
    static String countdown(Reservation reservation, Instant now) {
        return (reservation.isMaintenance() ? "maint " : "reserved ")
                + reservation
                        .startsIn(now)
                        .map(wait -> "in " + Times.span(wait))
                        .orElse("now");
    }

    /** Only where GPUs look free, since backfill keeps them for that job. */
    private static Optional<NodeTag> planned(Cluster cluster, Node node) {
        return cluster.plannedOn(node.name())
                .map(job -> "planned for job " + job.label())
                .or(() -> Optional.of("planned").filter(word -> node.state().has(NodeFlag.PLANNED)))
                .filter(text -> node.count(Gpu.Use.FREE) > 0)
                .map(text -> new NodeTag(text, "plan", Role.ACCENT));
    }

    private static Optional<NodeTag> stranded(Node node, List<Diagnosis> findings) {
        int free = node.count(Gpu.Use.FREE);
        return findings.stream()
                .map(found -> found.finding().rule())
                .filter(rule -> rule.startsWith(STRANDED) && free > 0)
                .findFirst()
                .map(rule -> new NodeTag(free + " idle: no " + rule.substring(STRANDED.length()), "", Role.WARNING));
    }

    private static String plain(Node node) {
        if (Stream.of("POWERED_DOWN", "POWERING_UP", "RESERVED", "COMPLETING").anyMatch(node.state()::has)) {
            return node.state().label();
        }
        if (node.gpus().stream().anyMatch(gpu -> gpu.migProfile().isPresent())) {
            return "MIG";
        }
        List<String> types = node.types();
        String kind = types.size() > 1 ? types.size() + " types" : Words.printable(String.join("", types));
        return kind
                + node.gres()
                        .sharing()
                        .map(sharing -> sharing.equals("mps") ? " · MPS" : " · shards")
                        .orElse("");
    }
}
