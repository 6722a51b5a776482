package gresdeck.model.config.check;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.GresLine;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** What slurmd finds while it reads one node's gres.conf lines, before it compares them with slurm.conf. */
final class GresLineCheck {
    private static final String EXITS = " slurmd exits.";
    private static final List<String> FLAGS = Stream.concat(
                    GresLine.GPU_FLAGS.stream(), Stream.of("countonly", "one_sharing", "all_sharing"))
            .sorted()
            .toList();

    private GresLineCheck() {}

    static void run(List<GresLine> lines, SlurmVersion version, Findings found) {
        lines.forEach(line -> checkLine(line, found));
        for (List<GresLine> sameName : lines.stream()
                .collect(groupingBy(GresLine::name, LinkedHashMap::new, toList()))
                .values()) {
            GresLine first = sameName.get(0);
            for (GresLine line : sameName.subList(1, sameName.size())) {
                String both = "Of the node's " + Words.printable(line.name()) + " lines, this one and "
                        + first.source().place();
                if (line.fileText().isEmpty() != first.fileText().isEmpty()) {
                    found.error(
                            line.source(),
                            "file-on-some",
                            both + " differ in having File." + EXITS,
                            "Give File on all of them or on none.");
                } else if (line.type().isEmpty() != first.type().isEmpty()) {
                    found.error(
                            line.source(),
                            "type-on-some",
                            both + " differ in having Type." + EXITS,
                            "Give Type on all of them or on none.");
                } else if (line.fileText().isEmpty() && line.type().isEmpty()) {
                    found.error(
                            line.source(),
                            "duplicate-record",
                            both + " both lack File and Type." + EXITS,
                            "Join them into one line.");
                }
                if (version.atLeast(21, 8)
                        && !line.envFlags().isEmpty()
                        && !line.envFlags().equals(first.envFlags())) {
                    found.error(
                            line.source(),
                            "env-flags-differ",
                            both + " differ in their env Flags, which must be the same throughout a node." + EXITS,
                            "Give all of them the same Flags.");
                }
            }
        }
    }

    private static void checkLine(GresLine line, Findings found) {
        ConfigLine source = line.source();
        String count = source.get("Count");
        if (line.isMultiple() && source.find("File", "Files").isPresent()) {
            found.error(
                    source,
                    "file-and-multiple",
                    "File and MultipleFiles exclude each other." + EXITS,
                    "Keep one of them.");
        } else if (!line.fileText().isEmpty() && line.files().isEmpty()) {
            found.error(
                    source,
                    "file-malformed",
                    Words.quoted(line.fileText()) + " is not a list of files." + EXITS,
                    "Write it like /dev/nvidia[0-3].");
        } else if (line.isMultiple() && line.files().size() < 2) {
            found.error(source, "multiple-one-file", "MultipleFiles names only one file." + EXITS, "Use File.");
        } else if (!count.isEmpty() && GresText.count(count).isEmpty()) {
            found.error(
                    source,
                    "count-malformed",
                    "Count is " + Words.quoted(count) + ", which is not a number." + EXITS,
                    "Write a number, with K, M or G if need be.");
        } else if (!line.isShared()
                && !line.files().isEmpty()
                && line.count() != line.devices().size()) {
            found.error(
                    source,
                    "count-differs",
                    "Count is " + line.count() + ", but the line names "
                            + Words.count(line.devices().size(), "device") + "." + EXITS,
                    "Remove Count: it defaults to the number of files.");
        }
        if (line.flags().contains("no_gpu_env") && line.envFlags().size() > 1) {
            found.error(
                    source,
                    "env-flags-conflict",
                    "no_gpu_env excludes the other env Flags." + EXITS,
                    "Keep one or the other.");
        }
        line.flags().stream()
                .filter(flag -> !FLAGS.contains(flag))
                .forEach(flag -> found.warn(
                        source,
                        "flag-unknown",
                        "Slurm ignores the flag " + Words.quoted(flag) + " without a word.",
                        "Fix or remove it." + Words.suggestion(flag, FLAGS)));
        line.files().stream()
                .filter(file -> !file.startsWith("/"))
                .findFirst()
                .ifPresent(file -> found.warn(
                        source,
                        "file-relative",
                        Words.quoted(file) + " is not a full path. slurmd exits if it cannot find the file.",
                        "Start it with /dev/."));
    }
}
