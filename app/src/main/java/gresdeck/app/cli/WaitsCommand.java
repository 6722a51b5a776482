package gresdeck.app.cli;

import gresdeck.app.console.UsageJson;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.Waits;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "waits",
        description = "Show how long jobs waited from eligible to start. --from takes saved output of sacct.")
final class WaitsCommand extends PeriodCommand {
    @Option(names = "--by", paramLabel = "KEY", description = "user, account, type, size or partition. Default: user.")
    private Waits.By by = Waits.By.USER;

    @Mixin
    private TableFormat format = new TableFormat();

    @Override
    public Integer call() {
        format.check();
        PeriodUsage usage = read(Set.of(), Set.of(by), (read, session) -> read);
        if (format.json) {
            out().println(UsageJson.of(usage, by));
        } else if (format.csv) {
            out().print(usage.waits(by).csv(usage.period()));
        } else {
            print(usage, usage.waits(by));
        }
        printNotes(usage.notes());
        return Cli.DONE;
    }

    private void print(PeriodUsage usage, Waits waits) {
        out().println("Waits " + span(usage) + ". The median and the 95th percentile are of the jobs that started.");
        TextTable table = new TextTable(
                by.name(),
                "STARTED",
                "MEDIAN",
                "95TH",
                "STILL WAITING",
                "CANCELLED",
                "LONGEST OF THOSE",
                "HOURS WITH FREE GPUS",
                "WITHOUT");
        DoubleFunction<String> hours = value -> waits.hasSplit() ? Ledger.hours(value) : "not known";
        Stream.concat(waits.rows().stream(), Stream.of(waits.total()))
                .forEach(row -> table.add(Stream.concat(
                                row.cells().stream(),
                                Stream.of(
                                        hours.apply(row.hoursWithFreeGpus()), hours.apply(row.hoursWithoutFreeGpus())))
                        .toArray(String[]::new)));
        table.print(out());
        if (waits.hasSplit()) {
            out().println(Waits.SPLIT_ADVICE);
        }
        if (waits.by() == Waits.By.TYPE) {
            out().println("A job counts under the type that it asked for, or else the one that it got.");
        }
    }
}
