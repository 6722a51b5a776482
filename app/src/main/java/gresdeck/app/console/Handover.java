package gresdeck.app.console;

import static java.util.Objects.requireNonNull;

import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Part;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Procedure;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who may run the next part of a procedure, and what its entries must hold so that another copy of Gresdeck can. */
record Handover(TeamJournal team, String folder, WantedService wanted) {
    private static String sharedIn(JournalEntry part) {
        return requireNonNull(part.part()).sharedIn();
    }

    /** Present if a server carries this procedure on. */
    Optional<String> serverOf(JournalEntry part) {
        return team.state().server().filter(server -> !sharedIn(part).isEmpty());
    }

    /** A server drives all shared procedures. Without one, each is driven by the admin who last reviewed it. */
    boolean mayDrive(JournalView history, JournalEntry last, boolean isServer) {
        if (whyNotClaimable(last).isPresent()) {
            return false;
        }
        return isServer
                ? !team.state().isOpenToAll()
                        && (history.isOwnChange(last) || !sharedIn(last).isEmpty())
                : history.isOwnChange(last) && serverOf(last).isEmpty();
    }

    /** Without a claim, two machines could each run a next part. */
    Optional<String> whyNotClaimable(JournalEntry last) {
        if (sharedIn(last).isEmpty() || team.usable().isPresent()) {
            return Optional.empty();
        }
        return Optional.of(("That change is shared through " + Words.printable(sharedIn(last))
                        + ", where another copy of Gresdeck may carry it on. "
                        + (folder.isEmpty()
                                ? "Name that folder as the shared journal."
                                : "This login must be able to write there. " + team.problem()))
                .strip());
    }

    /** Adds to a plan who will drive it, and whose procedure it takes over. */
    Plan explain(Plan plan, Optional<JournalEntry> last, JournalView history) {
        PlanBuilder explained = new PlanBuilder(plan);
        last.flatMap(this::whyNotClaimable).ifPresent(why -> explained.blockFirst(ConcernKind.JOURNAL, why));
        last.filter(part -> !history.isOwnChange(part))
                .ifPresent(part -> explained.warn(
                        ConcernKind.OTHERS_CHANGE,
                        "This change is "
                                + Words.printable(history.lastReviewed(part).admin())
                                + "'s. You take it over, and the journal says so."));
        if (!plan.isBlocked()
                && plan.procedure()
                        .filter(next -> next.phaseAfter(List.of()) == Procedure.Phase.GOES_ON)
                        .isPresent()) {
            explained.effect(
                    team.usable()
                            .flatMap(usable -> team.state().server())
                            .map(server -> "'gresdeck watch --drive' of " + server
                                    + " carries it on, also once you have closed Gresdeck.")
                            .orElse(
                                    "It goes on only while your window is open on this cluster, or under --wait or 'gresdeck watch --drive'. Otherwise it rests, and its nodes stay drained."));
        }
        return explained.build();
    }

    /** Null unless the plan belongs to a procedure. */
    @Nullable
    Part partOf(Review review, boolean unasked, String pause) {
        Optional<Part> earlier = review.lastPart().map(JournalEntry::part);
        return review.plan()
                .procedure()
                .map(procedure -> new Part(
                        procedure,
                        unasked,
                        Stream.concat(
                                        earlier.stream().flatMap(part -> part.accepted().stream()),
                                        unasked ? Stream.empty() : review.plan().warnings().stream())
                                .distinct()
                                .toList(),
                        pause,
                        team.usable().isPresent() ? folder : "",
                        earlier.isPresent()
                                ? null
                                : wanted.forOtherDrivers(
                                        procedure.holds(List.of()).keySet())))
                .orElse(null);
    }
}
