package gresdeck.connectors.config;

import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Output;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.plan.Operation;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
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
        String line = restartCommand.contains("{daemon}")
                ? restartCommand.replace("{daemon}", daemon)
                : restartCommand + " " + daemon;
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
