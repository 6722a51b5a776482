package gresdeck.model.change.reservation;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Creates or changes a reservation, or deletes it if there are no nodes.
 *
 * @param start null for at once, or for the start that it has if it has begun
 * @param asked when "at once" was said, by this machine's clock. The length of one that has begun counts from then
 * @param audience who may use it; null for maintenance
 */
public record ReservationRequest(
        String name,
        List<String> nodes,
        @Nullable Instant start,
        long minutes,
        @Nullable Instant asked,
        @Nullable Audience audience)
        implements ChangeRequest {
    public ReservationRequest(
            String name, List<String> nodes, @Nullable Instant start, long minutes, @Nullable Instant asked) {
        this(name, nodes, start, minutes, asked, null);
    }

    public ReservationRequest {
        if (!name.matches("\\w[\\w.-]{0,63}")) {
            throw new BadInputException(
                    name.isEmpty()
                            ? "A reservation needs a name."
                            : Words.quoted(name)
                                    + " cannot be a reservation's name. Use up to 64 letters, digits and _ . -");
        }
        if (minutes > Duration.ofDays(365).toMinutes()) {
            throw new BadInputException("A reservation can last 365 days at most.");
        }
    }

    /** From what an admin has typed. Slurm counts the length in minutes, so it is rounded up. */
    public static ReservationRequest of(
            String name, List<String> nodes, String start, String length, Audience audience, Instant now) {
        return new ReservationRequest(
                name,
                nodes,
                start.strip().equalsIgnoreCase("now")
                        ? null
                        : TimeText.instant(start, now).truncatedTo(ChronoUnit.SECONDS),
                Times.minutesRoundedUp(TimeText.span(length)),
                now,
                audience.isEmpty() ? null : audience);
    }

    public static ReservationRequest deleting(String name) {
        return new ReservationRequest(name, List.of(), null, 0, null);
    }

    @Override
    public Plan plan(Facts facts) {
        Cluster cluster = facts.cluster();
        Optional<Window> found = Window.named(name, cluster);
        if (nodes.isEmpty() && found.isEmpty()) {
            throw new BadInputException("There is no reservation " + Words.quoted(name) + ".");
        }
        Optional<Instant> begun = found.map(Window::start).filter(time -> !time.isAfter(cluster.slurmTime()));
        if (start != null
                && start.isBefore(cluster.slurmTime().minusSeconds(60))
                && !begun.equals(Optional.of(start))) {
            throw new BadInputException("The start, " + Times.full(start)
                    + ", is in the past. Give 'now', or a later time such as now+2h.");
        }
        PlanBuilder plan = new PlanBuilder(
                nodes.isEmpty()
                        ? "Delete the reservation " + name
                        : (found.isEmpty() ? "Reserve " + Hostlist.fold(nodes) + " as " : "Change the reservation ")
                                + name);
        List<String> access = audience == null ? Window.FOR_MAINTENANCE : audience.access(facts);
        if (!nodes.isEmpty()
                && found.filter(window ->
                                audience == null ? !window.isMaintenance() : !audience.equals(window.audience()))
                        .isPresent()) {
            plan.block(
                    ConcernKind.OTHERS_CHANGE,
                    name + " exists, and is "
                            + (found.get().isMaintenance()
                                    ? "for maintenance"
                                    : "not a maintenance reservation: it is for "
                                            + found.get().audience().describe())
                            + ". To change it, name the same users and accounts. Otherwise choose another name, or delete it first.");
        } else {
            ReservationChange.move(
                    plan,
                    facts,
                    name,
                    nodes.isEmpty()
                            ? null
                            : new Window(
                                    Node.names(cluster.require(nodes)),
                                    start == null ? begun.orElse(null) : start,
                                    minutes + (start == null ? minutesSince(begun, cluster) : 0),
                                    found.map(Window::access).orElse(access)));
        }
        return plan.build();
    }

    /** Rounded up. It does not change between the review and the run. */
    private long minutesSince(Optional<Instant> begun, Cluster cluster) {
        Instant from = requireNonNullElse(asked, cluster.readAt())
                .plus(Duration.ofMinutes(
                        Math.round(cluster.context().clockOffset().toSeconds() / 60.0)));
        return begun.map(time -> Math.max(0, Times.minutesRoundedUp(Duration.between(time, from))))
                .orElse(0L);
    }

    @Override
    public ChangeKind kind() {
        return new ReservationChange();
    }
}
