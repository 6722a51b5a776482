package gresdeck.model.plan;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardUsers;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuGoal;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.GpuProcess;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Slot;
import gresdeck.model.gpu.WantedSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plans compute modes and MPS from what the nodes show now. A node that cannot be read fails alone. */
public final class GpuPlanner {
    static final String WAY_THROUGH = "Wait, leave those GPUs out, or override.";

    private final PlanBuilder plan;
    private final Cluster cluster;
    private final Wish.SetGpus.Busy busy;
    private final WantedSettings wanted;
    private final List<Step> stops = new ArrayList<>();
    private final List<Step> steps = new ArrayList<>();
    private final GpusByText occupied = new GpusByText();
    private final GpusByText warnings = new GpusByText();
    private final GpusByText inapplicable = new GpusByText();
    private final GpusByText refused = new GpusByText();
    private boolean anyApplies;

    GpuPlanner(PlanBuilder plan, Cluster cluster, Wish.SetGpus.Busy busy, WantedSettings wanted) {
        this.plan = plan;
        this.cluster = cluster;
        this.busy = busy;
        this.wanted = wanted;
    }

    public static Plan plan(
            Cluster cluster,
            Wish.SetGpus wish,
            Function<List<Node>, Map<String, NodeScan>> scanner,
            WantedSettings wanted) {
        PlanBuilder plan = new PlanBuilder(wish.title());
        new GpuPlanner(plan, cluster, wish.busy(), wanted).add(wish.orders(), scanner, (order, scan) -> true);
        return plan.build();
    }

    /** An order that fails the test is passed over. */
    void add(
            List<GpuOrder> orders,
            Function<List<Node>, Map<String, NodeScan>> scanner,
            BiPredicate<GpuOrder, NodeScan> stillFits) {
        List<Node> nodes = cluster.require(orders.stream().map(GpuOrder::node).toList());
        orders.stream().filter(order -> order.uuids().isEmpty()).forEach(this::requireGpus);
        Map<String, NodeScan> scans = scanner.apply(nodes.stream()
                .filter(node -> node.isAwake() && !node.gpus().isEmpty())
                .toList());
        for (GpuOrder order : orders) {
            Node node = cluster.node(order.node()).orElseThrow();
            NodeScan scan = scans.get(node.name());
            List<Integer> all = node.gpus().stream().map(Gpu::index).toList();
            if (scan == null) {
                inapplicable.add(node.name(), all, all.isEmpty() ? "no GPUs." : "down or powered down, so left alone.");
            } else if (!scan.problem().isEmpty()) {
                fail(order, order.gpus().isEmpty() ? all : order.gpus(), scan.problem());
            } else if (!stillFits.test(order, scan)) {
                inapplicable.add(node.name(), order.gpus(), "changed since. Left alone.");
            } else {
                onNode(node, scan, order, order.gpus().isEmpty() ? all : order.gpusIn(scan));
            }
        }
        refused.sentences().forEach(plan::block);
        occupied.sentences().forEach(sentence -> {
            switch (busy) {
                case BLOCK -> plan.block(sentence + " " + WAY_THROUGH);
                case SKIP -> plan.warn(sentence + " Left out.");
                case OVERRIDE ->
                    plan.warn(
                            sentence
                                    + " Overridden: that work may fail, and what the job scripts have set for a job goes back when it ends.");
            }
        });
        inapplicable.sentences().forEach(anyApplies ? plan::warn : plan::block);
        warnings.sentences().forEach(plan::warn);
        plan.stage("Stop MPS", stops);
        plan.stage("Set GPUs", steps);
    }

    private void requireGpus(GpuOrder order) {
        int count = cluster.node(order.node()).orElseThrow().gpus().size();
        order.gpus().stream().filter(index -> index >= count).findFirst().ifPresent(index -> {
            throw new BadInputException(
                    order.node() + " has no IDX " + index + ": it has " + Words.count(count, "GPU") + ".");
        });
    }

    private void fail(GpuOrder order, List<Integer> gpus, String cause) {
        anyApplies = true;
        steps.add(new Step.Unreached(new GpuOrder(order.node(), gpus, order.uuids(), order.goal()), cause));
        warnings.add(order.node(), gpus, "cannot be set, and will be reported as failed. " + cause);
    }

    private void onNode(Node node, NodeScan scan, GpuOrder order, List<Integer> gpus) {
        List<Slot> usable = new ArrayList<>();
        for (Slot slot : gpus.stream().map(scan::slot).toList()) {
            Card card = slot.card();
            List<Integer> index = List.of(slot.index());
            if (card == null ? slot.file().contains("renderD") : !slot.isNvidia()) {
                inapplicable.add(
                        node.name(), index, "AMD cards have neither compute modes nor MPS. Share them with shards.");
            } else if (order.isAboutMode()
                    && (slot.file().contains("nvidia-cap") || (card != null && card.migEnabled()))) {
                inapplicable.add(node.name(), index, "a compute mode cannot be set on a card in MIG mode.");
            } else if (card == null || slot.uuid().isEmpty()) {
                fail(order, index, card == null ? slot.problem() : "Its UUID is not known.");
            } else {
                usable.add(slot);
            }
        }
        anyApplies |= !usable.isEmpty();
        if (order.isAboutMode()) {
            usable.forEach(slot -> mode(node, scan, slot, order.goal().mode()));
        } else if (order.goal().kind() == GpuGoal.Kind.MPS_SET || order.goal().kind() == GpuGoal.Kind.MPS_STOP) {
            running(node, scan, usable, order.goal());
        } else if (order.goal().perNode()) {
            if (!usable.isEmpty()) {
                start(node, scan, usable, order.goal());
            }
        } else {
            usable.forEach(slot -> start(node, scan, List.of(slot), order.goal()));
        }
    }

    private void mode(Node node, NodeScan scan, Slot slot, ComputeMode mode) {
        List<Integer> index = List.of(slot.index());
        if (slot.mode().isEmpty()) {
            inapplicable.add(node.name(), index, "the card does not report a compute mode.");
            return;
        }
        Step.SetComputeMode step = new Step.SetComputeMode(
                node.name(), slot.index(), slot.uuid(), slot.mode().get(), mode);
        if (step.before() == mode) {
            if (mode != ComputeMode.DEFAULT
                    || wanted.orders().stream()
                            .anyMatch(order ->
                                    order.isAboutMode() && order.uuids().contains(slot.uuid()))) {
                note(step);
            }
        } else if (mode != ComputeMode.DEFAULT && requireNonNull(slot.card()).persistenceOff()) {
            refused.add(
                    node.name(),
                    index,
                    "persistence mode is off, so the card would forget the mode as soon as nvidia-smi exits. Start nvidia-persistenced there, or run 'nvidia-smi -pm 1'.");
        } else if (mayTouch(node, scan, List.of(slot), 0)) {
            steps.add(step);
            if (mode == ComputeMode.PROHIBITED && node.state().takesJobs()) {
                warnings.add(
                        node.name(),
                        index,
                        "Slurm does not know about Prohibited, and will go on giving the card to jobs, which then fail. Drain the node too.");
            }
            if (mode == ComputeMode.EXCLUSIVE_PROCESS && node.gres().sharing().equals(Optional.of("shard"))) {
                warnings.add(
                        node.name(),
                        index,
                        "Exclusive Process breaks shards: only the first job on the card can use it.");
            }
        }
    }

    /** A setting that holds already still becomes the wanted one. */
    private void note(Step.OnGpus step) {
        if (!wanted.orders().contains(step.order(false))) {
            steps.add(step);
        }
    }

    private boolean mayTouch(Node node, NodeScan scan, List<Slot> slots, int mpsClients) {
        boolean free = true;
        for (Slot slot : slots) {
            List<String> users = new ArrayList<>(CardUsers.jobs(cluster.config(), node, scan, slot.index()));
            if (users.isEmpty()) {
                slot.processes().stream()
                        .filter(GpuProcess::isWork)
                        .map(GpuProcess::describe)
                        .forEach(users::add);
            }
            if (users.isEmpty() && mpsClients > 0) {
                users.add("MPS clients");
            }
            if (!users.isEmpty()) {
                occupied.add(node.name(), List.of(slot.index()), "in use by " + Words.some(users, 6) + ".");
            }
            if (users.isEmpty()
                    && CardUsers.numbersAreUncertain(cluster.config(), scan)
                    && !Occupancy.ofGpus(cluster, List.of(node.name())).isEmpty()) {
                warnings.add(
                        node.name(),
                        List.of(slot.index()),
                        "the node has unlike cards and devices are not constrained, so a job that holds another card may still open this one.");
            }
            free &= users.isEmpty();
        }
        return free || busy != Wish.SetGpus.Busy.SKIP;
    }

    private void running(Node node, NodeScan scan, List<Slot> slots, GpuGoal goal) {
        List<Integer> chosen = slots.stream().map(Slot::index).toList();
        if (goal.kind() == GpuGoal.Kind.MPS_SET) {
            List<Integer> without = slots.stream()
                    .filter(slot -> scan.daemonOf(slot).isEmpty())
                    .map(Slot::index)
                    .toList();
            if (!without.isEmpty()) {
                (without.size() == slots.size() ? refused : warnings)
                        .add(node.name(), without, "no MPS daemon runs there. Start one first.");
            }
        } else {
            // A daemon that a reboot has taken is still wanted until it is stopped.
            wanted.orders().stream()
                    .filter(order -> order.node().equals(node.name())
                            && !order.isAboutMode()
                            && chosen.containsAll(order.gpus())
                            && order.gpus().stream()
                                    .allMatch(index ->
                                            scan.daemonOf(scan.slot(index)).isEmpty()))
                    .forEach(order ->
                            stops.add(new Step.SetMps(node.name(), order.gpus(), order.uuids(), null, null, false)));
        }
        for (MpsDaemon daemon : slots.stream()
                .flatMap(slot -> scan.daemonOf(slot).stream())
                .distinct()
                .toList()) {
            if (!chosen.containsAll(scan.gpusOf(daemon))) {
                refused.add(
                        node.name(), scan.gpusOf(daemon), "one MPS daemon serves all of these, so choose all of them.");
            } else {
                change(
                        node,
                        scan,
                        daemon,
                        goal.kind() == GpuGoal.Kind.MPS_STOP
                                ? null
                                : daemon.settings().with(goal.mps()));
            }
        }
    }

    private void start(Node node, NodeScan scan, List<Slot> slots, GpuGoal goal) {
        List<Integer> gpus = slots.stream().map(Slot::index).toList();
        List<MpsDaemon> there = slots.stream()
                .flatMap(slot -> scan.daemonOf(slot).stream())
                .distinct()
                .toList();
        MpsSettings settings = goal.kind() == GpuGoal.Kind.MPS_EXACT ? goal.mps() : placed(goal, slots.get(0));
        if (there.size() == 1 && scan.gpusOf(there.get(0)).equals(gpus)) {
            MpsSettings asked = new MpsSettings(
                    goal.mps().threads(),
                    goal.mps().memory(),
                    goal.mps().multiUser(),
                    goal.mps().pipeFolder().isEmpty() ? "" : settings.pipeFolder(),
                    goal.mps().logFolder().isEmpty() ? "" : settings.logFolder());
            change(
                    node,
                    scan,
                    there.get(0),
                    goal.kind() == GpuGoal.Kind.MPS_EXACT
                            ? settings
                            : there.get(0).settings().with(asked));
        } else if (there.stream().anyMatch(daemon -> !isStopped(node, daemon))) {
            refused.add(node.name(), gpus, "MPS runs there already, split differently among the GPUs. Stop it first.");
        } else if (scan.daemons().stream()
                .anyMatch(daemon ->
                        daemon.settings().pipeFolder().equals(settings.pipeFolder()) && !isStopped(node, daemon))) {
            refused.add(
                    node.name(),
                    gpus,
                    "another daemon has the pipe directory " + settings.pipeFolder() + ". Name another one.");
        } else if (mayTouch(node, scan, slots, 0)) {
            checkFit(node, slots, settings);
            steps.add(new Step.SetMps(
                    node.name(), gpus, slots.stream().map(Slot::uuid).toList(), null, settings, false));
            plan.effect(
                    settings.pipeFolder().equals(MpsSettings.NVIDIA_PIPE) && !jobsHavePrivateTmp()
                            ? "Clients find a daemon in " + MpsSettings.NVIDIA_PIPE + " by themselves."
                            : "A client uses MPS only if its CUDA_MPS_PIPE_DIRECTORY names the daemon's. The generated job scripts set that.");
        }
    }

    private boolean isStopped(Node node, MpsDaemon daemon) {
        return stops.stream()
                .anyMatch(step -> step instanceof Step.SetMps stop
                        && stop.node().equals(node.name())
                        && daemon.settings().equals(stop.before()));
    }

    /** With a daemon for each GPU, each gets a folder of its own below the one that was named. */
    private MpsSettings placed(GpuGoal goal, Slot first) {
        String forNode = jobsHavePrivateTmp() ? MpsSettings.PIPES + "/node" : MpsSettings.NVIDIA_PIPE;
        MpsSettings base = new MpsSettings(
                        100, "", false, goal.perNode() ? forNode : MpsSettings.PIPES, MpsSettings.LOGS)
                .with(goal.mps());
        String own = goal.perNode() ? "" : "/" + first.uuid();
        return new MpsSettings(
                base.threads(), base.memory(), base.multiUser(), base.pipeFolder() + own, base.logFolder() + own);
    }

    private boolean jobsHavePrivateTmp() {
        return (cluster.config().get("JobContainerType") + cluster.config().get("NamespaceType"))
                .matches(".*(tmpfs|linux).*");
    }

    private void checkFit(Node node, List<Slot> slots, MpsSettings settings) {
        if (jobsHavePrivateTmp() && settings.pipeFolder().matches("/(tmp|dev/shm|var/tmp)/.*")) {
            plan.warn("Jobs here get a /tmp of their own (job_container), so they may not see " + settings.pipeFolder()
                    + ", and would then run without MPS. Name a pipe directory in /run.");
        } else if (jobsHavePrivateTmp() && settings.pipeFolder().equals(MpsSettings.PIPES + "/node")) {
            plan.warn("Jobs here get a /tmp of their own (job_container), so the pipe directory is "
                    + settings.pipeFolder() + ". Jobs must set CUDA_MPS_PIPE_DIRECTORY to it.");
        }
        for (Slot slot : slots) {
            List<Integer> index = List.of(slot.index());
            if (settings.memoryMiB() > slot.metric(Metric.MEMORY_TOTAL).orElse(Double.MAX_VALUE)) {
                refused.add(
                        node.name(),
                        index,
                        "the limit " + settings.memory() + " is more than the card's " + slot.text(Metric.MEMORY_TOTAL)
                                + ".");
            }
            if (slot.mode().equals(Optional.of(ComputeMode.PROHIBITED))) {
                warnings.add(node.name(), index, "the card is Prohibited, so no MPS server can start on it.");
            }
        }
        if (settings.pipeFolder().length() > 88) {
            refused.add(
                    node.name(), List.of(), "the pipe directory's path is too long for a socket. Name a shorter one.");
        }
        if (settings.multiUser()) {
            plan.warn("In multi-user mode, one user's fatal fault can bring down the others' clients.");
        }
    }

    private void change(Node node, NodeScan scan, MpsDaemon daemon, @Nullable MpsSettings after) {
        List<Slot> slots = scan.gpusOf(daemon).stream().map(scan::slot).toList();
        boolean quits = after == null || daemon.settings().needsRestartToBecome(after);
        Step.SetMps step = new Step.SetMps(
                node.name(),
                scan.gpusOf(daemon),
                slots.stream().map(Slot::uuid).toList(),
                daemon.settings(),
                after,
                quits && daemon.clients() > 0);
        if (!daemon.answers()) {
            fail(step.order(false), step.gpus(), "Its MPS daemon does not answer.");
        } else if (after != null && !quits && after.sameAs(daemon.settings())) {
            note(new Step.SetMps(step.node(), step.gpus(), step.uuids(), after, after, false));
        } else if (mayTouch(node, scan, slots, daemon.clients())) {
            (after == null ? stops : steps).add(step);
            if (after != null) {
                checkFit(node, slots, after);
            }
            if (!quits && daemon.servers() > 0) {
                warnings.add(
                        node.name(),
                        step.gpus(),
                        "an MPS server is running, and it keeps its old limits, for new clients too. The new ones hold from the next server: stop and start MPS to get there.");
            }
            if (quits && after != null) {
                warnings.add(
                        node.name(), step.gpus(), "the daemon has no command for this change, so it is restarted.");
            }
        }
    }
}
