package gresdeck.model.change.repair;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardIdentity;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Vital;
import gresdeck.model.health.Faults;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.kernel.NeededAction;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Takes nodes through a reset or a reboot and back into service.
 *
 * @param reason empty for one that names the faults
 * @param reboots whether to reboot whatever the faults call for, and also without a fault
 * @param liftsOthersDrain whether to return a node that someone else had taken out of service
 * @param resetByHand whether the admin has reset the faulty cards already, which leaves no line in the kernel log
 * @param tests what a node must also pass before it returns
 */
public record RepairRequest(
        List<String> nodes,
        String reason,
        boolean reboots,
        boolean liftsOthersDrain,
        boolean resetByHand,
        ReturnTests tests)
        implements ChangeRequest {

    /** NVIDIA's cards from before Ampere that have NVLinks. */
    private static final Pattern RESET_WITH_PEERS = Pattern.compile("[PV]100|Quadro RTX|TITAN|RTX 20");

    public RepairRequest {
        tests = requireNonNullElse(tests, ReturnTests.NONE);
        // The same rules as for the reason of a drain. scontrol drops a double quote at either end.
        reason = (reason.isBlank() && !reboots
                        ? ""
                        : new DrainRequest(nodes, reason, DrainRequest.ExistingReason.APPEND).reason())
                .replace('"', '\'');
    }

    @Override
    public Plan plan(Facts facts) {
        PlanBuilder plan = new PlanBuilder((reboots ? "Reboot " : "Repair ") + Hostlist.fold(nodes));
        List<Node> found = facts.cluster().require(nodes);
        Map<String, NodeScan> scans = facts.scans(found.stream()
                .filter(node -> node.isAwake() && !node.gpus().isEmpty())
                .toList());
        JournalView history = facts.history();
        List<Repair> repairs = new ArrayList<>();
        Map<Node, ServiceState> drains = new LinkedHashMap<>();
        for (Node node : found) {
            Optional<NodeScan> scan = Optional.ofNullable(scans.get(node.name()));
            List<Fault> faults = scan.map(Faults::urgent).orElse(List.of());
            String objection = objection(node, scan, faults);
            if (!objection.isEmpty()) {
                plan.block(ConcernKind.NODE_STATE, node.name() + ": " + objection);
                continue;
            }
            ServiceState before = ServiceState.of(node);
            String own = (reason.isEmpty() ? Faults.reason(faults) : reason)
                    + facts.signature().map(admin -> " (" + admin + ")").orElse("");
            String earlier = Repair.withoutSlurmsWords(before.reason());
            String held = (earlier.isEmpty() ? own : earlier.contains(own) ? earlier : earlier + "; " + own)
                    .replace('"', '\'');
            boolean returns = !node.isOutOfService() || liftsOthersDrain || isOwnDrain(history, node);
            if (node.isOutOfService()) {
                plan.warn(
                        ConcernKind.OTHERS_CHANGE,
                        node.name() + " is already " + before.describe()
                                + (returns
                                        ? ". That is lifted too, once the node is verified."
                                        : ". Someone else set that, so the node stays out of service afterwards."));
            }
            drains.put(node, before.drained(held));
            repairs.add(new Repair(
                    node.name(),
                    held,
                    before,
                    returns,
                    reboots
                            ? List.of()
                            : scan.map(read -> toReset(read, faults)).orElse(List.of()),
                    node.bootTime(),
                    false,
                    resetByHand));
            faults.forEach(fault -> plan.effect(node.name() + " " + fault.sentence()));
        }
        ServiceStatePlanner.moveBriefly(plan, facts, drains);
        RepairPlanner parts = new RepairPlanner(plan, facts, tests);
        repairs.forEach(parts::act);
        parts.finish();
        return plan.build();
    }

    private String objection(Node node, Optional<NodeScan> scan, List<Fault> faults) {
        if (!node.isAwake()) {
            return "it is powered down or does not respond, so Slurm cannot reach it.";
        }
        if (node.state().hasReboot()) {
            return node.state().isRebooting() && node.state().has(NodeFlag.INVALID_REG)
                    ? "it has not registered valid since its last reboot, and Slurm refuses another until it has. Reboot it by hand."
                    : "a reboot is already pending or under way.";
        }
        if (reboots) {
            return "";
        }
        if (faults.isEmpty()) {
            return scan.map(NodeScan::problem)
                    .filter(problem -> !problem.isEmpty())
                    .orElse(
                            node.state().has(NodeFlag.INVALID_REG)
                                    ? "its registration is invalid, and the cards that Slurm shows have no fault. Compare 'slurmd -G' with slurm.conf, or reboot it."
                                    : "no GPU has a fault that needs a repair.");
        }
        if (resetByHand
                && faults.get(0).needs() != NeededAction.SERVICE
                && toReset(scan.orElseThrow(), faults).isEmpty()) {
            return faults.get(0).sentence() + " A reset does not fix that. "
                    + faults.get(0).action();
        }
        return faults.get(0).needs() == NeededAction.SERVICE
                ? faults.get(0).sentence() + " Neither a reset nor a reboot mends that. "
                        + faults.get(0).action()
                : "";
    }

    /** Empty unless a reset of NVIDIA cards that still answer mends every fault. */
    private List<CardIdentity> toReset(NodeScan scan, List<Fault> faults) {
        boolean enough = faults.stream()
                .allMatch(fault -> fault.needs() == NeededAction.RESET
                        && !fault.gpus().isEmpty()
                        && fault.gpus().stream()
                                .map(scan::gpu)
                                .allMatch(gpu -> (gpu.isNvidia() || resetByHand)
                                        && !gpu.uuid().isEmpty()));
        return enough
                ? faults.stream()
                        .flatMap(fault -> fault.gpus().stream())
                        .flatMap(index ->
                                withPeers(scan, requireNonNull(scan.gpu(index).card())))
                        .map(CardIdentity::of)
                        .distinct()
                        .toList()
                : List.of();
    }

    /** An older card can be reset only together with all that it has NVLinks to. */
    private Stream<Card> withPeers(NodeScan scan, Card card) {
        Predicate<Card> isLinked = one ->
                RESET_WITH_PEERS.matcher(one.name()).find() && one.vitals().isSet(Vital.NVLINKS_UP);
        return !resetByHand && isLinked.test(card) ? scan.cards().stream().filter(isLinked) : Stream.of(card);
    }

    /** Whether this admin's journal has a change that took the node from service to its present state. */
    private static boolean isOwnDrain(JournalView history, Node node) {
        ServiceState now = ServiceState.of(node);
        return history.entries().stream()
                .filter(entry -> history.isOwn(entry)
                        || (entry.nodesConcerned().contains(node.name()) && history.isOwnChange(entry)))
                .anyMatch(entry -> Stream.concat(
                                        entry.steps(RepairStep.class).stream().map(RepairStep::repair),
                                        entry.procedure(RepairProcedure.class).stream()
                                                .flatMap(repair -> repair.waiting().stream()))
                                .anyMatch(repair ->
                                        repair.node().equals(node.name()) && repair.returns() && repair.holds(node))
                        || (entry.request() instanceof DrainRequest
                                && Step.only(SetServiceState.class, entry.doneSteps()).stream()
                                        .anyMatch(step -> step.nodes().contains(node.name())
                                                && step.before().equals(ServiceState.IN_SERVICE)
                                                && step.after().equals(now))));
    }

    @Override
    public ChangeKind kind() {
        return new RepairChange();
    }
}
