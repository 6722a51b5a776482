package gresdeck.app.ui.common;

import gresdeck.app.console.Deck;
import gresdeck.app.console.RefreshLoop;
import gresdeck.app.console.Session;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.plan.History;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import org.jspecify.annotations.Nullable;

/** The window's tie to one cluster at a time: the session, its latest reading, and what went wrong last. */
public final class Link {
    /** The next try is null while Gresdeck waits to be asked. */
    public record Failure(String message, @Nullable Instant nextTry, boolean controllerIsSilent) {}

    private final Deck deck;
    private final Background background;
    private final Faults faults;
    private final ReadOnlyObjectWrapper<Profile> profile = new ReadOnlyObjectWrapper<>(Profile.DEMO);
    private final ReadOnlyObjectWrapper<Optional<Cluster>> cluster = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ReadOnlyObjectWrapper<Optional<Failure>> failure = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ReadOnlyObjectWrapper<History> history =
            new ReadOnlyObjectWrapper<>(new History(List.of(), List.of()));
    private final ReadOnlyObjectWrapper<Optional<Session>> session = new ReadOnlyObjectWrapper<>(Optional.empty());
    private @Nullable RefreshLoop loop;
    /** Counts switches, so that a late answer from the cluster before is dropped. */
    private int generation;
    /** Counts attempts to switch. One that may fail leaves the present cluster running, and so its generation alone. */
    private int attempt;

    /** The latest reading as Slurm gave it, without the marks of {@link #obstacles}. */
    private Optional<Cluster> unmarked = Optional.empty();

    private volatile CardObstacles obstacles = CardObstacles.NONE;

    Link(Deck deck, Background background, Faults faults) {
        this.faults = faults;
        this.deck = deck;
        this.background = background;
    }

    public void open(Profile next) {
        open(next, () -> deck.open(next));
    }

    public void open(Profile next, Supplier<Session> opener) {
        close();
        profile.set(next);
        int mine = generation;
        background.run(opener, opened -> adopt(opened, mine), message -> {
            if (mine == generation) {
                failure.set(Optional.of(new Failure(message, null, false)));
            }
        });
    }

    /** Switches only if the source can be read, so that a bad file leaves the last good map where it is. */
    public void openIfReadable(Supplier<Session> opener, Runnable done, Consumer<String> failed) {
        int mine = ++attempt;
        background.run(
                () -> readable(opener.get()),
                opened -> {
                    if (mine != attempt) {
                        discard(opened);
                        return;
                    }
                    close();
                    profile.set(opened.profile());
                    adopt(opened, generation);
                    done.run();
                },
                message -> {
                    if (mine == attempt) {
                        failed.accept(message);
                    }
                });
    }

    private static Session readable(Session opened) {
        try {
            opened.read();
            return opened;
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    private void discard(Session unwanted) {
        background.perform(unwanted::close, () -> {}, message -> {});
    }

    private void adopt(Session opened, int mine) {
        if (mine != generation) {
            discard(opened);
            return;
        }
        session.set(Optional.of(opened));
        loop = new RefreshLoop(opened, new RefreshLoop.Listener() {
            @Override
            public void read(Cluster reading) {
                // Marking a large cluster takes frames, so it is done on the reading's thread.
                CardObstacles used = obstacles;
                Cluster marked = used.mark(reading);
                later(() -> {
                    boolean first = cluster.get().isEmpty();
                    failure.set(Optional.empty());
                    unmarked = Optional.of(reading);
                    cluster.set(Optional.of(used.equals(obstacles) ? marked : obstacles.mark(reading)));
                    if (first) {
                        background.perform(() -> deck.rememberCluster(opened.profile()), () -> {}, message -> {});
                        reloadHistory();
                    }
                });
            }

            @Override
            public void failed(Throwable cause, @Nullable Instant nextTry) {
                Failure described = new Failure(
                        faults.explain(cause),
                        nextTry,
                        cause instanceof ClusterException known && known.kind() == ClusterException.Kind.CONTROLLER);
                later(() -> {
                    boolean first =
                            failure.get().filter(Failure::controllerIsSilent).isEmpty();
                    failure.set(Optional.of(described));
                    if (first && described.controllerIsSilent()) {
                        reloadHistory();
                    }
                });
            }

            private void later(Runnable update) {
                Platform.runLater(() -> {
                    if (mine == generation) {
                        update.run();
                    }
                });
            }
        });
        loop.start();
    }

    CardObstacles obstacles() {
        return obstacles;
    }

    /** Marks this reading and the later ones, so that all screens agree on what is free. */
    void mark(CardObstacles found) {
        if (!found.equals(obstacles)) {
            obstacles = found;
            cluster.set(unmarked.map(found::mark));
        }
    }

    public void refresh() {
        if (loop == null) {
            open(profile.get());
        } else {
            loop.refreshNow();
            reloadHistory();
        }
    }

    /** Gives up the wait for a first reading. */
    public void cancel() {
        close();
        failure.set(Optional.of(new Failure("You cancelled the attempt.", null, false)));
    }

    public void reloadHistory() {
        int mine = generation;
        Consumer<History> show = loaded -> {
            if (mine == generation) {
                history.set(loaded);
            }
        };
        session.get()
                .ifPresent(open -> background.run(
                        open::history, show, message -> show.accept(new History(List.of(), List.of(message)))));
    }

    public void close() {
        generation++;
        attempt++;
        if (loop != null) {
            loop.close();
            loop = null;
        }
        session.get().ifPresent(this::discard);
        unmarked = Optional.empty();
        obstacles = CardObstacles.NONE;
        session.set(Optional.empty());
        failure.set(Optional.empty());
        cluster.set(Optional.empty());
        history.set(new History(List.of(), List.of()));
    }

    /** Whether refreshes have been missed, as when the machine has slept. */
    public boolean isOld(Instant now) {
        return profile.get().kind() != Profile.Kind.FILES
                && cluster.get()
                        .filter(read -> Duration.between(read.readAt(), now).toSeconds()
                                > 3L * profile.get().refreshSeconds() + 30)
                        .isPresent();
    }

    public boolean canChange() {
        return cluster.get().isPresent()
                && session.get().filter(open -> open.whyReadOnly().isEmpty()).isPresent();
    }

    public ReadOnlyObjectProperty<Optional<Session>> session() {
        return session.getReadOnlyProperty();
    }

    public ReadOnlyObjectProperty<Profile> profile() {
        return profile.getReadOnlyProperty();
    }

    public ReadOnlyObjectProperty<Optional<Cluster>> cluster() {
        return cluster.getReadOnlyProperty();
    }

    public ReadOnlyObjectProperty<Optional<Failure>> failure() {
        return failure.getReadOnlyProperty();
    }

    public ReadOnlyObjectProperty<History> history() {
        return history.getReadOnlyProperty();
    }
}
