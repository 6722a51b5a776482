package gresdeck.app.cli;

import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.text.Ranges;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that changes GPU settings. */
abstract class GpuCommand extends ChangeCommand {
    @Option(names = "--gpus", paramLabel = "IDX,...", description = "Slurm's IDX, such as 0,2-3. Default: all.")
    private @Nullable String gpus;

    @Mixin
    private BusyOptions busy = new BusyOptions();

    final List<Integer> gpus() {
        return gpus == null ? List.of() : Ranges.parse(gpus);
    }

    final Optional<ChangeRequest> request(String hostlist, GpuGoal goal) {
        return Optional.of(GpuRequest.of(
                nodes(hostlist).stream()
                        .distinct()
                        .map(node -> GpuOrder.of(node, gpus(), goal))
                        .toList(),
                busy.busy()));
    }
}
