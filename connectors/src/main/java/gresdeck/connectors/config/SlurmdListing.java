package gresdeck.connectors.config;

import static java.util.Objects.requireNonNullElse;

import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.PrivateCopy;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Asks slurmd for a node's GPUs in IDX order. It needs no root, and changes nothing on the node. */
public final class SlurmdListing {
    private static final Pattern LINE = Pattern.compile(
            "Gres Name=gpu Type=(\\S+) Count=(\\d+)(?:.*? File=(\\S+)(?: Cores=([\\d,-]+))?(?:.*? Links=([\\d,-]+))?)?");
    private static final Pattern IGNORED =
            Pattern.compile("autodetected GPUs are being ignored:((?:\\n.*GRES\\[gpu].*)++)");
    private static final Pattern IGNORED_FILE = Pattern.compile(" File:(?:/dev/nvidia\\d+,)?(/[^\\s,]+)");
    private static final String ASK = PrivateCopy.FUNCTIONS
            + "ask_slurmd \"$(PATH=$1../sbin:$1:$PATH command -v slurmd || echo slurmd)\" \"$2/slurm.conf\""
            + " \"$3\" \"$4\" 2>&1";

    private SlurmdListing() {}

    /** For files that the login cannot read or that are not installed yet. {@code programFolder} contains scontrol. */
    public static IdxTable of(Shell shell, ConfigSet files, String programFolder, String node, String dynamicLine) {
        Output output = new RemoteFiles(shell)
                .staged(files, stage -> shell.run(Command.script(ASK, programFolder, stage, node, dynamicLine)));
        if (!output.ok()) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND, "slurmd refuses the configuration: " + errorSummary(output.text()));
        }
        return parse(output.text());
    }

    /** A Slurm program's fatal line with the error before it, or else its errors, or else its last line. */
    public static String errorSummary(String printed) {
        List<String> lines = printed.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .distinct()
                .toList();
        List<String> faults = lines.stream()
                .filter(line -> line.matches(".*\\b(fatal|error): .*"))
                .map(line -> line.replaceFirst(".*?\\b(fatal|error): +", ""))
                .toList();
        List<String> shown = faults.isEmpty() ? lines : faults;
        String said =
                String.join("; ", shown.subList(Math.max(0, shown.size() - (faults.isEmpty() ? 1 : 3)), shown.size()));
        return said.isEmpty()
                ? "it gave no answer."
                : Words.printable(Words.shortened(said, 500)).replaceFirst("\\.?$", ".");
    }

    public static boolean isAutoDetected(String listing) {
        return listing.contains("GPU system device(s) detected");
    }

    public static IdxTable parse(String listing) {
        List<IdxTable.Entry> entries = new ArrayList<>();
        LINE.matcher(listing)
                .results()
                .filter(line -> line.group(3) != null && !line.group(2).equals("0"))
                .forEach(line -> {
                    List<String> files = Hostlist.expand(line.group(3));
                    (line.group(2).equals("1")
                                    ? Stream.of(files)
                                    : files.stream().map(List::of))
                            .forEach(own -> entries.add(new IdxTable.Entry(
                                    line.group(1).equals("(null)") ? "" : line.group(1),
                                    own,
                                    requireNonNullElse(line.group(4), ""),
                                    requireNonNullElse(line.group(5), ""))));
                });
        List<String> ignored = IGNORED.matcher(listing)
                .results()
                .flatMap(lines -> IGNORED_FILE.matcher(lines.group(1)).results())
                .map(file -> Words.printable(file.group(1)))
                .toList();
        return new IdxTable(entries, isAutoDetected(listing), ignored);
    }
}
