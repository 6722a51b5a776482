package gresdeck.model.place;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.text.Ranges;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Picks a job's cores and GPUs on one of its nodes. */
final class NodeAllocator {
    private final FreeResources free;
    private final NodeTopology topology;
    private final JobNeeds needs;
    private final int[] cores;
    private final BitSet gpus = new BitSet();

    private NodeAllocator(FreeResources free, JobNeeds needs) {
        this.free = free;
        this.needs = needs;
        topology = free.topology;
        cores = new int[topology.sockets];
    }

    /** Spreads the job's tasks and GPUs over its nodes, then places each node's part. */
    static List<Allocation> allocate(List<NodeOffer> asChosen, JobNeeds needs, Comparator<NodeOffer> tableOrder) {
        List<NodeOffer> offers = asChosen.stream().sorted(tableOrder).toList();
        long tasksLeft = needs.tasks;
        long[][] gpus = GpuSpread.of(offers, asChosen, needs);
        List<Allocation> allocations = new ArrayList<>();
        Map<String, Integer> tasksOn = new HashMap<>();
        for (NodeOffer offer : asChosen) {
            int tasks = needs.tasks == 0
                    ? needs.minTasksPerNode()
                    : (int) Math.max(1, Math.min(offer.tasks(), tasksLeft - (offers.size() - tasksOn.size() - 1)));
            tasksOn.put(offer.free().node.name(), tasks);
            tasksLeft -= tasks;
        }

        for (NodeOffer offer : offers) {

            int tasks = tasksOn.getOrDefault(offer.free().node.name(), 1);
            long[] counts = gpus[allocations.size()];
            for (int i = 0; i < counts.length; i++) {
                Request.Demand demand = needs.demands.get(i);
                counts[i] = demand.per() == Request.Per.TASK ? demand.count() * tasks : counts[i];
            }
            allocations.add(new NodeAllocator(offer.free(), needs).place(tasks, counts, offer.gpus()));
        }
        return allocations;
    }

    private Allocation place(int tasks, long[] counts, long[] offered) {
        long gpuCount = IntStream.range(0, counts.length)
                .filter(i -> needs.demands.get(i).isGpu())
                .mapToLong(i -> counts[i])
                .sum();
        long cpus = needs.exclusive
                ? free.allCpus()
                : Math.max(Math.max(needs.minCpus, (long) tasks * needs.cpusPerTask), gpuCount * needs.cpusPerGpu);
        takeCores((int) ((cpus + free.threads - 1) / free.threads), wantedSockets(offered), tasks);
        List<GresItem> gres = new ArrayList<>();
        for (int i = 0; i < counts.length; i++) {
            Request.Demand demand = needs.demands.get(i);
            if (demand.isGpu()) {
                long sockets = IntStream.of(cores).filter(taken -> taken > 0).count();
                takeGpus(demand, (int) (demand.per() == Request.Per.SOCKET ? demand.count() * sockets : counts[i]));
            } else if (demand.isShared()) {
                gres.add(takeShares(demand));
            }
        }
        if (needs.exclusive && gres.isEmpty()) {
            takeAllGpus();
        }
        gpus.stream()
                .boxed()
                .collect(groupingBy(
                        gpu -> Optional.ofNullable(free.node.gpus().get(gpu).type()), LinkedHashMap::new, toList()))
                .forEach((type, indices) ->
                        gres.add(new GresItem("gpu", type.orElse(null), indices.size(), indices, List.of())));
        List<Integer> cpuIds = cpuIds();
        long mebibytes = Math.min(
                free.freeMiB(),
                NodeOffer.memory(
                        free, needs, (long) cpuIds.size() / topology.threads * free.threads, gpus.cardinality()));
        return new Allocation(free.node.name(), Ranges.fold(cpuIds), mebibytes, gres);
    }

    private void takeAllGpus() {
        IntStream.range(0, free.used.length).filter(gpu -> free.used[gpu] == 0).forEach(gpus::set);
    }

    private IntStream candidates(Request.Demand demand) {
        return IntStream.range(0, free.used.length)
                .filter(gpu -> !gpus.get(gpu)
                        && (demand.isShared()
                                ? FreeGres.freeShares(free, gpu, demand) >= demand.count()
                                : FreeGres.isCandidate(free, gpu, demand)));
    }

    private List<Integer> wantedSockets(long[] counts) {
        long wanted = FreeGres.wantedSockets(free, needs, counts);
        return IntStream.range(0, topology.sockets)
                .filter(socket -> (wanted >> socket & 1) != 0)
                .boxed()
                .toList();
    }

    private void takeCores(int count, List<Integer> wanted, int tasks) {
        int missing = count;
        boolean spread =
                needs.demands.stream().noneMatch(demand -> demand.per() == Request.Per.JOB) && !wanted.isEmpty();
        for (boolean took = spread; took && missing > 0; ) {
            took = false;
            for (int socket : wanted) {
                if (missing > 0 && cores[socket] < free.freeCores[socket]) {
                    cores[socket]++;
                    missing--;
                    took = true;
                }
            }
        }
        // Tasks go round the sockets, each on one socket where it fits.
        int perTask = Math.max(1, (count + tasks - 1) / tasks);
        for (int next = 0; missing > 0; ) {
            int size = Math.min(perTask, missing);
            int from = next;
            int socket = IntStream.range(0, cores.length)
                    .map(i -> (from + i) % cores.length)
                    .filter(i -> cores[i] < free.freeCores[i])
                    .boxed()
                    .min(Comparator.comparing((Integer i) -> !wanted.isEmpty() && !wanted.contains(i))
                            .thenComparing(i -> free.freeCores[i] - cores[i] < size))
                    .orElseThrow();
            int taken = Math.min(size, free.freeCores[socket] - cores[socket]);
            cores[socket] += taken;
            missing -= taken;
            next = socket + 1;
        }
    }

    private List<Integer> cpuIds() {
        List<Integer> ids = new ArrayList<>();
        BitSet taken = (BitSet) free.usedCores.clone();
        taken.or(topology.reservedCores);
        for (int socket = 0; socket < cores.length; socket++) {
            for (int i = 0, core = socket * topology.coresPerSocket - 1; i < cores[socket]; i++) {
                core = taken.nextClearBit(core + 1);
                IntStream.range(core * topology.threads, (core + 1) * topology.threads)
                        .forEach(ids::add);
            }
        }
        return ids;
    }

    private boolean isNearJobCores(int gpu) {
        return IntStream.range(0, cores.length).anyMatch(socket -> cores[socket] > 0 && topology.isNear(gpu, socket));
    }

    private void takeGpus(Request.Demand demand, int count) {
        int goal = gpus.cardinality() + count;
        int allCores = IntStream.of(cores).sum();
        if (demand.per() == Request.Per.JOB && topology.hasLinks) {
            keepBestLinked(demand, count);
        }
        for (int socket = 0; socket < cores.length; socket++) {
            int here = socket;
            int byCores = (count * cores[socket] + allCores - 1) / Math.max(1, allCores);
            int share = switch (demand.per()) {
                case SOCKET -> (int) demand.count();
                case TASK -> byCores;
                case JOB -> count;
                case NODE -> needs.version.atLeast(24, 5) ? byCores : 1;
            };
            if (cores[socket] > 0) {
                IntPredicate onSocket = gpu -> topology.isBound(gpu) && topology.isNear(gpu, here);
                pick(demand, Math.min(goal, gpus.cardinality() + share), onSocket);
            }
        }
        pick(demand, goal, gpu -> !topology.isBound(gpu));
        pick(demand, goal, this::isNearJobCores);
        pick(demand, goal, gpu -> true);
    }

    /** In the lab, 24.11 and 26.05 took the worst linked GPU first. */
    private int linkOrder() {
        return needs.version.atLeast(24, 11) ? 1 : -1;
    }

    /** The lowest IDX first, and after that the one with the most links to those that are picked. */
    private void pick(Request.Demand demand, int goal, IntPredicate among) {
        while (gpus.cardinality() < goal) {
            Optional<Integer> next = candidates(demand)
                    .filter(among)
                    .boxed()
                    .min(Comparator.comparingInt(gpu -> linkOrder()
                            * gpus.stream()
                                    .filter(picked -> demand.per() != Request.Per.TASK
                                            || topology.near[picked] == topology.near[gpu])
                                    .map(picked -> topology.link(picked, gpu))
                                    .sum()));
            if (next.isEmpty()) {
                return;
            }
            gpus.set(next.get());
        }
    }

    /** For a job total: all candidates beside the job are taken, and those worst linked to the best pair are dropped. */
    private void keepBestLinked(Request.Demand demand, int count) {
        List<Integer> nearCores = candidates(demand)
                .filter(gpu -> !topology.isBound(gpu) || isNearJobCores(gpu))
                .boxed()
                .toList();
        if (nearCores.size() < count) {
            return;
        }
        List<Integer> kept = new ArrayList<>(nearCores);
        int anchor = kept.stream()
                .min(Comparator.comparingInt(gpu -> -kept.stream()
                        .mapToInt(other -> topology.link(gpu, other))
                        .max()
                        .orElse(0)))
                .orElse(0);
        while (kept.size() > count) {
            kept.remove(kept.stream()
                    .filter(gpu -> gpu != anchor)
                    .min(Comparator.comparingInt(gpu -> topology.link(anchor, gpu)))
                    .orElse(anchor));
        }
        kept.forEach(gpus::set);
    }

    private GresItem takeShares(Request.Demand demand) {
        long[] taken = new long[free.used.length];
        long missing = demand.count();
        List<Integer> order = IntStream.range(0, taken.length)
                .boxed()
                .sorted(Comparator.comparing((Integer gpu) -> FreeGres.freeShares(free, gpu, demand) < demand.count())
                        .thenComparing(gpu -> topology.isBound(gpu) && !isNearJobCores(gpu))
                        .thenComparingLong(gpu -> needs.leastLoadedGpu ? free.used[gpu] : 0))
                .toList();
        for (int gpu : order) {
            taken[gpu] = Math.min(missing, FreeGres.freeShares(free, gpu, demand));
            missing -= taken[gpu];
        }
        List<GresItem.Share> shares = free.node.gpus().stream()
                .map(gpu -> new GresItem.Share(taken[gpu.index()], gpu.sharesTotal()))
                .toList();
        return new GresItem(demand.name(), demand.type(), demand.count(), null, shares);
    }
}
