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
final class NodeShare {
    private final Room room;
    private final Hardware hardware;
    private final Needs needs;
    private final int[] cores;
    private final BitSet gpus = new BitSet();

    private NodeShare(Room room, Needs needs) {
        this.room = room;
        this.needs = needs;
        hardware = room.hardware;
        cores = new int[hardware.sockets];
    }

    /** Spreads the job's tasks and GPUs over its nodes, then places each node's part. */
    static List<Allocation> allocate(List<Offer> offers, Needs needs) {
        long tasksLeft = needs.tasks;
        long[] gpusLeft =
                needs.demands.stream().mapToLong(Request.Demand::count).toArray();
        List<Allocation> allocations = new ArrayList<>();
        Map<String, Integer> tasksOn = new HashMap<>();
        for (Offer offer : offers.stream()
                .sorted(Comparator.comparingLong(one -> one.room().node.weight()))
                .toList()) {
            int tasks = needs.tasks == 0
                    ? needs.leastTasksPerNode()
                    : (int) Math.max(1, Math.min(offer.tasks(), tasksLeft - (offers.size() - tasksOn.size() - 1)));
            tasksOn.put(offer.room().node.name(), tasks);
            tasksLeft -= tasks;
        }

        for (Offer offer : offers) {
            int later = offers.size() - allocations.size() - 1;
            int tasks = tasksOn.getOrDefault(offer.room().node.name(), 1);
            long[] counts = offer.gpus().clone();
            for (int i = 0; i < counts.length; i++) {
                Request.Demand demand = needs.demands.get(i);
                counts[i] = demand.per() == Request.Per.TASK
                        ? demand.count() * tasks
                        : demand.per() == Request.Per.JOB
                                ? Math.max(
                                        counts.length > 1 ? 0 : 1,
                                        Math.min(counts[i], gpusLeft[i] - (counts.length > 1 ? 0 : later)))
                                : counts[i];

                gpusLeft[i] -= counts[i];
            }
            allocations.add(new NodeShare(offer.room(), needs).place(tasks, counts));
        }
        return allocations;
    }

    private Allocation place(int tasks, long[] counts) {
        long gpuCount = IntStream.range(0, counts.length)
                .filter(i -> needs.demands.get(i).isGpu())
                .mapToLong(i -> counts[i])
                .sum();
        long cpus = needs.exclusive
                ? room.allCpus()
                : Math.max(
                        Math.max(needs.request.minCpus, (long) tasks * needs.cpusPerTask), gpuCount * needs.cpusPerGpu);
        takeCores((int) ((cpus + hardware.threads - 1) / hardware.threads), wantedSockets(counts), tasks);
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
                        gpu -> Optional.ofNullable(room.node.gpus().get(gpu).type()), LinkedHashMap::new, toList()))
                .forEach((type, indices) ->
                        gres.add(new GresItem("gpu", type.orElse(null), indices.size(), indices, List.of())));
        List<Integer> cpuIds = cpuIds();
        return new Allocation(
                room.node.name(),
                Ranges.fold(cpuIds),
                Math.min(room.freeMiB(), Offer.memory(room, needs, cpuIds.size(), gpus.cardinality())),
                gres);
    }

    private void takeAllGpus() {
        IntStream.range(0, room.used.length).filter(gpu -> room.used[gpu] == 0).forEach(gpus::set);
    }

    private IntStream candidates(Request.Demand demand) {
        return IntStream.range(0, room.used.length)
                .filter(gpu -> !gpus.get(gpu)
                        && (demand.isShared()
                                ? Devices.freeShares(room, gpu, demand) >= demand.count()
                                : Devices.isCandidate(room, gpu, demand)));
    }

    private List<Integer> wantedSockets(long[] counts) {
        long wanted = Devices.wantedSockets(room, needs, counts);
        return IntStream.range(0, hardware.sockets)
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
                if (missing > 0 && cores[socket] < room.freeCores[socket]) {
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
                    .filter(i -> cores[i] < room.freeCores[i])
                    .boxed()
                    .min(Comparator.comparing((Integer i) -> !wanted.isEmpty() && !wanted.contains(i))
                            .thenComparing(i -> room.freeCores[i] - cores[i] < size))
                    .orElseThrow();
            int taken = Math.min(size, room.freeCores[socket] - cores[socket]);
            cores[socket] += taken;
            missing -= taken;
            next = socket + 1;
        }
    }

    private List<Integer> cpuIds() {
        List<Integer> ids = new ArrayList<>();
        for (int socket = 0; socket < cores.length; socket++) {
            for (int i = 0, core = socket * hardware.coresPerSocket - 1; i < cores[socket]; i++) {
                core = room.usedCores.nextClearBit(core + 1);
                IntStream.range(core * hardware.threads, (core + 1) * hardware.threads)
                        .forEach(ids::add);
            }
        }
        return ids;
    }

    private boolean isBesideJob(int gpu) {
        return IntStream.range(0, cores.length).anyMatch(socket -> cores[socket] > 0 && hardware.isNear(gpu, socket));
    }

    private void takeGpus(Request.Demand demand, int count) {
        int goal = gpus.cardinality() + count;
        int allCores = IntStream.of(cores).sum();
        if (demand.per() == Request.Per.JOB && hardware.hasLinks) {
            keepBestLinked(demand, count);
        }
        for (int socket = 0; socket < cores.length; socket++) {
            int here = socket;
            int share = cores[socket] == 0
                    ? 0
                    : switch (demand.per()) {
                        case SOCKET -> (int) demand.count();
                        case TASK -> (count * cores[socket] + allCores - 1) / allCores;
                        case JOB -> count;
                        case NODE ->
                            needs.version.atLeast(24, 5) ? (count * cores[socket] + allCores - 1) / allCores : 1;
                    };
            pick(
                    demand,
                    Math.min(goal, gpus.cardinality() + share),
                    gpu -> hardware.isBound(gpu) && hardware.isNear(gpu, here));
        }
        pick(demand, goal, gpu -> !hardware.isBound(gpu));
        pick(demand, goal, this::isBesideJob);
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
                                            || hardware.near[picked] == hardware.near[gpu])
                                    .map(picked -> hardware.link(picked, gpu))
                                    .sum()));
            if (next.isEmpty()) {
                return;
            }
            gpus.set(next.get());
        }
    }

    /** For a job total: all candidates beside the job are taken, and those worst linked to the best pair are dropped. */
    private void keepBestLinked(Request.Demand demand, int count) {
        List<Integer> beside = candidates(demand)
                .filter(gpu -> !hardware.isBound(gpu) || isBesideJob(gpu))
                .boxed()
                .toList();
        List<Integer> kept = new ArrayList<>(
                beside.size() >= count ? beside : candidates(demand).boxed().toList());
        int anchor = kept.stream()
                .min(Comparator.comparingInt(gpu -> -kept.stream()
                        .mapToInt(other -> hardware.link(gpu, other))
                        .max()
                        .orElse(0)))
                .orElse(0);
        while (kept.size() > count) {
            kept.remove(kept.stream()
                    .filter(gpu -> gpu != anchor)
                    .min(Comparator.comparingInt(gpu -> hardware.link(anchor, gpu)))
                    .orElse(anchor));
        }
        kept.forEach(gpus::set);
    }

    private GresItem takeShares(Request.Demand demand) {
        long[] taken = new long[room.used.length];
        long missing = demand.count();
        List<Integer> order = IntStream.range(0, taken.length)
                .boxed()
                .sorted(Comparator.comparing((Integer gpu) -> Devices.freeShares(room, gpu, demand) < demand.count())
                        .thenComparing(gpu -> hardware.isBound(gpu) && !isBesideJob(gpu))
                        .thenComparingLong(gpu -> needs.leastLoadedGpu ? room.used[gpu] : 0))
                .toList();
        for (int gpu : order) {
            taken[gpu] = Math.min(missing, Devices.freeShares(room, gpu, demand));
            missing -= taken[gpu];
        }
        return new GresItem(
                demand.name(),
                demand.type(),
                demand.count(),
                null,
                IntStream.range(0, taken.length)
                        .mapToObj(gpu -> new GresItem.Share(
                                taken[gpu], room.node.gpus().get(gpu).sharesTotal()))
                        .toList());
    }
}
