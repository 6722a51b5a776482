package gresdeck.connectors.config;

import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.PrivateCopy;
import gresdeck.model.config.Survey;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.plan.Operation;
import gresdeck.model.text.Resources;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Validates staged config files with the site's own Slurm, without touching live files. */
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

    /** The commands shown leave out the script that makes the private copy in STAGE. */
    public Operation trySlurmd(List<String> nodes, String filesFrom, List<FileChange> changes) {
        return Operation.of(
                List.of("slurmd -G -f STAGE/slurm.conf -N NODE"), () -> validate(nodes, staged(filesFrom, changes)));
    }

    public Operation trySlurmctld(String host, List<FileChange> changes) {
        return new Operation(
                List.of(
                        "env SLURM_CONF=STAGE/whole.conf scontrol show hostnames any",
                        "slurmctld -D -f STAGE/slurm.conf"),
                () -> tryOnController(host, changes));
    }

    private ConfigSet staged(String host, List<FileChange> changes) {
        Survey survey = new Survey(
                changes.stream()
                        .flatMap(change -> Stream.concat(Stream.of(change.name()), change.includes().stream()))
                        .toList(),
                List.of());
        ConfigSet files = new ConfigSurvey(hosts, cluster, programFolder, survey).filesOf(host);
        for (FileChange change : changes) {
            files = change.applyTo(files)
                    .orElseThrow(() -> new ClusterException(
                            ClusterException.Kind.COMMAND, change.name() + " was changed by someone else."));
        }
        return files;
    }

    private void validate(List<String> nodes, ConfigSet files) {
        hosts.onEach(nodes, (node, shell) -> {
            IdxTable table = SlurmdListing.of(
                    shell,
                    files,
                    programFolder,
                    node,
                    cluster.node(node).map(PrivateCopy::lineFor).orElse(""));
            List<IdxTable.Entry> gpus = table.entries();
            // It lists such a card from gres.conf alone, without its Cores and Links, and at another IDX.
            List<String> mismatched = table.ignored().stream()
                    .filter(file -> table.indexOf(List.of(file)) < gpus.size())
                    .toList();
            if (!mismatched.isEmpty()) {
                throw new ClusterException(
                        ClusterException.Kind.COMMAND,
                        "with the new files, slurmd ignores what it detects of " + Words.some(mismatched, 4)
                                + ". Under AutoDetect, a line's Type must be part of the detected name, and its Cores must be the detected ones.");
            }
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

    /** Throws if Slurm rejects the files. Returns the reason if slurmctld could not be tested. */
    Optional<String> tryOnController(String host, List<FileChange> changes) {
        ConfigSet files = staged(host, changes);
        Shell shell = hosts.on(host);
        Output output = new RemoteFiles(shell)
                .staged(
                        files,
                        stage -> shell.run(Command.script(TRIAL, stage + "/slurm.conf", files.folder(), programFolder)
                                .within(Duration.ofMinutes(2))));
        String words =
                SlurmdListing.errorSummary(output.text().replaceFirst("^(refused|untested)\n", "") + output.err());
        if (output.text().startsWith("refused")) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "slurmctld would refuse the files in " + files.folder() + " on " + host + ": " + words
                            + " Fix that first.");
        }
        return output.ok() && output.text().isBlank()
                ? Optional.empty()
                : Optional.of(
                        "slurmctld could not be tried on a copy, so topology.conf and the other files went untested: "
                                + words);
    }
}
