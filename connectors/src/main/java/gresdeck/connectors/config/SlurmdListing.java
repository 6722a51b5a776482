package gresdeck.connectors.config;

import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Runs {@code slurmd -G}, which lists a node's GPUs in IDX order and exits. */
public final class SlurmdListing {
    /** One IDX. The type is empty where there is none. */
    public record Entry(String type, List<String> files) {}

    private static final Pattern LINE = Pattern.compile("Gres Name=gpu Type=(\\S+) Count=(\\d+)(?:.*? File=(\\S+))?");

    private SlurmdListing() {}

    /** The folder is where scontrol lies; slurmd is usually in the sbin beside it. */
    public static String find(Shell shell, String programFolder) {
        Output found = shell.run(Command.script(
                "PATH=$1../sbin:$1:$PATH; p=$(command -v slurmd) && readlink -m \"${p%/*}\"", programFolder));
        if (!found.ok()) {
            throw new ClusterException(ClusterException.Kind.COMMAND, "slurmd was not found on " + shell.host() + ".");
        }
        return found.text().strip() + "/slurmd";
    }

    public static List<Entry> run(Shell shell, Command command) {
        // On 26.05 it calls on running steps, and dies of SIGPIPE when they hang up on anyone but root.
        Output output = shell.run(
                Command.script("trap '' PIPE; exec \"$@\"", command.words().toArray(String[]::new)));
        if (!output.ok() && shell.usesSudo() && output.err().matches("(?si).*(permission denied|not permitted).*")) {
            output = shell.run(command.asRoot());
        }
        if (!output.ok()) {
            String complaint = output.complaint();
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "slurmd refuses the configuration: "
                            + output.err()
                                    .lines()
                                    .filter(line -> line.contains("fatal:"))
                                    .map(line -> Words.printable(line.replaceFirst(".*fatal: *", "")))
                                    .findFirst()
                                    .orElse(complaint));
        }
        return parse(output.err() + output.text());
    }

    public static List<Entry> parse(String listing) {
        List<Entry> entries = new ArrayList<>();
        LINE.matcher(listing).results().filter(line -> line.group(3) != null).forEach(line -> {
            String type = line.group(1).equals("(null)") ? "" : line.group(1);
            List<String> files = Hostlist.expand(line.group(3));
            if (line.group(2).equals("1")) {
                entries.add(new Entry(type, files));
            } else if (!line.group(2).equals("0")) {
                files.forEach(file -> entries.add(new Entry(type, List.of(file))));
            }
        });
        return entries;
    }
}
