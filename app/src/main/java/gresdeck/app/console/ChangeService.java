package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.store.Journal;
import gresdeck.model.access.ClusterException;
import gresdeck.model.catalog.Catalog;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.Deployment;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.StoppedController;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The only way to change a cluster: {@link #review}, then {@link #run}. */
public final class ChangeService {
    /** How old a scan may be in a preview. */
    private static final Duration RECENT_SCAN = Duration.ofMinutes(1);

    private final Session session;
    private final ClusterSource source;
    private final ClusterReader reader;
    private final Journal journal;
    private final Permissions permissions;
    private final TeamJournal shared;
    private volatile Optional<Map.Entry<Instant, Deployment>> recentFiles = Optional.empty();
    private final ReentrantLock changeLock = new ReentrantLock();

    ChangeService(Session session, Journal journal, TeamJournal shared) {
        this.shared = shared;
        this.session = session;
        this.journal = journal;
        source = session.source();
        reader = session.reader();
        permissions = new Permissions(session.profile(), source);
    }

    /** This cluster's journal. If its name cannot be read, the journal of all clusters at its address. */
    public JournalView history() {
        JournalView atAddress = historyAtAddress();
        try {
            return shared.addTo(atAddress.named(source::name));
        } catch (ClusterException e) {
            if (!e.isWorthRetrying()) {
                throw e;
            }
            return atAddress;
        }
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
        return changeLock.isLocked();
    }

    /** Rereads the cluster and plans the request. */
    public Review review(ChangeRequest request) {
        return review(request, readFor(request));
    }

    public Review review(ChangeRequest request, Cluster cluster) {
        return review(request, new SessionFacts(session, cluster, true, scan -> false));
    }

    /** Runs at every keystroke, so it uses cached scans and query results. */
    public Review preview(ChangeRequest request, Optional<Cluster> shown) {
        Cluster cluster = shown.filter(unused -> !(request instanceof Replay)).orElseGet(() -> readFor(request));
        return review(request, recentFacts(cluster));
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
        if (!(request instanceof Replay asked)) {
            return withCommands(request, guarded(request, request.plan(facts), facts));
        }
        Replay replay = asked.isUndo() || asked.kind().runsInParts()
                ? asked.of(history().withFinishes(asked.entry()))
                : asked;
        return withCommands(replay, guarded(replay, permissions.plan(replay, facts), facts));
    }

    private static Plan guarded(ChangeRequest request, Plan plan, Facts facts) {
        Plan checked = plan;
        for (ChangeKind kind : Catalog.CHANGE_KINDS) {
            checked = kind.equals(request.kind()) ? checked : kind.guard(request.kind(), checked, facts);
        }
        return checked;
    }

    private Review withCommands(ChangeRequest request, Plan plan) {
        Map<Step, List<String>> commands = new HashMap<>();
        for (Step step : plan.steps()) {
            source.commandRunner()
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
        if (!(reviewed.request() instanceof Replay replay && replay.kind().runsInParts())) {
            return runNow(reviewed, control);
        }
        return journal.exclusively("part-" + firstPartId(replay.entry()), () -> runNow(reviewed, control))
                .orElseGet(() -> new Outcome.NotRun(withCommands(
                        replay,
                        reviewed.plan()
                                .withBlocker(
                                        ConcernKind.JOURNAL, "Another copy of Gresdeck is running its next part."))));
    }

    private String firstPartId(JournalEntry entry) {
        return history().partsUpTo(entry).get(0).id();
    }

    /** Lets one copy of Gresdeck at a time carry a change in parts on. Empty if another one does. */
    public <T> Optional<T> drive(JournalEntry entry, Supplier<T> work) {
        return journal.exclusively("driver-" + firstPartId(entry), work);
    }

    /** Answers a form's question from the facts that planners have. */
    public <T> T look(Cluster cluster, Function<Facts, T> question) {
        return question.apply(recentFacts(cluster));
    }

    private Facts recentFacts(Cluster cluster) {
        return new SessionFacts(
                session,
                cluster,
                false,
                scan -> scan.at().plus(RECENT_SCAN).isAfter(session.timing().now()));
    }

    /** A form plans again at each keystroke, so it uses the files that its first plan has read. */
    Deployment files(Cluster cluster, boolean fresh) {
        Instant now = session.timing().now();
        Map.Entry<Instant, Deployment> files = recentFiles
                .filter(read -> !fresh && read.getKey().plus(RECENT_SCAN).isAfter(now))
                .orElseGet(() -> Map.entry(now, session.config().deployment(cluster, true)));
        recentFiles = Optional.of(files);
        return files.getValue();
    }

    private static boolean isAboutSameEntry(Review one, Review other) {
        return !(one.request() instanceof Replay first && other.request() instanceof Replay second)
                || first.entry().id().equals(second.entry().id());
    }

    private Outcome runNow(Review reviewed, RunControl control) {
        changeLock.lock();
        try {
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
                            scan -> scan.isUnreached() || (scan.fault().isPresent() && nodes.contains(scan.node()))));
            if (fresh.plan().isBlocked()
                    || !reviewed.plan().covers(fresh.plan())
                    || !fresh.hasWork()
                    || !isAboutSameEntry(reviewed, fresh)) {
                return new Outcome.NotRun(fresh);
            }
            JournalEntry entry = new PlanRunner(
                            session,
                            journal,
                            fresh,
                            Optional.of(cluster).filter(read -> !read.nodes().isEmpty()),
                            control)
                    .run();
            session.records().add(entry, session.gpus()::latest);
            session.wanted().update(fresh.request(), entry);
            shared.publish(this::history);
            boolean failed =
                    entry.status() == JournalEntry.Status.FAILED || entry.status() == JournalEntry.Status.CANCELLED;
            return new Outcome.Ran(
                    entry,
                    entry.kind()
                            .rollback(entry, cluster)
                            .filter(rollback -> failed)
                            .map(rollback -> rollBack(rollback, entry, cluster, control.uncancellable())));
        } finally {
            recentFiles = Optional.empty();
            changeLock.unlock();
        }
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
                        journal,
                        review,
                        stopped.isPresent() ? Optional.empty() : Optional.of(now.orElse(earlier)),
                        control)
                .run();
        Optional<Cluster> after = ClusterReader.ifPossible(reader::read);
        return rollback.report(
                entry,
                after,
                after.flatMap(cluster ->
                        ClusterReader.ifPossible(() -> session.config().deployment(cluster, true))));
    }

    /**
     * Runs the next part of a change that runs in parts. The review of its first part has covered this.
     * If there is nothing to do yet, the outcome has the same entry.
     */
    public Outcome carryOn(JournalEntry waiting) {
        Review review = review(Replay.finish(waiting));
        // Another copy of Gresdeck may be first, or the admin may stop the change.
        Supplier<Optional<Outcome>> later = () -> Optional.of(history().lastPart(waiting))
                .filter(last -> !last.id().equals(waiting.id()))
                .map(last -> new Outcome.Ran(last, Optional.empty()));
        return later.get().orElseGet(() -> {
            if (!review.plan().isBlocked()
                    && review.plan().steps().size() == 1
                    && review.plan().steps().equals(waiting.steps())) {
                return new Outcome.Ran(waiting, Optional.empty());
            }
            Outcome outcome = run(review, new RunControl(entry -> {}));
            return outcome instanceof Outcome.NotRun ? later.get().orElse(outcome) : outcome;
        });
    }

    /** The pause grows with the number of looks that found nothing new. */
    public void pause(int looks) {
        session.timing()
                .pause(Duration.ofSeconds(
                        Math.min(1 + looks / 4, Math.min(10, session.profile().refreshSeconds()))));
    }

    /** Blocks until the entry's wait is over. It reports what it waits for at each look. */
    public void awaitIdle(JournalEntry entry, Consumer<String> progress) {
        for (int looks = 0; !Thread.currentThread().isInterrupted(); looks++) {
            try {
                String awaited = entry.waitsFor(reader.read());
                if (awaited.isEmpty()
                        || !historyAtAddress().lastPart(entry).id().equals(entry.id())) {
                    return;
                }
                progress.accept(awaited);
            } catch (ClusterException e) {
                if (!e.isWorthRetrying()) {
                    throw e;
                }
            }
            pause(looks);
        }
    }
}
