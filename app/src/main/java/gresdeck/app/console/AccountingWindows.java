package gresdeck.app.console;

import gresdeck.connectors.history.AccountingCache;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.fact.Answer;
import gresdeck.model.text.Period;
import gresdeck.model.text.Words;
import gresdeck.model.usage.DbdConfig;
import gresdeck.model.usage.JobRecords;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.NodeEvent;
import gresdeck.model.usage.Sacct;
import gresdeck.model.usage.UsageBuilder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a period from slurmdbd a day at a time, so that no query is large, and takes what it has read before from the cache. */
final class AccountingWindows {
    /** The events are unknown, with the cause, where slurmdbd does not give them. */
    record Window(Period period, JobRecords records, Answer<List<NodeEvent>> events) {}

    private static final Duration LONGEST = Duration.ofDays(1);

    /** slurmctld hands a record to slurmdbd within seconds, unless it reports a backlog. */
    private static final Duration SETTLED_AFTER = Duration.ofSeconds(30);

    /** The most recent part of a period is kept only from this length on, so that frequent reads leave few files. */
    private static final Duration LEAST_KEPT = Duration.ofHours(1);

    private static final long MOST_IN_FLIGHT = 20;

    private final ClusterReader reader;
    private final AccountingCache cache;
    private final Cluster cluster;
    private final UsageBuilder account;
    private final List<Period> cached;
    private final Map<Long, Double> runawayHours = new TreeMap<>();
    private @Nullable Boolean isComplete;

    AccountingWindows(ClusterReader reader, AccountingCache cache, Cluster cluster, UsageBuilder account) {
        this.reader = reader;
        this.cache = cache;
        this.cluster = cluster;
        this.account = account;
        cached = cache.periods();
    }

    /** The first window of what is left of the period. */
    Window next(Period rest) {
        for (Period known : cached) {
            if (!known.from().isAfter(rest.from()) && known.until().isAfter(rest.from())) {
                Optional<AccountingCache.Texts> texts = cache.read(known);
                if (texts.isPresent()) {
                    return new Window(
                            known.within(rest).orElseThrow(),
                            parse(texts.get().jobs()).endedBy(known.until(), cluster),
                            Answer.of(NodeEvent.parse(texts.get().events())));
                }
            }
        }
        return ask(new Period(
                rest.from(),
                Stream.concat(
                                Stream.of(rest.until(), rest.from().plus(LONGEST)),
                                cached.stream().map(Period::from).filter(rest.from()::isBefore))
                        .min(Comparator.naturalOrder())
                        .orElseThrow()));
    }

    private static JobRecords parse(String text) {
        return Sacct.parse(text, ZoneOffset.UTC, Sacct.Purpose.HOURS);
    }

    private Window ask(Period period) {
        if (isComplete == null) {
            isComplete = checkDatabase(period.from());
        }
        Answer<String> jobs = reader.ask(Sacct.text(period));
        String text = jobs.value()
                .orElseThrow(() -> new ClusterException(
                        ClusterException.Kind.CONTROLLER,
                        "The jobs of that period are not known. " + jobs.whyUnknown()));
        JobRecords listed = parse(text);
        JobRecords records = listed.withoutRunaways(cluster);
        listed.runaways(cluster)
                .forEach(run -> runawayHours.merge(
                        run.id(),
                        run.count("gpu") * run.secondsWithin(period.from(), period.until()) / 3600.0,
                        Double::sum));
        Answer<Map.Entry<String, List<NodeEvent>>> events =
                reader.ask(NodeEvent.text(period).map(raw -> Map.entry(raw, NodeEvent.parse(raw))));
        if (isComplete
                && events.value().isPresent()
                && records.runs().size() == listed.runs().size()
                && records.waits().size() == listed.waits().size()) {
            new Period(Instant.EPOCH, cluster.slurmTime().minus(SETTLED_AFTER).truncatedTo(ChronoUnit.SECONDS))
                    .within(period)
                    .filter(part -> part.equals(period) || part.length().compareTo(LEAST_KEPT) >= 0)
                    .ifPresent(part -> cache.write(
                            part,
                            new AccountingCache.Texts(text, events.value().get().getKey())));
        }
        return new Window(period, records, events.map(Map.Entry::getValue));
    }

    /** Notes what slurmdbd may lack from that time on, and returns whether it lacks nothing. */
    private boolean checkDatabase(Instant from) {
        Answer<DbdConfig> config = reader.get(DbdConfig.QUERY, false);
        List<String> gaps = new ArrayList<>();
        config.value()
                .ifPresentOrElse(
                        known -> Stream.of(
                                        known.purged("PurgeJobAfter", "jobs", from, cluster.slurmTime()),
                                        known.purged("PurgeEventAfter", "node events", from, cluster.slurmTime()))
                                .flatMap(Optional::stream)
                                .forEach(gaps::add),
                        () -> gaps.add(
                                "Whether slurmdbd has deleted old records is not known. " + config.whyUnknown()));
        Optional<Long> backlog = reader.ask(DbdConfig.BACKLOG).value();
        backlog.filter(count -> count > MOST_IN_FLIGHT)
                .ifPresent(
                        count -> gaps.add(
                                "slurmctld has " + count
                                        + " records that slurmdbd has not taken yet, so the latest jobs may be missing or still open."));
        gaps.forEach(account::note);
        return gaps.isEmpty() && backlog.equals(Optional.of(0L));
    }

    void noteRunaways() {
        if (!runawayHours.isEmpty()) {
            account.note(Words.count(runawayHours.size(), "runaway job") + " that slurmctld no longer has "
                    + (runawayHours.size() == 1 ? "is" : "are") + " left out: "
                    + Words.some(
                            runawayHours.keySet().stream().map(String::valueOf).toList(), 8)
                    + ". sacct and sreport count "
                    + Ledger.hours(runawayHours.values().stream()
                            .mapToDouble(hours -> hours)
                            .sum()) + " GPU-hours more for that. 'sacctmgr show runawayjobs' can close such records.");
        }
    }
}
