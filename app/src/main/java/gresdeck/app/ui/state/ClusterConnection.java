package gresdeck.app.ui.state;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.RefreshLoop;
import gresdeck.app.console.Session;
import gresdeck.app.ui.tasks.Background;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.join.IdxTables;
import gresdeck.model.past.Moment;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

/** The connection to the one cluster that the window shows: its session, latest reading, journal and last failure. */
public final class ClusterConnection {
    /** {@code nextTry} is null if there will be no automatic retry. */
    public record Failure(String message, @Nullable Instant nextTry, boolean controllerIsSilent) {}

    private static final JournalView NO_HISTORY = new JournalView(List.of(), List.of());

    private final AppServices services;
    private final Background background;
    private final Background tasks;
    private final ObjectProperty<Profile> profile = new SimpleObjectProperty<>(Profile.DEMO);
    private final ObjectProperty<Optional<Session>> session = new SimpleObjectProperty<>(Optional.empty());
    private final ObjectProperty<Optional<Cluster>> cluster = new SimpleObjectProperty<>(Optional.empty());
    private final ObjectProperty<Optional<Failure>> failure = new SimpleObjectProperty<>(Optional.empty());
    private final ObjectProperty<JournalView> history = new SimpleObjectProperty<>(NO_HISTORY);
    private final ObjectProperty<Optional<Moment>> past = new SimpleObjectProperty<>(Optional.empty());
    private @Nullable RefreshLoop loop;

    /** Counts the calls of {@link #close}, so that a session that opens after one is discarded. */
    private int closings;

    /** Also counts the calls of {@link #openIfReadable}, which may fail and so must not cancel an {@link #open}. */
    private int attempts;

    /** The latest reading as Slurm gave it, before {@link #marks} were marked on it. */
    private Optional<Cluster> unmarked = Optional.empty();

    private volatile Marks marks = Marks.NONE;

    /** Loads of the journal never overlap, so an older one cannot replace a newer one. */
    private final SerialTask historyLoads;

    /** The sessions that have been left, and may still finish a running change. */
    private final Set<Session> closing = new HashSet<>();

    private BiConsumer<Profile, List<JournalEntry>> leaveListener = (left, resting) -> {};

    public ClusterConnection(AppServices services, Background background) {
        this.services = services;
        this.background = background;
        tasks = background.within(session::get);
        historyLoads = new SerialTask(tasks, this::reloadHistory);
    }

    /** For work on the open cluster. A result that arrives after that was closed is dropped. */
    public Background tasks() {
        return tasks;
    }

    public void open(Profile next) {
        open(next, () -> services.open(next));
    }

    /** It is told of the procedures that rest because another cluster is opened. */
    public void onLeave(BiConsumer<Profile, List<JournalEntry>> listener) {
        leaveListener = listener;
    }

    /** The procedures that go on only while this window shows their cluster. */
    public List<JournalEntry> driven() {
        return session().map(open -> open.driver().driven(history())).orElse(List.of());
    }

    public boolean isChanging() {
        return Stream.concat(session().stream(), closing.stream())
                .anyMatch(open -> open.changes().isChanging());
    }

    private void leaveFor(Profile next) {
        Profile left = profile();
        List<JournalEntry> resting = driven();
        close();
        if (!resting.isEmpty() && !(next.kind() == left.kind() && next.host().equals(left.host()))) {
            leaveListener.accept(left, resting);
        }
    }

    public void open(Profile next, Supplier<Session> opener) {
        leaveFor(next);
        profile.set(next);
        attempt(
                opener,
                () -> closings,
                this::start,
                message -> failure.set(Optional.of(new Failure(message, null, false))));
    }

    /** Switches only if the source can be read, so that a bad file leaves the current cluster open. */
    public void openIfReadable(Supplier<Session> opener, Runnable done, Consumer<String> failed) {
        Consumer<Session> switchTo = opened -> {
            leaveFor(opened.profile());
            profile.set(opened.profile());
            start(opened);
            done.run();
        };
        attempts++;
        attempt(() -> requireReadable(opener.get()), () -> attempts, switchTo, failed);
    }

    /** The result counts only if the counter has not changed in the meantime. */
    private void attempt(
            Supplier<Session> opener, IntSupplier counter, Consumer<Session> opened, Consumer<String> failed) {
        int mine = counter.getAsInt();
        Consumer<Session> done = result -> {
            if (mine == counter.getAsInt()) {
                opened.accept(result);
            } else {
                discard(result);
            }
        };
        background.run(opener, done, message -> {
            if (mine == counter.getAsInt()) {
                failed.accept(message);
            }
        });
    }

    private static Session requireReadable(Session opened) {
        try {
            opened.reader().read();
            return opened;
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    private void discard(Session unwanted) {
        unwanted.driver().stop();
        closing.add(unwanted);
        background.perform(unwanted::close, () -> closing.remove(unwanted), message -> closing.remove(unwanted));
    }

    private void start(Session opened) {
        session.set(Optional.of(opened));
        loop = new RefreshLoop(opened, new RefreshLoop.Listener() {
            @Override
            public void read(Cluster reading) {
                // Marking a large cluster takes several frames, so it is done on the reading's thread.
                Marks used = marks;
                Cluster marked = used.mark(reading);
                whileCurrent(opened, () -> show(reading, used.equals(marks) ? marked : marks.mark(reading)));
            }

            @Override
            public void failed(Throwable cause, @Nullable Instant nextTry) {
                boolean silent =
                        cause instanceof ClusterException known && known.kind() == ClusterException.Kind.CONTROLLER;
                Failure described = new Failure(background.explain(cause), nextTry, silent);
                whileCurrent(opened, () -> show(described));
            }
        });
        loop.start();
    }

    private void whileCurrent(Session origin, Runnable update) {
        background.onUiThread(() -> {
            if (isCurrent(origin)) {
                update.run();
            }
        });
    }

    private void show(Cluster reading, Cluster marked) {
        boolean first = cluster().isEmpty();
        failure.set(Optional.empty());
        unmarked = Optional.of(reading);
        cluster.set(Optional.of(marked));
        if (first) {
            Profile opened = session().orElseThrow().profile();
            background.perform(() -> services.rememberCluster(opened), () -> {}, message -> {});
        }
        // The command line, a server and other admins write entries too.
        reloadHistory();
    }

    private void show(Failure described) {
        boolean first = !controllerIsSilent();
        failure.set(Optional.of(described));
        if (first && described.controllerIsSilent()) {
            reloadHistory();
        }
    }

    CardObstacles obstacles() {
        return marks.obstacles();
    }

    /** Marks the obstacles on this reading and on later ones, so that all screens agree on which GPUs are free. */
    void mark(CardObstacles found, IdxTables tables) {
        mark(new Marks(found, tables, marks.labels()));
    }

    void label(Map<String, Map<NodeLabel, String>> labels) {
        mark(new Marks(marks.obstacles(), marks.tables(), labels));
    }

    private void mark(Marks found) {
        if (!found.equals(marks)) {
            marks = found;
            cluster.set(unmarked.map(found::mark));
        }
    }

    public void refresh() {
        if (loop == null) {
            open(profile());
        } else {
            session().ifPresent(open -> open.reader().forgetAnswers());
            loop.refreshNow();
            reloadHistory();
        }
    }

    /** Stops waiting for the first reading. */
    public void cancel() {
        close();
        failure.set(Optional.of(new Failure("You cancelled the attempt.", null, false)));
    }

    public void reloadHistory() {
        if (historyLoads.deferIfBusy()) {
            return;
        }
        session().ifPresent(open -> {
            Consumer<JournalView> show = loaded -> history.set(loaded.equals(history()) ? history() : loaded);
            historyLoads.run(
                    open.changes()::history,
                    show,
                    message -> show.accept(new JournalView(List.of(), List.of(message))));
        });
    }

    public void close() {
        closings++;
        attempts++;
        if (loop != null) {
            loop.close();
            loop = null;
        }
        session().ifPresent(this::discard);
        unmarked = Optional.empty();
        past.set(Optional.empty());
        marks = Marks.NONE;
        session.set(Optional.empty());
        failure.set(Optional.empty());
        cluster.set(Optional.empty());
        history.set(NO_HISTORY);
    }

    /** Whether refreshes have been missed, for example because this machine was asleep. */
    public boolean isStale(Instant now) {
        long limit = profile().readingHoldsFor().toSeconds();
        return profile().kind() != Profile.Kind.FILES
                && cluster().stream()
                        .anyMatch(read -> Duration.between(read.readAt(), now).toSeconds() > limit);
    }

    public boolean controllerIsSilent() {
        return failure().filter(Failure::controllerIsSilent).isPresent();
    }

    /** Present while the map is rewound. */
    public ObjectProperty<Optional<Moment>> pastProperty() {
        return past;
    }

    public Optional<String> whyReadOnly() {
        return past.get()
                .map(moment -> "This is the past, so nothing can be changed. Go back to now first.")
                .or(() -> session().flatMap(open -> open.changes().whyReadOnly()));
    }

    public boolean canChange() {
        return cluster().isPresent() && whyReadOnly().isEmpty();
    }

    /** Runs the action if a cluster is open and has been read. */
    public void ifRead(BiConsumer<Session, Cluster> action) {
        session().ifPresent(open -> cluster().ifPresent(read -> action.accept(open, read)));
    }

    /** False once that session has been closed or replaced. */
    public boolean isCurrent(Session other) {
        return session().equals(Optional.of(other));
    }

    public Optional<Session> session() {
        return session.get();
    }

    public Profile profile() {
        return profile.get();
    }

    public Optional<Cluster> cluster() {
        return cluster.get();
    }

    public Optional<Failure> failure() {
        return failure.get();
    }

    public JournalView history() {
        return history.get();
    }

    public ObservableValue<Optional<Session>> sessionProperty() {
        return session;
    }

    public ObservableValue<Profile> profileProperty() {
        return profile;
    }

    public ObservableValue<Optional<Cluster>> clusterProperty() {
        return cluster;
    }

    public ObservableValue<Optional<Failure>> failureProperty() {
        return failure;
    }

    public ObservableValue<JournalView> historyProperty() {
        return history;
    }
}
