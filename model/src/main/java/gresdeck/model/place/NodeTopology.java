package gresdeck.model.place;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.CoreList;
import gresdeck.model.config.Device;
import gresdeck.model.config.GresLine;
import gresdeck.model.config.NodeConfig;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a node's GPUs hang together, which only gres.conf or slurmd's own list tells in full. */
final class NodeTopology {
    final int sockets;
    final int coresPerSocket;
    final int threads;
    /** The cores that CoreSpecCount or CpuSpecList keeps from jobs. */
    final BitSet reservedCores = new BitSet();
    /** For each IDX, a bit for each socket that it is near; 0 where it has no affinity. */
    final long[] near;
    /** For each IDX, its links to each other; empty where it has none. */
    final int[][] links;

    final boolean sharesOneGpu;
    final boolean hasLinks;
    final boolean hasAffinity;

    NodeTopology(Node node, @Nullable NodeConfig config, boolean sharesEveryGpu) {
        Capacity size = node.capacity();
        boolean layoutIsKnown = size.sockets() > 0
                && size.sockets() < 64
                && size.coresPerSocket() > 0
                && size.cpus() >= size.sockets() * size.coresPerSocket();
        sockets = layoutIsKnown ? size.sockets() : 1;
        coresPerSocket = layoutIsKnown ? size.coresPerSocket() : Math.max(1, size.cpus());
        threads = Math.max(1, size.cpus() / sockets / coresPerSocket);
        size.reservedCpus().stream().filter(cpu -> cpu < size.cpus()).forEach(cpu -> reservedCores.set(cpu / threads));
        int count = node.gpus().size();
        near = new long[count];
        links = new int[count][0];
        IdxTable table = node.gres().table().orders(count) || config == null
                ? node.gres().table()
                : config.table();
        boolean isDetected =
                table.orders(count) && (config == null || !config.autoDetect().isEmpty());
        List<Device> devices = config == null ? List.of() : config.devices();
        boolean listed = isDetected || (config != null && devices.size() == count);
        for (int index = 0; listed && index < count; index++) {
            String linkList = isDetected
                    ? table.entries().get(index).links()
                    : devices.get(index).line().links();
            List<Integer> cores = isDetected
                    ? CoreList.parse(table.entries().get(index).cores()).cores()
                    : devices.get(index).line().coreNumbers();
            for (int core : cores.isEmpty() || cores.get(cores.size() - 1) >= sockets * coresPerSocket
                    ? List.<Integer>of()
                    : cores) {
                near[index] |= 1L << (core / coresPerSocket);
            }
            links[index] = linkList.matches("-?\\d{1,4}(,-?\\d{1,4})*")
                    ? Stream.of(linkList.split(",")).mapToInt(Integer::parseInt).toArray()
                    : new int[0];
        }
        if (!listed || (!isDetected && config != null && !config.autoDetect().isEmpty())) {
            spreadOverSockets(node);
        }
        hasLinks = Stream.of(links).anyMatch(row -> row.length > 0);
        hasAffinity = IntStream.range(0, count).anyMatch(this::isBound);
        String kind = node.gres().sharing().orElse("");
        List<GresLine> shared = config == null ? List.of() : config.records(kind);
        sharesOneGpu = !sharesEveryGpu
                && (kind.equals("mps")
                        ? shared.isEmpty()
                                || !shared.stream()
                                        .allMatch(line -> line.flags().contains("all_sharing"))
                        : shared.stream().anyMatch(line -> line.flags().contains("one_sharing")));
    }

    /** Slurm shows only which sockets a type is on, and boards usually spread their cards evenly. */
    private void spreadOverSockets(Node node) {
        int index = 0;
        for (GresItem item : node.gres().configured()) {
            for (int i = 0; item.isGpu() && i < item.count() && index < near.length; i++, index++) {
                int socket = item.sockets().isEmpty()
                        ? sockets
                        : item.sockets().get((int) (i * (long) item.sockets().size() / item.count()));
                near[index] = near[index] == 0 && socket < sockets ? 1L << socket : near[index];
            }
        }
    }

    boolean isNear(int gpu, int socket) {
        return (near[gpu] >> socket & 1) != 0;
    }

    /** Near some sockets and not others. */
    boolean isBound(int gpu) {
        return near[gpu] != 0 && Long.bitCount(near[gpu]) < sockets;
    }

    int link(int from, int to) {
        return to < links[from].length ? Math.max(0, links[from][to]) : 0;
    }
}
