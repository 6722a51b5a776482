package gresdeck.app.ui.journal;

import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The journal entry that is selected, and what may be done with it. */
public final class JournalViewModel {
    private final ClusterConnection connection;

    private @Nullable String selectedId;

    JournalViewModel(ClusterConnection connection) {
        this.connection = connection;
        connection.historyProperty().subscribe((before, after) -> {
            if (before.entries().size() != after.entries().size()) {
                selectedId = null;
            }
        });
    }

    /** The listener is told once about each change that the program ended in the middle of. */
    public static void onCutShort(ClusterConnection connection, Consumer<JournalEntry> listener) {
        Set<String> reported = new HashSet<>();
        connection
                .historyProperty()
                .subscribe((before, after) -> after.entries().stream()
                        .filter(entry -> after.isCutShort(entry) && reported.add(entry.id()))
                        .forEach(listener));
    }

    JournalView history() {
        return connection.history();
    }

    void select(JournalEntry entry) {
        selectedId = entry.id();
    }

    /** One that was cut short or else the newest, unless another has been selected since the last one was added. */
    Optional<JournalEntry> selected() {
        return history().changes().stream()
                .filter(entry -> selectedId == null
                        ? history().isCutShort(entry)
                        : entry.id().equals(selectedId))
                .findFirst()
                .or(() -> history().changes().stream().findFirst());
    }

    /** For a change in parts, they start with what the earlier parts have run. */
    List<JournalEntry.Line> linesOf(JournalEntry entry) {
        return history().partsUpTo(entry).stream()
                .flatMap(part -> part.lines().stream()
                        .filter(line ->
                                part.id().equals(entry.id()) || line.progress() != JournalEntry.Progress.NOT_RUN))
                .toList();
    }

    boolean canUndo(JournalEntry entry) {
        return connection.canChange() && history().canUndo(entry);
    }

    boolean canFinish(JournalEntry entry) {
        return connection.canChange() && history().isOpen(entry);
    }

    /** The style class of the entry's badge. */
    String tone(JournalEntry entry) {
        if (history().isOpen(entry)) {
            return entry.status() == JournalEntry.Status.WAITING ? "note" : "bad";
        }
        return entry.status() == JournalEntry.Status.DONE && !history().isUndone(entry) ? "good" : "note";
    }
}
