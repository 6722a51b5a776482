package gresdeck.app.cli;

import com.fasterxml.jackson.annotation.JsonInclude;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Obstacle;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code map --json} prints. */
record MapJson(
        List<NodeJson> nodes,
        String readAt,
        List<String> notes,
        List<PartitionJson> partitions,
        List<ReservationJson> reservations) {
    record NodeJson(
            String name,
            List<String> state,
            @Nullable String reason,
            List<String> features,
            List<GpuJson> gpus,
            List<String> partitions,
            @Nullable RebootJson reboot) {}

    record GpuJson(
            int index,
            @Nullable String type,
            String use,
            List<JobJson> jobs,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long sharesTotal,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String doubt,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            ObstacleJson obstacle) {}

    record JobJson(
            String id,
            String user,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long shares) {}

    record ObstacleJson(String kind, String detail) {}

    record RebootJson(String stage, String then) {}

    record ReservationJson(
            String name,
            List<String> nodes,
            boolean maintenance,
            @Nullable String start,
            @Nullable String end) {}

    record PartitionJson(String name, String state) {}

    static MapJson of(Cluster cluster, List<Node> nodes) {
        return new MapJson(
                nodes.stream().map(MapJson::node).toList(),
                cluster.readAt().truncatedTo(ChronoUnit.SECONDS).toString(),
                cluster.notes(),
                cluster.context().partitions().stream()
                        .map(partition -> new PartitionJson(partition.name(), partition.setting("State")))
                        .toList(),
                cluster.context().currentReservations().stream()
                        .map(one -> new ReservationJson(
                                one.name(), one.nodes(), one.isMaintenance(), time(one.start()), time(one.end())))
                        .toList());
    }

    private static NodeJson node(Node node) {
        NodeState state = node.state();
        return new NodeJson(
                node.name(),
                state.words(),
                node.reason() == null ? null : node.reason().text(),
                node.features(),
                node.gpus().stream().map(MapJson::gpu).toList(),
                node.partitions(),
                state.hasReboot()
                        ? new RebootJson(state.isRebooting() ? "issued" : "pending", state.afterReboot())
                        : null);
    }

    private static GpuJson gpu(Gpu gpu) {
        Obstacle obstacle = gpu.obstacle();
        return new GpuJson(
                gpu.index(),
                gpu.type(),
                gpu.use().word(),
                gpu.holders().stream()
                        .map(holder -> new JobJson(
                                Long.toString(holder.job().id()),
                                holder.job().user(),
                                holder.shares() == 0 ? null : holder.shares()))
                        .toList(),
                gpu.sharesTotal() == 0 ? null : gpu.sharesTotal(),
                gpu.doubt(),
                obstacle == null ? null : new ObstacleJson(obstacle.kind().id(), obstacle.detail()));
    }

    private static @Nullable String time(@Nullable Instant time) {
        return time == null ? null : time.toString();
    }
}
