package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.NodeConfig;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is free on every node, in the order of Slurm's node table. It never changes. */
public final class Pool {
    final Cluster cluster;
    /** Decides which reservations are in the way. */
    final Instant now;

    final Room[] rooms;
    final Map<String, Integer> positions;
    private final Map<String, int[]> members;
    private final Set<String> gresKinds;
    private final Set<String> features;
    private volatile @Nullable Pool idle;

    private Pool(
            Cluster cluster,
            Instant now,
            Room[] rooms,
            Map<String, Integer> positions,
            Map<String, int[]> members,
            Set<String> gresKinds,
            Set<String> features) {
        this.cluster = cluster;
        this.now = now;
        this.rooms = rooms;
        this.positions = positions;
        this.members = members;
        this.gresKinds = gresKinds;
        this.features = features;
    }

    /** The configs give Cores, Links and sharing flags; they may lack any node. */
    public static Pool of(Cluster cluster, Map<String, NodeConfig> configs) {
        return of(cluster, configs, false);
    }

    /** As if every node had all_sharing. */
    public static Pool sharingEveryGpu(Cluster cluster, Map<String, NodeConfig> configs) {
        return of(cluster, configs, true);
    }

    private static Pool of(Cluster cluster, Map<String, NodeConfig> configs, boolean sharesEveryGpu) {
        Map<List<Object>, Hardware> alike = new HashMap<>();
        Room[] rooms = cluster.nodes().stream()
                .map(node -> Room.of(
                        node,
                        alike.computeIfAbsent(
                                List.of(
                                        node.capacity(),
                                        node.gres().configured(),
                                        Optional.ofNullable(configs.get(node.name()))),
                                key -> new Hardware(node, configs.get(node.name()), sharesEveryGpu)),
                        cluster.jobsOn(node.name())))
                .toArray(Room[]::new);
        Map<String, Integer> positions = new HashMap<>();
        Map<String, IntStream.Builder> members = new HashMap<>();
        Set<String> kinds = new TreeSet<>();
        Set<String> features = new TreeSet<>();
        for (Node node : cluster.nodes()) {
            node.partitions()
                    .forEach(partition -> members.computeIfAbsent(partition, name -> IntStream.builder())
                            .add(positions.size()));
            positions.put(node.name(), positions.size());
            node.gres()
                    .configured()
                    .forEach(item -> kinds.addAll(
                            List.of(item.name(), item.name() + ":" + requireNonNullElse(item.type(), ""))));
            features.addAll(node.features());
        }
        return new Pool(
                cluster,
                cluster.readAt(),
                rooms,
                positions,
                members.entrySet().stream()
                        .collect(toMap(
                                Map.Entry::getKey,
                                entry -> entry.getValue().build().toArray())),
                kinds,
                features);
    }

    public Cluster cluster() {
        return cluster;
    }

    int[] members(String partition) {
        return partition.isEmpty()
                ? IntStream.range(0, rooms.length).toArray()
                : members.getOrDefault(partition, new int[0]);
    }

    Set<String> partitionNames() {
        return Stream.concat(
                        members.keySet().stream(),
                        cluster.context().partitions().stream().map(Partition::name))
                .collect(toCollection(TreeSet::new));
    }

    /** Such as gpu and gpu:a100. */
    Set<String> gresKinds() {
        return gresKinds;
    }

    List<String> typesOf(String gres) {
        return gresKinds.stream()
                .filter(kind -> kind.startsWith(gres + ":") && !kind.endsWith(":"))
                .map(kind -> kind.substring(gres.length() + 1))
                .toList();
    }

    Set<String> features() {
        return features;
    }

    private Pool with(Room[] newRooms) {
        return new Pool(cluster, now, newRooms, positions, members, gresKinds, features);
    }

    Pool at(Instant later) {
        return new Pool(cluster, later, rooms, positions, members, gresKinds, features);
    }

    /** From now on, each time at which a reservation begins or ends. */
    List<Instant> reservationTimes() {
        return cluster.context().reservations().stream()
                .flatMap(reservation ->
                        Stream.concat(Stream.ofNullable(reservation.start()), Stream.ofNullable(reservation.end())))
                .filter(now::isBefore)
                .distinct()
                .sorted()
                .toList();
    }

    /** With no job anywhere and every node in service, which is what Slurm tests a request against when it is submitted. */
    Pool idle() {
        Pool known = idle;
        if (known == null) {
            known = with(Stream.of(rooms).map(room -> room.emptied(true)).toArray(Room[]::new));
            idle = known;
        }
        return known;
    }

    /** With every job and reservation over, and the nodes that are out of service still out. */
    Pool afterAllJobs() {
        return with(Stream.of(rooms)
                        .map(room -> room.emptied(room.open
                                || (room.node.state().takesJobs()
                                        && room.node.state().has("COMPLETING"))))
                        .toArray(Room[]::new))
                .at(reservationTimes().stream().max(Instant::compareTo).orElse(now));
    }

    public Pool closing(Collection<String> nodes) {
        Room[] changed = rooms.clone();
        nodes.stream()
                .map(positions::get)
                .filter(Objects::nonNull)
                .forEach(position -> changed[position] = changed[position].closed());
        return with(changed);
    }

    public Pool taking(List<Allocation> allocations) {
        return changed(allocations, Room::with);
    }

    Pool releasing(List<Job> jobs) {
        return changed(jobs.stream().flatMap(job -> job.allocations().stream()).toList(), Room::without);
    }

    private Pool changed(List<Allocation> allocations, BiFunction<Room, Allocation, Room> change) {
        Room[] changed = rooms.clone();
        for (Allocation allocation : allocations) {
            Integer position = positions.get(allocation.node());
            if (position != null) {
                changed[position] = change.apply(changed[position], allocation);
            }
        }
        Pool pool = with(changed);
        pool.idle = idle;
        return pool;
    }
}
