package gresdeck.app.cli;

import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/** Generates the man page from the options, so that it stays current. */
@Command(name = "manual", hidden = true, description = "Print the man page, as roff.")
final class ManualCommand extends Subcommand {
    private static final String HEAD = """
            .TH GRESDECK 1
            .SH NAME
            gresdeck \\- a console for Slurm GPU clusters
            .SH SYNOPSIS
            \\fBgresdeck\\fR [\\fICOMMAND\\fR] [\\fIOPTION\\fR...]
            .SH DESCRIPTION
            Shows who holds every GPU, drains nodes, edits and rolls out GPU configuration, sets compute modes and MPS,
            and explains why a job waits. With no command it opens the window; the commands need no display.
            A changing command prints its plan and asks, and is journalled. Most can be undone.
            .SH OPTIONS
            These may stand before or after any command. Without a source, the cluster that the window last showed is used.
            """;
    private static final String FOOT = """
            .SH EXIT STATUS
            0: done, or nothing wrong. 1: blocked, failed, or errors found. 2: bad usage or unreadable input.
            .SH ENVIRONMENT
            .TP
            .B GRESDECK_JAVA_OPTIONS
            Options for Java, such as \\-Xmx2g.
            .SH FILES
            Profiles lie in $XDG_CONFIG_HOME/gresdeck, and the journal and log in $XDG_STATE_HOME/gresdeck.
            The manual is in /usr/share/doc/gresdeck, or in share/doc/gresdeck of an unpacked archive.
            .SH SEE ALSO
            .BR scontrol (1),
            .BR gres.conf (5),
            .BR ssh_config (5)
            """;

    @Override
    public Integer call() {
        CommandSpec root = cli().withAllCommands().getCommandSpec();
        out().print(HEAD);
        printArguments(root);
        out().println(".SH COMMANDS");
        printCommands(root);
        out().print(FOOT);
        return Cli.DONE;
    }

    private void printCommands(CommandSpec parent) {
        for (CommandLine line : parent.subcommands().values()) {
            CommandSpec command = line.getCommandSpec();
            if (!command.usageMessage().hidden()) {
                out().println(".SS "
                        + roff(command.qualifiedName()
                                + command.positionalParameters().stream()
                                        .map(parameter -> parameter.required()
                                                ? " " + parameter.paramLabel()
                                                : " [" + parameter.paramLabel() + "]")
                                        .collect(Collectors.joining())));
                out().println(roff(command.usageMessage().description()));
                printArguments(command);
                printCommands(command);
            }
        }
    }

    private void printArguments(CommandSpec command) {
        for (CommandLine.Model.ArgSpec argument : command.args()) {
            if (!argument.inherited()
                    && argument.description().length > 0
                    && (command.parent() == null || !isHelp(argument))) {
                String name = argument instanceof CommandLine.Model.OptionSpec option
                        ? String.join(", ", option.names())
                                + (option.arity().max() > 0 ? " " + option.paramLabel() : "")
                        : argument.paramLabel();
                out().println(".TP\n\\fB" + roff(name) + "\\fR\n" + roff(argument.description()));
            }
        }
    }

    private static boolean isHelp(CommandLine.Model.ArgSpec argument) {
        return argument instanceof CommandLine.Model.OptionSpec option && (option.usageHelp() || option.versionHelp());
    }

    private static String roff(String... lines) {
        return "\\&"
                + String.join(" ", lines)
                        .replace("%n", " ")
                        .replace("%%", "%")
                        .replace("\\", "\\e")
                        .replace("-", "\\-")
                        .replace("…", "...");
    }
}
