package gresdeck.model.change.nodestate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.Reason;
import gresdeck.model.place.Impact;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Scenario;
import gresdeck.model.place.Schedule;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** Plans drains, undrains and resumes. */
public final class ServiceStatePlanner {

    private ServiceStatePlanner() {}

    static Plan drain(Facts facts, DrainRequest request) {
        Cluster cluster = facts.cluster();
        PlanBuilder plan = new PlanBuilder("Drain " + Hostlist.fold(request.nodes()));
        Map<Node, ServiceState> goals = new LinkedHashMap<>();
        NodesByText earlier = new NodesByText();
        for (Node node : cluster.require(request.nodes())) {
            ServiceState now = ServiceState.of(node);
            String reason = now.reason().isEmpty() ? request.reason() : merged(now.reason(), request);
            goals.put(node, now.drained(reason));
            if (!now.reason().isEmpty()) {
                String fate = reason.equals(now.reason())
                        ? "The reason stays."
                        : request.existing() == DrainRequest.ExistingReason.REPLACE
                                ? "That reason will be replaced."
                                : "Yours is added after that reason.";
                earlier.add(node.name(), "already " + now.describe() + stamp(node) + ". " + fate);
            }
        }
        plan.warnAll(ConcernKind.OTHERS_CHANGE, earlier.sentences());
        move(plan, facts, goals);
        return plan.build();
    }

    /** It is drained too, since ReturnToService=2 returns a node that is merely down. */
    static Plan down(Facts facts, DownRequest request) {
        PlanBuilder plan = new PlanBuilder("Set " + Hostlist.fold(request.nodes()) + " down");
        Map<Node, ServiceState> goals = new LinkedHashMap<>();
        for (Node node : facts.cluster().require(request.nodes())) {
            ServiceState now = ServiceState.of(node);
            ServiceState drained = now.drained(
                    now.reason().isEmpty()
                            ? request.reason()
                            : merged(
                                    now.reason(),
                                    new DrainRequest(
                                            request.nodes(), request.reason(), DrainRequest.ExistingReason.APPEND)));
            goals.put(node, new ServiceState(true, drained.flag(), drained.reason()));
            facts.cluster().jobsOn(node.name()).stream()
                    .filter(Job::isCompleting)
                    .forEach(job -> plan.warn(
                            ConcernKind.JOBS,
                            "Slurm stops waiting for " + job.mention() + " to complete on " + node.name()
                                    + ". Its processes may remain."));
        }
        move(plan, facts, goals);
        plan.effect("It is also drained, so that it stays out until it is resumed, whatever ReturnToService says.");
        return plan.build();
    }

    private static String merged(String old, DrainRequest request) {
        return switch (request.existing()) {
            case KEEP -> old;
            case REPLACE -> request.reason();
            case APPEND ->
                ("; " + old + "; ").contains("; " + request.reason() + "; ") ? old : old + "; " + request.reason();
        };
    }

    private static String stamp(Node node) {
        Reason reason = node.reason();
        return reason == null || reason.user() == null ? "" : ", by " + Words.printable(reason.user());
    }

    static Plan undrain(Facts facts, UndrainRequest request) {
        Cluster cluster = facts.cluster();
        PlanBuilder plan = new PlanBuilder("Undrain " + Hostlist.fold(request.nodes()));
        Map<Node, ServiceState> goals = new LinkedHashMap<>();
        NodesByText stayDown = new NodesByText();
        for (Node node : cluster.require(request.nodes())) {
            ServiceState now = ServiceState.of(node);
            goals.put(node, new ServiceState(now.down(), ServiceState.DrainFlag.NONE, now.reason()));
            if (node.state().isRebooting()) {
                stayDown.add(
                        node.name(),
                        "rebooting. Slurm keeps it down until its slurmd is back. It will then be "
                                + node.state().afterReboot() + ".");
            } else if (now.down()) {
                stayDown.add(node.name(), now.describe() + ". A down node stays down until it is resumed.");
            }
        }
        boolean nothingElse =
                goals.entrySet().stream().allMatch(goal -> goal.getValue().equals(ServiceState.of(goal.getKey())));
        plan.blockOrWarnAll(nothingElse, ConcernKind.NODE_STATE, stayDown.sentences());
        warnOfReturning(plan, goals.keySet());

        move(plan, facts, goals);
        return plan.build();
    }

    static Plan resume(Facts facts, ResumeRequest request) {
        Cluster cluster = facts.cluster();
        PlanBuilder plan = new PlanBuilder("Resume " + Hostlist.fold(request.nodes()));
        Map<Node, ServiceState> goals = new LinkedHashMap<>();
        NodesByText silent = new NodesByText();
        for (Node node : cluster.require(request.nodes())) {
            goals.put(node, ServiceState.IN_SERVICE);
            if (node.state().isRebooting()) {
                silent.add(
                        node.name(),
                        "rebooting. After a resume, Slurm no longer waits for the reboot, and may start a"
                                + " job that the reboot then kills.");
            } else if (node.state().isDown() && node.state().has(NodeFlag.NOT_RESPONDING)) {
                silent.add(node.name(), "not responding. Slurm will set it down again unless its slurmd answers.");
            }
        }
        plan.warnAll(ConcernKind.NODE_STATE, silent.sentences());
        warnOfReturning(plan, goals.keySet());

        move(plan, facts, goals);
        return plan.build();
    }

    private static void warnOfReturning(PlanBuilder plan, Collection<Node> nodes) {
        List<Node> pending = nodes.stream()
                .filter(node -> node.state().isRebootPending() && node.isOutOfService())
                .toList();
        if (!pending.isEmpty()) {
            plan.warn(
                    ConcernKind.NODE_STATE,
                    names(pending) + ": a reboot is pending. The node will take new jobs, and reboot when it is next"
                            + " empty, unless you cancel the reboot.");
        }

        List<Node> held = nodes.stream().filter(RolloutDrain::isAmongReasonsOf).toList();
        if (!held.isEmpty()) {
            plan.warn(
                    ConcernKind.OTHERS_CHANGE,
                    names(held)
                            + ": a Gresdeck rollout holds it, and may be running or waiting. Returning the"
                            + " node stops that rollout until the node is drained again."
                            + " If the rollout was cut short, finish or undo it instead, as its files may be"
                            + " half applied.");
        }
    }

    /** Adds the steps that bring each node to its goal, with their effects and whatever forbids them. */
    public static void move(PlanBuilder plan, Facts facts, Map<Node, ServiceState> goals) {
        move(plan, facts, goals, false);
    }

    /** For a change that returns the nodes itself, minutes after they have emptied. */
    public static void moveBriefly(PlanBuilder plan, Facts facts, Map<Node, ServiceState> goals) {
        move(plan, facts, goals, true);
    }

    private static void move(PlanBuilder plan, Facts facts, Map<Node, ServiceState> goals, boolean isBrief) {
        Cluster cluster = facts.cluster();

        List<Node> leaving =
                select(goals, (node, goal) -> !node.isOutOfService() && !goal.equals(ServiceState.IN_SERVICE));
        List<Node> returning =
                select(goals, (node, goal) -> node.isOutOfService() && goal.equals(ServiceState.IN_SERVICE));
        List<Node> goingDown =
                select(goals, (node, goal) -> goal.down() && !node.state().isDown());
        refuseHarm(plan, cluster, goals, goingDown);
        if (!leaving.isEmpty()) {
            describeLeaving(plan, facts, leaving, returning, isBrief);
        } else if (!returning.isEmpty() && cluster.jobs().stream().anyMatch(Job::isPending)) {
            Pool pool = Pool.of(cluster, Map.of()).with(facts.scheduler());
            Impact.onQueue(plan, Schedule.of(pool), Schedule.of(pool.withReturned(Set.copyOf(returning)::contains)));
        }
        if (!returning.isEmpty()) {
            plan.effect(names(returning) + " will take jobs again at once.");
        }
        // DOWN kills jobs, so such nodes are drained and seen to be empty first.
        Set<String> drainedFirst = goingDown.stream().map(Node::name).collect(toSet());
        Function<Node, ServiceState> afterDrain = node -> drainedFirst.contains(node.name())
                ? ServiceState.of(node)
                        .drained(withReason(requireNonNull(goals.get(node))).reason())
                : ServiceState.of(node);
        plan.stage("Keep new jobs off", steps(goingDown, ServiceState::of, afterDrain));
        if (!goingDown.isEmpty()) {
            plan.stage("Check", List.of(new RequireEmpty(Node.names(goingDown), true)));
        }
        List<Node> moving = select(goals, (node, goal) -> !goal.equals(ServiceState.of(node)));
        plan.stage("Set node state", steps(moving, afterDrain, node -> withReason(requireNonNull(goals.get(node)))));
    }

    /** Slurm shows some states without a reason but sets none without one. */
    private static ServiceState withReason(ServiceState goal) {
        return goal.reason().isEmpty() ? new ServiceState(goal.down(), goal.flag(), "none given") : goal;
    }

    /** One step for each set of nodes that make the same move. */
    public static List<SetServiceState> steps(
            List<Node> nodes, Function<Node, ServiceState> before, Function<Node, ServiceState> after) {
        Map<List<ServiceState>, List<String>> moves = new LinkedHashMap<>();
        for (Node node : nodes) {
            List<ServiceState> move = List.of(before.apply(node), after.apply(node));
            if (!move.get(0).equals(move.get(1))) {
                moves.computeIfAbsent(move, key -> new ArrayList<>()).add(node.name());
            }
        }
        return moves.entrySet().stream()
                .map(move -> new SetServiceState(
                        List.copyOf(move.getValue()),
                        move.getKey().get(0),
                        move.getKey().get(1)))
                .toList();
    }

    private static void refuseHarm(
            PlanBuilder plan, Cluster cluster, Map<Node, ServiceState> goals, List<Node> goingDown) {
        Occupancy victims = Occupancy.of(cluster, goingDown).withoutCompleting();
        if (!victims.isEmpty()) {
            plan.block(
                    ConcernKind.JOBS,
                    "Setting " + names(goingDown) + " down would kill " + victims.names()
                            + ". Drain instead, or requeue or cancel them first.");
        }
        List<Node> booting = select(
                goals,
                (node, goal) -> goal.flag() != ServiceState.DrainFlag.NONE
                        && !node.state().isDrained()
                        && node.state().has(NodeFlag.POWERING_UP)
                        && node.state().isBusy());
        if (!booting.isEmpty()) {
            plan.block(
                    ConcernKind.JOBS,
                    "Draining " + names(booting) + " while it powers up would requeue "
                            + Occupancy.of(cluster, booting).names() + ". Wait until it is up.");
        }
        List<Node> invalid = select(
                goals,
                (node, goal) -> node.state().has(NodeFlag.INVALID_REG)
                        && goal.flag() == ServiceState.DrainFlag.NONE
                        && node.state().isDrained());
        if (!invalid.isEmpty()) {
            plan.block(
                    ConcernKind.NODE_STATE,
                    "Slurm refuses to return " + names(invalid)
                            + " while its registration is invalid. Fix the cause in the reason, restart"
                            + " slurmd there, then undrain.");
        }
    }

    private static void describeLeaving(
            PlanBuilder plan, Facts facts, List<Node> leaving, List<Node> returning, boolean isBrief) {
        Cluster cluster = facts.cluster();
        Instant now = cluster.readAt();
        Occupancy occupancy = Occupancy.of(cluster, leaving);
        plan.effect(Words.count(leaving.size(), "node") + " with " + Words.count(gpus(leaving), "GPU")
                + " will take no new jobs.");
        Pool pool = Pool.of(cluster, Map.of());
        Impact.describe(
                plan,
                pool,
                isBrief ? pool : pool.withDrained(Node.names(leaving)).withReturned(Set.copyOf(returning)::contains),
                "will be unavailable until the nodes return",
                isBrief ? Impact.briefOutage(cluster, leaving) : List.of(),
                facts::scheduler,
                Scenario.AS_IT_IS);
        plan.effect(
                occupancy.isEmpty()
                        ? "No job is running there."
                        : "Running jobs are not touched. " + occupancy.summary(now) + ".");
        occupancy.jobs().forEach(job -> plan.job(JobEffect.runsOn(job, now)));
    }

    private static List<Node> select(Map<Node, ServiceState> goals, BiPredicate<Node, ServiceState> test) {
        return goals.entrySet().stream()
                .filter(goal -> test.test(goal.getKey(), goal.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static long gpus(List<Node> nodes) {
        return nodes.stream().mapToLong(node -> node.gpus().size()).sum();
    }

    private static String names(List<Node> nodes) {
        return Hostlist.fold(nodes.stream().map(Node::name).toList());
    }
}
