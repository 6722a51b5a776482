package gresdeck.app.cli;

import gresdeck.app.console.LimitsReport;
import gresdeck.app.console.Session;
import gresdeck.model.accounting.LimitRow;
import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "limits",
        description = "Show what each user, account and QOS uses of its GPU limits, and which jobs the limits hold.")
final class LimitsCommand extends Subcommand {
    private record RowJson(
            String kind,
            String name,
            @Nullable String setBy,
            @Nullable String limit,
            @Nullable String tres,
            @Nullable Long value,
            long used,
            List<String> held) {
        static RowJson of(LimitRow row) {
            String kind = Words.lower(row.kind().name());
            List<String> held = row.held().stream().map(Job::label).toList();
            return row.use()
                    .map(use -> new RowJson(
                            kind,
                            row.name(),
                            use.owner().label(),
                            use.limit().kind().setting,
                            use.limit().tres(),
                            use.limit().value(),
                            use.used(),
                            held))
                    .orElseGet(() -> new RowJson(kind, row.name(), null, null, Tres.GPU, null, row.gpus(), held));
        }
    }

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        try (Session session = cli().open()) {
            LimitsReport report = LimitsReport.of(session, session.reader().read());
            if (report.rows().isEmpty() && !report.problem().isEmpty()) {
                err().println("gresdeck: the limits are not known. " + Words.printable(report.problem()));
                return Cli.FAILED;
            }
            if (json) {
                printJson(
                        Map.of("limits", report.rows().stream().map(RowJson::of).toList()));
            } else {
                TextTable table = new TextTable("WHO", "USED", "LIMIT", "HOLDS");
                report.rows().forEach(row -> table.add(row.who(), row.usedText(), row.limitText(), row.heldText()));
                table.print(out());
            }
            Words.nonEmpty(report.problem()).forEach(note -> err().println("Note: " + note));
        }
        return Cli.DONE;
    }
}
