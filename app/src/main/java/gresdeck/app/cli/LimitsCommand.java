package gresdeck.app.cli;

import gresdeck.app.console.LimitsReport;
import gresdeck.app.console.Session;
import gresdeck.model.accounting.LimitEdit;
import gresdeck.model.accounting.LimitRow;
import gresdeck.model.accounting.LimitTarget;
import gresdeck.model.accounting.Tres;
import gresdeck.model.change.limit.LimitRequest;
import gresdeck.model.cluster.Job;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "limits",
        description = "Show what each user, account and QOS uses of its GPU limits, and which jobs the limits hold.",
        subcommands = LimitsCommand.SetCommand.class)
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
            LimitsReport<LimitRow> report =
                    LimitsReport.of(session, session.reader().read(), LimitRow::of);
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

    @Command(name = "set", description = "Change the limits of a QOS, an account or a user.")
    static final class SetCommand extends ChangeCommand {
        @Option(names = "--qos", paramLabel = "QOS", description = "The QOS.")
        private String qos = "";

        @Option(
                names = "--account",
                paramLabel = "ACCOUNT",
                description = "The account, or with --user the user's account.")
        private String account = "";

        @Option(names = "--user", paramLabel = "USER", description = "The user.")
        private String user = "";

        @Option(
                names = "--partition",
                paramLabel = "NAME",
                description =
                        "Only the user's association for this partition, or with '' the one for none. Default: each of them.")
        private @Nullable String partition;

        @Option(
                names = "--override",
                description = "Also if a job would then preempt others, or jobs of other clusters may end.")
        private boolean override;

        @Parameters(
                paramLabel = "KEY=VALUE",
                arity = "1..*",
                description = "As in sacctmgr, such as GrpTRES=gres/gpu=16 or MaxJobs=4. -1 clears a limit.")
        private List<String> settings = new ArrayList<>();

        @Override
        Optional<ChangeRequest> request(Session session) {
            LimitTarget target = new LimitTarget(qos, account, user, partition);
            return Optional.of(new LimitRequest(target, LimitEdit.parse(settings, target.isQos()), override));
        }
    }
}
