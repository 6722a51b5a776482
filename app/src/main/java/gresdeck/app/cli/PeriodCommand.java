package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.app.console.UsageService;
import gresdeck.model.access.Profile;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Period;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.UsageBuilder;
import gresdeck.model.usage.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that accounts for a period, from slurmdbd or from saved output of sacct. */
abstract class PeriodCommand extends Subcommand {
    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "2026-03-01, or an age such as 30d. Default: 7 days before the end.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Default: now.")
    private @Nullable String until;

    @Option(
            names = "--period",
            paramLabel = "NAME",
            description = "A calendar week or month: last-week, this-month, 2026-W52 or 2026-12.")
    private @Nullable String calendar;

    @Option(names = "--filter", paramLabel = "TERMS", description = "Only the jobs that match, such as account:speech.")
    private String filter = "";

    @Option(names = "--fresh", description = "Ask slurmdbd again for what was read before.")
    private boolean fresh;

    /** The session is empty for saved output. */
    final <T> T read(Set<Ledger.By> hours, Set<Waits.By> waits, BiFunction<PeriodUsage, Optional<Session>, T> result) {
        if (calendar != null && (since != null || until != null)) {
            throw new BadInputException("Give --period, or --since and --until, but not both.");
        }
        Instant now = cli().services.clock().instant();
        Optional<Period> named = Optional.ofNullable(calendar).map(name -> Period.named(name, now));
        Optional<Instant> from =
                named.map(Period::from).or(() -> Optional.ofNullable(since).map(text -> TimeText.instant(text, now)));
        Optional<Instant> end =
                named.map(Period::until).or(() -> Optional.ofNullable(until).map(text -> TimeText.instant(text, now)));
        UsageBuilder.Wanted wanted = new UsageBuilder.Wanted(hours, waits, filter);
        Optional<Profile> saved =
                cli().source.profile(cli().services).filter(profile -> profile.kind() == Profile.Kind.FILES);
        if (saved.isPresent()) {
            if (!saved.get().site().prometheus().isEmpty()) {
                err().println("Note: Prometheus is asked only for a live cluster.");
            }
            return result.apply(
                    UsageService.ofFiles(
                            saved.get().paths().stream().map(Path::of).toList(), from, end, wanted, now),
                    Optional.empty());
        }
        Period period = new Period(from.orElse(end.orElse(now).minus(Duration.ofDays(7))), end.orElse(Instant.MAX));
        try (Session session = cli().open();
                ProgressLine progress = new ProgressLine(cli().terminal)) {
            if (fresh) {
                session.usage().forget(period);
            }
            return result.apply(
                    session.usage().read(session.reader().read(), period, wanted, share -> {
                        progress.show("Asking sacct: " + Math.round(100 * share) + " %");
                        return true;
                    }),
                    Optional.of(session));
        }
    }

    static String span(PeriodUsage usage) {
        return "from " + Times.full(usage.period().from()) + " to "
                + Times.full(usage.period().until());
    }

    final void printNotes(List<String> notes) {
        notes.forEach(note -> err().println("Note: " + Words.printable(note)));
    }
}
