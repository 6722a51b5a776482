package gresdeck.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.app.console.UserFiles;
import gresdeck.model.report.HtmlReport;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.Waits;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "report",
        description = "Write one printable HTML page on a period: GPU-hours, waits, and the worst nodes and cards.")
final class ReportCommand extends PeriodCommand {
    @Parameters(paramLabel = "FILE.html", description = "It is replaced if it exists.")
    private Path file = Path.of("");

    @Override
    public Integer call() {
        if (!Words.lower(file.toString()).matches(".+\\.html?")) {
            throw new BadInputException(
                    "The report's name must end in .html, so that it replaces no other kind of file.");
        }
        String page = read(EnumSet.allOf(Ledger.By.class), EnumSet.allOf(Waits.By.class), (usage, session) -> {
            printNotes(usage.notes());
            return session.map(open -> open.usage().report(usage))
                    .orElseGet(() -> HtmlReport.of("saved output of sacct", usage, Optional.empty()));
        });
        UserFiles.export(file, page.getBytes(UTF_8));
        out().println("Wrote " + Words.printable(file.toString()) + ".");
        return Cli.DONE;
    }
}
