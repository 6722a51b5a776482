package gresdeck.model.change.gpu;

import gresdeck.model.access.Command;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Verdict;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.text.GpusByText;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts, changes or stops one MPS daemon. Null settings mean no daemon.
 *
 * @param evicts whether to stop the daemon even though clients are connected
 */
public record SetMps(
        String node,
        List<Integer> gpus,
        List<String> uuids,
        @Nullable MpsSettings before,
        @Nullable MpsSettings after,
        boolean evicts)
        implements GpuStep {
    @Override
    public GpuOrder order() {
        return new GpuOrder(node, gpus, uuids, GpuGoal.Mps.exactly(after));
    }

    @Override
    public GpuOrder orderBefore() {
        return new GpuOrder(node, gpus, uuids, GpuGoal.Mps.exactly(before));
    }

    @Override
    public String action() {
        String from = before == null ? "off" : before.describe();
        String to = after == null ? "off" : after.describe();
        return "MPS " + (Objects.equals(before, after) ? to + " already, and saved as the setting" : from + " → " + to)
                + (gpus.size() > 1 ? ", in one daemon" : "");
    }

    @Override
    public Risk risk() {
        return evicts
                ? Risk.irreversible("The MPS clients on " + GpusByText.places(Map.of(node, gpus))
                        + " lose their GPU, and the work that they have on it.")
                : Risk.REVERSIBLE;
    }

    @Override
    public List<Command> commands(GpuTools tools) {
        return MpsCommands.of(this, tools);
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromHosts(hosts -> {
            Optional<MpsSettings> now = hosts.mpsDaemons(node).stream()
                    .filter(found -> ends().anyMatch(end -> end.pipeFolder().equals(found.pipeFolder())))
                    .findFirst();
            return Verdict.of(
                    matches(now, after)
                            ? ""
                            : now.map(found -> "The daemon reads back as " + found.describe() + ".")
                                    .orElse("No daemon answers."),
                    matches(now, before));
        });
    }

    private static boolean matches(Optional<MpsSettings> found, @Nullable MpsSettings expected) {
        return expected == null
                ? found.isEmpty()
                : found.filter(expected::sameAs).isPresent();
    }

    @Override
    public boolean isBeforeOrAfter(NodeScan scan, ResolvedGpu gpu) {
        return scan.daemonOf(gpu)
                .map(daemon -> ends().anyMatch(daemon.settings()::sameAs))
                .orElse(true);
    }

    private Stream<MpsSettings> ends() {
        return Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after));
    }
}
