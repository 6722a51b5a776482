package gresdeck.model.plan;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Node;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Journal entries, newest first. */
public final class JournalView {
    private final List<JournalEntry> entries;
    private final List<String> unreadable;
    private final Map<String, JournalEntry> byId = new HashMap<>();

    /** By id, the entries that finish or undo it. A campaign has thousands of entries. */
    private final Map<String, List<JournalEntry>> followers = new HashMap<>();

    /** The ids of other admins' entries, which are only shown. */
    private final Set<String> foreign;

    private final String sharingProblem;

    /** Whether a shared journal has been read. */
    private final boolean hasShared;

    public JournalView(List<JournalEntry> entries, List<String> unreadable) {
        this(entries, unreadable, false, Set.of(), "");
    }

    private JournalView(
            List<JournalEntry> entries,
            List<String> unreadable,
            boolean hasShared,
            Set<String> foreign,
            String sharingProblem) {
        this.hasShared = hasShared;
        this.foreign = foreign;
        this.sharingProblem = sharingProblem;
        this.entries = entries;
        this.unreadable = unreadable;
        for (JournalEntry entry : entries) {
            byId.putIfAbsent(entry.id(), entry);
            Stream.of(entry.finishes(), entry.undoes())
                    .filter(Objects::nonNull)
                    .forEach(id -> followers
                            .computeIfAbsent(id, key -> new ArrayList<>())
                            .add(entry));
        }
    }

    /** With the entries of a shared journal, and why that could not be brought up to date. */
    public JournalView sharing(List<JournalEntry> shared, String problem) {
        List<JournalEntry> others =
                shared.stream().filter(entry -> !byId.containsKey(entry.id())).toList();
        return new JournalView(
                Stream.concat(entries.stream(), others.stream())
                        .sorted(Comparator.comparing(JournalEntry::started).reversed())
                        .toList(),
                unreadable,
                true,
                others.stream().map(JournalEntry::id).collect(toSet()),
                problem);
    }

    /** Present for an open procedure whose later parts may lie in a shared journal that was not read. */
    public Optional<String> whyStateIsUnknown(JournalEntry entry) {
        Part part = entry.part();
        return hasShared || part == null || part.sharedIn().isEmpty() || !entry.isOpenPart()
                ? Optional.empty()
                : Optional.of(Words.quoted(entry.title()) + " is shared through " + Words.printable(part.sharedIn())
                        + ", which was not read. It may have gone on since.");
    }

    public boolean isOwn(JournalEntry entry) {
        return !foreign.contains(entry.id());
    }

    /** A procedure stays this admin's while a server runs its parts. */
    public boolean isOwnChange(JournalEntry entry) {
        return foreign.isEmpty() || isOwn(lastReviewed(entry));
    }

    /** Empty if there is none. */
    public String sharingProblem() {
        return sharingProblem;
    }

    public List<JournalEntry> entries() {
        return entries;
    }

    /** Why some stored entries could not be opened. Their files are left as they are. */
    public List<String> unreadable() {
        return unreadable;
    }

    /** One entry for each change: of one that runs in parts, its latest part. */
    public List<JournalEntry> changes() {
        return entries.stream().filter(entry -> nextPart(entry).isEmpty()).toList();
    }

    private Stream<JournalEntry> followersOf(JournalEntry entry) {
        return followers.getOrDefault(entry.id(), List.of()).stream();
    }

    /** This part and the earlier ones, oldest first. */
    public List<JournalEntry> partsUpTo(JournalEntry last) {
        List<JournalEntry> parts = new ArrayList<>();
        for (JournalEntry part = last;
                part != null && parts.size() <= entries.size();
                part = last.isPart() ? part.follows().map(byId::get).orElse(null) : null) {
            parts.add(part);
        }
        Collections.reverse(parts);
        return parts;
    }

    public JournalEntry firstPart(JournalEntry entry) {
        return partsUpTo(entry).get(0);
    }

    /** The latest part that an admin reviewed. That admin's window drives the procedure. */
    public JournalEntry lastReviewed(JournalEntry entry) {
        return partsUpTo(entry).stream()
                .filter(one -> one.part() == null || !one.part().unasked())
                .reduce((earlier, later) -> later)
                .orElse(entry);
    }

    /** The latest part of each procedure that has not ended, whoever started it. */
    public List<JournalEntry> openProcedures() {
        return entries.stream()
                .filter(entry -> entry.isOpenPart() && nextPart(entry).isEmpty())
                .toList();
    }

    /** How long a procedure will work on a node before it returns it. Empty if none will without an admin's help. */
    public Function<Node, Optional<Duration>> workLeft() {
        record Work(Procedure procedure, Duration length) {}
        List<Work> open = openProcedures().stream()
                .filter(JournalEntry::goesOn)
                .map(entry -> new Work(
                        entry.procedure().orElseThrow(),
                        Optional.ofNullable(firstPart(entry).request())
                                .map(ChangeRequest::work)
                                .orElse(Duration.ZERO)))
                .toList();
        return node -> open.stream()
                .filter(work -> work.procedure().returns(node))
                .map(Work::length)
                .max(Comparator.naturalOrder());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JournalView view
                && entries.equals(view.entries)
                && unreadable.equals(view.unreadable)
                && sharingProblem.equals(view.sharingProblem);
    }

    @Override
    public int hashCode() {
        return entries.hashCode();
    }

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
        return followersOf(entry)
                .anyMatch(other -> (entry.id().equals(other.undoes()) && isComplete(other) && !isUndone(other))
                        // Undoing the second half of a change that waited takes all of it back.
                        || (entry.status() == JournalEntry.Status.WAITING
                                && entry.id().equals(other.finishes())
                                && (isComplete(other) || other.status() == JournalEntry.Status.WAITING)
                                && isUndone(other)));
    }

    /** A finish that has come to a wait of its own, as for the files or after a second drain, stands for the change. */
    private Optional<JournalEntry> nextWait(JournalEntry entry) {
        return followersOf(entry)
                .filter(other -> entry.status() == JournalEntry.Status.WAITING
                        && !entry.isPart()
                        && entry.id().equals(other.finishes())
                        && other.status() == JournalEntry.Status.WAITING
                        && other.started().isAfter(entry.started()))
                .findFirst();
    }

    /** The entry that stands for this change now. */
    public JournalEntry lastWait(JournalEntry entry) {
        return nextWait(entry).map(this::lastWait).orElse(entry);
    }

    /** Its lines, after what the change did before its earlier waits. */
    private Stream<JournalEntry.Line> linesAfterWaits(JournalEntry entry) {
        return Stream.concat(
                Stream.ofNullable(entry.finishes())
                        .flatMap(id -> Stream.ofNullable(byId.get(id)))
                        .filter(earlier ->
                                nextWait(earlier).filter(entry::equals).isPresent())
                        .flatMap(this::linesAfterWaits)
                        .filter(line -> line.wasSent() && line.step().risk().changes()),
                linesFrom(entry));
    }

    /** The change that was cut short, if this entry finishes one. */
    private Optional<JournalEntry> resumed(JournalEntry entry) {
        return entry.finishes() == null
                ? Optional.empty()
                : Stream.ofNullable(byId.get(entry.finishes()))
                        .filter(other -> other.started().isBefore(entry.started())
                                && other.status() != JournalEntry.Status.WAITING
                                && !other.isPart())
                        .findFirst();
    }

    /** A change that was cut short and then finished has several entries. This is the first, with the steps of all. */
    public JournalEntry withFinishes(JournalEntry entry) {
        if (entry.isPart()) {
            // An entry that only notes a pause has no steps, so the next part goes on from those before it.
            JournalEntry last = lastPart(entry);
            return last.with(
                    last.status(),
                    partsUpTo(last).stream()
                            .filter(one ->
                                    one.part() == null || one.part().pause().isEmpty())
                            .reduce((earlier, later) -> later)
                            .orElse(last)
                            .lines());
        }
        return resumed(entry)
                .or(() -> nextWait(entry))
                .map(this::withFinishes)
                .orElseGet(() -> entry.with(
                        entry.status(), linesAfterWaits(entry).distinct().toList()));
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
        List<JournalEntry> own = changes().stream().filter(this::isOwnChange).toList();
        return own.stream()
                .filter(entry -> isOpen(entry)
                        && (entry.equals(own.get(0))
                                || isCutShort(entry)
                                || entry.status() == JournalEntry.Status.WAITING))
                .findFirst()
                .or(() -> own.stream()
                        .filter(entry -> entry.status() == JournalEntry.Status.RUNNING)
                        .findFirst());
    }

    private boolean isComplete(JournalEntry entry) {
        if (entry.isPart()) {
            return lastPart(entry).status() == JournalEntry.Status.DONE;
        }
        return entry.status() == JournalEntry.Status.DONE
                || followersOf(entry).anyMatch(other -> entry.id().equals(other.finishes()) && isComplete(other));
    }

    /** Whether it stopped part-way and has been neither finished nor undone since. Any admin can take over a procedure. */
    public boolean isOpen(JournalEntry entry) {
        return (isOwn(entry) || entry.isPart())
                && entry.isUnfinished()
                && nextPart(entry).isEmpty()
                && nextWait(entry).isEmpty()
                && !isComplete(entry)
                && !isUndone(entry);
    }

    private Optional<JournalEntry> nextPart(JournalEntry entry) {
        return entry.isPart() ? followersOf(entry).findFirst() : Optional.empty();
    }

    /** The latest part of a change that runs in parts, and otherwise the entry itself. */
    public JournalEntry lastPart(JournalEntry entry) {
        return Stream.iterate(Optional.of(entry), Optional::isPresent, part -> part.flatMap(this::nextPart))
                .limit(entries.size() + 1L)
                .flatMap(Optional::stream)
                .reduce(entry, (earlier, later) -> later);
    }

    /** Whether the program ended in the middle of it, and nobody has dealt with that yet. */
    public boolean isCutShort(JournalEntry entry) {
        return entry.status() == JournalEntry.Status.INTERRUPTED
                && isOpen(entry)
                && isOwnChange(entry)
                && whyStateIsUnknown(entry).isEmpty();
    }

    public String statusOf(JournalEntry entry) {
        if (entry.status() == JournalEntry.Status.WAITING
                && !isOpen(entry)
                && (isOwn(entry) || followersOf(entry).findAny().isPresent())) {
            return isUndone(entry) ? "undone" : isComplete(entry) ? "done after waiting" : "carried on";
        }
        return entry.status().word()
                + (isUndone(entry) ? ", undone" : entry.isUnfinished() && isComplete(entry) ? ", finished later" : "");
    }

    public boolean canUndo(JournalEntry entry) {
        if (entry.isPart()) {
            return isOpen(entry)
                    || (entry.status() == JournalEntry.Status.DONE
                            && isOwnChange(entry)
                            && nextPart(entry).isEmpty()
                            && entry.procedure().orElseThrow().canBeUndoneOnceEnded());
        }
        if (!isOwn(entry)) {
            return false;
        }
        return entry.status() != JournalEntry.Status.RUNNING
                && (!withFinishes(entry).attempted().isEmpty() || isCutShort(entry))
                && !isUndone(entry);
    }

    /** The entry for "undo" without an id. Undos that have ended are skipped, so that a second undo goes further back.
     * A running entry is returned, and its undo is blocked. */
    public Optional<JournalEntry> lastUndoable() {
        return changes().stream()
                .filter(this::isOwnChange)
                .filter(entry -> entry.status() == JournalEntry.Status.RUNNING
                        || (canUndo(entry)
                                && (withFinishes(entry).undoes() == null || (entry.isPart() && isOpen(entry)))))
                .findFirst();
    }

    /** The ids of these entries, and of all that finish or undo them or are finished or undone by them. */
    public Set<String> withLinked(Predicate<JournalEntry> chosen) {
        Set<String> found = new HashSet<>();
        Deque<JournalEntry> next = entries.stream().filter(chosen).collect(toCollection(ArrayDeque::new));
        while (!next.isEmpty()) {
            JournalEntry entry = next.pop();
            if (found.add(entry.id())) {
                Stream.concat(
                                followersOf(entry),
                                Stream.of(entry.finishes(), entry.undoes())
                                        .map(byId::get)
                                        .filter(Objects::nonNull))
                        .forEach(next::push);
            }
        }
        return found;
    }

    /** Whether an entry finishes or undoes one that is not here. */
    public boolean hasMissingLinks() {
        return !byId.keySet().containsAll(followers.keySet());
    }

    public JournalEntry require(String id) {
        return entries.stream()
                .filter(entry -> entry.id().equals(id))
                .findFirst()
                .orElseThrow(
                        () -> new BadInputException("This cluster's journal has no entry " + Words.quoted(id) + "."));
    }
}
