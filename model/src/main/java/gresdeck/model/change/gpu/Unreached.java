package gresdeck.model.change.gpu;

import gresdeck.model.access.Command;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Verdict;
import gresdeck.model.setting.GpuOrder;
import java.util.List;

/** An order for GPUs that could not be read. It is in the plan so that it is reported as failed, and can be tried again. */
public record Unreached(GpuOrder order, String cause) implements GpuStep {
    @Override
    public GpuOrder orderBefore() {
        return order;
    }

    @Override
    public String action() {
        return order.goal().action();
    }

    @Override
    public Risk risk() {
        return Risk.NONE;
    }

    @Override
    public List<Command> commands(GpuTools tools) {
        return List.of();
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromHosts(hosts -> Verdict.of(cause, true));
    }

    @Override
    public boolean isBeforeOrAfter(NodeScan scan, ResolvedGpu gpu) {
        return true;
    }
}
