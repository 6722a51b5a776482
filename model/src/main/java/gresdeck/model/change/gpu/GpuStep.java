package gresdeck.model.change.gpu;

import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.gpu.CardUsers;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Step;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A step on some GPUs of one node. */
interface GpuStep extends Step {
    /** The order that leads to the state after the step. */
    GpuOrder order();

    /** The order that leads back to the state before it. */
    GpuOrder orderBefore();

    /** What it does, without naming the GPUs. */
    String action();

    List<Command> commands(GpuTools tools);

    /** False if someone else has set the GPU to a third value. */
    boolean isBeforeOrAfter(NodeScan scan, ResolvedGpu gpu);

    @Override
    default String summary() {
        return GpusByText.places(Map.of(order().node(), order().gpus())) + ": " + action();
    }

    @Override
    default Optional<OnNode> onNode() {
        return Optional.of(new OnNode(order().node(), order().gpus(), action()));
    }

    @Override
    default Optional<GpuOrder> wanted() {
        return Optional.of(order());
    }

    /** Only MPS commands run under timeout(1), which exits with 124. */
    @Override
    default List<Operation> operations(Operations cluster) {
        String node = order().node();
        return commands(cluster.toolsOn(node)).stream()
                .map(command -> cluster.onNode(
                        node,
                        command.asRoot().within(Duration.ofSeconds(45)),
                        Map.of(
                                124,
                                "The MPS daemon did not finish within 15 s. After a quit, it ends"
                                        + " once its clients have.")))
                .toList();
    }

    /** A card is left alone if a job has started on it since the plan was made. */
    @Override
    default Recheck recheck(LastCheck now) {
        List<String> newJobs = new ArrayList<>();
        now.scan(order().node()).filter(scan -> !order().equals(orderBefore())).ifPresent(scan -> {
            newJobs.addAll(jobsOn(scan, now.cluster()));
            now.earlier().ifPresent(earlier -> newJobs.removeAll(jobsOn(scan, earlier)));
        });
        return newJobs.isEmpty()
                ? Recheck.of(this)
                : Recheck.unless(
                        Optional.of("It is in use now by " + Words.some(newJobs, 6) + ", so it is left alone."), this);
    }

    private List<String> jobsOn(NodeScan scan, Cluster cluster) {
        return cluster.node(scan.node()).stream()
                .flatMap(node -> order().gpus().stream()
                        .flatMap(index -> order().goal() instanceof GpuGoal.Mps
                                ? Stream.of(index)
                                : scan.onSameCard(scan.gpu(index)).stream().map(ResolvedGpu::index))
                        .flatMap(index -> CardUsers.jobs(cluster.config(), node, scan, index).stream()))
                .distinct()
                .toList();
    }
}
