package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The record of one change.
 *
 * @param cluster the address of the cluster, the same for every way of connecting to it
 * @param clusterName tells apart clusters that share an address. Null in format 1, and where there is no live Slurm
 * @param request null in format 1, and for an undo or a finish
 * @param undoes the entry that this one takes back
 * @param finishes the entry that this one completes
 * @param part null unless it is one part of a procedure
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
        @Nullable String finishes,
        @Nullable Part part) {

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

        public boolean hasFailed() {
            return progress == Progress.FAILED || progress == Progress.REFUSED;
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
                finishes,
                part);
    }

    public Optional<Procedure> procedure() {
        return Optional.ofNullable(part).map(Part::procedure);
    }

    public <T extends Procedure> Optional<T> procedure(Class<T> type) {
        return procedure().filter(type::isInstance).map(type::cast);
    }

    public boolean isPart() {
        return part != null;
    }

    /** Whether it is a part that has not ended its procedure. A later part may have. */
    public boolean isOpenPart() {
        return part != null && status != Status.DONE;
    }

    /** Whether it runs, or waits for its next part. */
    public boolean goesOn() {
        return status == Status.RUNNING || status == Status.WAITING;
    }

    /** The entry that it finishes or undoes. */
    public Optional<String> follows() {
        return Optional.ofNullable(finishes == null ? undoes : finishes);
    }

    public Map<String, Procedure.Hold> holds() {
        Map<String, Procedure.Hold> holds = new HashMap<>(
                procedure().map(procedure -> procedure.holds(settledLines())).orElse(Map.of()));
        if (part != null && status == Status.RUNNING) {
            steps().forEach(step ->
                    step.onNode().ifPresent(place -> holds.put(place.node(), Procedure.Hold.UNDER_WAY)));
        }
        return holds;
    }

    /** Its lines, where a step that still runs counts as not run, and so not as cut short. */
    public List<Line> settledLines() {
        return lines.stream()
                .map(line -> status == Status.RUNNING && line.progress() == Progress.STARTED
                        ? line.at(Progress.NOT_RUN, "")
                        : line)
                .toList();
    }

    public Set<String> nodesConcerned() {
        return Stream.concat(
                        steps().stream().flatMap(step -> step.nodesConcerned().stream()), holds().keySet().stream())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** Its steps as they are shown, and what follows them. */
    public List<StepReport> report() {
        return Stream.concat(StepReport.of(lines).stream(), outlook().stream()).toList();
    }

    public List<StepReport> outlook() {
        if (part == null) {
            return List.of();
        }
        List<Procedure.Outlook> rows = part.pause().isEmpty()
                ? part.procedure().outlook()
                : List.of(new Procedure.Outlook("Go on unasked", part.pause()));
        return rows.stream()
                .map(row -> StepReport.of(row, status == Status.DONE))
                .toList();
    }

    /** Why it has failed or paused. Empty if it was only cut short. */
    public Optional<String> cause() {
        return report().stream()
                .filter(row -> row.progress() != Progress.DONE && !row.detail().isEmpty())
                .map(StepReport::detail)
                .findFirst();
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
                .anyMatch(step -> step.fileEdit().isPresent() || step.risk().activatesConfig());
    }

    /** What it waits for, in a sentence. Empty if it can go on, at least on one node. */
    public Optional<String> awaited(Cluster cluster) {
        return part != null
                ? part.procedure().awaited(cluster)
                : steps().stream()
                        .flatMap(step -> step.awaited(cluster).stream())
                        .findFirst();
    }

    /** Present for a rollout that waits for jobs on nodes which take new ones again, and so might wait for ever. */
    public Optional<String> lostDrain(Cluster cluster) {
        return isPart() || status() != Status.WAITING || awaited(cluster).isEmpty()
                ? Optional.empty()
                : steps().stream()
                        .flatMap(step -> step.lostDrain(cluster).stream())
                        .findFirst();
    }

    /** The steps at which a change that is no procedure has stopped to wait. */
    public List<Step> pausedAt() {
        return lines.stream()
                .filter(line ->
                        line.progress() == Progress.NOT_RUN && !line.detail().isEmpty())
                .map(Line::step)
                .toList();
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
