package gresdeck.app.cli;

import gresdeck.app.console.ConfigReport;
import gresdeck.app.console.Session;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigExport;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Print config snippets, with the rollout steps on standard error.")
final class ExportCommand extends Subcommand {
    @Override
    public Integer call() {
        throw new BadInputException("Say what to export: gres or slurm.");
    }

    @Command(name = "gres", description = "The gres.conf lines of some nodes, or of all.")
    int gres(
            @Parameters(paramLabel = "NODES", arity = "0..1") @Nullable String hostlist, @Mixin VersionOption version) {
        return snippet(hostlist, version, ConfigExport::gresSnippet);
    }

    @Command(name = "slurm", description = "GresTypes and the slurm.conf lines of some nodes, or of all.")
    int slurm(
            @Parameters(paramLabel = "NODES", arity = "0..1") @Nullable String hostlist, @Mixin VersionOption version) {
        return snippet(hostlist, version, ConfigExport::slurmSnippet);
    }

    private int snippet(
            @Nullable String hostlist, VersionOption version, BiFunction<Deployment, List<String>, String> printer) {
        List<String> nodes = hostlist == null ? List.of() : nodes(hostlist);
        try (Session session = cli().open()) {
            ConfigReport report = session.config(session.read(), false, version.asked());
            printer.apply(report.files(), nodes).lines().forEach(line -> out().println(Words.printable(line)));
            printSteps(report.draft(List.of()), nodes);
        }
        return Cli.DONE;
    }
}
