package gresdeck.model.config.edit;

import static java.util.stream.Collectors.joining;

import com.github.difflib.patch.AbstractDelta;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Any edit of the controller's files. A node's own copy gets it where the same lines are there.
 *
 * @param files the names of the files that must be read for it, beside the usual ones
 */
public record ReplaceText(List<FileChange> changes, List<String> files) implements LineEdit {
    public ReplaceText {
        changes.stream().filter(FileChange::hasPassword).findFirst().ifPresent(change -> {
            throw new BadInputException(
                    change.name()
                            + ": a line with a password would be changed or moved. The journal must not hold a password, so edit that line on the hosts yourself.");
        });
    }

    public static ReplaceText between(ConfigSet from, ConfigSet to) {
        return new ReplaceText(
                FileChange.between(from, to),
                to.requestedNames().stream()
                        .filter(name -> !ConfigSet.USUAL.contains(name))
                        .toList());
    }

    /** From the text of an editor that showed {@link #shownText}. The lines that were not touched keep their bytes. */
    public static ReplaceText typed(ConfigSet files, ConfigFile file, String text) {
        List<String> lines = new ArrayList<>(FileChange.lines(Optional.of(file)));
        List<AbstractDelta<String>> deltas =
                LineDiff.of(shownLines(file), text.lines().toList()).getDeltas();
        if (!deltas.isEmpty() && !lines.isEmpty() && !file.text().endsWith("\n")) {
            lines.set(lines.size() - 1, lines.get(lines.size() - 1) + file.lineEnd());
        }
        for (int i = deltas.size() - 1; i >= 0; i--) {
            int at = deltas.get(i).getSource().getPosition();
            lines.subList(at, at + deltas.get(i).getSource().size()).clear();
            lines.addAll(
                    at,
                    deltas.get(i).getTarget().getLines().stream()
                            .map(line -> line + file.lineEnd())
                            .toList());
        }
        return between(files, files.with(List.of(file.with(String.join("", lines)))));
    }

    /** Without passwords and control characters. */
    public static String shownText(ConfigFile file) {
        return shownLines(file).stream().map(line -> line + "\n").collect(joining());
    }

    private static List<String> shownLines(ConfigFile file) {
        return FileChange.lines(Optional.of(file.withoutPasswords())).stream()
                .map(line ->
                        Words.printableLines(line.replaceFirst("\r?\n\\z", "").replace('\r', ' ')))
                .toList();
    }

    @Override
    public ConfigSet applyTo(ConfigSet own, ConfigSet main) {
        ConfigSet edited = own;
        for (FileChange change : changes) {
            ConfigSet ofMain = change.applyTo(main)
                    .orElseThrow(() -> new BadInputException(
                            "The same lines of " + change.name() + " have been edited since. Make the edit anew."));
            // A node's own gres.conf describes its own cards, and a file that it lacks is not meant for it.
            boolean isKept = change.name().equals(ConfigSet.GRES)
                    || own.file(change.name()).isEmpty();
            edited = change.applyTo(edited)
                    .orElse(
                            isKept
                                    ? edited
                                    : edited.with(
                                            ofMain.file(change.name()).stream().toList()));
        }
        return edited;
    }

    @Override
    public String action() {
        return "Edit "
                + (changes.isEmpty()
                        ? "no file"
                        : Words.printable(Words.some(
                                changes.stream().map(FileChange::name).toList(), 3)));
    }
}
