package gresdeck.model.place;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.accounting.SupposedLimit;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A cluster as it might be: with nodes drained or added, jobs ended, other limits, or edits applied. None of it touches the real one. */
public record Scenario(
        Set<String> drained,
        Set<Long> ended,
        Optional<Draft> edits,
        Map<String, Integer> more,
        List<SupposedLimit> limits) {
    public static final Scenario AS_IT_IS = new Scenario(Set.of(), Set.of(), Optional.empty(), Map.of(), List.of());

    private static final int MAX_MORE = 1000;
    private static final String COPY_MARK = "-new";

    /** Reads words such as gpu01:4, for so many further nodes like that one. */
    public static Map<String, Integer> parseMore(List<String> words) {
        Map<String, Integer> more = new TreeMap<>();
        for (String word : words) {
            String[] parts = word.split(":", -1);
            if (parts.length != 2
                    || !parts[1].matches("[1-9]\\d{0,3}")
                    || more.merge(parts[0], Integer.valueOf(parts[1]), Integer::sum) > MAX_MORE) {
                throw new BadInputException(Words.quoted(word)
                        + " is not NODE:COUNT, such as gpu01:4, with a count from 1 to " + MAX_MORE + ".");
            }
        }
        return more;
    }

    /** Whether it supposes anything that could move a waiting job. */
    public boolean supposesAnything() {
        return !equals(AS_IT_IS);
    }

    /** The node that a supposed one is like. They share a switch or block. */
    static String modelOf(String node) {
        return node.contains(COPY_MARK) ? node.substring(0, node.lastIndexOf(COPY_MARK)) : node;
    }

    /** The requests in turn, each placed on what those before it have left. */
    public record Result(List<Forecast> forecasts, List<Node> nodes) {}

    public SchedulerFacts facts(SchedulerFacts known, RunningConfig config) {
        SchedulerFacts facts = edits.filter(draft -> !known.hasYaml())
                .flatMap(EditedCluster::topology)
                .map(known::withTopology)
                .orElse(known);
        for (SupposedLimit limit : limits) {
            facts = facts.with(limit.applyTo(
                    facts.accounting()
                            .value()
                            .orElseThrow(() ->
                                    new BadInputException("No limit can be supposed, as the limits are not known. "
                                            + known.accounting().whyUnknown())),
                    config));
        }
        return facts;
    }

    /** Takes the configs as they are. */
    public Pool pool(Cluster cluster, Map<String, NodeConfig> configs) {
        cluster.require(drained);
        ended.stream().filter(id -> cluster.job(id).isEmpty()).findFirst().ifPresent(id -> {
            throw new BadInputException("This cluster has no job " + id + ".");
        });
        Map<String, NodeConfig> after =
                new HashMap<>(edits.map(draft -> draft.after().nodes()).orElse(configs));
        Cluster edited = edits.map(draft -> EditedCluster.of(cluster, draft)).orElse(cluster);
        List<Node> nodes = edited.nodes().stream()
                .map(node -> {
                    Node changed = withoutEnded(node, cluster);
                    return drained.contains(node.name()) && !node.state().isDrained() ? drain(changed) : changed;
                })
                .collect(toCollection(ArrayList::new));
        for (Node model : edited.require(more.keySet())) {
            for (int i = 1; i <= more.getOrDefault(model.name(), 0); i++) {
                String name = model.name() + COPY_MARK + i;
                nodes.add(emptyCopy(model, name));
                Optional.ofNullable(after.get(model.name())).ifPresent(config -> after.put(name, config));
            }
        }
        List<Job> jobs = edited.jobs().stream()
                .map(job -> ended.contains(job.id()) ? job.completed() : job)
                .toList();
        return Pool.of(equals(AS_IT_IS) ? cluster : new Cluster(edited.context(), nodes, jobs, cluster.notes()), after);
    }

    private static Node emptyCopy(Node model, String name) {
        List<Gpu> gpus = model.gpus().stream()
                .map(gpu -> new Gpu(gpu.index(), gpu.type(), Gpu.Use.FREE, List.of(), gpu.sharesTotal(), 0, null, null))
                .toList();
        return new Node(
                name,
                new NodeState("IDLE", List.of()),
                null,
                model.features(),
                model.activeFeatures(),
                model.partitions(),
                model.capacity(),
                0,
                0,
                model.weight(),
                name,
                null,
                null,
                model.gres(),
                gpus,
                Map.of());
    }

    private Node withoutEnded(Node node, Cluster cluster) {
        Node rest = node;
        for (Job job : cluster.jobsOn(node.name())) {
            Optional<Allocation> on = job.allocationOn(node.name());
            rest = ended.contains(job.id()) && on.isPresent() ? changeUse(rest, job, on.get(), -1) : rest;
        }
        return rest;
    }

    /** The sign is 1 to start the job on the node, and -1 to end it. */
    private static Node changeUse(Node node, Job job, Allocation on, int sign) {
        SortedMap<Integer, Long> claims = on.claims();
        List<Gpu> gpus = new ArrayList<>(node.gpus());
        claims.headMap(gpus.size()).forEach((index, shares) -> {
            Gpu gpu = gpus.get(index);
            List<Gpu.Holder> holders = new ArrayList<>(gpu.holders());
            holders.removeIf(holder -> holder.job().id() == job.id());
            if (sign > 0) {
                holders.add(new Gpu.Holder(job, shares));
            }
            long used = Math.max(0, gpu.sharesUsed() + sign * shares);
            Gpu.Use use = used > 0 ? Gpu.Use.SHARED : sign > 0 ? Gpu.Use.WHOLE : idle(node);
            gpus.set(index, gpu.withUse(use, List.copyOf(holders), used));
        });
        int cpus =
                node.allocatedCpus() + sign * Ranges.parseLeading(on.cpuIds()).size();
        long mebibytes = node.allocatedMiB() + sign * on.memoryMiB();
        return node.withLoad(Math.max(0, cpus), Math.max(0, mebibytes), node.gres())
                .withGpus(List.copyOf(gpus));
    }

    static Gpu.Use idle(Node node) {
        return node.state().takesJobs() ? Gpu.Use.FREE : Gpu.Use.UNAVAILABLE;
    }

    static Node drain(Node node) {
        NodeState state = node.state();
        List<String> flags =
                Stream.concat(state.flags().stream(), Stream.of("DRAIN")).toList();
        List<Gpu> gpus = node.gpus().stream()
                .map(gpu -> gpu.use() == Gpu.Use.FREE ? gpu.withUse(Gpu.Use.UNAVAILABLE, List.of(), 0) : gpu)
                .toList();
        return node.withState(new NodeState(state.base(), flags, state.next()), node.reason())
                .withGpus(gpus);
    }

    /** In the nodes, the jobs that start appear as holders numbered -1, -2 and so on. */
    public static Result stack(Pool pool, List<Request> requests) {
        Map<String, Node> nodes =
                pool.cluster.nodes().stream().collect(toMap(Node::name, node -> node, (a, b) -> a, LinkedHashMap::new));
        List<Forecast> forecasts = new ArrayList<>();
        Pool left = pool;
        for (Request request : requests) {
            int number = forecasts.size() + 1;
            boolean repeatsAWait = number > 1
                    && requests.get(number - 2) == request
                    && !forecasts.get(number - 2).placement().starts();
            Forecast forecast = repeatsAWait ? forecasts.get(number - 2) : Forecast.of(left, request);
            forecasts.add(forecast);
            List<Allocation> allocations = forecast.placement().allocations();
            if (forecast.placement().starts()) {
                for (Job victim : forecast.placement().preempts()) {
                    victim.allocations()
                            .forEach(on ->
                                    nodes.computeIfPresent(on.node(), (name, node) -> changeUse(node, victim, on, -1)));
                }
                JobNeeds needs = Allocator.needs(
                                left,
                                request.with("partition", forecast.placement().partition()))
                        .get(0);
                Job simulated = SimulatedJob.of(-number, left, needs, allocations, true);
                allocations.forEach(
                        on -> nodes.computeIfPresent(on.node(), (name, node) -> changeUse(node, simulated, on, 1)));
                left = left.withoutJobs(forecast.placement().preempts()).withJob(simulated);
            }
        }
        return new Result(forecasts, List.copyOf(nodes.values()));
    }
}
