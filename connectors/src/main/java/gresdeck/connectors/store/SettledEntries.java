package gresdeck.connectors.store;

import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.files.StoreException;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/**
 * Which files of the journal a command may leave unread: those up to a name, but for the exceptions. It is derived from the journal,
 * and is made anew when it is missing or does not fit.
 *
 * @param count how many files there were up to that name
 */
record SettledEntries(int format, String through, long count, Set<String> except) {
    static final SettledEntries NONE = new SettledEntries(1, "", 0, Set.of());

    /** So many of the newest entries are always read. */
    static final int RECENT = 50;

    SettledEntries {
        Objects.requireNonNull(through);
        except = Set.copyOf(except);
    }

    static SettledEntries load(Path file, List<String> names) {
        try {
            return StoredJson.load(file, NONE.format, SettledEntries.class)
                    .filter(known -> names.stream()
                                    .filter(name -> name.compareTo(known.through) <= 0)
                                    .count()
                            == known.count)
                    .orElse(NONE);
        } catch (StoreException e) {
            return NONE;
        }
    }

    boolean covers(String name) {
        return name.compareTo(through) <= 0 && !except.contains(name);
    }

    /** The names are sorted, and the view has the entries of all that this does not cover. */
    SettledEntries advanced(List<String> names, JournalView view, Function<JournalEntry, String> nameOf) {
        List<String> older = names.subList(0, Math.max(1, names.size() - RECENT));
        String last = older.get(older.size() - 1);
        Set<String> needed = view.withLinked(entry -> nameOf.apply(entry).compareTo(last) > 0
                || entry.status() == JournalEntry.Status.RUNNING
                || view.isOpen(entry));
        Set<String> settled = view.entries().stream()
                .filter(entry -> !needed.contains(entry.id()))
                .map(nameOf)
                .collect(toSet());
        return new SettledEntries(
                NONE.format,
                last,
                older.size(),
                older.stream()
                        .filter(name -> !covers(name) && !settled.contains(name))
                        .collect(toSet()));
    }
}
