package gresdeck.app.cli;

import gresdeck.app.console.UsageJson;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.Run;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "usage", description = "Show where the GPU-hours went. --from takes saved output of sacct.")
final class UsageCommand extends PeriodCommand {
    private static final int WASTE_SHOWN = 5;

    @Option(names = "--by", paramLabel = "KEY", description = "user, account, type or node. Default: user.")
    private Ledger.By by = Ledger.By.USER;

    @Mixin
    private TableFormat format = new TableFormat();

    @Override
    public Integer call() {
        format.check();
        PeriodUsage usage = read(Set.of(by), Set.of(), (read, session) -> read);
        if (format.json) {
            out().println(UsageJson.of(usage, by));
        } else if (format.csv) {
            out().print(usage.ledger(by).csv());
        } else {
            print(usage, usage.ledger(by));
        }
        printNotes(usage.notesFor(by));
        return Cli.DONE;
    }

    private void print(PeriodUsage usage, Ledger ledger) {
        out().println(Ledger.hours(ledger.gpuHours()) + " GPU-hours were held " + span(usage) + ".");
        TextTable table = new TextTable(by.name(), "HELD", "MEASURED", "USED");
        ledger.rows()
                .forEach(row -> table.add(
                        row.key(),
                        Ledger.hours(row.gpuHours()),
                        Ledger.hours(row.load().covered() / 3600),
                        row.load().usedHours().map(Ledger::hours).orElse("not known")));
        table.print(out());
        usage.downtime().ifPresent(known -> {
            out().println("The cluster had " + Ledger.hours(known.capacityHours(usage.period()))
                    + " GPU-hours, and lost " + Ledger.hours(known.lostHours(usage.period()))
                    + " on nodes that were down or drained.");
            known.outages().stream()
                    .limit(WASTE_SHOWN)
                    .forEach(outage -> out().println(Words.printable(outage.event()
                                    .node() + " was " + outage.event().describe() + " from "
                            + Times.minute(outage.event().start())
                            + Optional.ofNullable(outage.event().end())
                                    .map(end -> " until " + Times.minute(end))
                                    .orElse(" on")
                            + ": " + Ledger.hours(outage.gpuHours())
                            + " GPU-hours"
                            + (outage.failures().isEmpty()
                                    ? "."
                                    : ". It ended job "
                                            + Words.some(
                                                    outage.failures().stream()
                                                            .map(Run::label)
                                                            .toList(),
                                                    5) + "."))));
        });
        Words.nonEmpty(usage.statesSentence()).forEach(out()::println);
        ledger.waste().stream()
                .limit(WASTE_SHOWN)
                .forEach(one -> out().println(Words.printable("Job " + one.run().label() + " of "
                        + one.run().user() + " left " + Ledger.hours(one.idleHours()) + " GPU-hours idle, at "
                        + one.percent() + " load" + (one.run().end() == null ? ", and still runs." : "."))));
    }
}
