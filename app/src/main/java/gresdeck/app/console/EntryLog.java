package gresdeck.app.console;

import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.store.Journal;
import gresdeck.connectors.store.SharedJournal;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.ExplainedException;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Writes one entry as its plan runs. A part of a shared procedure also goes to the head node, where it can be taken over. */
final class EntryLog implements AutoCloseable {
    private final Journal journal;
    private final JournalEntry entry;
    private final Optional<SharedJournal> shared;
    private final ScheduledExecutorService heartbeat =
            Executors.newSingleThreadScheduledExecutor(Threads.named("heartbeat"));
    private int sent;

    /** Throws {@link TakenOverException} if another copy of Gresdeck has been first. Nothing has been written then. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task catches its failures.
    EntryLog(Journal journal, JournalEntry entry, Optional<SharedJournal> shared) {
        this.journal = journal;
        this.entry = entry;
        this.shared = shared;
        journal.begin(entry, firstLine -> {
            shared.ifPresent(folder -> folder.claim(entry, firstLine));
            sent = firstLine.length;
        });
        long seconds = SharedJournal.HEARTBEAT.toSeconds();
        if (shared.isPresent()) {
            heartbeat.scheduleWithFixedDelay(this::shareIfPossible, seconds, seconds, TimeUnit.SECONDS);
        }
    }

    JournalEntry entry() {
        return entry;
    }

    void record(int line, JournalEntry.Progress progress, String detail) {
        journal.record(entry, line, progress, detail);
    }

    /** Call it before each command, so that whoever takes over knows what may have run. Throws if someone has taken over. */
    synchronized void share() {
        shared.ifPresent(folder -> sent = folder.append(entry, sent));
    }

    private void shareIfPossible() {
        try {
            share();
        } catch (ExplainedException e) {
            LoggerFactory.getLogger(EntryLog.class).info("Entry {} was not shared: {}", entry.id(), e.getMessage());
        }
    }

    void end(JournalEntry ended) {
        journal.end(ended);
        shareIfPossible();
    }

    @Override
    public void close() {
        heartbeat.shutdown();
        journal.release(entry);
    }
}
