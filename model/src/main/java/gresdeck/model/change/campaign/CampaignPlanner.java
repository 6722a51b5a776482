package gresdeck.model.change.campaign;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.repair.RebootNode;
import gresdeck.model.change.repair.Repair;
import gresdeck.model.change.repair.SaveEvidence;
import gresdeck.model.change.repair.VerifiedReturn;
import gresdeck.model.change.reservation.ReservationChange;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Answer;
import gresdeck.model.health.Faults;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Plans one part of a campaign: all that can be done before it has to wait again. */
final class CampaignPlanner {
    static final String NOT_BEGUN = "not begun, as the campaign was stopped.";

    private final PlanBuilder plan;
    private final Facts facts;
    private final Cluster cluster;
    private final CampaignState state;
    private final List<Step> results = new ArrayList<>();
    private final List<Step> moves = new ArrayList<>();
    private final List<Step> scripts = new ArrayList<>();
    private final List<Repair> rebooting = new ArrayList<>();
    private final List<Repair> verifying = new ArrayList<>();

    /** The nodes whose state this part changes. Their other steps wait for the next part. */
    private final Set<String> moved = new HashSet<>();

    CampaignPlanner(PlanBuilder plan, Facts facts, CampaignState state) {
        this.plan = plan;
        this.facts = facts;
        this.state = state;
        cluster = facts.cluster();
    }

    void retry() {
        if (!state.hasFailure()) {
            plan.warn(ConcernKind.NODE_STATE, "No node has failed, so none is tried again.");
        }
        for (Member member : state.members().stream().filter(Member::hasFailed).toList()) {
            Member again = member.retried(!state.script.equals(state.start.script()));
            if (member.repair().takenOver(cluster).isPresent()
                    && cluster.node(member.node()).filter(Campaign::isAvailable).isEmpty()) {
                plan.block(
                        ConcernKind.NODE_STATE,
                        member.node() + ": "
                                + member.repair().takenOver(cluster).orElseThrow()
                                + " Return it to service and retry, or skip it.");
            } else if (member.repair().takenOver(cluster).isPresent()) {
                state.put(member.fromTheStart());
                state.requeue(member.node());
                plan.effect(member.node() + " is queued again, and starts from the beginning.");
            } else {
                state.put(again);
                state.unmarkable.remove(member.node());
                move(member, ServiceState.of(node(member)).drained(state.start.reason()));
                plan.effect(member.node()
                        + (again.phase() == Member.Phase.DRAINING && !state.script.isEmpty()
                                ? ": the script runs again."
                                : ": the failed step is tried again."));
            }
        }
    }

    void skip() {
        List<Member> skipped = state.now().skippable(cluster);
        if (skipped.isEmpty()) {
            plan.warn(ConcernKind.NODE_STATE, "No node has failed or is overdue from its reboot, so none is skipped.");
        }
        for (Member member : skipped) {
            state.leaveOut(
                    member.node(),
                    "skipped. " + (member.hasFailed() ? member.cause() : "It has not come back from its reboot."));
            plan.warn(
                    ConcernKind.NODE_STATE,
                    member.node() + " stays as it is, and no longer counts towards the limit. Return it yourself"
                            + " once it is fixed.");
        }
    }

    /** A second stop also gives up the nodes that are under way. */
    void stop() {
        for (Member member : state.members().stream().filter(Member::isUnderWay).toList()) {
            if (state.stopping) {
                state.leaveOut(member.node(), "given up part-way, and still drained.");
            }
            plan.warn(
                    ConcernKind.NODE_STATE,
                    member.node()
                            + (state.stopping
                                    ? " is given up part-way. It stays drained."
                                    : " is under way, and is finished first."));
        }
        state.stopping = true;
        plan.effect("No further node is begun. What has been done is not taken back.");
        Words.nonEmpty(state.start.options().reservation())
                .forEach(name -> plan.effect("Once it has ended, all of its nodes have left the reservation "
                        + Words.printable(name) + "."));
    }

    void plan() {
        state.members().stream()
                .filter(member -> !member.hasFailed() && !moved.contains(member.node()))
                .forEach(this::observe);
        state.members().stream().filter(Member::hasFailed).forEach(this::putCauseInReason);
        if (state.stopping) {
            release();
        } else if (!state.hasFailure() && state.start.startsAfter(cluster).isEmpty()) {
            drainNext();
        }
        state.members().stream()
                .filter(member -> !member.hasFailed() && !moved.contains(member.node()))
                .forEach(this::advance);
        plan.stage("Note the results", results);
        plan.stage("Set node state", moves);
        plan.stage("Run the script", scripts);
        plan.stage("Save evidence", rebooting.stream().map(SaveEvidence::new).toList());
        plan.stage(
                "Reboot",
                rebooting.stream()
                        .map(repair -> RebootNode.of(repair, cluster.config()))
                        .toList());
        VerifiedReturn.plan(plan, facts, verifying, state.start.options().tests(), Repair::holds);
        releaseReservation();
        plan.then(new CampaignProcedure(state.now(), !plan.build().steps().isEmpty()));
    }

    /** Each node leaves the reservation once it is done, and the rest at the campaign's end. */
    private void releaseReservation() {
        if (!state.start.options().reservation().isEmpty()) {
            Campaign now = state.now();
            ReservationChange.release(
                    plan,
                    cluster,
                    now.options().reservation(),
                    now.isOver() ? now.places().keySet() : state.released());
        }
    }

    private Node node(Member member) {
        return cluster.node(member.node()).orElseThrow();
    }

    private void move(Member member, ServiceState after) {
        if (!ServiceState.of(node(member)).equals(after)) {
            moves.add(new MoveMember(member.node(), ServiceState.of(node(member)), after));
            moved.add(member.node());
        }
    }

    /** Sees what has happened on the node since the last part. */
    private void observe(Member member) {
        Repair repair = member.repair();
        Optional<String> takenOver = repair.takenOver(cluster);
        if (takenOver.isPresent() && member.phase() == Member.Phase.DRAINING) {
            state.leaveOut(member.node(), takenOver.get());
        } else if (takenOver.isPresent()) {
            state.put(member.failed(takenOver.get()));
        } else if (member.phase() == Member.Phase.SCRIPT) {
            observeScript(member);
        } else if (member.phase() == Member.Phase.REBOOT
                && repair.acted()
                && repair.awaited(cluster).isEmpty()) {
            state.put(
                    repair.hasBooted(node(member))
                            ? member.in(Member.Phase.VERIFY)
                            : member.with(repair.withActed(false)).failed("Its reboot was cancelled."));
        }
    }

    /** A node that does not answer is asked again by the next part. */
    private void observeScript(Member member) {
        String folder = state.start.folderOf(member);
        Answer<String> answer = facts.ask(member.node(), tools -> ScriptResult.query(folder));
        String[] reply = answer.value().orElse("running").split("\n", 2);
        if (reply[0].equals("running")) {
            plan.effect("It waits for the script on " + member.node() + ". " + answer.whyUnknown());
        } else if (reply[0].equals("absent") && state.unconfirmed.contains(member.node())) {
            state.put(member.in(Member.Phase.DRAINING));
        } else {
            ScriptResult result = new ScriptResult(
                    member.node(),
                    folder,
                    reply[0].matches("\\d{1,3}") ? Integer.parseInt(reply[0]) : -1,
                    reply.length > 1 ? reply[1] : "");
            results.add(result);
            String lastLine = result.output()
                    .strip()
                    .lines()
                    .reduce("", (earlier, later) -> ": " + Words.printable(Words.shortened(later, 120)));
            state.put(
                    result.status() == 0
                            ? afterScript(member)
                            : member.failed("T" + result.outcome().substring(1) + lastLine + "."));
        }
    }

    /** The boot time is taken anew, so that a reboot by the script is not mistaken for the one that is asked for. */
    private Member afterScript(Member member) {
        Repair old = member.repair();
        return member.with(new Repair(
                        old.node(),
                        old.reason(),
                        old.before(),
                        true,
                        List.of(),
                        node(member).bootTime(),
                        false))
                .in(state.start.reboots() ? Member.Phase.REBOOT : Member.Phase.VERIFY);
    }

    private void putCauseInReason(Member member) {
        if (member.repair().reason().equals(state.start.reason())
                && member.repair().takenOver(cluster).isEmpty()
                && !node(member).state().hasReboot()
                && !state.unmarkable.contains(member.node())) {
            move(
                    member,
                    ServiceState.of(node(member))
                            .drained(state.start.reason() + "; "
                                    + Words.shortened(member.cause(), 160)
                                            .replace("…", "...")
                                            .replaceAll("[^ !#-~]", "'")
                                            .strip()));
        }
    }

    /** Returns the nodes that were only drained, unless a card has a fault. */
    private void release() {
        List.copyOf(state.waiting).forEach(node -> state.leaveOut(node, NOT_BEGUN));
        for (Member member : state.members().stream()
                .filter(one -> !one.isUnderWay() && !moved.contains(one.node()))
                .toList()) {
            if (member.hasFailed() || member.attempt() > 0) {
                state.leaveOut(member.node(), ("not finished. " + member.cause()).strip());
            } else if (!node(member).gpus().isEmpty()
                    && facts.scans(List.of(node(member))).values().stream()
                            .anyMatch(scan -> !Faults.urgent(scan).isEmpty())) {
                state.leaveOut(member.node(), "still drained, as it has a faulty GPU.");
            } else {
                move(member, ServiceState.IN_SERVICE);
            }
        }
    }

    /** A node that this part returns still counts, so the limit holds even if its return fails. */
    private void drainNext() {
        int room = state.start.atMost() - state.out.size();
        List<Node> available = room <= 0
                ? List.of()
                : state.waiting.stream()
                        .flatMap(name -> cluster.node(name).stream())
                        .filter(Campaign::isAvailable)
                        .toList();
        List<CampaignEstimate.Outlook> inTurn = available.isEmpty()
                ? List.of()
                : Racks.of(facts)
                        .next(
                                CampaignEstimate.inTurn(cluster, available, List.of()),
                                state.out.keySet(),
                                state.released());
        for (CampaignEstimate.Outlook next :
                inTurn.stream().limit(Math.max(0, room)).toList()) {
            Node node = next.node();
            state.waiting.remove(node.name());
            state.put(new Member(
                    new Repair(
                            node.name(),
                            state.start.reason(),
                            ServiceState.IN_SERVICE,
                            true,
                            List.of(),
                            node.bootTime(),
                            false),
                    Member.Phase.DRAINING,
                    state.attempts.getOrDefault(node.name(), 0),
                    ""));
            moves.add(new MoveMember(
                    node.name(), ServiceState.IN_SERVICE, ServiceState.IN_SERVICE.drained(state.start.reason())));
            moved.add(node.name());
        }
        if (state.out.isEmpty()) {
            List.copyOf(state.waiting)
                    .forEach(name -> state.leaveOut(name, Campaign.whyUnavailable(cluster.node(name))));
        }
    }

    private void advance(Member earlier) {
        boolean isReady = earlier.repair().awaited(cluster).isEmpty();
        Member member = earlier;
        if (member.phase() == Member.Phase.DRAINING && isReady && !state.hasFailure()) {
            if (!state.script.isEmpty()) {
                scripts.add(new StartScript(member.repair(), state.start.folderOf(member), state.script));
                return;
            }
            member = afterScript(member);
            state.put(member);
        }
        if (member.phase() == Member.Phase.REBOOT && !member.repair().acted() && isReady) {
            rebooting.add(member.repair());
        } else if (member.phase() == Member.Phase.VERIFY) {
            verifying.add(member.repair());
        }
    }
}
