package gresdeck.app.cli;

import static java.util.Objects.requireNonNullElse;

import gresdeck.app.console.ConfigReport;
import gresdeck.app.console.Session;
import gresdeck.app.console.TypeExport;
import gresdeck.app.console.UserFiles;
import gresdeck.model.change.config.ManualRollout;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigExport;
import gresdeck.model.config.edit.JobScripts;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Export config snippets, job scripts or systemd units.")
final class ExportCommand extends Subcommand {
    @Override
    public Integer call() {
        throw new BadInputException("Say what to export: gres, slurm, prolog, job-submit or systemd.");
    }

    @Command(name = "gres", description = "The gres.conf lines of some nodes, or of all.")
    int gres(
            @Parameters(paramLabel = "NODES", arity = "0..1") @Nullable String hostlist, @Mixin VersionOption version) {
        return snippet(hostlist, version, ConfigSet.GRES, ConfigExport::gresSnippet);
    }

    @Command(name = "slurm", description = "GresTypes and the slurm.conf lines of some nodes, or of all.")
    int slurm(
            @Parameters(paramLabel = "NODES", arity = "0..1") @Nullable String hostlist, @Mixin VersionOption version) {
        return snippet(hostlist, version, ConfigSet.SLURM, ConfigExport::slurmSnippet);
    }

    @Command(
            name = "prolog",
            description = "Write a Prolog, Epilog and TaskProlog, and print their slurm.conf lines. With a"
                    + " source, they also run the site's own.")
    int prolog(
            @Parameters(paramLabel = "DIR") Path folder,
            @Mixin ScriptOptions options,
            @Option(
                            names = "--install-dir",
                            paramLabel = "DIR",
                            description = "Where they will lie on the nodes. Default: beside slurm.conf.")
                    @Nullable
                    String installFolder) {
        JobScripts scripts = options.scripts();
        try (Session session = cli().source.profile(cli().services).isPresent() ? cli().open() : null) {
            out().print(UserFiles.exportScripts(
                    folder, scripts, Optional.ofNullable(session), Optional.ofNullable(installFolder)));
        }
        err().println("Put the scripts from " + folder
                + " on every node, add these lines to slurm.conf, give the GPU nodes the features "
                + String.join(",", scripts.features()) + ", then reconfigure.");
        return Cli.DONE;
    }

    @Command(
            name = "job-submit",
            description = "Write a job_submit.lua that requires a GPU type, and print its slurm.conf lines.")
    int jobSubmit(
            @Parameters(paramLabel = "DIR") Path folder,
            @Option(
                            names = {"--partitions", "--partition"},
                            paramLabel = "A,B",
                            description = "Default: all.")
                    @Nullable
                    String partitions) {
        try (Session session = cli().open()) {
            TypeExport export = session.doctor()
                    .requireTypes(session.reader().read(), Words.items(requireNonNullElse(partitions, "")));
            export.writeTo(folder).forEach(step -> err().println(Words.printable(step)));
            out().print(export.requirement().settings());
        }
        return Cli.DONE;
    }

    @Command(
            name = "systemd",
            description = "Write a unit for each node that restores its wanted GPU settings at boot.")
    int systemd(
            @Parameters(index = "0", paramLabel = "DIR") Path folder,
            @Parameters(index = "1", paramLabel = "NODES", arity = "0..1") @Nullable String hostlist) {
        try (Session session = cli().open()) {
            Map<String, String> units = session.wanted().bootUnits(hostlist == null ? List.of() : nodes(hostlist));
            UserFiles.export(folder, units);
            units.keySet().forEach(name -> out().println(folder.resolve(name)));
        }
        return Cli.DONE;
    }

    private int snippet(
            @Nullable String hostlist,
            VersionOption version,
            String part,
            BiFunction<Deployment, List<String>, String> printer) {
        List<String> nodes = hostlist == null ? List.of() : nodes(hostlist);
        try (Session session = cli().open()) {
            Cluster cluster = session.reader().read();
            ConfigReport report = session.config().report(cluster, false, version.asked());
            printer.apply(report.files(), nodes).lines().forEach(line -> out().println(Words.printable(line)));
            ManualRollout.oldLines(report.files(), part, nodes).forEach(step -> err().println(Words.printable(step)));
            printSteps(cluster, report.draft(List.of()), nodes);
        }
        return Cli.DONE;
    }
}
