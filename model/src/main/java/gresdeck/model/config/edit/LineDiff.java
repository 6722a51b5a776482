package gresdeck.model.config.edit;

import com.github.difflib.DiffUtils;
import com.github.difflib.algorithm.DiffAlgorithmListener;
import com.github.difflib.patch.ChangeDelta;
import com.github.difflib.patch.Chunk;
import com.github.difflib.patch.Patch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The lines that differ between two texts, in a time that grows about as the texts do. */
final class LineDiff {
    /** Myers' search finds the shortest diff, but its time grows with the square of the lines that differ. */
    private static final int MAX_MYERS_CHANGES = 1000;

    /** A line that both texts keep, and the one kept before it. */
    private record Kept(
            int oldIndex, int newIndex, @Nullable Kept previous) {}

    private static final class TooManyChangesException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** The library has no other way to end a search early. */
    private static final class Limit implements DiffAlgorithmListener {
        @Override
        public void diffStart() {}

        @Override
        public void diffStep(int changes, int most) {
            if (changes > MAX_MYERS_CHANGES) {
                throw new TooManyChangesException();
            }
        }

        @Override
        public void diffEnd() {}
    }

    private LineDiff() {}

    static Patch<String> of(List<String> old, List<String> fresh) {
        try {
            return DiffUtils.diff(old, fresh, new Limit());
        } catch (TooManyChangesException e) {
            return betweenKeptLines(old, fresh);
        }
    }

    private static Patch<String> betweenKeptLines(List<String> old, List<String> fresh) {
        Patch<String> patch = new Patch<>();
        Kept next = new Kept(old.size(), fresh.size(), lastKept(old, fresh));
        for (; next != null; next = next.previous()) {
            Kept previous = next.previous();
            List<String> removed = old.subList(previous == null ? 0 : previous.oldIndex() + 1, next.oldIndex());
            List<String> added = fresh.subList(previous == null ? 0 : previous.newIndex() + 1, next.newIndex());
            if (!removed.isEmpty() || !added.isEmpty()) {
                patch.addDelta(new ChangeDelta<>(
                        new Chunk<>(next.oldIndex() - removed.size(), removed),
                        new Chunk<>(next.newIndex() - added.size(), added)));
            }
        }
        return patch;
    }

    /** Pairs the nth copy of a line in one text with its nth in the other, and keeps the longest run of pairs in order. */
    private static @Nullable Kept lastKept(List<String> old, List<String> fresh) {
        Map<String, Deque<Integer>> places = new HashMap<>();
        for (int i = 0; i < fresh.size(); i++) {
            places.computeIfAbsent(fresh.get(i), line -> new ArrayDeque<>(1)).add(i);
        }
        // Patience sorting: the nth entry ends the run of n pairs that ends earliest in the new text.
        TreeMap<Integer, Kept> ends = new TreeMap<>();
        for (int i = 0; i < old.size(); i++) {
            Deque<Integer> copies = places.get(old.get(i));
            if (copies != null && !copies.isEmpty()) {
                int at = copies.remove();
                Map.Entry<Integer, Kept> before = ends.lowerEntry(at);
                ends.tailMap(at, false).pollFirstEntry();
                ends.put(at, new Kept(i, at, before == null ? null : before.getValue()));
            }
        }
        return ends.isEmpty() ? null : ends.lastEntry().getValue();
    }
}
