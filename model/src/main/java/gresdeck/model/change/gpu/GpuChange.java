package gresdeck.model.change.gpu;

import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Changes of GPU settings and MPS daemons. */
public record GpuChange() implements ChangeKind {
    @Override
    public String id() {
        return "gpu";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.of(
                "set-gpus",
                GpuRequest.class,
                "set-gpu-value",
                SetGpuValue.class,
                "set-mps",
                SetMps.class,
                "unreached",
                Unreached.class,
                "set-mig-layout",
                SetMigLayout.class);
    }

    /** A finish takes only the steps that are not done, so that only the failed GPUs are tried again. */
    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        Set<Step> skipped =
                replay.isUndo() ? Set.of() : Set.copyOf(replay.entry().doneSteps());
        Map<GpuOrder, GpuStep> steps = new LinkedHashMap<>();
        replay.steps(GpuStep.class).stream()
                .filter(step -> !skipped.contains(step))
                .forEach(step -> steps.put(replay.isUndo() ? step.orderBefore() : step.order(), step));
        // A restored MIG layout is what the files describe, so it is not undone.
        Stream<GpuOrder> layouts = replay.steps(SetMigLayout.class).stream()
                .filter(step -> !replay.isUndo() && !skipped.contains(step))
                .flatMap(step -> step.wanted().stream());
        List<GpuOrder> stopsFirst = Stream.concat(layouts, steps.keySet().stream())
                .sorted(Comparator.comparing(order -> !(order.goal() instanceof GpuGoal.Mps mps && mps.onlyRemoves())))
                .toList();
        new GpuPlanner(plan, facts, replay.busy())
                .add(
                        stopsFirst,
                        (order, scan) -> order.goal() instanceof GpuGoal.Mig
                                || order.gpusIn(scan).stream()
                                        .limit(1)
                                        .allMatch(index -> Objects.requireNonNull(steps.get(order))
                                                .isBeforeOrAfter(scan, scan.gpu(index))));
    }
}
