package gresdeck.model.config.edit;

import static java.util.stream.Collectors.joining;

import com.github.difflib.patch.AbstractDelta;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What changes in one file. It holds only the lines concerned, so the rest of the file never reaches the journal.
 *
 * @param before the hash of the content that it starts from, or {@link ConfigFile#ABSENT}
 */
public record FileChange(String name, String before, String after, List<Hunk> hunks) {
    /** Lines keep their ends. Both sides start with the line before the change, if there is one, as an anchor. */
    public record Hunk(int oldIndex, int newIndex, List<String> removed, List<String> added) {}

    /** It is a key once for each host, and its hunks can have a line for each node. */
    @Override
    public int hashCode() {
        return Objects.hash(name, before, after);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof FileChange change
                        && name.equals(change.name)
                        && before.equals(change.before)
                        && after.equals(change.after)
                        && hunks.equals(change.hunks));
    }

    /** The files that differ. */
    public static List<FileChange> between(ConfigSet from, ConfigSet to) {
        return Stream.concat(from.files().stream(), to.files().stream())
                .map(ConfigFile::name)
                .distinct()
                .filter(name -> !from.file(name).equals(to.file(name)))
                .map(name -> of(name, from.file(name), to.file(name)))
                .toList();
    }

    private static FileChange of(String name, Optional<ConfigFile> from, Optional<ConfigFile> to) {
        List<String> old = lines(from);
        List<String> fresh = lines(to);
        List<Hunk> hunks = new ArrayList<>();
        for (AbstractDelta<String> delta : LineDiff.of(old, fresh).getDeltas()) {
            int oldAt = delta.getSource().getPosition();
            int newAt = delta.getTarget().getPosition();
            int anchor = oldAt > 0
                            && !ConfigFile.hasPassword(old.get(oldAt - 1))
                            && (delta.getSource().size() == 0
                                    || delta.getTarget().size() == 0)
                    ? 1
                    : 0;
            List<String> removed =
                    old.subList(oldAt - anchor, oldAt + delta.getSource().size());
            List<String> added =
                    fresh.subList(newAt - anchor, newAt + delta.getTarget().size());
            hunks.add(new Hunk(oldAt - anchor, newAt - anchor, List.copyOf(removed), List.copyOf(added)));
        }
        return new FileChange(name, hash(from), hash(to), hunks);
    }

    public static String hash(Optional<ConfigFile> file) {
        return file.map(ConfigFile::hash).orElse(ConfigFile.ABSENT);
    }

    static List<String> lines(Optional<ConfigFile> file) {
        return file.filter(found -> !found.text().isEmpty())
                .map(found -> List.of(found.text().split("(?<=\n)")))
                .orElse(List.of());
    }

    /** The journal must never hold one. */
    public boolean hasPassword() {
        return hunks.stream()
                .flatMap(hunk -> Stream.concat(hunk.removed().stream(), hunk.added().stream()))
                .anyMatch(ConfigFile::hasPassword);
    }

    /** The files that its Include lines name, before or after. */
    public List<String> includes() {
        String text = hunks.stream()
                .flatMap(hunk -> Stream.concat(hunk.removed().stream(), hunk.added().stream()))
                .collect(joining("\n"));
        return ConfigLine.parse(ConfigFile.of(name, text)).stream()
                .flatMap(line -> line.included().stream())
                .toList();
    }

    public FileChange reversed() {
        return new FileChange(
                name,
                after,
                before,
                hunks.stream()
                        .map(hunk -> new Hunk(hunk.newIndex(), hunk.oldIndex(), hunk.added(), hunk.removed()))
                        .toList());
    }

    /** The file with the change made, given that it is as expected. Empty if the change removes it. */
    public Optional<ConfigFile> applyExactly(Optional<ConfigFile> file) {
        List<String> lines = new ArrayList<>(lines(file));
        for (int i = hunks.size() - 1; i >= 0; i--) {
            splice(lines, hunks.get(i).oldIndex(), hunks.get(i));
        }
        return after.equals(ConfigFile.ABSENT)
                ? Optional.empty()
                : Optional.of(file.orElse(ConfigFile.of(name, "")).with(String.join("", lines)));
    }

    /** Also makes the change in a file that was edited elsewhere since. Empty if the same lines were edited. */
    public Optional<ConfigSet> applyTo(ConfigSet files) {
        Optional<ConfigFile> file = files.file(name);
        if (hash(file).equals(after)) {
            return Optional.of(files);
        }
        if (hash(file).equals(before)) {
            return Optional.of(applyExactly(file)
                    .map(changed -> files.with(List.of(changed)))
                    .orElseGet(() -> files.without(name)));
        }
        List<String> lines = new ArrayList<>(lines(file));
        for (Hunk hunk : hunks) {
            boolean alreadyApplied = uniqueIndexOf(lines, hunk.added()) >= 0
                    && (hunk.added().size() > hunk.removed().size() || uniqueIndexOf(lines, hunk.removed()) < 0);
            if (!alreadyApplied && uniqueIndexOf(lines, hunk.removed()) < 0) {
                return Optional.empty();
            }
            if (!alreadyApplied) {
                splice(lines, uniqueIndexOf(lines, hunk.removed()), hunk);
            }
        }
        return file.map(found -> files.with(List.of(found.with(String.join("", lines)))));
    }

    private static int uniqueIndexOf(List<String> lines, List<String> part) {
        int first = Collections.indexOfSubList(lines, part);
        return !part.isEmpty() && first == Collections.lastIndexOfSubList(lines, part) ? first : -1;
    }

    private static void splice(List<String> lines, int at, Hunk hunk) {
        lines.subList(at, at + hunk.removed().size()).clear();
        lines.addAll(at, hunk.added());
    }

    /** The changed lines as a diff to read, not to apply. */
    public List<String> diffLines() {
        List<String> lines = new ArrayList<>();
        for (Hunk hunk : hunks) {
            int anchor = !hunk.removed().isEmpty()
                            && !hunk.added().isEmpty()
                            && hunk.removed().get(0).equals(hunk.added().get(0))
                    ? 1
                    : 0;
            lines.add("@@ line " + (hunk.oldIndex() + anchor + 1));
            hunk.removed().stream().skip(anchor).forEach(line -> lines.add("-" + line.stripTrailing()));
            hunk.added().stream().skip(anchor).forEach(line -> lines.add("+" + line.stripTrailing()));
        }
        return lines;
    }
}
