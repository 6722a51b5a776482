package gresdeck.model.plan;

import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The record of one change.
 *
 * @param cluster the address of the cluster, the same for every way of connecting to it
 * @param clusterName tells apart clusters that share an address. Null in format 1, and where there is no live Slurm
 * @param undoes the entry that this one takes back
 * @param finishes the entry that this one completes
 */
public record JournalEntry(
        String id,
        String cluster,
        @Nullable String clusterName,
        String admin,
        String title,
        Instant started,
        Status status,
        List<Line> lines,
        @Nullable String undoes,
        @Nullable String finishes) {

    public enum Status {
        RUNNING,
        DONE,
        FAILED,
        CANCELLED,
        /** The program ended while the change ran. */
        INTERRUPTED,
        /** The nodes are drained, and the rest can be finished once their GPU jobs have ended. */
        WAITING;

        public String word() {
            return Words.lower(name()).replace('_', ' ');
        }
    }

    public enum Progress {
        WAITING("not run"),
        /** Sent, with no read-back yet. In an entry that has ended, the outcome is not known. */
        STARTED("sent, not confirmed"),
        DONE("done"),
        /** Failed, and read back as wholly unchanged. */
        REFUSED("failed, unchanged"),
        FAILED("failed");

        private final String word;

        Progress(String word) {
            this.word = word;
        }

        public String word() {
            return word;
        }
    }

    public record Line(String stage, Step step, List<String> commands, Progress progress, String detail) {
        public Line at(Progress newProgress, String newDetail) {
            return new Line(stage, step, commands, newProgress, newDetail);
        }
    }

    public JournalEntry with(Status newStatus, List<Line> newLines) {
        return new JournalEntry(
                id, cluster, clusterName, admin, title, started, newStatus, List.copyOf(newLines), undoes, finishes);
    }

    /** The steps that may have altered something. A failed one counts, since Slurm's updates are not atomic. */
    public List<Step> attempted() {
        return lines.stream()
                .filter(line -> line.progress() != Progress.WAITING
                        && line.progress() != Progress.REFUSED
                        && line.step().alters())
                .map(Line::step)
                .toList();
    }

    /** The nodes that it drained for a rollout and has not returned. On any other, such a drain is another change's. */
    Set<String> fencedNodes() {
        Set<String> held = new LinkedHashSet<>();
        Set<String> planned = new HashSet<>();
        Set<String> drained = new HashSet<>();
        Set<String> returned = new HashSet<>();
        for (Line line : lines) {
            if (line.step() instanceof Step.SetStanding move && move.after().equals(Standing.FENCED)) {
                (line.progress() == Progress.WAITING || line.progress() == Progress.REFUSED ? planned : drained)
                        .addAll(move.nodes());
            } else if (line.step() instanceof Step.SetStanding move
                    && move.before().equals(Standing.FENCED)) {
                (line.progress() == Progress.DONE ? returned : held).addAll(move.nodes());
            }
        }
        held.removeAll(planned);
        held.addAll(drained);
        held.removeAll(returned);
        return held;
    }

    /** What steps that are done had to add, such as that a check could not be made in full. */
    public List<String> remarks() {
        return lines.stream()
                .filter(line ->
                        line.progress() == Progress.DONE && !line.detail().isEmpty())
                .map(Line::detail)
                .distinct()
                .toList();
    }

    /** Whether the daemons were seen to have taken up its files. */
    public boolean isConfirmed() {
        return lines.stream()
                .anyMatch(line -> line.step() instanceof Step.RequireRegistered && line.progress() == Progress.DONE);
    }

    boolean isUnfinished() {
        return status == Status.FAILED
                || status == Status.CANCELLED
                || status == Status.INTERRUPTED
                || status == Status.WAITING;
    }

    public List<Step> steps() {
        return lines.stream().map(Line::step).toList();
    }

    public <T extends Step> List<T> steps(Class<T> kind) {
        return steps().stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    public boolean changesConfig() {
        return !steps(Step.WriteFile.class).isEmpty()
                || !steps(Step.Reconfigure.class).isEmpty();
    }

    /** The nodes whose GPU jobs it needs to have ended. */
    public List<String> awaitedNodes() {
        return steps(Step.RequireGpusIdle.class).stream()
                .flatMap(step -> step.nodes().stream())
                .toList();
    }
}
