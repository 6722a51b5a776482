package gresdeck.model.notice;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import gresdeck.model.accounting.LimitUse;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.Reason;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.Report;
import gresdeck.model.place.WaitCause;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.query.Outage;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The morning's questions, each with its answers: what is broken, wasted, waiting and under way, and what happened overnight. */
public record Briefing(Status status, List<Section> sections) {
    public enum Topic {
        BROKEN,
        WASTED,
        WAITING,
        UNDER_WAY,
        OVERNIGHT
    }

    public enum Tone {
        BAD,
        WARNING,
        NOTE,
        PLAIN
    }

    /** Where an item's evidence is. */
    public enum Place {
        NODES,
        IDLE_JOBS,
        CAUSE,
        CAMPAIGNS,
        RESERVATIONS,
        JOURNAL,
        FAILED_JOBS,
        OUTAGES
    }

    /** What can be done about an item at once. */
    public enum Act {
        NONE,
        REPAIR,
        VERIFY,
        RESUME,
        EDIT_LIMIT
    }

    /**
     * One answer.
     *
     * @param subject the kind of cause that its place needs; else empty
     */
    public record Item(
            Tone tone,
            String title,
            String detail,
            Place place,
            String subject,
            List<String> nodes,
            Act act,
            Optional<LimitUse> limit) {
        static Item on(List<String> nodes, Tone tone, String what, String detail, Act act) {
            return new Item(
                    tone,
                    Words.shortened(Hostlist.fold(nodes), 28) + ": " + what,
                    detail,
                    Place.NODES,
                    "",
                    nodes,
                    act,
                    Optional.empty());
        }

        static Item at(Place place, String subject, Tone tone, String title, String detail) {
            return new Item(tone, title, detail, place, subject, List.of(), Act.NONE, Optional.empty());
        }
    }

    /** Without items, the figure says why: that there is nothing, or that it is not known. */
    public record Section(Topic topic, String figure, List<Item> items) {}

    /** The causes are by job id. The report is empty until the doctor has run. */
    public static Briefing of(
            Cluster cluster,
            Status status,
            JournalView history,
            Optional<Report> doctor,
            Map<Long, WaitCause> causes,
            Section overnight) {
        return new Briefing(
                status,
                List.of(
                        broken(cluster, status),
                        wasted(cluster, status, doctor),
                        waiting(cluster, causes),
                        underWay(cluster, status, history),
                        overnight));
    }

    private static String nothing(Status status) {
        return status.assessment().unchecked().isEmpty() ? "nothing" : "none seen, not all checked";
    }

    private static Stream<Notice> of(Status status, Notice.Kind... kinds) {
        return status.notices().stream().filter(notice -> List.of(kinds).contains(notice.kind()));
    }

    private static String reasonOf(Cluster cluster, Notice notice) {
        return cluster.node(notice.nodes().get(0))
                .map(Node::reason)
                .map(Reason::text)
                .orElse("no reason given");
    }

    /** Nodes that share a reason make one item. */
    private static Stream<Item> byReason(
            Cluster cluster, Stream<Notice> notices, BiFunction<List<String>, String, Item> item) {
        return notices
                .collect(groupingBy(
                        notice -> reasonOf(cluster, notice),
                        LinkedHashMap::new,
                        mapping(notice -> notice.nodes().get(0), toList())))
                .entrySet()
                .stream()
                .map(group -> item.apply(group.getValue(), group.getKey()));
    }

    /** A node's faulty cards are repaired together. */
    private static Item ofCards(Node node) {
        Map<Obstacle, List<String>> indices = new LinkedHashMap<>();
        node.gpus()
                .forEach(gpu -> gpu.cardObstacle()
                        .filter(Obstacle::needsRepairOfCard)
                        .ifPresent(obstacle -> indices.computeIfAbsent(obstacle, key -> new ArrayList<>())
                                .add(Integer.toString(gpu.index()))));
        int cards = indices.values().stream().mapToInt(List::size).sum();
        boolean isOfDriver =
                indices.keySet().stream().allMatch(obstacle -> obstacle.kind() == Obstacle.Kind.DRIVER_FAULT);
        return Item.on(
                List.of(node.name()),
                Tone.BAD,
                isOfDriver ? "driver fault" : cards == 1 ? "faulty GPU" : cards + " faulty GPUs",
                indices.entrySet().stream()
                        .map(one -> (isOfDriver ? "" : "IDX " + String.join(",", one.getValue()) + ": ")
                                + one.getKey().detail())
                        .collect(joining(" ")),
                Act.REPAIR);
    }

    private static Section broken(Cluster cluster, Status status) {
        Map<Notice.Kind, String> names = Map.of(
                Notice.Kind.NO_FABRIC,
                "no NVLink fabric",
                Notice.Kind.PORT_FAULT,
                "port fault",
                Notice.Kind.MINOR_FAULT,
                "minor fault");
        Function<Notice, Item> ofHardware = notice -> Item.on(
                notice.nodes(),
                notice.kind() == Notice.Kind.MINOR_FAULT ? Tone.WARNING : Tone.BAD,
                names.getOrDefault(notice.kind(), ""),
                notice.text().replaceFirst("^\\S+ ", ""),
                Act.VERIFY);
        Stream<Item> down = byReason(cluster, of(status, Notice.Kind.NODE_DOWN), (nodes, reason) -> {
            NodeState state = cluster.require(nodes).get(0).state();
            return Item.on(
                    nodes,
                    Tone.BAD,
                    state.needsRepair() ? state.label() : "not responding",
                    reason,
                    state.isDown() ? Act.RESUME : Act.NONE);
        });
        List<Item> items = Stream.of(
                        of(status, Notice.Kind.SICK_CARD)
                                .map(Notice::nodes)
                                .distinct()
                                .flatMap(node -> cluster.require(node).stream())
                                .map(Briefing::ofCards),
                        of(status, Notice.Kind.NO_FABRIC, Notice.Kind.PORT_FAULT)
                                .map(ofHardware),
                        down,
                        of(status, Notice.Kind.MINOR_FAULT).map(ofHardware))
                .flatMap(some -> some)
                .toList();
        // A node may be drained for a fault that no reading shows, such as a fan.
        long drained = of(status, Notice.Kind.EMPTIED_NODE).count();
        return new Section(
                Topic.BROKEN,
                items.isEmpty()
                        ? (drained == 0 ? nothing(status) : "none seen, " + Words.count(drained, "node") + " drained")
                        : Words.count(
                                items.stream()
                                        .flatMap(item -> item.nodes().stream())
                                        .distinct()
                                        .count(),
                                "node"),
                items);
    }

    private static Section wasted(Cluster cluster, Status status, Optional<Report> doctor) {
        record Waste(long gpus, Item item) {}
        List<Diagnosis> findings = doctor.map(Report::findings).orElse(List.of());
        List<Diagnosis> idle = findings.stream()
                .filter(found -> found.idleJob(cluster).isPresent())
                .toList();
        long idleGpus = idle.stream().mapToLong(Diagnosis::cost).sum();
        Stream<Waste> held = Stream.of(new Waste(
                        idleGpus,
                        Item.at(
                                Place.IDLE_JOBS,
                                "",
                                Tone.WARNING,
                                Words.count(idleGpus, "GPU") + " held but idle",
                                Words.some(
                                        idle.stream()
                                                .flatMap(found -> found.idleJob(cluster).stream())
                                                .map(Job::mention)
                                                .toList(),
                                        3))))
                .filter(waste -> idleGpus > 0);
        Stream<Waste> stranded = findings.stream()
                .filter(Diagnosis::isStranded)
                .map(found -> new Waste(
                        found.cost(),
                        Item.on(
                                found.finding().nodes(),
                                Tone.WARNING,
                                Words.count(found.cost(), "GPU") + " stranded",
                                found.title(),
                                Act.NONE)));
        ToLongFunction<List<String>> gpus = nodes -> cluster.require(nodes).stream()
                .mapToLong(node -> node.gpus().size())
                .sum();
        Stream<Waste> drained = byReason(
                        cluster,
                        of(status, Notice.Kind.EMPTIED_NODE),
                        (nodes, reason) -> Item.on(
                                nodes,
                                Tone.NOTE,
                                "drained and empty",
                                Words.count(gpus.applyAsLong(nodes), "GPU") + " · " + reason,
                                Act.VERIFY))
                .map(item -> new Waste(gpus.applyAsLong(item.nodes()), item));
        List<Waste> all = Stream.of(held, stranded, drained)
                .flatMap(some -> some)
                .sorted(Comparator.comparingLong(waste -> -waste.gpus()))
                .toList();
        return new Section(
                Topic.WASTED,
                all.isEmpty()
                        ? nothing(status)
                        : Words.count(all.stream().mapToLong(Waste::gpus).sum(), "GPU"),
                all.stream().map(Waste::item).toList());
    }

    private static Section waiting(Cluster cluster, Map<Long, WaitCause> causes) {
        long free = cluster.nodes().stream()
                .mapToLong(node -> node.count(Gpu.Use.FREE))
                .sum();
        List<Job> jobs = cluster.jobs().stream()
                .filter(job -> causes.containsKey(job.id()))
                .toList();
        Function<Job, WaitCause> cause = job -> requireNonNull(causes.get(job.id()));
        List<Item> items =
                jobs.stream()
                        .collect(groupingBy(job -> cause.apply(job).kind(), TreeMap::new, toList()))
                        .values()
                        .stream()
                        .map(alike -> waitingItem(alike, cause, free))
                        .toList();
        return new Section(
                Topic.WAITING,
                !cluster.context().jobsRead()
                        ? "not known"
                        : (jobs.isEmpty() ? "no job" : Words.count(jobs.size(), "job")) + ", "
                                + Words.count(free, "GPU") + " free",
                items);
    }

    /** For jobs with the same kind of cause. */
    private static Item waitingItem(List<Job> alike, Function<Job, WaitCause> cause, long freeGpus) {
        WaitCause first = cause.apply(alike.get(0));
        List<String> groups = alike.stream()
                .collect(groupingBy(job -> cause.apply(job).group(), TreeMap::new, counting()))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(group -> group.getKey() + ": " + group.getValue())
                .toList();
        Tone tone = switch (first.kind()) {
            case NEVER -> Tone.BAD;
            case LIMIT -> freeGpus > 0 ? Tone.WARNING : Tone.PLAIN;
            default -> Tone.PLAIN;
        };
        boolean hasOneLimit = first.kind() == WaitCause.Kind.LIMIT
                && groups.size() == 1
                && first.limit().isPresent();
        return new Item(
                tone,
                alike.size() + " " + first.kind().phrase,
                waitingDetail(alike, first, groups),
                Place.CAUSE,
                first.kind().name(),
                List.of(),
                hasOneLimit ? Act.EDIT_LIMIT : Act.NONE,
                first.limit());
    }

    private static String waitingDetail(List<Job> alike, WaitCause first, List<String> groups) {
        if (first.kind() == WaitCause.Kind.BY_DESIGN) {
            return Words.some(alike.stream().map(Job::mention).toList(), 3);
        }
        if (groups.size() > 1) {
            return groups.stream()
                    .limit(4)
                    .collect(joining(" · ", "", groups.size() > 4 ? " · and " + (groups.size() - 4) + " more" : ""));
        }
        boolean holdsForAll = alike.size() == 1 || first.kind() == WaitCause.Kind.LIMIT;
        return (holdsForAll ? "" : "Job " + alike.get(0).label() + ": ") + first.text();
    }

    private static Section underWay(Cluster cluster, Status status, JournalView history) {
        Instant now = cluster.readAt();
        Stream<Item> stopped = of(status, Notice.Kind.PAUSED_CAMPAIGN, Notice.Kind.STOPPED_CHANGE)
                .map(notice -> notice.kind() == Notice.Kind.PAUSED_CAMPAIGN
                        ? Item.at(Place.CAMPAIGNS, "", Tone.BAD, "A campaign is paused", notice.text())
                        : Item.at(Place.JOURNAL, "", Tone.BAD, "A change has stopped", notice.text()));
        Stream<Item> changes = history.changes().stream()
                .filter(entry -> entry.goesOn()
                        && (entry.status() == JournalEntry.Status.RUNNING || history.isOpen(entry))
                        && entry.lostDrain(cluster).isEmpty()
                        && Campaign.in(entry)
                                .filter(campaign -> !campaign.failed().isEmpty())
                                .isEmpty())
                .map(entry -> Campaign.in(entry)
                        .map(campaign -> Item.at(
                                Place.CAMPAIGNS, "", Tone.NOTE, "Campaign: " + campaign.reason(), campaign.summary()))
                        .orElseGet(() -> Item.at(
                                Place.JOURNAL,
                                "",
                                Tone.NOTE,
                                entry.title(),
                                entry.awaited(cluster).map("waits for "::concat).orElse("by " + entry.admin()))));
        Set<String> inHand = Outage.inHand(history).keySet();
        Stream<Item> nodes = cluster.nodes().stream()
                .filter(node -> !inHand.contains(node.name())
                        && !node.state().needsRepair()
                        && (node.state().hasReboot()
                                || (node.state().isDrained() && node.state().isBusy())))
                .collect(groupingBy(node -> node.state().label(), TreeMap::new, toList()))
                .entrySet()
                .stream()
                .map(group -> Item.on(
                        Node.names(group.getValue()),
                        Tone.NOTE,
                        group.getKey(),
                        Occupancy.of(cluster, group.getValue()).shortSummary(now),
                        Act.NONE));
        Stream<Item> reservations = cluster.context().currentReservations().stream()
                .filter(one ->
                        one.startsIn(now).filter(wait -> wait.toHours() >= 24).isEmpty())
                .map(one -> Item.at(
                        Place.RESERVATIONS,
                        "",
                        Tone.PLAIN,
                        "Reservation " + one.name()
                                + one.startsIn(now)
                                        .map(wait -> " in " + Times.span(wait))
                                        .orElse(""),
                        Words.shortened(Hostlist.fold(one.nodes()), 40)
                                + (one.end() == null ? "" : " until " + Times.clock(one.end(), now))));
        List<Item> items = Stream.of(stopped, changes, nodes, reservations)
                .flatMap(some -> some)
                .toList();
        return new Section(Topic.UNDER_WAY, items.isEmpty() ? "nothing" : Integer.toString(items.size()), items);
    }
}
