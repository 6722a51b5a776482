package gresdeck.app.console;

import static java.util.Objects.requireNonNull;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.snapshot.SnapshotFolder;
import gresdeck.model.access.ClusterException;
import gresdeck.model.accounting.Accounting;
import gresdeck.model.catalog.Catalog;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.queue.JobFiles;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads one cluster's nodes, jobs and query results. */
public final class ClusterReader {
    private record Cached(Instant at, Answer<?> answer) {}

    private final ClusterSource source;
    private final Clock clock;
    private final Object readLock = new Object();
    private final Map<String, Cached> answers = new ConcurrentHashMap<>();
    private final Query.Source cached = new Query.Source() {
        @Override
        public <T> Answer<T> get(Query<T> query) {
            return ClusterReader.this.get(query, false);
        }
    };
    private volatile UnaryOperator<Cluster> marks = cluster -> cluster;
    private volatile @Nullable Cluster latest;
    private volatile @Nullable Future<Cluster> prefetched;
    private volatile Consumer<Cluster> readingListener = cluster -> {};

    ClusterReader(ClusterSource source, Clock clock) {
        this.source = source;
        this.clock = clock;
    }

    /** Concurrent calls run one at a time. */
    public Cluster read() {
        synchronized (readLock) {
            Cluster cluster = marks.apply(source.read());
            latest = cluster;
            readingListener.accept(cluster);
            return cluster;
        }
    }

    /** How far slurmctld's clock was ahead of this machine's at the last reading. Zero before the first. */
    Duration clockOffset() {
        Cluster last = latest;
        return last == null ? Duration.ZERO : last.context().clockOffset();
    }

    /** Returns the cached answer unless it has expired or {@code fresh} is set. */
    <T> Answer<T> get(Query<T> query, boolean fresh) {
        Cached last = answers.get(query.file());
        if (fresh || last == null || last.at().plus(query.maxAge()).isBefore(clock.instant())) {
            Answer<T> asked = ask(query);
            last = new Cached(clock.instant(), asked);
            answers.put(query.file(), last);
        }
        @SuppressWarnings("unchecked") // Each file belongs to one query.
        Answer<T> answer = (Answer<T>) last.answer();
        return answer;
    }

    <T> Answer<T> ask(Query<T> query) {
        try {
            return source.ask(query).map(query.parser());
        } catch (BadInputException e) {
            return Answer.unknown(e.getMessage());
        }
    }

    /** Answers queries from the cache where they allow it. */
    public Query.Source facts() {
        return cached;
    }

    /** Has every query asked anew the next time. */
    public void forgetAnswers() {
        answers.clear();
    }

    /** Each fact is asked for again only once it is older than its query allows. */
    public SchedulerFacts scheduler() {
        return SchedulerFacts.read(cached);
    }

    Answer<Accounting> accounting() {
        return Accounting.read(cached);
    }

    public Answer<Topology> topology() {
        return SchedulerFacts.topology(cached);
    }

    public Answer<Map<String, String>> filesOf(Job job) {
        return ask(JobFiles.of(job.id()));
    }

    public void saveSnapshot(Path folder) {
        SnapshotFolder.write(folder, source, Catalog.QUERIES, clock.instant());
    }

    /** Starts the first reading now, so that it runs while the window loads. */
    public void prefetch() {
        FutureTask<Cluster> task = new FutureTask<>(this::read);
        prefetched = task;
        Threads.named("prefetch").newThread(task).start();
    }

    void readUnlessPrefetched() {
        Future<Cluster> task = prefetched;
        prefetched = null;
        if (task == null) {
            read();
            return;
        }
        try {
            task.get();
            synchronized (readLock) {
                readingListener.accept(requireNonNull(latest));
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) requireNonNull(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Every reading then passes through this. */
    void markWith(UnaryOperator<Cluster> newMarks) {
        marks = newMarks;
    }

    void onReading(Consumer<Cluster> listener) {
        readingListener = listener;
    }

    /** Tries twice after a network error, since a dropped connection may show only when a read uses it. */
    static <T> T retrying(Supplier<T> read) {
        try {
            return read.get();
        } catch (ClusterException e) {
            if (e.kind() != ClusterException.Kind.NETWORK) {
                throw e;
            }
            return read.get();
        }
    }

    static <T> Optional<T> ifPossible(Supplier<T> read) {
        try {
            return Optional.of(retrying(read));
        } catch (ExplainedException e) {
            return Optional.empty();
        }
    }

    /** Empty if slurmctld is running or its state is unknown. */
    Optional<StoppedController> stoppedController() {
        return ifPossible(() -> source.stoppedController(List.of())).flatMap(stopped -> stopped);
    }
}
