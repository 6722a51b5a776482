package gresdeck.connectors.config;

import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Output;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.plan.Operation;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;

/** Restarts Slurm's daemons with the site's own command. */
public final class DaemonOperations {
    private static final Pattern SHELL_SYNTAX = Pattern.compile("[^\\w@%+=:,./ -]");

    private final Hosts hosts;
    private final String restartCommand;

    public DaemonOperations(Hosts hosts, String restartCommand) {
        this.hosts = hosts;
        this.restartCommand = restartCommand;
    }

    /** The admin configures this command, so shell syntax in it is not quoted. */
    private Command restartCommand(String daemon) {
        return command(restartCommand, daemon);
    }

    private static Command command(String template, String daemon) {
        String line = template.contains("{daemon}") ? template.replace("{daemon}", daemon) : template + " " + daemon;
        return (SHELL_SYNTAX.matcher(line).find() ? Command.of("sh", "-c", line) : Command.of(line.split(" +")))
                .asRoot()
                .within(Duration.ofMinutes(3));
    }

    private Command restartCheck(String daemon) {
        List<String> words = restartCommand(daemon).words();
        return words.get(0).equals("systemctl")
                ? Command.of("systemctl", "show", daemon, "--property=LoadState")
                : Command.script("command -v \"$1\"", words.get(0));
    }

    public Operation testRestart(List<String> names, String daemon) {
        return Operation.of(hosts.display(List.of(restartCheck(daemon))), () -> requireRestartable(names, daemon));
    }

    public Operation restart(List<String> names, String daemon) {
        return Operation.of(hosts.display(List.of(restartCommand(daemon))), () -> restartOnAll(names, daemon));
    }

    /** It is the restart command with the word "stop". A site's own script may have no such word. */
    public Operation stopSlurmd(List<String> names, boolean required) {
        String template = restartCommand.replaceFirst("(?<!\\S)restart(?!\\S)", "stop");
        if (template.equals(restartCommand)) {
            return new Operation(
                    List.of(),
                    () -> Optional.of("slurmd was not stopped on " + Hostlist.fold(names)
                            + ", as the restart command does not tell how."));
        }
        Command stop = command(template, "slurmd");
        return new Operation(hosts.display(List.of(stop)), () -> {
            try {
                hosts.onEach(names, (host, shell) -> shell.require(stop));
                return Optional.empty();
            } catch (ClusterException e) {
                if (required) {
                    throw new ClusterException(ClusterException.Kind.DECLINED, e.getMessage(), e);
                }
                return Optional.of("slurmd could not be stopped. " + e.getMessage());
            }
        });
    }

    public Operation testPrograms(List<String> names, List<String> programs) {
        // A Prolog may be a pattern, so each word is expanded, and nothing more.
        Command test = Command.script(
                "IFS=; for word; do for file in $word; do case $file in /*) [ -f \"$file\" ] && [ -x \"$file\" ] ;; *) command -v \"$file\" >/dev/null ;; esac || echo \"$file\"; done; done",
                programs.toArray(String[]::new));
        return Operation.of(
                List.of(),
                () -> hosts.onEach(names, (host, shell) -> {
                    List<String> missing = shell.require(test).text().lines().toList();
                    if (!missing.isEmpty() && shell.usesSudo()) {
                        missing = shell.require(test.asRoot()).text().lines().toList();
                    }
                    if (!missing.isEmpty()) {
                        throw new ClusterException(
                                ClusterException.Kind.COMMAND,
                                Words.printable(String.join(", ", missing))
                                        + " is missing, or cannot be run. Install it first.");
                    }
                }));
    }

    private void requireRestartable(List<String> names, String daemon) {
        hosts.onEach(names, (host, shell) -> {
            Output output = shell.run(restartCheck(daemon));
            if (!output.ok() || output.text().matches("(?s).*LoadState=(?!loaded).*")) {
                throw new ClusterException(
                        ClusterException.Kind.COMMAND,
                        Words.quoted(restartCommand(daemon).line()) + " would not work (" + output.errorSummary()
                                + "). Set the restart command in the profile, or with --restart-command.");
            }
        });
    }

    /** A lost connection is reported as such, since the restart may have gone through. */
    private void restartOnAll(List<String> names, String daemon) {
        AtomicBoolean lost = new AtomicBoolean();
        try {
            hosts.onEach(names, (host, shell) -> {
                try {
                    shell.require(restartCommand(daemon).detached());
                } catch (ClusterException e) {
                    lost.compareAndSet(false, e.leavesOutcomeUnknown());
                    throw e;
                }
            });
        } catch (ClusterException e) {
            throw lost.get() ? new ClusterException(ClusterException.Kind.NETWORK, e.getMessage(), e) : e;
        }
    }
}
