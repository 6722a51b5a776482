package gresdeck.app.console;

import gresdeck.connectors.store.SharedJournal;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.ExplainedException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds other admins' entries to the journal, where the profile names a shared folder. A failure of that folder stops no
 * change, except the next part of a procedure that is shared there.
 */
final class TeamJournal {
    private static final Duration BETWEEN_EXCHANGES = Duration.ofSeconds(10);

    private static final String NOT_UP_TO_DATE = "The shared journal is not up to date. ";

    private final Optional<Supplier<SharedJournal>> opener;
    private final boolean sends;
    private final Clock clock;
    private volatile @Nullable SharedJournal shared;
    private volatile SharedJournal.State state = SharedJournal.State.UNKNOWN;
    private Instant due = Instant.MIN;
    private volatile String problem = "";

    TeamJournal(Optional<Supplier<SharedJournal>> opener, boolean sends, Clock clock) {
        this.opener = opener;
        this.sends = sends;
        this.clock = clock;
    }

    boolean isInUse() {
        return opener.isPresent();
    }

    /** {@code arrived} is told of each entry that is new here, with the view that has it. */
    synchronized JournalView addTo(JournalView own, BiConsumer<JournalView, JournalEntry> arrived) {
        if (opener.isEmpty()) {
            return own;
        }
        SharedJournal folder = shared == null ? opener.get().get() : shared;
        shared = folder;
        Set<String> fresh = Set.of();
        if (clock.instant().isAfter(due)) {
            try {
                state = folder.exchange(own.entries(), sends);
                fresh = state.arrived();
                problem = state.problem().map(NOT_UP_TO_DATE::concat).orElse("");
            } catch (ExplainedException e) {
                state = SharedJournal.State.UNKNOWN;
                problem = NOT_UP_TO_DATE + e.getMessage();
            }
            due = clock.instant().plus(BETWEEN_EXCHANGES);
        }
        JournalView others = folder.others();
        JournalView all = own.sharing(
                others.entries(),
                problem.isEmpty() ? others.unreadable().stream().findFirst().orElse("") : problem);
        for (int i = others.entries().size() - 1; i >= 0; i--) {
            if (fresh.contains(others.entries().get(i).id())) {
                arrived.accept(all, others.entries().get(i));
            }
        }
        return all;
    }

    /** As of the last exchange. */
    SharedJournal.State state() {
        return state;
    }

    /** Present if the last exchange found the folder in order, and this login can write there. */
    Optional<SharedJournal> usable() {
        return Optional.ofNullable(shared).filter(folder -> sends && state.isWritable() && problem.isEmpty());
    }

    /** Makes the next {@link #addTo} exchange entries. */
    synchronized void expire() {
        due = Instant.MIN;
    }

    String problem() {
        return problem;
    }

    /** Call it after a change. {@code history} must call {@link #addTo}. */
    synchronized void publish(Supplier<JournalView> history) {
        if (opener.isPresent()) {
            expire();
            ClusterReader.ifPossible(history);
        }
    }
}
