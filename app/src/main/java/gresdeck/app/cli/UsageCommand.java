package gresdeck.app.cli;

import gresdeck.app.console.LedgerJson;
import gresdeck.app.console.Session;
import gresdeck.app.console.UsageService;
import gresdeck.model.access.Profile;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Ledger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "usage", description = "Show where the GPU-hours went. --from takes saved output of sacct -P.")
final class UsageCommand extends Subcommand {
    private static final int WASTE_SHOWN = 5;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "2026-03-01, or an age such as 30d. Default: 7 days before the end.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Default: now.")
    private @Nullable String until;

    @Option(names = "--by", paramLabel = "KEY", description = "user, account, type or node. Default: user.")
    private Ledger.By by = Ledger.By.USER;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(names = "--csv", description = "Print CSV.")
    private boolean csv;

    @Override
    public Integer call() {
        if (json && csv) {
            throw new BadInputException("Give only one of --json and --csv.");
        }
        Ledger ledger = read(cli().services.clock().instant());
        if (json) {
            out().println(LedgerJson.of(ledger));
        } else if (csv) {
            out().print(ledger.csv());
        } else {
            print(ledger);
        }
        ledger.notes().forEach(note -> err().println("Note: " + Words.printable(note)));
        return Cli.DONE;
    }

    private Ledger read(Instant now) {
        Optional<Instant> from = Optional.ofNullable(since).map(text -> TimeText.instant(text, now));
        Optional<Instant> end = Optional.ofNullable(until).map(text -> TimeText.instant(text, now));
        Optional<Profile> saved =
                cli().source.profile(cli().services).filter(profile -> profile.kind() == Profile.Kind.FILES);
        if (saved.isPresent()) {
            if (!saved.get().site().prometheus().isEmpty()) {
                err().println("Note: Prometheus is asked only for a live cluster.");
            }
            return UsageService.ofFiles(
                    saved.get().paths().stream().map(Path::of).toList(), from, end, by, now);
        }
        try (Session session = cli().open();
                ProgressLine progress = new ProgressLine(cli().terminal)) {
            return session.usage()
                    .ledger(
                            from.orElse(end.orElse(now).minus(Duration.ofDays(7))),
                            end.orElse(Instant.MAX),
                            by,
                            share -> {
                                progress.show("Asking sacct: " + Math.round(100 * share) + " %");
                                return true;
                            });
        }
    }

    private void print(Ledger ledger) {
        out().println(Ledger.hours(ledger.gpuHours()) + " GPU-hours were held from " + Times.full(ledger.from())
                + " to " + Times.full(ledger.until()) + ".");
        TextTable table = new TextTable(by.name(), "HELD", "MEASURED", "USED");
        ledger.rows()
                .forEach(row -> table.add(
                        row.key(),
                        Ledger.hours(row.gpuHours()),
                        Ledger.hours(row.load().covered() / 3600),
                        row.load().usedHours().map(Ledger::hours).orElse("not known")));
        table.print(out());
        out().println(ledger.statesSentence());
        ledger.waste().stream()
                .limit(WASTE_SHOWN)
                .forEach(one -> out().println(Words.printable("Job " + one.run().label() + " of "
                        + one.run().user() + " left " + Ledger.hours(one.load().idleHours()) + " GPU-hours idle, at "
                        + one.percent() + " load" + (one.run().end() == null ? ", and still runs." : "."))));
    }
}
