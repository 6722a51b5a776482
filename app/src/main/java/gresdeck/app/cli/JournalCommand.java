package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.StepReport;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "journal",
        description = "List the changes made from this machine, newest first. With a source, only that cluster's.")
final class JournalCommand extends Subcommand {
    private record StepJson(String summary, List<String> commands, String result, String detail) {}

    private record EntryJson(
            String id,
            String cluster,
            @Nullable String clusterName,
            String admin,
            String title,
            String started,
            String status,
            boolean undone,
            List<StepJson> steps) {}

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        JournalView history = history();
        if (json) {
            printJson(Map.of(
                    "entries",
                    history.entries().stream()
                            .map(entry -> new EntryJson(
                                    entry.id(),
                                    entry.cluster(),
                                    entry.clusterName(),
                                    entry.admin(),
                                    entry.title(),
                                    entry.started().toString(),
                                    entry.status().word(),
                                    history.isUndone(entry),
                                    Stream.concat(
                                                    entry.lines().stream()
                                                            .map(line -> new StepJson(
                                                                    line.step().summary(),
                                                                    line.commands(),
                                                                    line.progress()
                                                                            .word(),
                                                                    line.detail())),
                                                    entry.outlook().stream()
                                                            .map(row -> new StepJson(
                                                                    row.summary(),
                                                                    List.of(),
                                                                    row.progress()
                                                                            .word(),
                                                                    row.detail())))
                                            .toList()))
                            .toList()));
        } else if (history.entries().isEmpty()) {
            out().println("The journal is empty.");
        } else {
            history.entries().forEach(entry -> print(history, entry));
        }
        Words.nonEmpty(history.sharingProblem())
                .forEach(problem -> err().println("Warning: " + Words.printable(problem)));
        history.unreadable().forEach(problem -> err().println("gresdeck: " + problem));
        return history.unreadable().isEmpty() ? Cli.DONE : Cli.FAILED;
    }

    private JournalView history() {
        if (cli().source.profile(cli().services).isEmpty()) {
            return cli().services.history();
        }
        try (Session session = cli().open()) {
            return session.changes().history();
        }
    }

    private void print(JournalView history, JournalEntry entry) {
        out().println(Words.printable(String.join(
                "  ",
                entry.id(),
                Times.clock(entry.started(), cli().services.clock().instant()),
                entry.admin(),
                entry.cluster() + (entry.clusterName() == null ? "" : " (" + entry.clusterName() + ")"),
                entry.title() + " [" + history.statusOf(entry) + "]")));
        for (StepReport line : entry.report()) {
            out().println(Words.printable("  " + line.sentence()));
        }
    }
}
