package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.text.ExactText;
import gresdeck.model.text.Words;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs commands on one host and returns their output, without banners or shell start-up messages. */
public final class Shell implements AutoCloseable {
    private static final Pattern SUDO_REFUSED =
            Pattern.compile("(?m)is not in the sudoers|is not allowed to (execute|run sudo)|may not run sudo|^sudo:"
                    + " (sorry|you must have a tty|.*afraid)|sudo: (command )?not found");

    private static final String DETACHED =
            "log=$(mktemp) && { { LINE\n} >\"$log\" 2>&1; status=$?; cat \"$log\" >&2; rm -f \"$log\";"
                    + " (exit $status); }";

    /** How much a login or logout may print around a command's own output. */
    private static final int MAX_LOGIN_OUTPUT = 1 << 18;

    private final Transport transport;
    private final Sudo sudo;

    Shell(Transport transport, Sudo sudo) {
        this.transport = transport;
        this.sudo = sudo;
    }

    public String host() {
        return transport.host();
    }

    public boolean usesSudo() {
        return sudo.isAllowed();
    }

    /** The command as an admin would type it. */
    public String display(Command command) {
        return command.needsRoot() && usesSudo() ? "sudo " + sudoArguments(command) : command.line();
    }

    public Output run(Command command) {
        return run(List.of(command));
    }

    /** Asks sudo, and does not run the command. */
    public boolean sudoAllows(Command command) {
        try {
            return run(Command.of(Stream.concat(Stream.of("--list"), command.words().stream())
                                    .toList())
                            .asRoot())
                    .ok();
        } catch (ClusterException e) {
            if (e.kind() != ClusterException.Kind.PERMISSION || e.getCause() instanceof NoPasswordException) {
                throw e;
            }
            return false;
        }
    }

    /** Throws unless it succeeds. */
    public Output require(Command command) {
        Output output = run(command);
        if (!output.ok()) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND, command.words().get(0) + " failed: " + output.errorSummary() + ".");
        }
        return output;
    }

    /** Runs the chain in one round trip, stopping at the first failure. The first command's settings apply to all. */
    public Output run(List<Command> chain) {
        Command command = chain.get(0);
        if (!command.needsRoot() || !usesSudo()) {
            String feed = command.input().isEmpty() ? "" : "printf %s " + Command.quote(command.input()) + " | ";
            return runLine(command, feed + chain.stream().map(Command::line).collect(joining(" && ")));
        }
        // Try without a password first: a NOPASSWD rule may cover this command.
        Output output = runLine(
                command,
                chain.stream().map(one -> "sudo -n " + sudoArguments(one)).collect(joining(" && ")));
        if (!output.ok()
                && output.err().matches("(?s).*sudo(-rs)?: (a password|interactive authentication) is required.*")) {
            String password = sudo.password(host(), this::sudoAccepts);
            output = runLine(
                    command,
                    chain.stream()
                            .map(one -> withPassword(password, sudoArguments(one)))
                            .collect(joining(" && ")));
            if (isWrongPassword(output)) {
                sudo.forget();
                throw new ClusterException(
                        ClusterException.Kind.PERMISSION, "sudo on " + host() + " did not take the password.");
            }
        }
        if (!output.ok() && SUDO_REFUSED.matcher(output.err()).find()) {
            throw new ClusterException(
                    ClusterException.Kind.PERMISSION,
                    "sudo on " + host() + " refused: " + output.errorSummary() + remedy(command, output));
        }
        return output;
    }

    private static String remedy(Command command, Output refusal) {
        return command.keptBySudo().stream()
                .filter(name -> refusal.err().contains("environment variables")
                        && refusal.err().contains(name))
                .map(name -> ". Without " + name + " the command would not reach this cluster. Link "
                        + Words.printable(command.environment().getOrDefault(name, ""))
                        + " to where Slurm looks by default, or add 'Defaults!"
                        + command.words().get(0) + " env_keep += " + name
                        + "' to sudoers, which amounts to root.")
                .collect(joining());
    }

    private boolean sudoAccepts(String password) {
        return !isWrongPassword(runLine(Command.of("true"), withPassword(password, "-v")));
    }

    private static boolean isWrongPassword(Output output) {
        return !output.ok()
                && (output.err().contains("Sorry, try again") || output.err().contains("incorrect password"));
    }

    /** printf is built into the shell, so the password is on no command line. */
    private static String withPassword(String password, String arguments) {
        return "printf '%s\\n' " + Command.quote(password) + " | sudo -k -S -p '' " + arguments;
    }

    private static String sudoArguments(Command command) {
        return command.keptBySudo().stream()
                        .map(name -> "--preserve-env=" + name + " ")
                        .collect(joining())
                + command.line();
    }

    private Output runLine(Command command, String line) {
        String mark = "gresdeck-" + UUID.randomUUID();
        StringBuilder script = new StringBuilder("{\nexport LC_ALL=C PATH=\"$PATH:/usr/local/sbin:/usr/sbin:/sbin\"\n");
        command.environment()
                .forEach((name, value) -> script.append(
                                value.isEmpty() ? "unset " + name : "export " + name + "=" + Command.quote(value))
                        .append('\n'));
        // The braces make sh read everything first, so a script cut off by a dropped connection does not run in part.
        script.append("""
                printf %1$s; printf %1$s >&2
                { %2$s
                } </dev/null
                printf '%1$s%%s;' "$?"; printf %1$s >&2
                }
                exit
                """.formatted(mark, command.leavesDaemon() ? DETACHED.replace("LINE", line) : line));
        return betweenMarks(transport.run(ExactText.encode(script.toString()), command.timeout()), mark);
    }

    private Output betweenMarks(Output raw, String mark) {
        ByteBuffer out = raw.buffer();
        // Latin-1 maps bytes to characters one to one, so positions carry over.
        int tailStart = Math.max(0, out.limit() - MAX_LOGIN_OUTPUT);
        String tail =
                ISO_8859_1.decode(out.slice(tailStart, out.limit() - tailStart)).toString();
        int start = ISO_8859_1
                .decode(out.slice(0, Math.min(out.limit(), MAX_LOGIN_OUTPUT)))
                .toString()
                .indexOf(mark);
        int end = tail.lastIndexOf(mark);
        int statusEnd = tail.indexOf(';', Math.max(0, end));
        if (start < 0) {
            throw new ClusterException(
                    ClusterException.Kind.SHELL,
                    "No command could be run on " + host() + ". It said: " + raw.errorSummary());
        }
        if (end < 0 || tailStart + end == start || statusEnd < 0) {
            throw transport.dropped();
        }
        String[] err = raw.err().split(mark, -1);
        return new Output(
                Integer.parseInt(tail.substring(end + mark.length(), statusEnd)),
                out.slice(start + mark.length(), tailStart + end - start - mark.length()),
                err[Math.min(1, err.length - 1)]);
    }

    @Override
    public void close() {
        transport.close();
    }
}
