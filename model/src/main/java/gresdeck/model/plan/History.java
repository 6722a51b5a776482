package gresdeck.model.plan;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;

/**
 * Journal entries, newest first.
 *
 * @param unreadable why some stored entries could not be opened. Their files are left as they are
 */
public record History(List<JournalEntry> entries, List<String> unreadable) {
    public History of(String cluster) {
        return new History(
                entries.stream()
                        .filter(entry -> entry.cluster().equals(cluster))
                        .toList(),
                unreadable);
    }

    public boolean isUndone(JournalEntry entry) {
        return entries.stream()
                .anyMatch(other -> (entry.id().equals(other.undoes()) && isComplete(other) && !isUndone(other))
                        // Undoing the second half of a change that waited takes all of it back.
                        || (entry.status() == JournalEntry.Status.WAITING
                                && entry.id().equals(other.finishes())
                                && other.status() == JournalEntry.Status.DONE
                                && isUndone(other)));
    }

    private boolean isComplete(JournalEntry entry) {
        return entry.status() == JournalEntry.Status.DONE
                || entries.stream().anyMatch(other -> entry.id().equals(other.finishes()) && isComplete(other));
    }

    /** Whether it stopped part-way and has been neither finished nor undone since. */
    public boolean isOpen(JournalEntry entry) {
        return entry.isUnfinished() && !isComplete(entry) && !isUndone(entry);
    }

    /** Whether the program ended in the middle of it, and nobody has dealt with that yet. */
    public boolean isCutShort(JournalEntry entry) {
        return entry.status() == JournalEntry.Status.INTERRUPTED && isOpen(entry);
    }

    public String statusOf(JournalEntry entry) {
        if (entry.status() == JournalEntry.Status.WAITING && !isOpen(entry)) {
            return isUndone(entry) ? "undone" : "done after waiting";
        }
        return entry.status().word()
                + (isUndone(entry) ? ", undone" : entry.isUnfinished() && isComplete(entry) ? ", finished later" : "");
    }

    public boolean canUndo(JournalEntry entry) {
        return entry.status() != JournalEntry.Status.RUNNING
                && (!entry.attempted().isEmpty() || isCutShort(entry))
                && !isUndone(entry);
    }

    /** Undos are passed over, so that undoing again goes further back. */
    public Optional<JournalEntry> lastUndoable() {
        return entries.stream()
                .filter(entry -> entry.undoes() == null && canUndo(entry))
                .findFirst();
    }

    public JournalEntry require(String id) {
        return entries.stream()
                .filter(entry -> entry.id().equals(id))
                .findFirst()
                .orElseThrow(
                        () -> new BadInputException("This cluster's journal has no entry " + Words.quoted(id) + "."));
    }
}
