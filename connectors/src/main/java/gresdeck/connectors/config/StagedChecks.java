package gresdeck.connectors.config;

import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.PrivateCopy;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Resources;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Has the site's own Slurm read staged files. Nothing live is touched. */
public final class StagedChecks {
    private static final String TRIAL = PrivateCopy.FUNCTIONS + Resources.text(StagedChecks.class, "trial.sh");
    private final Hosts hosts;
    private final Cluster cluster;
    private final String programFolder;

    public StagedChecks(Hosts hosts, Cluster cluster, String programFolder) {
        this.hosts = hosts;
        this.cluster = cluster;
        this.programFolder = programFolder;
    }

    /** The commands that decide, without the script that makes the private copy in STAGE. */
    public static List<Command> commands(Step step) {
        return step instanceof Step.ValidateConfig
                ? List.of(Command.of("slurmd", "-G", "-f", "STAGE/slurm.conf", "-N", "NODE"))
                : List.of(
                        Command.of("env", "SLURM_CONF=STAGE/whole.conf", "scontrol", "show", "hostnames", "any"),
                        Command.of("slurmctld", "-D", "-f", "STAGE/slurm.conf"));
    }

    private ConfigSet staged(String host, List<FileChange> changes) {
        ConfigSet files = new ConfigSurvey(hosts, cluster, programFolder).filesOf(host);
        for (FileChange change : changes) {
            files = change.applyTo(files)
                    .orElseThrow(() -> new ClusterException(
                            ClusterException.Kind.COMMAND, change.name() + " was changed by someone else."));
        }
        return files;
    }

    public void validate(Step.ValidateConfig step) {
        ConfigSet files = staged(step.from(), step.changes());
        hosts.onEach(step.nodes(), (node, shell) -> {
            List<SlurmdListing.Entry> gpus = SlurmdListing.of(
                    shell,
                    files,
                    programFolder,
                    node,
                    cluster.node(node).map(PrivateCopy::lineFor).orElse(""));
            for (GresItem wanted : Stream.ofNullable(files.nodes().get(node))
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

    /** Throws if Slurm refuses the files. Returns why, if slurmctld could not be tried on that host. */
    public Optional<String> tryOnController(Step.TryConfig step) {
        ConfigSet files = staged(step.host(), step.changes());
        Shell shell = hosts.on(step.host());
        Output output = new RemoteFiles(shell)
                .staged(
                        files,
                        stage -> shell.run(Command.script(TRIAL, stage + "/slurm.conf", files.folder(), programFolder)
                                .within(Duration.ofMinutes(2))));
        String words = SlurmdListing.complaint(output.text().replaceFirst("^(refused|untested)\n", "") + output.err());
        if (output.text().startsWith("refused")) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "slurmctld would refuse the files in " + files.folder() + " on " + step.host() + ": " + words
                            + " Mend that first.");
        }
        return output.ok() && output.text().isBlank()
                ? Optional.empty()
                : Optional.of(
                        "slurmctld could not be tried on a copy, so topology.conf and the other files went untested: "
                                + words);
    }
}
