package gresdeck.app.cli;

import gresdeck.app.console.ConfigReport;
import gresdeck.app.console.Session;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.check.Finding;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "check", description = "Predict what slurmctld and slurmd will make of slurm.conf and gres.conf.")
final class CheckCommand extends Subcommand {

    private record CheckJson(List<FindingJson> findings, String slurmVersion, List<String> unchecked) {}

    @Mixin
    private VersionOption version = new VersionOption();

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        Optional<SlurmVersion> asked = version.asked();
        try (Session session = cli().open()) {
            Optional<Cluster> running = readIfItAnswers(session);
            ConfigReport report =
                    session.config().report(running.orElseGet(Cluster::unknown), running.isPresent(), asked);
            List<Finding> findings = report.findings();
            // Files alone make no claim about a running cluster.
            List<String> unchecked = running.filter(cluster -> cluster.config().isKnown())
                    .map(cluster -> report.assessDrift().unchecked())
                    .orElse(List.of());
            if (!report.versionKnown()) {
                err().println("Assuming Slurm " + report.version() + ". Name another with --slurm-version.");
            }
            if (json) {
                printJson(new CheckJson(
                        findings.stream()
                                .map(finding -> FindingJson.of(finding, null))
                                .toList(),
                        report.version().toString(),
                        unchecked));
            } else {
                for (Finding finding : findings) {
                    out().println(Words.lower(finding.severity().name()) + ": "
                            + (finding.place().isEmpty() ? "" : finding.place() + ": ")
                            + Words.printable(finding.message()) + " [" + finding.rule() + "]");
                    out().println("  " + Words.printable(finding.fix()));
                }
                unchecked.forEach(gap -> out().println("Not checked: " + gap));
                int nodes = report.files().main().nodes().size()
                        + running.map(cluster ->
                                        report.files().dynamicNodes(cluster).size())
                                .orElse(0);
                out().println("Slurm " + report.version() + ", "
                        + Words.count(nodes, "node") + ": "
                        + Finding.tally(findings, unchecked.isEmpty() ? report.assess(findings) : report.assessDrift())
                        + (running.isEmpty() ? " that the check can see, but Slurm does not answer." : "."));
            }
            return running.isEmpty() || findings.stream().anyMatch(Finding::isError) ? Cli.FAILED : Cli.DONE;
        }
    }

    /** Slurm may be down because of the config error being checked. */
    private Optional<Cluster> readIfItAnswers(Session session) {
        try {
            return Optional.of(session.reader().read());
        } catch (ClusterException e) {
            if (e.kind() != ClusterException.Kind.CONTROLLER) {
                throw e;
            }
            err().println("gresdeck: only the head node's files are checked. " + Words.printable(e.getMessage()));
            return Optional.empty();
        }
    }
}
