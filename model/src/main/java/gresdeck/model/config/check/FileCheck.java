package gresdeck.model.config.check;

import static gresdeck.model.config.check.Findings.EXITS;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The faults that lie in the files as a whole, whichever node reads them. */
final class FileCheck {

    private static final Map<String, String> LINE_KINDS =
            Map.of("nodename", "node", "partitionname", "partition", "nodeset", "nodeset", "downnodes", "downnodes");

    private final ConfigSet files;
    private final SlurmVersion version;
    private final Findings found = new Findings();

    FileCheck(ConfigSet files, SlurmVersion version) {
        this.files = files;
        this.version = version;
    }

    List<Finding> syntax() {
        files.files().stream()
                .filter(FileCheck::hasBareCarriageReturns)
                .forEach(file -> found.error(
                        file,
                        1,
                        "syntax",
                        "The lines end in a bare carriage return, so Slurm reads the file as one line.",
                        "Save it with Unix line ends."));
        files.part(ConfigSet.SLURM)
                .filter(file -> files.slurmLines().isEmpty() && allFilesReadable())
                .ifPresent(file -> found.error(
                        file,
                        0,
                        "empty-file",
                        "The file holds no setting." + EXITS,
                        "Restore it from a backup, or generate it again."));
        files.brokenIncludes()
                .forEach(broken ->
                        found.error(broken.line(), "include", broken.cause(), "Fix the path, or remove the line."));
        Stream.of(files.slurmLines(), files.gresLines(), files.includeLines())
                .flatMap(List::stream)
                .distinct()
                .filter(line -> line.number() > 1 || !hasBareCarriageReturns(line.file()))
                .forEach(this::syntax);
        return found.all;
    }

    private static boolean hasBareCarriageReturns(ConfigFile file) {
        String text = file.text().strip();
        return text.contains("\r") && !text.contains("\n") && text.lines().anyMatch(line -> line.matches("[^#]*\\w.*"));
    }

    /** Whether every line of slurm.conf could be read, so that what is not seen is missing. */
    private boolean allFilesReadable() {
        return files.brokenIncludes().isEmpty()
                && files.includeLines().stream()
                        .noneMatch(line -> line.included().orElse("").contains("*"))
                && files.files().stream().noneMatch(FileCheck::hasBareCarriageReturns);
    }

    private void syntax(ConfigLine line) {
        if (line.unreadable().matches("(?s).*\u001b.*|\\[?\\S+@\\S+( \\S+])?(\\$ .*)?|\\$ .*")) {
            found.error(
                    line,
                    "syntax",
                    "The line holds a shell prompt or colour codes, as if copied from a terminal." + EXITS,
                    "Remove them, or copy the file itself.");
        } else if (!line.unreadable().isEmpty()) {
            found.error(
                    line,
                    "syntax",
                    "Syntax error at " + Words.quoted(line.unreadable()) + "." + EXITS,
                    "Write Key=value with no space in the value, or start a comment with #.");
        } else if (line.opensWith("NodeName") && line.settings().get(0).value().matches(".* \\w+=.*")) {
            found.error(
                    line,
                    "syntax",
                    "The quotes make the line's other settings a part of NodeName.",
                    "Remove the quotes.");
        } else if (line.opensWith("NodeName")) {
            try {
                Hostlist.expand(line.get("NodeName"));
            } catch (BadInputException e) {
                found.error(line, "syntax", e.getMessage(), "Write it like gpu[01-03,07].");
            }
        }
    }

    List<Finding> run() {
        syntax();
        files.files().forEach(this::encoding);
        // Whatever else seems wrong then follows from reading many lines as one.
        if (files.files().stream().anyMatch(FileCheck::hasBareCarriageReturns)) {
            return found.all;
        }
        files.includeLines().forEach(this::include);
        files.slurmLines()
                .forEach(line -> keys(
                        line,
                        LINE_KINDS.getOrDefault(
                                line.settings().isEmpty()
                                        ? ""
                                        : Words.lower(line.settings().get(0).key()),
                                "top")));
        files.gresLines().forEach(this::gresKeys);
        new SideFilesCheck(files, version, found).run();
        Stream.concat(files.slurmLines().stream(), files.gresLines().stream())
                .filter(ConfigLine::hasUnicodeSpace)
                .forEach(line -> found.error(
                        line,
                        "encoding",
                        "The line has a non-breaking or invisible space, which Slurm takes for part of a word.",
                        "Type the spaces anew."));
        if (!files.slurmLines().isEmpty()) {
            if (allFilesReadable()
                    && files.slurmLines().stream()
                            .allMatch(line -> line.unreadable().isEmpty())) {
                new RequiredKeysCheck(files, version, found).run();
            }
            new MembershipCheck(files, version, found).run();
            new SettingsCheck(files, version, found).run();
        }
        return found.all;
    }

    private void encoding(ConfigFile file) {
        boolean wide = file.isUtf16();
        if (wide || file.text().startsWith("\ufeff")) {
            found.error(
                    file,
                    1,
                    "encoding",
                    (wide ? "The file is saved as UTF-16." : "The file starts with a byte-order mark.") + EXITS,
                    "Save it as plain UTF-8.");
        }
    }

    private void include(ConfigLine line) {
        if (line.isIndented()) {
            found.error(line, "include", "An Include must start its line." + EXITS, "Remove the indentation.");
        }
        if (line.included().orElse("").contains("*")) {
            found.error(
                    line,
                    "include",
                    "Slurm does not expand * in an Include." + EXITS,
                    "Name each file on a line of its own.");
        }
    }

    private void keys(ConfigLine line, String lineKind) {
        if (line.opensWith("FrontendName", "PowerAction")) {
            return;
        }
        List<ConfigLine.Setting> settings = line.settings();
        for (ConfigLine.Setting setting : lineKind.equals("top") ? settings : settings.subList(1, settings.size())) {
            ValueCheck.check(line, lineKind, setting, version, found);
            if (!SlurmKeys.takes(lineKind, setting.key(), version)) {
                found.unknownKey(line, lineKind, setting, version);

            } else if (lineKind.equals("top")
                    && !setting.equals(settings.get(0))
                    && setting.is("NodeName", "PartitionName")) {
                found.error(line, "syntax", setting.key() + " must start its line." + EXITS, "Move it to a new line.");
            } else if (!lineKind.equals("top")
                    && !line.find(setting.key()).orElseThrow().equals(setting)) {
                found.warn(
                        line,
                        "key-twice",
                        setting.key() + " is given twice, and only the last one counts.",
                        "Remove one.");
            } else if (!lineKind.equals("top")
                    && setting.value()
                            .matches(
                                    "(?i)(Gres|Type|File|Count|CPUs|Cores|State|Weight|RealMemory|Features?|Sockets|Flags)=.*")) {
                found.warn(
                        line,
                        "empty-value",
                        setting.key() + " has no value, so it swallows " + Words.quoted(setting.value()) + ".",
                        "Give it a value, or remove it.");
            }
        }
    }

    private void gresKeys(ConfigLine line) {
        if (line.opensWith("NodeName", "Name")) {
            keys(line, "gres");
        } else if (line.settings().stream().anyMatch(setting -> !setting.is("AutoDetect"))) {
            found.error(
                    line,
                    "syntax",
                    "A line of gres.conf must start with NodeName or Name, or hold AutoDetect alone. slurmd"
                            + " exits on it.",
                    "Put NodeName or Name first.");
        }
        if (line.opensWith("Name") && line.find("AutoDetect").isPresent()) {
            found.warn(
                    line,
                    "autodetect-ignored",
                    "AutoDetect has no effect on a line that starts with Name.",
                    "Give it a line of its own, or start the line with NodeName.");
        }
        String word = Words.lower(line.get("AutoDetect"));
        List<String> detectors = Words.nonEmpty(
                "nvml",
                "rsmi",
                version.atLeast(22, 5) ? "oneapi" : "",
                version.atLeast(23, 11) ? "nrt" : "",
                version.atLeast(24, 11) ? "nvidia" : "",
                version.atLeast(26, 5) ? "full" : "");
        // Slurm looks for a detector's name anywhere in the value.
        Optional<String> used = detectors.stream().filter(word::contains).findFirst();
        boolean known = word.matches("|off") || detectors.contains(word);
        if (!known) {
            found.warn(
                    line,
                    "autodetect-unknown",
                    word.contains(",")
                            ? "A node has one detector, so all but one of " + Words.quoted(word) + " are ignored."
                            : used.map(name -> "Slurm reads " + Words.quoted(word) + " as " + name + ".")
                                    .orElse("Slurm " + version + " has no detector " + Words.quoted(word)
                                            + ", so nothing is detected."),
                    "Name one detector that this version has, such as nvml, or off.");
        }
    }
}
