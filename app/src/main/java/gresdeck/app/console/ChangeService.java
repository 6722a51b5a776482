package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.store.Journal;
import gresdeck.connectors.store.SharedJournal;
import gresdeck.connectors.store.TakenOverException;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Part;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.plan.TakenNodes;
import gresdeck.model.setting.WantedSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The only way to change a cluster: {@link #review}, then {@link #run}. */
public final class ChangeService {
    /** How old a scan may be in a preview. */
    private static final Duration RECENT_SCAN = Duration.ofMinutes(1);

    /** How far a reading of slurmctld's clock can be off when its answer was slow. */
    private static final Duration CLOCK_OFFSET_ERROR = Duration.ofMinutes(1);

    private final Session session;
    private final ClusterSource source;
    private final ClusterReader reader;
    private final Journal journal;
    private final Permissions permissions;
    private final TeamJournal shared;
    private final Handover handover;

    private final ReentrantLock changeLock = new ReentrantLock();

    /** Each run holds its read lock, so that closing can wait for them all. */
    private final ReentrantReadWriteLock runs = new ReentrantReadWriteLock();

    private volatile boolean isClosed;

    ChangeService(Session session, Journal journal, Handover handover) {
        this.handover = handover;
        shared = handover.team();
        this.session = session;
        this.journal = journal;
        source = session.source();
        reader = session.reader();
        permissions = new Permissions(session.profile(), source);
    }

    /** This cluster's journal. If its name cannot be read, the journal of all clusters at its address. */
    public JournalView history() {
        return ofThisCluster(historyAtAddress());
    }

    /** It has all that is open, and may lack older entries. A shared journal is always read whole. */
    public JournalView recent() {
        return shared.isInUse() ? history() : ofThisCluster(journal.recent().of(source.address()));
    }

    private JournalView ofThisCluster(JournalView atAddress) {
        try {
            return shared.addTo(atAddress.named(source::name), this::noteArrived);
        } catch (ClusterException e) {
            if (!e.isWorthRetrying()) {
                throw e;
            }
            return atAddress;
        }
    }

    private void noteArrived(JournalView history, JournalEntry entry) {
        session.wanted().noteArrived(history, entry);
        session.records()
                .add(
                        entry,
                        node -> session.gpus()
                                .latest(node)
                                .filter(scan -> scan.at().isBefore(entry.started())));
    }

    /** The journal with other admins' entries. Empty if none is shared, or if every user could have written them. */
    Optional<JournalView> trustedShared() {
        return shared.isInUse()
                ? Optional.of(history()).filter(read -> !shared.state().isOpenToAll())
                : Optional.empty();
    }

    /** The changes that the program ended in the middle of. It connects only if there may be one. */
    public List<JournalEntry> cutShort() {
        JournalView atAddress = journal.recent().of(source.address());
        JournalView history = atAddress.entries().stream()
                        .anyMatch(entry -> entry.status() == JournalEntry.Status.INTERRUPTED && atAddress.isOpen(entry))
                ? recent()
                : atAddress;
        return history.entries().stream().filter(history::isCutShort).toList();
    }

    /** Needs no connection. */
    public JournalView historyAtAddress() {
        return journal.history().of(source.address());
    }

    /** Empty if changes are allowed. */
    public Optional<String> whyReadOnly() {
        return permissions.whyReadOnly();
    }

    /** Why the shared journal could not be brought up to date; empty if it could. */
    public String sharingProblem() {
        return shared.problem();
    }

    public boolean isChanging() {
        return runs.getReadLockCount() > 0;
    }

    /** Starts no further plan, and waits for those that run. */
    void close() {
        isClosed = true;
        runs.writeLock().lock();
        try {
            session.config().forgetFiles();
        } finally {
            runs.writeLock().unlock();
        }
    }

    /** Rereads the cluster and plans the request. */
    public Review review(ChangeRequest request) {
        return review(request, readFor(request));
    }

    public Review review(ChangeRequest request, Cluster cluster) {
        return review(request, new SessionFacts(session, cluster, true, scan -> false, settingsFor(request)));
    }

    /** Runs at every keystroke, so it uses cached scans and query results. */
    public Review preview(ChangeRequest request, Optional<Cluster> shown) {
        Cluster cluster = shown.filter(unused -> !(request instanceof Replay)).orElseGet(() -> readFor(request));
        return review(request, recentFacts(cluster, settingsFor(request)));
    }

    private Supplier<WantedSettings> settingsFor(ChangeRequest request) {
        return request instanceof Replay replay && replay.entry().isPart()
                ? () -> session.wanted().readFor(replay.entry(), history())
                : session.wanted()::read;
    }

    /** Has no nodes if slurmctld is stopped; a config change can still be undone or finished then. */
    private Cluster readFor(ChangeRequest request) {
        try {
            return reader.read();
        } catch (ClusterException e) {
            if (e.kind() == ClusterException.Kind.CONTROLLER
                    && request instanceof Replay replay
                    && replay.entry().changesConfig()
                    && reader.stoppedController().isPresent()) {
                return Cluster.unknown();
            }
            throw e;
        }
    }

    private Review review(ChangeRequest request, Facts facts) {
        Review review = plan(request, facts);
        Plan plan = Permissions.withMissingRight(review.plan(), facts);
        boolean isPart = plan.procedure().isPresent();
        return new Review(
                review.request(),
                isPart ? handover.explain(plan, review.lastPart(), history()) : plan,
                review.commands(),
                !isPart && review.closesEntry());
    }

    private Review plan(ChangeRequest asked, Facts facts) {
        ChangeRequest request = asked instanceof Replay replay
                ? replay.of(
                        replay.isUndo() || replay.entry().isPart()
                                ? history().withFinishes(replay.entry())
                                : history().lastWait(replay.entry()))
                : asked;
        Plan plan = TakenNodes.apply(
                request,
                request instanceof Replay replay ? permissions.plan(replay, facts) : request.plan(facts),
                facts);
        return withCommands(request, plan);
    }

    private Review withCommands(ChangeRequest request, Plan plan) {
        Map<Step, List<String>> commands = new HashMap<>();
        for (Step step : plan.steps()) {
            session.commands()
                    .flatMap(runner -> runner.operationsOf(step))
                    .ifPresent(operations -> commands.put(
                            step,
                            operations.stream()
                                    .flatMap(operation -> operation.commands().stream())
                                    .toList()));
        }
        return new Review(
                request,
                permissions
                        .whyRefused(plan, commands::containsKey)
                        .map(why -> plan.withBlocker(ConcernKind.NOT_ALLOWED, why))
                        .orElse(plan),
                commands,
                plan.isEmpty() && request instanceof Replay replay && history().isOpen(replay.entry()));
    }

    /** Rereads the cluster, and runs the plan only if it still matches the review. */
    public Outcome run(Review reviewed, RunControl control) {
        return alone(reviewed.request(), () -> runIfCovered(reviewed, control))
                .orElseGet(() -> new Outcome.NotRun(withCommands(
                        reviewed.request(),
                        reviewed.plan()
                                .withBlocker(
                                        ConcernKind.JOURNAL, "Another copy of Gresdeck is running its next part."))));
    }

    /** Empty if another copy of Gresdeck runs a part of the same procedure. */
    <T> Optional<T> alone(ChangeRequest request, Supplier<T> work) {
        Optional<JournalEntry> last = Review.lastPart(request);
        runs.readLock().lock();
        try {
            if (isClosed) {
                throw new ClusterException(ClusterException.Kind.NETWORK, "The connection has been closed.");
            }
            return last.isEmpty()
                    ? Optional.of(work.get())
                    : journal.exclusively(
                            "part-" + history().firstPart(last.get()).id(), work);
        } catch (TakenOverException e) {
            shared.expire();
            return Optional.empty();
        } finally {
            runs.readLock().unlock();
        }
    }

    /** Answers a form's question from the facts that planners have. */
    public <T> T look(Cluster cluster, Function<Facts, T> question) {
        return question.apply(recentFacts(cluster, session.wanted()::read));
    }

    private Facts recentFacts(Cluster cluster, Supplier<WantedSettings> settings) {
        return new SessionFacts(
                session,
                cluster,
                false,
                scan -> scan.at().plus(RECENT_SCAN).isAfter(session.timing().now()),
                settings);
    }

    private static boolean isAboutSameEntry(Review one, Review other) {
        return !(one.request() instanceof Replay first && other.request() instanceof Replay second)
                || first.entry().id().equals(second.entry().id());
    }

    private Outcome runIfCovered(Review reviewed, RunControl control) {
        return inTurn(reviewed.plan(), () -> {
            shared.expire();
            Cluster cluster = readFor(reviewed.request());
            // Do not wait again for a node whose scan failed during the review.
            Set<String> nodes = reviewed.plan().steps().stream()
                    .flatMap(step -> step.onNode().stream())
                    .map(Step.OnNode::node)
                    .collect(Collectors.toSet());
            Review fresh = review(
                    reviewed.request(),
                    new SessionFacts(
                            session,
                            cluster,
                            true,
                            scan -> scan.isUnreached() || (scan.fault().isPresent() && nodes.contains(scan.node())),
                            settingsFor(reviewed.request())));
            boolean isCovered = !fresh.plan().isBlocked()
                    && reviewed.plan().covers(fresh.plan())
                    && fresh.hasWork()
                    && isAboutSameEntry(reviewed, fresh);
            return isCovered ? execute(fresh, cluster, false, control) : new Outcome.NotRun(fresh);
        });
    }

    /** A part that writes no file keeps to the nodes that its procedure holds, and may test them for hours. So only other plans take turns. */
    private Outcome inTurn(Plan plan, Supplier<Outcome> work) {
        if (plan.procedure().isPresent()
                && plan.steps().stream().allMatch(step -> step.fileEdit().isEmpty())) {
            return work.get();
        }
        changeLock.lock();
        try {
            return work.get();
        } finally {
            changeLock.unlock();
        }
    }

    private Outcome execute(Review review, Cluster cluster, boolean unasked, RunControl control) {
        try {
            JournalEntry entry = new PlanRunner(
                            session,
                            begin(review, handover.partOf(review, unasked, "")),
                            review.plan(),
                            Optional.of(cluster).filter(read -> !read.nodes().isEmpty()),
                            settingsFor(review.request()),
                            control)
                    .run();
            session.records().add(entry, session.gpus()::latest);
            session.wanted().update(review.request(), entry);
            boolean failed =
                    entry.status() == JournalEntry.Status.FAILED || entry.status() == JournalEntry.Status.CANCELLED;
            Optional<Rollback.Report> rollback = entry.kind()
                    .rollback(entry, cluster)
                    .filter(unused -> failed)
                    .map(plan -> rollBack(plan, entry, cluster, control.uncancellable()));
            shared.publish(this::history);
            return new Outcome.Ran(entry, rollback);
        } finally {
            session.config().forgetFiles();
            reader.forgetAnswers();
        }
    }

    EntryLog begin(Review review, @Nullable Part part) {
        Optional<SharedJournal> folder = shared.usable()
                .filter(unused -> part != null && !part.sharedIn().isEmpty());
        review.lastPart()
                .filter(last -> folder.isEmpty())
                .flatMap(handover::whyNotClaimable)
                .ifPresent(why -> {
                    throw new ClusterException(ClusterException.Kind.NETWORK, why);
                });
        return new EntryLog(journal, review.newEntry(source, startOf(review), part), folder);
    }

    /** Entries are ordered by their start, so those of a shared journal go by the one clock that all admins have. */
    private Instant startOf(Review review) {
        Instant now = session.timing().now().plus(shared.isInUse() ? reader.clockOffset() : Duration.ZERO);
        Stream<JournalEntry> before = Stream.concat(
                review.request() instanceof Replay replay ? Stream.of(replay.entry()) : Stream.empty(),
                (shared.isInUse() ? history().entries() : List.<JournalEntry>of())
                        .stream().filter(entry -> entry.started().isBefore(now.plus(CLOCK_OFFSET_ERROR))));
        return Stream.concat(Stream.of(now), before.map(entry -> entry.started().plusMillis(1)))
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** For a driver. Call it and {@link #runUnasked} inside {@link #alone}. */
    Review planUnasked(Replay next, Cluster cluster) {
        return plan(next, new SessionFacts(session, cluster, true, scan -> false, settingsFor(next)));
    }

    Outcome runUnasked(Review review, Cluster cluster) {
        return inTurn(review.plan(), () -> execute(review, cluster, true, new RunControl(entry -> {})));
    }

    /** Blocks while another copy of Gresdeck runs the entry, and returns it as it has ended. */
    public JournalEntry awaitEnd(JournalEntry entry) {
        JournalEntry last = entry;
        while (last.status() == JournalEntry.Status.RUNNING
                && !Thread.currentThread().isInterrupted()) {
            session.timing().pause(Duration.ofSeconds(2));
            last = history().require(entry.id());
        }
        return last;
    }

    private Rollback.Report rollBack(Rollback rollback, JournalEntry failed, Cluster earlier, RunControl control) {
        Optional<StoppedController> stopped = reader.stoppedController();
        Optional<Cluster> now = stopped.isPresent() ? Optional.empty() : ClusterReader.ifPossible(reader::read);
        Review review = withCommands(Replay.undo(failed), rollback.plan(now, stopped));
        JournalEntry entry = new PlanRunner(
                        session,
                        begin(review, null),
                        review.plan(),
                        stopped.isPresent() ? Optional.empty() : Optional.of(now.orElse(earlier)),
                        session.wanted()::read,
                        control)
                .run();
        Optional<Cluster> after = ClusterReader.ifPossible(reader::read);
        return rollback.report(
                entry,
                after,
                after.flatMap(cluster ->
                        ClusterReader.ifPossible(() -> session.config().deployment(cluster, true))));
    }

    /** The pause grows with the number of looks that found nothing new. */
    void rest(int looks) {
        session.timing()
                .pause(Duration.ofSeconds(
                        Math.min(1 + looks / 4, Math.min(10, session.profile().refreshSeconds()))));
    }

    /** What the entry waits for, in a sentence. Empty if it can go on, or must drain again. It reads the config files if it waits for them. */
    public Optional<String> awaited(JournalEntry entry, Cluster cluster) {
        if (entry.lostDrain(cluster).isPresent()) {
            return Optional.empty();
        }
        return entry.awaited(cluster)
                .or(() -> entry.pausedAt().stream()
                        .flatMap(step ->
                                step
                                        .awaitedFiles((onNodes, survey) -> source.config(cluster, onNodes, survey))
                                        .stream())
                        .findFirst());
    }

    /** Blocks until the entry's wait is over. It reports what it waits for at each look. */
    public void awaitIdle(JournalEntry entry, Consumer<String> progress) {
        for (int looks = 0; !Thread.currentThread().isInterrupted(); looks++) {
            try {
                Optional<String> awaited = awaited(entry, reader.read());
                if (awaited.isEmpty()) {
                    return;
                }
                progress.accept(awaited.get());
            } catch (ClusterException e) {
                if (!e.isWorthRetrying()) {
                    throw e;
                }
            }
            rest(looks);
        }
    }
}
