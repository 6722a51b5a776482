package gresdeck.model.config.check;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The faults that lie in the files as a whole, whichever node reads them. */
final class FileCheck {
    private static final String EXITS = " Slurm's daemons exit on it.";
    private static final Pattern NUMBER = Pattern.compile("(?i)\\d+k?|UNLIMITED|INFINITE");

    private final ConfigSet files;
    private final SlurmVersion version;
    private final Findings found = new Findings();

    FileCheck(ConfigSet files, SlurmVersion version) {
        this.files = files;
        this.version = version;
    }

    List<Finding> syntax() {
        files.brokenIncludes()
                .forEach(broken ->
                        found.error(broken.line(), "include", broken.cause(), "Mend the path, or remove the line."));
        Stream.of(files.slurmLines(), files.gresLines(), files.includeLines())
                .flatMap(List::stream)
                .distinct()
                .forEach(this::syntax);
        return found.all;
    }

    private void syntax(ConfigLine line) {
        String text = line.number() == 1 ? line.file().text().strip() : "";
        if (text.contains("\r") && !text.contains("\n")) {
            found.error(
                    line,
                    "syntax",
                    "The lines end in a bare carriage return, so Slurm reads the file as one line.",
                    "Save it with Unix line ends.");
        } else if (line.unreadable().matches("(?s).*\u001b.*|\\[?\\S+@\\S+( \\S+])?(\\$ .*)?|\\$ .*")) {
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
        files.includeLines().forEach(this::include);
        files.slurmLines()
                .forEach(line -> keys(
                        line,
                        line.opensWith("NodeName") ? "node" : line.opensWith("PartitionName") ? "partition" : "top"));
        files.gresLines().forEach(this::gresKeys);
        Stream.concat(files.slurmLines().stream(), files.gresLines().stream())
                .filter(ConfigLine::hasOddSpace)
                .forEach(line -> found.error(
                        line,
                        "encoding",
                        "The line has a non-breaking or invisible space, which Slurm takes for part of a word.",
                        "Type the spaces anew."));
        if (files.has(ConfigSet.SLURM)) {
            nodeLines();
            references();
            sharing();
        }
        return found.all;
    }

    private void encoding(ConfigFile file) {
        boolean wide = file.charset().name().startsWith("UTF-16");
        if (wide || file.text().startsWith("\ufeff")) {
            found.all.add(new Finding(
                    "encoding",
                    Finding.Severity.ERROR,
                    List.of(),
                    file.name(),
                    1,
                    (wide ? "The file is saved as UTF-16." : "The file starts with a byte-order mark.") + EXITS,
                    "Save it as plain UTF-8."));
        }
    }

    private void include(ConfigLine line) {
        if (line.isIndented()) {
            found.error(line, "include", "An Include must start its line." + EXITS, "Remove the indentation.");
        }
        if (line.included().orElse("").contains("*")) {
            found.add(
                    line,
                    !version.atLeast(23, 2),
                    "include",
                    "Slurm does not expand * in an Include, so those files are not read.",
                    "Name each file on a line of its own.");
        }
    }

    private void keys(ConfigLine line, String place) {
        if (line.opensWith("NodeSet", "DownNodes", "FrontendName", "PowerAction")) {
            return;
        }
        List<ConfigLine.Setting> settings = line.settings();
        for (ConfigLine.Setting setting : place.equals("top") ? settings : settings.subList(1, settings.size())) {
            if (!SlurmKeys.takes(place, setting.key(), version)) {
                List<String> known = SlurmKeys.spellings(place);
                String hint = known.stream().anyMatch(setting::is)
                        ? " It belongs to another version."
                        : Words.suggestion(setting.key(), known);
                found.add(
                        line,
                        place.equals("gres") || SlurmKeys.covers(version),
                        "unknown-key",
                        "Slurm " + version + " has no key " + Words.quoted(setting.key()) + " here." + EXITS,
                        "Mend or remove it." + hint);
            } else if (place.equals("top")
                    && SlurmKeys.takes("number", setting.key(), version)
                    && !NUMBER.matcher(setting.value()).matches()) {
                found.error(
                        line,
                        "not-a-number",
                        setting.key() + " is " + Words.quoted(setting.value()) + ", which is not a plain number."
                                + EXITS,
                        "Write digits only.");
            } else if (place.equals("partition")
                    && setting.is("MaxTime", "DefaultTime")
                    && !setting.value().matches("(?i)infinite|unlimited|none|-1|(\\d+-)?\\d+(:\\d+){0,2}")) {
                found.error(
                        line,
                        "not-a-time",
                        setting.key() + " is " + Words.quoted(setting.value()) + ", which is not a time." + EXITS,
                        "Write it like 90, 1:30:00 or 2-0.");
            } else if (place.equals("top")
                    && !setting.equals(settings.get(0))
                    && setting.is("NodeName", "PartitionName")) {
                found.error(line, "syntax", setting.key() + " must start its line." + EXITS, "Move it to a new line.");
            } else if (!place.equals("top")
                    && !line.find(setting.key()).orElseThrow().equals(setting)) {
                found.warn(
                        line,
                        "key-twice",
                        setting.key() + " is given twice, and only the last one counts.",
                        "Remove one.");
            } else if (!place.equals("top")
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
                    "A line of gres.conf must start with NodeName or Name, or hold AutoDetect alone. slurmd exits on it.",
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
        boolean known = word.matches("|off|nvml|rsmi")
                || (word.equals("oneapi") && version.atLeast(22, 5))
                || (word.equals("nrt") && version.atLeast(23, 11))
                || (word.equals("nvidia") && version.atLeast(24, 11))
                || (word.equals("full") && version.atLeast(26, 5));
        if (!known) {
            found.warn(
                    line,
                    "autodetect-unknown",
                    word.contains(",")
                            ? "A node has one detector, so all but one of " + Words.quoted(word) + " are ignored."
                            : "Slurm " + version + " has no detector " + Words.quoted(word)
                                    + ", so nothing is detected.",
                    "Name one detector that this version has, such as nvml, or off.");
        }
    }

    private void nodeLines() {
        Map<String, ConfigLine> first = new HashMap<>();
        for (ConfigLine line : files.slurmLines().stream()
                .filter(one -> one.opensWith("NodeName"))
                .toList()) {
            for (ConfigLine.Setting setting : line.settings()) {
                if (setting.is(
                                "CPUs",
                                "Procs",
                                "Boards",
                                "Sockets",
                                "SocketsPerBoard",
                                "CoresPerSocket",
                                "ThreadsPerCore",
                                "RealMemory",
                                "MemSpecLimit",
                                "TmpDisk",
                                "Weight")
                        && !NUMBER.matcher(setting.value()).matches()) {
                    found.error(
                            line,
                            "not-a-number",
                            setting.key() + " is " + Words.quoted(setting.value()) + ", which is not a plain number."
                                    + EXITS,
                            "Write digits only; memory is in MiB.");
                }
            }
            if (line.get("NodeName").equalsIgnoreCase("DEFAULT")) {
                continue;
            }
            List<String> names = line.nodes();
            List<String> again = names.stream()
                    .filter(name -> first.putIfAbsent(name, line) != null)
                    .toList();
            if (!again.isEmpty()) {
                found.error(
                        line,
                        "node-twice",
                        Hostlist.fold(again) + " is defined already, at "
                                + requireNonNull(first.get(again.get(0))).place() + ". slurmctld exits.",
                        "Define each node once.");
            }
            for (String key : List.of("NodeAddr", "NodeHostname")) {
                int given = expand(line.get(key)).size();
                if (given > 1 && given < names.size()) {
                    found.error(
                            line,
                            "too-few-addresses",
                            key + " lists " + given + " hosts for " + names.size() + " nodes." + EXITS,
                            "List one for each node.");
                }
            }
        }
    }

    private void references() {
        Set<String> names = new HashSet<>(files.nodes().keySet());
        files.slurmLines().stream()
                .filter(line -> line.opensWith("NodeSet"))
                .forEach(line -> names.add(line.get("NodeSet")));
        boolean dynamic = !files.setting("MaxNodeCount").isEmpty();
        if (dynamic || !files.brokenIncludes().isEmpty()) {
            return;
        }
        for (ConfigLine line : files.slurmLines()) {
            List<String> unknown = line.opensWith("PartitionName")
                    ? expand(line.get("Nodes")).stream()
                            .filter(name -> !names.contains(name) && !name.equalsIgnoreCase("ALL"))
                            .toList()
                    : List.of();
            if (!unknown.isEmpty()) {
                found.error(
                        line,
                        "partition-unknown-node",
                        "The partition names " + Words.quoted(Hostlist.fold(unknown))
                                + ", which no NodeName line defines. slurmctld exits.",
                        "Define the nodes, or take them out.");
            }
        }
        for (ConfigLine line : files.gresLines()) {
            List<String> unknown =
                    line.nodes().stream().filter(name -> !names.contains(name)).toList();
            if (!unknown.isEmpty()) {
                found.warn(
                        line,
                        "gres-unknown-node",
                        "slurm.conf has no node " + Words.quoted(Hostlist.fold(unknown))
                                + ", so the line does nothing for it.",
                        "Mend the name, or remove it.");
            }
        }
    }

    private void sharing() {
        List<String> types = files.gresTypes();
        Optional<ConfigLine> line = files.lineSetting("GresTypes")
                .filter(unused -> types.contains("mps") || (types.contains("shard") && version.atLeast(22, 5)));
        if (line.isPresent() && !types.contains("gpu")) {
            found.error(line.get(), "gres-types", "GresTypes has mps or shard without gpu." + EXITS, "Add gpu.");
        }
        String select = files.setting("SelectType");
        if (line.isPresent() && (select.isEmpty() ? !version.atLeast(23, 11) : !select.contains("cons_tres"))) {
            found.error(
                    files.lineSetting("SelectType").orElse(line.get()),
                    "needs-cons-tres",
                    "mps and shard work only with cons_tres. slurmctld exits.",
                    "Set SelectType=select/cons_tres.");
        }
    }

    private static List<String> expand(String hostlist) {
        try {
            return Hostlist.expand(hostlist);
        } catch (BadInputException malformed) {
            return List.of();
        }
    }
}
