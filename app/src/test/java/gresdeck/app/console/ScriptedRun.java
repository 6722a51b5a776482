package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.access.ClusterException;
import gresdeck.model.change.note.NoteOnNodes;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Replay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One run of a change on a cluster of its own. */
final class ScriptedRun {
    static final List<String> NODES = List.of("a05", "a07", "a08", "cloud02");

    enum Trouble {
        COMMAND_FAILS,
        COMMAND_DOES_NOTHING,
        FAILS_AFTER_ITS_EFFECT,
        CONNECTION_LOST,
        CONTROLLER_STOPS,
        EXCEPTION,
        CANCEL,
        KILL_BEFORE,
        KILL_AFTER
    }

    final ScriptedCluster cluster = new ScriptedCluster();
    final RunControl control = new RunControl(entry -> {});
    final List<Object> before;
    Session session;
    private final Path home;
    private final Path homeAtKill;

    ScriptedRun(Path folder) {
        home = folder.resolve(UUID.randomUUID().toString());
        homeAtKill = folder.resolve(UUID.randomUUID().toString());
        session = cluster.open(home);
        before = state();
    }

    List<Object> state() {
        List<Object> state = cluster.state(NODES);
        state.add(Set.copyOf(NoteOnNodes.on("a07", session.changes().historyAtAddress(), ScriptedCluster.NOW)));
        return state;
    }

    Outcome.Ran run(ChangeRequest request, RunControl with) {
        Review review = session.changes().review(request);
        Outcome outcome = session.changes().run(review, with);
        assertThat(outcome).as("%s", review.plan().blockers()).isInstanceOf(Outcome.Ran.class);
        return (Outcome.Ran) outcome;
    }

    /** Runs the request, and every further part that needs no admin. */
    Outcome.Ran runToItsEnd(ChangeRequest request, RunControl with) {
        Outcome.Ran first = run(request, with);
        if (!first.entry().isPart()) {
            return first;
        }
        Outcome last = session.driver().follow(first.entry(), false, new ProcedureDriver.Listener() {});
        assertThat(last).isInstanceOf(Outcome.Ran.class);
        return (Outcome.Ran) last;
    }

    /** The trouble happens once, at the step with this summary, so a rollback meets none. Empty if the run threw. */
    Optional<Outcome.Ran> runWith(ChangeRequest request, String at, Consumer<Runnable> trouble) {
        AtomicBoolean happened = new AtomicBoolean();
        cluster.script = (step, effect) -> {
            synchronized (this) {
                if (step.summary().equals(at) && !happened.getAndSet(true)) {
                    trouble.accept(effect);
                } else if (cluster.reachable) {
                    effect.run();
                }
            }
        };
        Optional<Outcome.Ran> ran;
        try {
            ran = Optional.of(runToItsEnd(request, control));
        } catch (ClusterException e) {
            ran = Optional.empty();
        }
        assertThat(happened).as(at).isTrue();
        if (wasKilled()) {
            session = cluster.open(homeAtKill);
        }
        return ran;
    }

    boolean wasKilled() {
        return Files.exists(homeAtKill);
    }

    void cause(Trouble trouble, Runnable effect) {
        if (trouble != Trouble.COMMAND_FAILS
                && trouble != Trouble.COMMAND_DOES_NOTHING
                && trouble != Trouble.KILL_BEFORE) {
            effect.run();
        }
        switch (trouble) {
            case COMMAND_FAILS, FAILS_AFTER_ITS_EFFECT ->
                throw new ClusterException(ClusterException.Kind.COMMAND, "It failed.");
            case CONNECTION_LOST -> {
                cluster.reachable = false;
                throw new ClusterException(ClusterException.Kind.NETWORK, "The connection was lost.");
            }
            case CONTROLLER_STOPS -> cluster.controllerRuns = false;
            case EXCEPTION -> throw new IllegalStateException("a bug");
            case CANCEL -> control.cancel();
            case KILL_BEFORE, KILL_AFTER -> kill();
            case COMMAND_DOES_NOTHING -> {}
        }
    }

    /** What is on disk now is what the next start finds, and nothing more reaches the cluster. */
    private void kill() {
        cluster.reachable = false;
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.toList()) {
                Files.copy(file, homeAtKill.resolve(home.relativize(file)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    JournalEntry stored(JournalEntry entry) {
        return session.changes().history().require(entry.id());
    }

    JournalEntry newest() {
        return session.changes().history().entries().get(0);
    }

    void replay(Replay replay) {
        if (session.changes().review(replay).hasWork()) {
            JournalEntry entry =
                    runToItsEnd(replay, new RunControl(progress -> {})).entry();
            assertThat(entry.status()).as("%s", entry.report()).isEqualTo(JournalEntry.Status.DONE);
        }
    }
}
