package gresdeck.model.change.gpu;

import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.setting.GpuGoal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The part of a GPU plan that concerns MPS daemons. */
record MpsPlanner(GpuPlanner planner) {
    void add(Node node, NodeScan scan, List<ResolvedGpu> resolvedGpus, GpuGoal.Mps goal) {
        if (goal.verb() == GpuGoal.Mps.Verb.SET || goal.verb() == GpuGoal.Mps.Verb.STOP) {
            changeRunning(node, scan, resolvedGpus, goal);
        } else if (!goal.perNode()) {
            resolvedGpus.forEach(gpu -> start(node, scan, List.of(gpu), goal));
        } else if (!resolvedGpus.isEmpty()) {
            start(node, scan, resolvedGpus, goal);
        }
    }

    /** Changes or stops the daemons that serve these GPUs. */
    private void changeRunning(Node node, NodeScan scan, List<ResolvedGpu> resolvedGpus, GpuGoal.Mps goal) {
        List<Integer> chosen = resolvedGpus.stream().map(ResolvedGpu::index).toList();
        if (goal.verb() == GpuGoal.Mps.Verb.SET) {
            List<Integer> without = resolvedGpus.stream()
                    .filter(gpu -> scan.daemonOf(gpu).isEmpty())
                    .map(ResolvedGpu::index)
                    .toList();
            if (!without.isEmpty()) {
                (without.size() == resolvedGpus.size() ? planner.refused : planner.warnings)
                        .add(node.name(), without, "no MPS daemon runs there. Start one first.");
            }
        } else {
            // Remove the saved MPS setting even if a reboot has already ended the daemon.
            planner.wanted.orders().stream()
                    .filter(order -> order.node().equals(node.name())
                            && order.goal() instanceof GpuGoal.Mps
                            && chosen.containsAll(order.gpus())
                            && order.gpus().stream()
                                    .allMatch(index ->
                                            scan.daemonOf(scan.gpu(index)).isEmpty()))
                    .forEach(order ->
                            planner.stops.add(new SetMps(node.name(), order.gpus(), order.uuids(), null, null, false)));
        }
        for (MpsDaemon daemon : resolvedGpus.stream()
                .flatMap(gpu -> scan.daemonOf(gpu).stream())
                .distinct()
                .toList()) {
            if (!chosen.containsAll(scan.gpusOf(daemon))) {
                planner.refused.add(
                        node.name(), scan.gpusOf(daemon), "one MPS daemon serves all of these, so choose all of them.");
            } else {
                change(
                        node,
                        scan,
                        daemon,
                        goal.verb() == GpuGoal.Mps.Verb.STOP
                                ? null
                                : daemon.settings().with(goal.settings()));
            }
        }
    }

    private void start(Node node, NodeScan scan, List<ResolvedGpu> resolvedGpus, GpuGoal.Mps goal) {
        List<Integer> gpus = resolvedGpus.stream().map(ResolvedGpu::index).toList();
        List<MpsDaemon> there = resolvedGpus.stream()
                .flatMap(gpu -> scan.daemonOf(gpu).stream())
                .distinct()
                .toList();
        MpsSettings settings =
                goal.verb() == GpuGoal.Mps.Verb.EXACT ? goal.settings() : withFolders(goal, resolvedGpus.get(0));
        if (there.size() == 1 && scan.gpusOf(there.get(0)).equals(gpus)) {
            MpsSettings asked = new MpsSettings(
                    goal.settings().threads(),
                    goal.settings().memory(),
                    goal.settings().multiUser(),
                    goal.settings().pipeFolder().isEmpty() ? "" : settings.pipeFolder(),
                    goal.settings().logFolder().isEmpty() ? "" : settings.logFolder());
            change(
                    node,
                    scan,
                    there.get(0),
                    goal.verb() == GpuGoal.Mps.Verb.EXACT
                            ? settings
                            : there.get(0).settings().with(asked));
        } else if (there.stream().anyMatch(daemon -> !isStopped(node, daemon))) {
            planner.refused.add(
                    node.name(), gpus, "MPS runs there already, split differently among the GPUs. Stop it first.");
        } else if (scan.daemons().stream()
                .anyMatch(daemon ->
                        daemon.settings().pipeFolder().equals(settings.pipeFolder()) && !isStopped(node, daemon))) {
            planner.refused.add(
                    node.name(),
                    gpus,
                    "another daemon has the pipe directory " + settings.pipeFolder() + ". Name another one.");
        } else if (planner.mayTouch(node, scan, resolvedGpus, 0)) {
            checkSettings(node, resolvedGpus, settings);
            if (goal.verb() == GpuGoal.Mps.Verb.START
                    && node.gres().configured().stream()
                            .noneMatch(item -> item.name().equals("mps"))) {
                planner.plan.effect(
                        "This only starts a daemon: Slurm still refuses --gres=mps there. To have it hand out shares, use Share GPUs, or 'gresdeck share NODES mps'.");
            }
            planner.steps.add(new SetMps(
                    node.name(),
                    gpus,
                    resolvedGpus.stream().map(ResolvedGpu::uuid).toList(),
                    null,
                    settings,
                    false));
            planner.plan.effect(
                    settings.pipeFolder().equals(MpsSettings.NVIDIA_PIPE) && !jobsHavePrivateTmp()
                            ? "Clients find a daemon in " + MpsSettings.NVIDIA_PIPE + " by themselves."
                            : "A client uses MPS only if its CUDA_MPS_PIPE_DIRECTORY names the daemon's. The"
                                    + " generated job scripts set that.");
        }
    }

    private boolean isStopped(Node node, MpsDaemon daemon) {
        return planner.stops.stream()
                .anyMatch(step -> step instanceof SetMps stop
                        && stop.node().equals(node.name())
                        && daemon.settings().equals(stop.before()));
    }

    /** With a daemon for each GPU, each gets a folder of its own below the one that was named. */
    private MpsSettings withFolders(GpuGoal.Mps goal, ResolvedGpu first) {
        String forNode = jobsHavePrivateTmp() ? MpsSettings.PIPES + "/node" : MpsSettings.NVIDIA_PIPE;
        MpsSettings base = new MpsSettings(
                        100, "", false, goal.perNode() ? forNode : MpsSettings.PIPES, MpsSettings.LOGS)
                .with(goal.settings());
        String own = goal.perNode() ? "" : "/" + first.uuid();
        return new MpsSettings(
                base.threads(), base.memory(), base.multiUser(), base.pipeFolder() + own, base.logFolder() + own);
    }

    private boolean jobsHavePrivateTmp() {
        return (planner.cluster.config().get("JobContainerType")
                        + planner.cluster.config().get("NamespaceType"))
                .matches(".*(tmpfs|linux).*");
    }

    private void checkSettings(Node node, List<ResolvedGpu> resolvedGpus, MpsSettings settings) {
        if (jobsHavePrivateTmp() && settings.pipeFolder().matches("/(tmp|dev/shm|var/tmp)/.*")) {
            planner.plan.warn(
                    ConcernKind.CARD,
                    "Jobs here get a /tmp of their own (job_container), so they may not see " + settings.pipeFolder()
                            + ", and would then run without MPS. Name a pipe directory in /run.");
        } else if (jobsHavePrivateTmp() && settings.pipeFolder().equals(MpsSettings.PIPES + "/node")) {
            planner.plan.warn(
                    ConcernKind.CARD,
                    "Jobs here get a /tmp of their own (job_container), so the pipe directory is "
                            + settings.pipeFolder() + ". Jobs must set CUDA_MPS_PIPE_DIRECTORY to it.");
        }
        for (ResolvedGpu gpu : resolvedGpus) {
            List<Integer> index = List.of(gpu.index());
            if (settings.memoryMiB() > gpu.metric(Metric.MEMORY_TOTAL).orElse(Double.MAX_VALUE)) {
                planner.refused.add(
                        node.name(),
                        index,
                        "the limit " + settings.memory() + " is more than the card's " + gpu.text(Metric.MEMORY_TOTAL)
                                + ".");
            }
            if (gpu.mode().equals(Optional.of(ComputeMode.PROHIBITED))) {
                planner.warnings.add(node.name(), index, "the card is Prohibited, so no MPS server can start on it.");
            }
        }
        if (settings.pipeFolder().length() > 88) {
            planner.refused.add(
                    node.name(), List.of(), "the pipe directory's path is too long for a socket. Name a shorter one.");
        }
        if (settings.multiUser()) {
            planner.plan.warn(
                    ConcernKind.CARD, "In multi-user mode, one user's fatal fault can bring down the others' clients.");
        }
    }

    private void change(Node node, NodeScan scan, MpsDaemon daemon, @Nullable MpsSettings after) {
        List<ResolvedGpu> resolvedGpus =
                scan.gpusOf(daemon).stream().map(scan::gpu).toList();
        boolean quits = after == null || daemon.settings().needsRestartToBecome(after);
        SetMps step = new SetMps(
                node.name(),
                scan.gpusOf(daemon),
                resolvedGpus.stream().map(ResolvedGpu::uuid).toList(),
                daemon.settings(),
                after,
                quits && daemon.clients() > 0);
        if (!daemon.answers()) {
            planner.fail(step.order(), step.gpus(), "Its MPS daemon does not answer.");
        } else if (after != null && !quits && after.sameAs(daemon.settings())) {
            planner.saveAsWanted(new SetMps(step.node(), step.gpus(), step.uuids(), after, after, false));
        } else if (planner.mayTouch(node, scan, resolvedGpus, daemon.clients())) {
            (after == null ? planner.stops : planner.steps).add(step);
            if (after != null) {
                checkSettings(node, resolvedGpus, after);
            }
            if (!quits && daemon.servers() > 0) {
                planner.warnings.add(
                        node.name(),
                        step.gpus(),
                        "an MPS server is running, and it keeps its old limits, for new clients too. The"
                                + " new ones hold from the next server: stop and start MPS to get there.");
            }
            if (quits && after != null) {
                planner.warnings.add(
                        node.name(), step.gpus(), "the daemon has no command for this change, so it is restarted.");
            }
        }
    }
}
