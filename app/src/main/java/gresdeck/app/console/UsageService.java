package gresdeck.app.console;

import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.history.AccountingCache;
import gresdeck.connectors.history.HistoryStore;
import gresdeck.connectors.http.Prometheus;
import gresdeck.connectors.slurm.SacctJson;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.query.Filter;
import gresdeck.model.queue.UserGroups;
import gresdeck.model.report.HtmlReport;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.FinishedJob;
import gresdeck.model.usage.JobRecords;
import gresdeck.model.usage.Load;
import gresdeck.model.usage.LoadSource;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.Run;
import gresdeck.model.usage.Sacct;
import gresdeck.model.usage.Series;
import gresdeck.model.usage.SeriesLoad;
import gresdeck.model.usage.UsageBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Accounts for a period, and finds jobs that have ended. Calls block. */
public final class UsageService {
    private static final Duration LONGEST = Duration.ofDays(400);

    private final Session session;
    private final Supplier<HistoryStore> store;
    private final Supplier<AccountingCache> cache;

    UsageService(Session session, Supplier<HistoryStore> store, Supplier<AccountingCache> cache) {
        this.session = session;
        this.store = store;
        this.cache = cache;
    }

    /** From saved output of sacct. Without a period it covers all that the files have. */
    public static PeriodUsage ofFiles(
            List<Path> files,
            Optional<Instant> since,
            Optional<Instant> until,
            UsageBuilder.Wanted wanted,
            Instant now) {
        Filter.parse(wanted.filter()).termBeyondSacct().ifPresent(term -> {
            throw new BadInputException("Saved output of sacct cannot be filtered by " + Words.quoted(term)
                    + ". Use user, account, job, partition, type or a list of nodes.");
        });
        Sacct.Purpose purpose = wanted.hours().isEmpty() ? Sacct.Purpose.WAITS : Sacct.Purpose.HOURS;
        JobRecords records = JobRecords.merged(files.stream()
                .map(file -> SacctJson.parse(UserFiles.readOutput(file), ZoneId.systemDefault(), purpose))
                .toList());
        List<Instant> times = Stream.concat(
                        records.runs().stream().flatMap(run -> Stream.of(run.start(), run.end())),
                        records.waits().stream()
                                .filter(wait -> !wanted.waits().isEmpty())
                                .flatMap(wait -> Stream.of(wait.eligible(), wait.end())))
                .filter(time -> time != null && time.isAfter(Instant.EPOCH))
                .toList();
        Instant last = records.seenUntil().isAfter(Instant.EPOCH)
                ? records.seenUntil()
                : times.stream().max(Comparator.naturalOrder()).orElse(now);
        Instant from = since.orElse(times.stream().reduce(last, BinaryOperator.minBy(Instant::compareTo)));
        Instant end = until.orElse(last);
        if (since.isPresent() && until.isEmpty() && !from.isBefore(end)) {
            throw new BadInputException("The saved jobs end at " + Times.full(last) + ", before the period begins.");
        }
        if (until.isPresent()) {
            requireOrder(from, end);
        }
        Period period = new Period(
                from.truncatedTo(ChronoUnit.SECONDS),
                Collections.min(List.of(end, Collections.max(List.of(now, last))))
                        .truncatedTo(ChronoUnit.SECONDS));
        UsageBuilder account = new UsageBuilder(Cluster.unknown(), period, wanted);
        if (purpose == Sacct.Purpose.HOURS
                && records.runs().stream().allMatch(run -> run.gres().isEmpty())) {
            account.note(
                    "No job in the input has gres/gpu in its AllocTRES. Slurm lists it only if it is in AccountingStorageTRES.");
        }
        if (purpose == Sacct.Purpose.HOURS && records.runs().stream().anyMatch(run -> run.end() == null)) {
            account.note("Jobs that were still running count until the end of the period.");
        }
        if (!times.isEmpty() && (Collections.min(times).isAfter(end) || last.isBefore(from))) {
            account.note("The saved jobs lie outside the period, from " + Times.full(Collections.min(times)) + " to "
                    + Times.full(last) + ". Times without a zone are taken to be in " + ZoneId.systemDefault() + ".");
        }
        if (!wanted.waits().isEmpty()) {
            account.note(
                    !records.waits().isEmpty() && records.waits().stream().allMatch(wait -> wait.eligible() == null)
                            ? "The saved output has no Eligible or Submit times, so no wait is known."
                            : "Saved output does not say how many GPUs there were, so whether enough stood free is not known.");
        }
        account.add(period, records, Optional.empty(), Map.of());
        return account.build(Map.of(), Duration.ZERO);
    }

    private static void requireOrder(Instant from, Instant until) {
        if (!from.isBefore(until)) {
            throw new BadInputException("The period is empty: it must begin in the past, and before it ends.");
        }
    }

    /** Has slurmdbd asked again for the period. */
    public void forget(Period period) {
        cache.get().forget(known -> known.within(period).isPresent());
    }

    /** {@code progress} gets the share that is done, and returns false to give up. */
    public PeriodUsage read(Cluster cluster, Period asked, UsageBuilder.Wanted wanted, DoublePredicate progress) {
        Period period = new Period(
                asked.from().truncatedTo(ChronoUnit.SECONDS),
                Collections.min(List.of(asked.until(), cluster.slurmTime())).truncatedTo(ChronoUnit.SECONDS));
        requireOrder(period.from(), period.until());
        if (period.length().compareTo(LONGEST) > 0) {
            throw new BadInputException("A period can be " + LONGEST.toDays() + " days at most.");
        }
        UsageBuilder account = new UsageBuilder(cluster, period, wanted);
        if (!wanted.hours().isEmpty()) {
            requireTracking(cluster, account);
        }
        cache.get().forget(known -> known.until().isBefore(cluster.readAt().minus(LONGEST.multipliedBy(2))));
        AccountingWindows windows = new AccountingWindows(session.reader(), cache.get(), cluster, account);
        Optional<LoadSource> loads = Optional.of(session.source()
                        .simulatedLoad()
                        .orElseGet(() -> session.prometheus()
                                .map(prometheus -> from(prometheus, cluster, account))
                                .orElse(store.get().readings())))
                .filter(unused -> !wanted.hours().isEmpty());
        for (Instant begin = period.from(); begin.isBefore(period.until()); ) {
            if (!progress.test(new Period(period.from(), begin).hours() / period.hours())) {
                throw new BadInputException("It was cancelled.");
            }
            AccountingWindows.Window window = windows.next(new Period(begin, period.until()));
            List<Run> runs = window.records().runs();
            Map<Run.Key, Map<String, Load>> load = Map.of();
            try {
                load = loads.isEmpty() || runs.isEmpty()
                        ? load
                        : loads.get().of(runs, begin, window.period().until());
            } catch (ExplainedException e) {
                account.note("The hours used are not known from " + Times.full(begin) + " on. " + e.getMessage());
                loads = Optional.empty();
            }
            Words.nonEmpty(window.events().whyUnknown()).forEach(why -> account.note("Downtime is not known. " + why));
            account.add(window.period(), window.records(), window.events().value(), load);
            begin = window.period().until();
        }
        windows.noteRunaways();
        try {
            List<Period> recorded = store.get().states().spans().stream()
                    .flatMap(span -> span.within(period).stream())
                    .toList();
            return account.build(
                    store.get().states().hours(recorded),
                    recorded.stream().map(Period::length).reduce(Duration.ZERO, Duration::plus));
        } catch (StoreException e) {
            if (loads.isPresent()) {
                account.note(e.getMessage());
            }
            return account.build(Map.of(), Duration.ZERO);
        }
    }

    public String report(PeriodUsage usage) {
        return HtmlReport.of(
                session.profile().name(),
                usage,
                Optional.of(session.records().since(usage.period().from())));
    }

    /** The newest first. A term that is no job id is tried as a user, and as a job's whole name. */
    public List<FinishedJob> finished(String term, Period period) {
        if (term.contains(",") || term.chars().anyMatch(Words::isControl)) {
            throw new BadInputException("Give one job id, user or job name, without a comma.");
        }
        boolean isUser = !term.isBlank()
                && (session.reader().accounting().value().stream()
                                .flatMap(known -> known.associations().stream())
                                .anyMatch(one -> one.user().equals(term))
                        || session.reader()
                                .get(UserGroups.of(term), false)
                                .value()
                                .isPresent());
        Stream<FinishedJob.By> ways = term.isBlank()
                ? Stream.of(FinishedJob.By.FAILURE)
                : term.matches("\\d{1,10}([_+]\\d{1,7})?")
                        ? Stream.of(FinishedJob.By.ID)
                        : isUser ? Stream.of(FinishedJob.By.USER, FinishedJob.By.NAME) : Stream.of(FinishedJob.By.NAME);
        return ways.map(by -> session.reader().ask(FinishedJob.query(by, term, period)))
                .flatMap(answer -> answer
                        .value()
                        .orElseThrow(() -> new ClusterException(
                                ClusterException.Kind.CONTROLLER,
                                "Finished jobs cannot be searched. " + answer.whyUnknown()))
                        .stream())
                .distinct()
                .sorted(Comparator.comparing(FinishedJob::end).reversed())
                .toList();
    }

    private static void requireTracking(Cluster cluster, UsageBuilder ledger) {
        String tracked = cluster.config().get("AccountingStorageTRES");
        if (cluster.config().hasSlurmdbd() && !tracked.isEmpty() && !tracked.contains("gres/gpu")) {
            throw new ClusterException(
                    ClusterException.Kind.CONTROLLER,
                    "The GPU-hours are not known: Slurm does not account for GPUs here. Add gres/gpu to"
                            + " AccountingStorageTRES in slurm.conf.");
        }
        cluster.nodes().stream()
                .flatMap(node -> node.gres().sharing().stream())
                .distinct()
                .filter(kind -> !tracked.isEmpty() && !tracked.contains("gres/" + kind))
                .forEach(kind -> ledger.note("AccountingStorageTRES lacks gres/" + kind
                        + ", so jobs that hold only such shares are not counted."));
    }

    /** The record of the past and the running jobs tell which IDX a job had, and the cards' records which card that is. */
    private LoadSource from(Prometheus prometheus, Cluster cluster, UsageBuilder ledger) {
        return (runs, from, until) -> {
            Instant first = Collections.max(List.of(
                    from,
                    runs.stream().map(Run::start).min(Comparator.naturalOrder()).orElse(from)));
            List<Series> series = first.isBefore(until)
                    ? prometheus.load(cluster, Optional.empty(), new Period(first, until))
                    : List.of();
            if (series.isEmpty() && first.isBefore(until)) {
                ledger.note("For part or all of the period, Prometheus has no DCGM_FI_DEV_GPU_UTIL.");
            }
            Map<String, Integer> indices = session.records().indices();
            Map<String, Set<Held>> heldByNode = new HashMap<>();
            Function<String, Set<Held>> heldOn = node -> heldOn(
                    node,
                    Stream.concat(
                            Stream.of(cluster), store.get().states().frames(node, new Period(from, until)).stream()));
            return SeriesLoad.of(
                    series,
                    runs,
                    from,
                    until,
                    (run, node, uuid) -> indices.containsKey(uuid)
                            && heldByNode
                                    .computeIfAbsent(node, heldOn)
                                    .contains(new Held(
                                            run.id(),
                                            Instant.ofEpochSecond(run.key().startSecond()),
                                            indices.get(uuid))));
        };
    }

    private record Held(long job, @Nullable Instant start, int index) {}

    private static Set<Held> heldOn(String node, Stream<Cluster> readings) {
        return readings.flatMap(reading -> reading.node(node).stream())
                .flatMap(then -> then.gpus().stream())
                .flatMap(gpu -> gpu.holders().stream()
                        .map(holder -> new Held(
                                holder.job().id(), holder.job().timing().start(), gpu.index())))
                .collect(toSet());
    }
}
