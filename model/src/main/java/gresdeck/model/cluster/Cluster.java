package gresdeck.model.cluster;

import static java.util.Objects.requireNonNull;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** One reading of a cluster, with nodes and jobs joined. */
public final class Cluster {
    /** Everything in a reading except nodes and jobs. Unless {@code jobsRead}, the jobs are unknown, not absent. {@code clockOffset} is how far slurmctld's clock is ahead of this machine's. */
    public record Context(
            Instant readAt,
            RunningConfig config,
            List<Partition> partitions,
            List<Reservation> reservations,
            boolean jobsRead,
            Duration clockOffset) {
        public Context(
                Instant readAt,
                RunningConfig config,
                List<Partition> partitions,
                List<Reservation> reservations,
                boolean jobsRead) {
            this(readAt, config, partitions, reservations, jobsRead, Duration.ZERO);
        }

        /** The partitions that start no new jobs, by name, each with its {@link Partition#closure}. */
        public Map<String, String> closedPartitions() {
            Map<String, String> closed = new LinkedHashMap<>();
            partitions.forEach(partition -> partition.closure().ifPresent(word -> closed.put(partition.name(), word)));
            return closed;
        }

        /** Those in force or still to come, the earliest first. */
        public List<Reservation> currentReservations() {
            return reservations.stream()
                    .filter(reservation -> !reservation.isOver(readAt.plus(clockOffset)))
                    .sorted(Comparator.comparing(
                            reservation -> reservation.startsIn(readAt).orElse(Duration.ZERO)))
                    .toList();
        }
    }

    /** One GPU, or a share of it, that a job holds. */
    public record Holding(Node node, Gpu gpu, long shares) {}

    /** The note on a reading whose times are in a format of the admin's own. */
    public static final String UNREADABLE_TIMES =
            "Some times cannot be read, so ends are unknown and reservations count as in force. Save the"
                    + " output again with SLURM_TIME_FORMAT=standard.";

    private final Context context;
    private final List<Node> nodes;
    private final List<Job> jobs;
    private final List<String> notes;
    private final Map<String, Node> nodesByName = new HashMap<>();
    private final Map<Long, Job> jobsById = new HashMap<>();
    private final Map<String, List<Job>> jobsByNode = new HashMap<>();
    private final Map<Long, List<Holding>> holdingsByJob = new HashMap<>();
    private final Map<String, List<Reservation>> reservationsByNode = new HashMap<>();
    private final Map<String, Job> plannedByNode = new HashMap<>();

    public Cluster(Context context, List<Node> nodes, List<Job> jobs, List<String> notes) {
        this.context = context;
        this.nodes = List.copyOf(nodes);
        this.jobs = List.copyOf(jobs);
        this.notes = List.copyOf(notes);
        for (Node node : nodes) {
            nodesByName.put(node.name(), node);
            for (Gpu gpu : node.gpus()) {
                for (Gpu.Holder holder : gpu.holders()) {
                    holdingsByJob
                            .computeIfAbsent(holder.job().id(), id -> new ArrayList<>(2))
                            .add(new Holding(node, gpu, holder.shares()));
                }
            }
        }
        for (Reservation reservation : context.currentReservations()) {
            for (String name : reservation.nodes()) {
                reservationsByNode
                        .computeIfAbsent(name, n -> new ArrayList<>(1))
                        .add(reservation);
            }
        }
        for (Job job : jobs) {
            jobsById.put(job.id(), job);
            for (String name : job.plannedNodes()) {
                plannedByNode.merge(
                        name,
                        job,
                        BinaryOperator.minBy(Comparator.comparing(
                                one -> requireNonNull(one.timing().start()))));
            }
            if (job.isOnNodes()) {
                for (String name : job.nodes()) {
                    jobsByNode.computeIfAbsent(name, n -> new ArrayList<>(4)).add(job);
                }
            }
        }
    }

    /** Stands in where Slurm could not be asked. */
    public static Cluster unknown() {
        return new Cluster(
                new Context(Instant.EPOCH, RunningConfig.UNKNOWN, List.of(), List.of(), false),
                List.of(),
                List.of(),
                List.of());
    }

    /** With these notes in front of the existing ones. */
    public Cluster withNotes(List<String> first) {
        List<String> all = Stream.concat(first.stream(), notes.stream()).toList();
        return first.isEmpty() ? this : new Cluster(context, nodes, jobs, all);
    }

    public Cluster withNodes(List<Node> newNodes) {
        return new Cluster(context, newNodes, jobs, notes);
    }

    public Context context() {
        return context;
    }

    public Instant readAt() {
        return context.readAt();
    }

    /** The time of the reading by slurmctld's clock. Whatever decides if a job or a reservation ends must go by this. */
    public Instant slurmTime() {
        return context.readAt().plus(context.clockOffset());
    }

    public RunningConfig config() {
        return context.config();
    }

    /** In the controller's order. */
    public List<Node> nodes() {
        return nodes;
    }

    public List<Node> gpuNodes() {
        return nodes.stream().filter(node -> !node.gpus().isEmpty()).toList();
    }

    public List<Node> nodesIn(Partition partition) {
        return nodes.stream()
                .filter(node -> node.partitions().contains(partition.name()))
                .toList();
    }

    public List<Job> jobs() {
        return jobs;
    }

    /** Notes for the user on missing or contradictory input. */
    public List<String> notes() {
        return notes;
    }

    public Optional<Node> node(String name) {
        return Optional.ofNullable(nodesByName.get(name));
    }

    public Optional<Partition> partition(String name) {
        return context.partitions().stream()
                .filter(partition -> partition.name().equals(name))
                .findFirst();
    }

    /** The running and waiting jobs that name the partition, also among others. */
    public List<Job> jobsIn(String partition) {
        return jobs.stream()
                .filter(job -> (job.isOnNodes() || job.isPending()) && job.namesPartition(partition))
                .toList();
    }

    public Optional<Job> job(long id) {
        return Optional.ofNullable(jobsById.get(id));
    }

    public List<Job> jobsOn(String node) {
        return Collections.unmodifiableList(jobsByNode.getOrDefault(node, List.of()));
    }

    /** Those in force or still to come, the earliest first. */
    public List<Reservation> reservationsOn(String node) {
        return Collections.unmodifiableList(reservationsByNode.getOrDefault(node, List.of()));
    }

    public List<Holding> holdings(Job job) {
        return Collections.unmodifiableList(holdingsByJob.getOrDefault(job.id(), List.of()));
    }

    /** The named nodes, each once. A name that the cluster lacks is an error. */
    public List<Node> require(Collection<String> names) {
        List<String> unknown =
                names.stream().filter(name -> !nodesByName.containsKey(name)).toList();
        if (!unknown.isEmpty()) {
            throw new BadInputException("This cluster has no node " + Words.quoted(Hostlist.fold(unknown)) + "."
                    + Words.suggestion(unknown.get(0), Node.names(nodes)));
        }
        return names.stream()
                .distinct()
                .map(name -> requireNonNull(nodesByName.get(name)))
                .toList();
    }

    /** The first waiting job that the backfill scheduler has planned to start on the node. */
    public Optional<Job> plannedOn(String node) {
        return Optional.ofNullable(plannedByNode.get(node));
    }
}
