package gresdeck.connectors.config;

import static java.util.stream.Collectors.joining;

import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Output;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a rollout asks of the daemons on the hosts: trying a staged copy, and restarting. */
public final class DaemonSteps {
    private static final Pattern SHELL_SYNTAX = Pattern.compile("[^\\w@%+=:,./ -]");

    private final Hosts hosts;
    private final String restartCommand;

    public DaemonSteps(Hosts hosts, String restartCommand) {
        this.hosts = hosts;
        this.restartCommand = restartCommand;
    }

    /** The admin's own setting, so shell syntax in it is meant as such. */
    public Command restartCommand(String daemon) {
        String line = restartCommand.contains("{daemon}")
                ? restartCommand.replace("{daemon}", daemon)
                : restartCommand + " " + daemon;
        return (SHELL_SYNTAX.matcher(line).find() ? Command.of("sh", "-c", line) : Command.of(line.split(" +")))
                .asRoot()
                .within(Duration.ofMinutes(3));
    }

    public Command restartCheck(String daemon) {
        List<String> words = restartCommand(daemon).words();
        return words.get(0).equals("systemctl")
                ? Command.of("systemctl", "show", daemon, "--property=LoadState")
                : Command.script("command -v \"$1\"", words.get(0));
    }

    public void requireRestartable(Step.RequireRestartable step) {
        hosts.onEach(step.hosts(), (host, shell) -> {
            Output output = shell.run(restartCheck(step.daemon()));
            if (!output.ok() || output.text().matches("(?s).*LoadState=(?!loaded).*")) {
                throw new ClusterException(
                        ClusterException.Kind.COMMAND,
                        Words.quoted(restartCommand(step.daemon()).line()) + " would not work (" + output.complaint()
                                + "). Set the restart command in the profile, or with --restart-command.");
            }
        });
    }

    public void restart(Step.Restart step) {
        hosts.onEach(
                step.hosts(),
                (host, shell) -> shell.require(restartCommand(step.daemon()).detached()));
    }

    public static Command validation(String slurmd, String stage, String node) {
        return Command.of(slurmd, "-G", "-f", stage + "/slurm.conf", "-N", node);
    }

    public void validate(Step.ValidateConfig step, Cluster cluster, String programFolder) {
        ConfigSet files = new ConfigSurvey(hosts, cluster).filesOf(step.from());
        for (FileChange change : step.changes()) {
            files = change.applyTo(files)
                    .orElseThrow(() -> new ClusterException(
                            ClusterException.Kind.COMMAND, change.name() + " was changed by someone else."));
        }
        ConfigSet changed = files;
        // Includes are written out, or the staged copy would read the live files.
        Map<String, byte[]> staged = new HashMap<>(
                Map.of(ConfigSet.SLURM, flat(changed.slurmLines()), ConfigSet.GRES, flat(changed.gresLines())));
        changed.part(ConfigSet.CGROUP).ifPresent(file -> staged.put(ConfigSet.CGROUP, file.bytes()));
        hosts.onEach(step.nodes(), (node, shell) -> {
            String slurmd = SlurmdListing.find(shell, programFolder);
            List<SlurmdListing.Entry> gpus = new RemoteFiles(shell)
                    .staged(staged, stage -> SlurmdListing.run(shell, validation(slurmd, stage, node)));
            for (GresItem wanted : Stream.ofNullable(changed.nodes().get(node))
                    .flatMap(config -> config.gres().stream())
                    .filter(GresItem::isGpu)
                    .toList()) {
                long found = gpus.stream()
                        .filter(gpu -> wanted.type() == null || gpu.type().equalsIgnoreCase(wanted.type()))
                        .count();
                if (found < wanted.count()) {
                    throw new ClusterException(
                            ClusterException.Kind.COMMAND,
                            "with the new files, slurmd finds only " + found + " of " + wanted
                                    + ". Under AutoDetect, a type must be part of the detected name.");
                }
            }
        });
    }

    private static byte[] flat(List<ConfigLine> lines) {
        return ConfigFile.of("", lines.stream().map(line -> line.plain() + "\n").collect(joining()))
                .withoutPasswords()
                .bytes();
    }
}
