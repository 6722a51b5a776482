package gresdeck.app.ui.review;

import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.job.SetJob;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * What a review leads with.
 *
 * @param tone "bad", "warning" or "note"
 * @param saysReady whether the verdict says no more than that the plan can run
 */
record ReviewSummary(String verdict, boolean saysReady, String tone, List<Figure> figures) {
    /** The tone is a style class for its value. */
    record Figure(String name, String value, String tone) {}

    /** From this length on, a delay is serious. */
    private static final Duration LONG_DELAY = Duration.ofHours(1);

    static ReviewSummary of(Plan plan, Cluster cluster) {
        ToLongFunction<JobEffect.Kind> count = kind ->
                plan.jobs().stream().filter(effect -> effect.kind() == kind).count();
        long ended = count.applyAsLong(JobEffect.Kind.ENDS);
        long stuck = count.applyAsLong(JobEffect.Kind.LOSES_ITS_START);
        long starting = count.applyAsLong(JobEffect.Kind.STARTS_NOW);
        Duration delay = plan.jobs().stream()
                .filter(effect -> effect.kind() == JobEffect.Kind.LATER)
                .map(JobEffect::shift)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
        List<String> harms = Words.nonEmpty(
                ended == 0 ? "" : "ends " + Words.count(ended, "job"),
                stuck == 0 ? "" : "leaves " + Words.count(stuck, "job") + " without a start",
                delay.isZero()
                        ? ""
                        : "delays " + Words.count(count.applyAsLong(JobEffect.Kind.LATER), "job") + " by up to "
                                + Times.span(delay),
                plan.losses().isEmpty() ? "" : "cannot be undone",
                starting == 0 ? "" : "lets " + Words.count(starting, "job") + " start at once");
        boolean isSerious = ended + stuck > 0
                || delay.compareTo(LONG_DELAY) >= 0
                || !plan.warnings().isEmpty()
                || !plan.reach().isEmpty()
                || !plan.losses().isEmpty();
        String verdict = plan.isBlocked()
                ? "Blocked"
                : !harms.isEmpty()
                        ? Widgets.capitalized(String.join(", ", harms))
                        : plan.warnings().isEmpty()
                                ? "Ready to run"
                                : "Ready, with " + Words.count(plan.warnings().size(), "warning");
        boolean mayTouchJobs = Stream.concat(plan.warnings().stream(), plan.blockers().stream())
                        .anyMatch(concern -> concern.kind() == ConcernKind.JOBS)
                || !plan.rows().isEmpty();
        return new ReviewSummary(
                verdict,
                !plan.isBlocked() && harms.isEmpty(),
                plan.isBlocked() || ended > 0 ? "bad" : isSerious ? "warning" : "note",
                Stream.concat(
                                places(plan, cluster),
                                Stream.of(
                                        new Figure(
                                                "Jobs touched",
                                                !plan.jobs().isEmpty()
                                                        ? Integer.toString(
                                                                plan.jobs().size())
                                                        : mayTouchJobs ? "see below" : "–",
                                                ended > 0 ? "bad-text" : "label"),
                                        new Figure(
                                                "Longest delay",
                                                stuck > 0 ? "no start" : delay.isZero() ? "–" : Times.span(delay),
                                                stuck > 0 || delay.compareTo(LONG_DELAY) >= 0
                                                        ? "warning-text"
                                                        : "label"),
                                        undoOf(plan)))
                        .toList());
    }

    private static Figure undoOf(Plan plan) {
        if (plan.isBlocked()) {
            return new Figure("Undo", "–", "label");
        }
        if (!plan.losses().isEmpty()) {
            return new Figure("Undo", "no", "bad-text");
        }
        boolean needsWaitingJob = plan.steps().stream().anyMatch(SetJob.class::isInstance);
        return new Figure(
                "Undo",
                plan.procedure().isPresent() ? "stop only" : needsWaitingJob ? "while it waits" : "yes",
                "label");
    }

    /** A step that names single GPUs counts only those. */
    private static Stream<Figure> places(Plan plan, Cluster cluster) {
        Map<String, Set<Integer>> gpus = new HashMap<>();
        BiConsumer<String, List<Integer>> add = (node, named) -> gpus.computeIfAbsent(node, name -> new HashSet<>())
                .addAll(
                        named.isEmpty()
                                ? cluster.node(node).stream()
                                        .flatMap(found -> found.gpus().stream())
                                        .map(Gpu::index)
                                        .toList()
                                : named);
        plan.steps().stream()
                .filter(step -> step.risk().changes())
                .forEach(step -> step.nodesConcerned()
                        .forEach(node -> add.accept(
                                node, step.onNode().map(Step.OnNode::gpus).orElse(List.of()))));
        plan.procedure()
                .ifPresent(
                        procedure -> procedure.holds(List.of()).keySet().forEach(node -> add.accept(node, List.of())));
        return gpus.isEmpty()
                ? Stream.empty()
                : Stream.of(
                        new Figure("Nodes", Integer.toString(gpus.size()), "label"),
                        new Figure(
                                "GPUs",
                                gpus.keySet().stream()
                                                .anyMatch(node ->
                                                        cluster.node(node).isEmpty())
                                        ? "see below"
                                        : Integer.toString(gpus.values().stream()
                                                .mapToInt(Set::size)
                                                .sum()),
                                "label"));
    }
}
