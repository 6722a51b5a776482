package gresdeck.app.console;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.history.HistoryStore;
import gresdeck.connectors.http.Prometheus;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.fact.Answer;
import gresdeck.model.past.Period;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Times;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.LedgerBuilder;
import gresdeck.model.usage.Load;
import gresdeck.model.usage.LoadSource;
import gresdeck.model.usage.Run;
import gresdeck.model.usage.Sacct;
import gresdeck.model.usage.Series;
import gresdeck.model.usage.SeriesLoad;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the ledger. Calls block. */
public final class UsageService {
    /** slurmdbd is asked for one day at a time, so that no query is large. */
    private static final Duration WINDOW = Duration.ofDays(1);

    private static final Duration LONGEST = Duration.ofDays(400);

    private final Session session;
    private final Supplier<HistoryStore> store;

    UsageService(Session session, Supplier<HistoryStore> store) {
        this.session = session;
        this.store = store;
    }

    /** From saved output of sacct. Without a period it covers all that the files have. */
    public static Ledger ofFiles(
            List<Path> files, Optional<Instant> since, Optional<Instant> until, Ledger.By by, Instant now) {
        Map<Run.Key, Run> runs = new LinkedHashMap<>();
        files.forEach(file -> Sacct.parse(UserFiles.readOutput(file), ZoneId.systemDefault())
                .forEach(run -> runs.merge(run.key(), run, (one, other) -> other.end() == null ? one : other)));
        Instant from = since.orElse(runs.values().stream()
                .map(Run::start)
                .min(Comparator.naturalOrder())
                .orElse(now));
        Instant last = runs.values().stream()
                .map(run -> requireNonNullElse(run.end(), run.start()))
                .max(Comparator.naturalOrder())
                .orElse(now);
        Instant end = until.orElse(last);
        if (since.isPresent() && until.isEmpty() && !from.isBefore(end)) {
            throw new BadInputException("The saved jobs end at " + Times.full(last) + ", before the period begins.");
        }
        if (until.isPresent()) {
            requireOrder(from, end);
        }
        LedgerBuilder ledger = new LedgerBuilder(Cluster.unknown(), by, from, end);
        if (runs.values().stream().allMatch(run -> run.gres().isEmpty())) {
            ledger.note(
                    "No job in the input has gres/gpu in its AllocTRES. Slurm lists it only if it is in AccountingStorageTRES.");
        }
        if (runs.values().stream().anyMatch(run -> run.end() == null)) {
            ledger.note("Jobs that were still running count until the end of the period.");
        }
        ledger.add(List.copyOf(runs.values()), from, Collections.min(List.of(end, now)), Map.of());
        return ledger.build(Map.of(), Duration.ZERO);
    }

    private static void requireOrder(Instant from, Instant until) {
        if (!from.isBefore(until)) {
            throw new BadInputException("The period is empty: it must begin in the past, and before it ends.");
        }
    }

    /** {@code progress} gets the share that is done, and returns false to give up. */
    public Ledger ledger(Instant since, Instant until, Ledger.By by, DoublePredicate progress) {
        Cluster cluster = session.reader().read();
        Period period = new Period(
                since.truncatedTo(ChronoUnit.SECONDS),
                Collections.min(List.of(until, cluster.readAt())).truncatedTo(ChronoUnit.SECONDS));
        requireOrder(period.from(), period.until());
        if (period.length().compareTo(LONGEST) > 0) {
            throw new BadInputException("A period can be " + LONGEST.toDays() + " days at most.");
        }
        LedgerBuilder ledger = new LedgerBuilder(cluster, by, period.from(), period.until());
        requireTracking(cluster, ledger);
        Optional<LoadSource> loads = Optional.of(session.source()
                .simulatedLoad()
                .orElseGet(() -> session.prometheus()
                        .map(prometheus -> from(prometheus, cluster, ledger))
                        .orElse(store.get().readings())));
        for (Instant begin = period.from(); begin.isBefore(period.until()); begin = begin.plus(WINDOW)) {
            if (!progress.test((double) Duration.between(period.from(), begin).toSeconds()
                    / period.length().toSeconds())) {
                throw new BadInputException("It was cancelled.");
            }
            Instant end = Collections.min(List.of(begin.plus(WINDOW), period.until()));
            Answer<List<Run>> answer = session.reader().ask(Sacct.query(begin, end));
            List<Run> runs = answer.value()
                    .orElseThrow(() -> new ClusterException(
                            ClusterException.Kind.CONTROLLER, "The GPU-hours are not known. " + answer.whyUnknown()));
            Map<Run.Key, Map<String, Load>> load = Map.of();
            try {
                load = loads.isEmpty() || runs.isEmpty() ? load : loads.get().of(runs, begin, end);
            } catch (ExplainedException e) {
                ledger.note("The hours used are not known from " + Times.full(begin) + " on. " + e.getMessage());
                loads = Optional.empty();
            }
            ledger.add(runs, begin, end, load);
        }
        try {
            List<Period> recorded = store.get().states().spans().stream()
                    .flatMap(span -> span.within(period).stream())
                    .toList();
            return ledger.build(
                    store.get().states().hours(recorded),
                    recorded.stream().map(Period::length).reduce(Duration.ZERO, Duration::plus));
        } catch (StoreException e) {
            if (loads.isPresent()) {
                ledger.note(e.getMessage());
            }
            return ledger.build(Map.of(), Duration.ZERO);
        }
    }

    private static void requireTracking(Cluster cluster, LedgerBuilder ledger) {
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
    private LoadSource from(Prometheus prometheus, Cluster cluster, LedgerBuilder ledger) {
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
                                    .contains(new Held(run.id(), run.start(), indices.get(uuid))));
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
