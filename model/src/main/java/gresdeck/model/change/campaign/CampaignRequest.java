package gresdeck.model.change.campaign;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.repair.Repair;
import gresdeck.model.change.reservation.ReservationRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.place.Impact;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Schedule;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Starts a rolling maintenance.
 *
 * @param id names its folders on the nodes
 * @param script its text; empty for none
 * @param minutes the work on one node, for the estimate; 0 for {@link #assumedMinutes}
 */
public record CampaignRequest(
        String id,
        List<String> nodes,
        String reason,
        int atMost,
        String script,
        boolean reboots,
        long minutes,
        CampaignOptions options)
        implements ChangeRequest {
    public CampaignRequest {
        options = requireNonNullElse(options, CampaignOptions.NONE);
        // scontrol drops a double quote at either end.
        reason = new DrainRequest(nodes, reason, DrainRequest.ExistingReason.KEEP)
                .reason()
                .replace('"', '\'');
        if (atMost < 1) {
            throw new BadInputException(
                    "At least one node must be allowed out at a time, so the limit cannot be " + atMost + ".");
        }
    }

    public static int assumedMinutes(boolean hasScript, boolean reboots) {
        return 1 + (hasScript ? 10 : 0) + (reboots ? 10 : 0);
    }

    /** The open campaign that was started in the same way. */
    public Optional<JournalEntry> sameIn(JournalView history) {
        return history.openProcedures().stream()
                .filter(last -> history.isOwnChange(last)
                        && history.firstPart(last).request() instanceof CampaignRequest first
                        && Set.copyOf(first.nodes).equals(Set.copyOf(nodes))
                        && first.reason.equals(reason)
                        && first.atMost == atMost
                        && first.script.equals(script)
                        && first.reboots == reboots
                        && first.options.tests().equals(options.tests())
                        && Objects.equals(first.options.start(), options.start())
                        && first.options.reserveMinutes() == options.reserveMinutes()
                        // A reservation that the campaign creates may be named after its id.
                        && (options.reserveMinutes() > 0
                                || first.options.reservation().equals(options.reservation())))
                .findFirst();
    }

    @Override
    public Plan plan(Facts facts) {
        Cluster cluster = facts.cluster();
        PlanBuilder plan = new PlanBuilder("Maintain " + Hostlist.fold(nodes) + ": " + reason);
        List<Node> found = cluster.require(nodes);
        String signed =
                reason + facts.signature().map(admin -> " (" + admin + ")").orElse("");
        Map<String, CampaignPlace> known = Campaign.places(facts.history());
        List<Node> begun = found.stream()
                .filter(node -> !known.containsKey(node.name())
                        && Repair.withoutSlurmsWords(ServiceState.of(node).reason())
                                .equals(signed))
                .toList();
        if (!begun.isEmpty()) {
            // Without a shared journal, only the reason tells of the same campaign on another machine.
            plan.block(
                    ConcernKind.OTHERS_CHANGE,
                    Hostlist.fold(Node.names(begun))
                            + ": drained for this very reason, so another copy of Gresdeck may be running this campaign. If none is, leave that out or give another reason.");
        }
        if (reboots && cluster.config().get("RebootProgram").isEmpty()) {
            plan.block(ConcernKind.CONFIG, "slurm.conf has no RebootProgram, so Slurm cannot reboot a node.");
        }
        List<Node> available = found.stream().filter(Campaign::isAvailable).toList();
        Map<String, String> leftOut = found.stream()
                .filter(node -> !Campaign.isAvailable(node))
                .collect(groupingBy(
                        node -> Campaign.whyUnavailable(Optional.of(node)),
                        Collectors.collectingAndThen(toList(), group -> Hostlist.fold(Node.names(group)))));
        Campaign campaign = new Campaign(
                id,
                signed,
                atMost,
                script,
                reboots,
                Hostlist.fold(Node.names(available)),
                List.of(),
                "",
                leftOut,
                Map.of(),
                false,
                options.startingAt(reserve(plan, facts, available)));
        plan.blockOrWarnAll(available.isEmpty(), ConcernKind.OTHERS_CHANGE, campaign.leftOutSentences());
        if (available.isEmpty()) {
            // The plan is blocked, but names its nodes, so that the review can say who holds them.
            CampaignState state = new CampaignState(campaign);
            nodes.forEach(state::requeue);
            plan.then(new CampaignProcedure(state.now(), false));
        } else {
            if (script.isEmpty() && !reboots) {
                plan.warn(
                        ConcernKind.NODE_STATE,
                        "With no script and no reboot, each node is only drained, verified and returned.");
            }
            plan.effect("No job is ended. Gresdeck goes on without asking again, and pauses if a script or a"
                    + " verification fails.");
            campaign.startsAfter(cluster)
                    .ifPresent(time -> plan.effect("No node is drained before " + Times.full(time) + "."));
            Racks racks = Racks.of(facts);
            long blocks = available.stream()
                    .map(node -> racks.of(node.name()))
                    .distinct()
                    .count();
            if (blocks > 1) {
                plan.effect("It goes rack by rack, through " + blocks + " blocks of the topology.");
            }
            Optional<Pool> pool = Optional.of(cluster)
                    .filter(any -> any.jobs().stream().anyMatch(Job::isPending))
                    .map(any -> Pool.of(any, Map.of()).with(facts.scheduler()));
            Optional<Schedule> schedule = pool.map(Schedule::of);
            List<CampaignEstimate.Outlook> inTurn = CampaignEstimate.inTurn(
                    cluster, available, schedule.map(Schedule::runs).orElse(List.of()));
            Duration work = work();
            Occupancy.of(cluster, available).jobs().forEach(job -> plan.job(JobEffect.runsOn(job, cluster.readAt())));
            Instant start = campaign.startsAfter(cluster).orElse(cluster.readAt());
            CampaignEstimate.describe(plan, inTurn, racks, atMost, work, start, cluster.readAt());
            List<CampaignEstimate.Outlook> bounded = CampaignEstimate.withKnownEnd(inTurn);
            CampaignEstimate estimate = CampaignEstimate.of(bounded, racks, atMost, work, start);
            schedule.ifPresent(
                    before -> Impact.onQueue(plan, before, Schedule.of(pool.orElseThrow(), estimate.outages())));
            if (options.reserveMinutes() > 0
                    && estimate.end().isAfter(start.plus(Duration.ofMinutes(options.reserveMinutes())))) {
                plan.warn(
                        ConcernKind.NODE_STATE,
                        "The reservation ends before the campaign is expected to. Nodes that are still queued then take jobs again.");
            }
            new CampaignPlanner(plan, facts, new CampaignState(campaign)).plan();
        }
        return plan.build();
    }

    /** Creates or checks its reservation, and returns its start. */
    private @Nullable Instant reserve(PlanBuilder plan, Facts facts, List<Node> available) {
        Cluster cluster = facts.cluster();
        if (options.start() != null
                && options.start().isBefore(cluster.slurmTime().minusSeconds(60))) {
            throw new BadInputException("The start, " + Times.full(options.start())
                    + ", is in the past. Give a later time, such as now+2h.");
        }
        available.stream()
                .flatMap(node -> cluster.reservationsOn(node.name()).stream())
                .filter(other -> !other.name().equals(options.reservation()) && other.isMaintenance())
                .distinct()
                .forEach(
                        other -> plan.warn(
                                ConcernKind.NODE_STATE,
                                "The reservation " + Words.printable(other.name())
                                        + " also keeps jobs off nodes that are done, which the estimate leaves out. Give it to the campaign, and each is released once it is done."));
        if (options.reservation().isEmpty() || available.isEmpty()) {
            return options.start();
        }
        Optional<Reservation> held = cluster.context().currentReservations().stream()
                .filter(one -> one.name().equals(options.reservation()))
                .findFirst();
        if (options.reserveMinutes() > 0 && held.isEmpty()) {
            plan.include(new ReservationRequest(
                            options.reservation(),
                            Node.names(available),
                            options.start(),
                            options.reserveMinutes(),
                            null)
                    .plan(facts));
        } else if (options.reserveMinutes() > 0
                || held.filter(Reservation::isMaintenance).isEmpty()) {
            plan.block(
                    ConcernKind.NODE_STATE,
                    options.reserveMinutes() > 0
                            ? "The reservation " + Words.quoted(options.reservation())
                                    + " exists already. Give no length, or another name."
                            : "There is no maintenance reservation " + Words.quoted(options.reservation())
                                    + ". To create it, also say how long to reserve the nodes (--reserve).");
        }
        plan.effect("Each node leaves the reservation " + Words.printable(options.reservation()) + " once it is done.");
        return options.start() != null
                ? options.start()
                : held.map(Reservation::start).orElse(null);
    }

    @Override
    public Duration work() {
        return Duration.ofMinutes(minutes > 0 ? minutes : assumedMinutes(!script.isEmpty(), reboots));
    }

    @Override
    public ChangeKind kind() {
        return new CampaignChange();
    }
}
