package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The record of one change.
 *
 * @param cluster the address of the cluster, the same for every way of connecting to it
 * @param clusterName tells apart clusters that share an address. Null in format 1, and where there is no live Slurm
 * @param request null in format 1, and for an undo or a finish
 * @param undoes the entry that this one takes back
 * @param finishes the entry that this one completes
 */
public record JournalEntry(
        String id,
        String cluster,
        @Nullable String clusterName,
        String admin,
        String title,
        ChangeKind kind,
        @Nullable ChangeRequest request,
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
        NOT_RUN("not run"),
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
        /** Whether its commands may have had an effect. */
        public boolean wasSent() {
            return progress != Progress.NOT_RUN && progress != Progress.REFUSED;
        }

        public Line at(Progress newProgress, String newDetail) {
            return new Line(stage, step, commands, newProgress, newDetail);
        }
    }

    public JournalEntry with(Status newStatus, List<Line> newLines) {
        return new JournalEntry(
                id,
                cluster,
                clusterName,
                admin,
                title,
                kind,
                request,
                started,
                newStatus,
                List.copyOf(newLines),
                undoes,
                finishes);
    }

    /** The steps that may have changed something. A failed one counts, since Slurm's updates are not atomic. */
    public List<Step> attempted() {
        return lines.stream()
                .filter(line -> line.wasSent() && line.step().risk().changes())
                .map(Line::step)
                .toList();
    }

    public List<Step> doneSteps() {
        return lines.stream()
                .filter(line -> line.progress() == Progress.DONE)
                .map(Line::step)
                .toList();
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

    boolean isUnfinished() {
        return status == Status.FAILED
                || status == Status.CANCELLED
                || status == Status.INTERRUPTED
                || status == Status.WAITING;
    }

    public List<Step> steps() {
        return lines.stream().map(Line::step).toList();
    }

    public <T extends Step> List<T> steps(Class<T> type) {
        return Step.only(type, steps());
    }

    /** Whether it writes a config file or has a daemon read one. */
    public boolean changesConfig() {
        return steps().stream()
                .anyMatch(step ->
                        step.fileEdit().isPresent() || !step.risk().reach().isEmpty());
    }

    /** What it waits for, in a sentence. Empty if it can go on, at least on one node. */
    public String waitsFor(Cluster cluster) {
        List<String> waits = steps().stream()
                .flatMap(step -> step.waitsFor(cluster).stream())
                .distinct()
                .toList();
        return waits.isEmpty() || waits.contains("")
                ? ""
                : waits.get(0)
                        + (waits.size() > 1 ? " " + Words.count(waits.size() - 1, "more node") + " will follow." : "");
    }

    /** Such as "Step 7 of 14: Restart slurmd on gpu01". Empty between steps. */
    public Optional<String> currentStep() {
        return lines.stream()
                .filter(line -> line.progress() == Progress.STARTED)
                .findFirst()
                .map(line -> "Step "
                        + lines.stream()
                                .filter(one -> one.progress() != Progress.NOT_RUN)
                                .count() + " of " + lines.size() + ": "
                        + line.step().summary());
    }
}
