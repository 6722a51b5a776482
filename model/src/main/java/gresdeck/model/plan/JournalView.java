package gresdeck.model.plan;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Journal entries, newest first.
 *
 * @param unreadable why some stored entries could not be opened. Their files are left as they are
 */
public record JournalView(List<JournalEntry> entries, List<String> unreadable) {
    public JournalView of(String cluster) {
        return new JournalView(
                entries.stream()
                        .filter(entry -> entry.cluster().equals(cluster))
                        .toList(),
                unreadable);
    }

    /** Leaves out the changes to other clusters at the same address. The name is asked for only if an entry has one. */
    public JournalView named(Supplier<String> clusterName) {
        if (entries.stream().allMatch(entry -> entry.clusterName() == null)) {
            return this;
        }
        String name = clusterName.get();
        return new JournalView(
                entries.stream()
                        .filter(entry -> entry.clusterName() == null
                                || entry.clusterName().equals(name))
                        .toList(),
                unreadable);
    }

    public boolean isUndone(JournalEntry entry) {
        return resumed(entry).filter(this::isUndone).isPresent() || isUndoneItself(entry);
    }

    private boolean isUndoneItself(JournalEntry entry) {
        return entries.stream()
                .anyMatch(other -> (entry.id().equals(other.undoes()) && isComplete(other) && !isUndone(other))
                        // Undoing the second half of a change that waited takes all of it back.
                        || (entry.status() == JournalEntry.Status.WAITING
                                && entry.id().equals(other.finishes())
                                && isComplete(other)
                                && isUndone(other)));
    }

    /** The change that was cut short, if this entry finishes one. */
    private Optional<JournalEntry> resumed(JournalEntry entry) {
        return entry.finishes() == null
                ? Optional.empty()
                : entries.stream()
                        .filter(other -> other.id().equals(entry.finishes())
                                && other.started().isBefore(entry.started())
                                && other.status() != JournalEntry.Status.WAITING
                                && !other.kind().runsInParts())
                        .findFirst();
    }

    /** A change that was cut short and then finished has several entries. This is the first, with the steps of all. */
    public JournalEntry withFinishes(JournalEntry entry) {
        if (entry.kind().runsInParts()) {
            return lastPart(entry);
        }
        return resumed(entry)
                .map(this::withFinishes)
                .orElseGet(() ->
                        entry.with(entry.status(), linesFrom(entry).distinct().toList()));
    }

    private Stream<JournalEntry.Line> linesFrom(JournalEntry entry) {
        return Stream.concat(
                entry.lines().stream(),
                entries.stream()
                        .filter(other -> entry.id().equals(other.finishes())
                                && resumed(other).isPresent()
                                && !isUndoneItself(other))
                        .sorted(Comparator.comparing(JournalEntry::started))
                        .flatMap(this::linesFrom));
    }

    /** The entry for "finish" without an id. A failed entry counts only while it is the newest. */
    public Optional<JournalEntry> lastOpen() {
        return entries.stream()
                .filter(entry -> isOpen(entry)
                        && (entry.equals(entries.get(0))
                                || isCutShort(entry)
                                || entry.status() == JournalEntry.Status.WAITING))
                .findFirst()
                .or(() -> entries.stream()
                        .filter(entry -> entry.status() == JournalEntry.Status.RUNNING)
                        .findFirst());
    }

    private boolean isComplete(JournalEntry entry) {
        return entry.status() == JournalEntry.Status.DONE
                || entries.stream().anyMatch(other -> entry.id().equals(other.finishes()) && isComplete(other));
    }

    /** Whether it stopped part-way and has been neither finished nor undone since. */
    public boolean isOpen(JournalEntry entry) {
        return entry.isUnfinished()
                && !isComplete(entry)
                && !isUndone(entry)
                && nextPart(entry).isEmpty();
    }

    private Optional<JournalEntry> nextPart(JournalEntry entry) {
        return entry.kind().runsInParts()
                ? entries.stream()
                        .filter(other -> entry.id().equals(other.finishes()))
                        .findFirst()
                : Optional.empty();
    }

    /** The latest part of a change that runs in parts, and otherwise the entry itself. */
    public JournalEntry lastPart(JournalEntry entry) {
        return nextPart(entry).map(this::lastPart).orElse(entry);
    }

    /** The changes in parts that wait, and go on by themselves. */
    public List<JournalEntry> waitingParts() {
        return entries.stream()
                .filter(entry ->
                        entry.kind().runsInParts() && entry.status() == JournalEntry.Status.WAITING && isOpen(entry))
                .toList();
    }

    /** By node, the next step of each change in parts that has not ended. */
    public Map<String, JournalEntry.Line> nextSteps() {
        Map<String, JournalEntry.Line> next = new HashMap<>();
        Set<String> inLaterEntry = new HashSet<>();
        for (JournalEntry entry : entries) {
            if (entry.kind().runsInParts() && (entry.status() == JournalEntry.Status.RUNNING || isOpen(entry))) {
                entry.lines().stream()
                        .filter(line -> line.progress() != JournalEntry.Progress.DONE)
                        .forEach(line -> line.step()
                                .onNode()
                                .filter(place -> !inLaterEntry.contains(place.node()))
                                .ifPresent(place -> next.putIfAbsent(place.node(), line)));
            }
            entry.doneSteps().forEach(step -> inLaterEntry.addAll(step.takesOut()));
        }
        return next;
    }

    /** Whether the program ended in the middle of it, and nobody has dealt with that yet. */
    public boolean isCutShort(JournalEntry entry) {
        return entry.status() == JournalEntry.Status.INTERRUPTED && isOpen(entry);
    }

    public String statusOf(JournalEntry entry) {
        if (entry.status() == JournalEntry.Status.WAITING && !isOpen(entry)) {
            return isUndone(entry) ? "undone" : isComplete(entry) ? "done after waiting" : "carried on";
        }
        return entry.status().word()
                + (isUndone(entry) ? ", undone" : entry.isUnfinished() && isComplete(entry) ? ", finished later" : "");
    }

    public boolean canUndo(JournalEntry entry) {
        if (entry.kind().runsInParts()) {
            return isOpen(entry);
        }
        return entry.status() != JournalEntry.Status.RUNNING
                && (!withFinishes(entry).attempted().isEmpty() || isCutShort(entry))
                && !isUndone(entry);
    }

    /** The entry for "undo" without an id. Undos are skipped, so that a second undo goes further back. A running entry is returned, and its undo is blocked. */
    public Optional<JournalEntry> lastUndoable() {
        return entries.stream()
                .filter(entry -> entry.status() == JournalEntry.Status.RUNNING
                        || (withFinishes(entry).undoes() == null && canUndo(entry)))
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
