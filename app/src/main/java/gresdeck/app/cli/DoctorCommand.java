package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.config.check.Finding;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.MarkdownReport;
import gresdeck.model.doctor.Report;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "doctor", description = "Find wasted GPUs and risky settings.")
final class DoctorCommand extends Subcommand {
    private record DoctorJson(List<FindingJson> findings, List<FindingJson> muted, List<Report.Unchecked> unchecked) {}

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(names = "--markdown", description = "Print Markdown, for a ticket.")
    private boolean markdown;

    @Option(names = "--no-scan", description = "Ask only the head node, and not every node.")
    private boolean headOnly;

    @Option(
            names = "--observe",
            paramLabel = "SECONDS",
            description = "Watch the cards for this long, and report held GPUs that stay unused.")
    private @Nullable Integer seconds;

    @Option(
            names = "--mute",
            paramLabel = "RULE[:WHERE]",
            description = "Hide these findings from now on. WHERE is a hostlist or a partition.")
    private List<String> mute = new ArrayList<>();

    @Option(names = "--unmute", paramLabel = "RULE[:WHERE]", description = "Show them again.")
    private List<String> unmute = new ArrayList<>();

    @Override
    public Integer call() {
        if (json && markdown) {
            throw new BadInputException("Give only one of --json and --markdown.");
        }
        if (seconds != null && (seconds < 2 || headOnly)) {
            throw new BadInputException("--observe takes 2 seconds or more, and does not go with --no-scan.");
        }
        try (Session session = cli().open()) {
            Report report = session.doctor()
                    .reloadAndExamine(!headOnly, Optional.ofNullable(seconds).map(Duration::ofSeconds));
            for (String chosen : mute) {
                report = session.doctor().mute(report, matching(report.all(), chosen), true);
            }
            for (String chosen : unmute) {
                report = session.doctor().mute(report, matching(report.all(), chosen), false);
            }
            if (json) {
                printJson(new DoctorJson(
                        report.findings().stream().map(FindingJson::of).toList(),
                        report.muted().stream().map(FindingJson::of).toList(),
                        report.unchecked()));
            } else if (markdown) {
                out().print(MarkdownReport.of(report, session.profile().name()));
            } else {
                print(report);
            }
            return report.findings().stream().anyMatch(found -> found.finding().isError()) ? Cli.FAILED : Cli.DONE;
        }
    }

    static List<Diagnosis> matching(List<Diagnosis> findings, String ruleAndPlace) {
        String[] parts = ruleAndPlace.split(":", 2);
        List<Diagnosis> chosen = findings.stream()
                .filter(found -> found.matches(parts[0], parts.length > 1 ? parts[1] : ""))
                .toList();
        if (chosen.isEmpty()) {
            throw new BadInputException("The doctor has no finding " + Words.quoted(ruleAndPlace) + "."
                    + Words.suggestion(
                            parts[0],
                            findings.stream()
                                    .map(found -> found.finding().rule())
                                    .filter(rule -> !rule.equals(parts[0]))
                                    .toList()));
        }
        return chosen;
    }

    private void print(Report report) {
        for (Diagnosis found : report.findings()) {
            Finding finding = found.finding();
            out().println(Words.lower(finding.severity().name()) + ": " + found.title() + ": " + found.place()
                    + (found.cost() == 0 ? "" : ", " + Words.count(found.cost(), "GPU")) + " [" + finding.rule() + "]");
            out().println("  " + Words.printable(finding.message()));
            found.evidence().forEach(line -> out().println("  - " + line));
            out().println("  Fix: " + Words.printable(finding.fix())
                    + (found.plan().isPresent() ? " 'gresdeck fix " + finding.rule() + "' plans it." : ""));
            out().println(found.snippet().isEmpty() ? "" : found.snippet().indent(4));
        }
        report.unchecked().forEach(gap -> out().println("Could not check " + gap.sentence()));
        out().println("Found " + report.summary()
                + (report.muted().isEmpty() ? "" : " · " + report.muted().size() + " muted") + ".");
    }
}
