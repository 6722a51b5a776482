package gresdeck.app.console;

import gresdeck.connectors.store.SharedJournal;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.ExplainedException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adds other admins' entries to the journal, where the profile names a shared folder. A failure of that folder stops no change. */
final class TeamJournal {
    private static final Duration BETWEEN_EXCHANGES = Duration.ofSeconds(10);

    private final Optional<Supplier<SharedJournal>> opener;
    private final boolean sends;
    private final Clock clock;
    private @Nullable SharedJournal shared;
    private Instant due = Instant.MIN;
    private volatile String problem = "";

    TeamJournal(Optional<Supplier<SharedJournal>> opener, boolean sends, Clock clock) {
        this.opener = opener;
        this.sends = sends;
        this.clock = clock;
    }

    synchronized JournalView addTo(JournalView own) {
        if (opener.isEmpty()) {
            return own;
        }
        shared = shared == null ? opener.get().get() : shared;
        if (clock.instant().isAfter(due)) {
            try {
                shared.exchange(own.entries(), sends);
                problem = "";
            } catch (ExplainedException e) {
                problem = "The shared journal is not up to date. " + e.getMessage();
            }
            due = clock.instant().plus(BETWEEN_EXCHANGES);
        }
        JournalView others = shared.others();
        return own.sharing(
                others.entries(),
                problem.isEmpty() ? others.unreadable().stream().findFirst().orElse("") : problem);
    }

    String problem() {
        return problem;
    }

    /** Call it after a change. {@code history} must call {@link #addTo}. */
    synchronized void publish(Supplier<JournalView> history) {
        if (opener.isPresent()) {
            due = Instant.MIN;
            ClusterReader.ifPossible(history);
        }
    }
}
