package gresdeck.model.change.gpu;

import static java.util.stream.Collectors.joining;

import gresdeck.model.access.Command;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.GpuSettings;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Writes a systemd unit that applies one node's wanted settings at boot. */
public final class BootUnit {
    private BootUnit() {}

    public static String text(String node, List<GpuOrder> orders) {
        String commands = orders.stream()
                .sorted(Comparator.<GpuOrder, Boolean>comparing(order -> order.goal() instanceof GpuGoal.Mps)
                        .thenComparing(order -> !order.goal().setting().equals(GpuSettings.PERSISTENCE)))
                .flatMap(order -> commands(order)
                        // The instances are there already if the card's own unit has run first.
                        .map(command -> "ExecStart=" + (order.goal() instanceof GpuGoal.Mig ? "-" : "")
                                + "/usr/bin/env " + command.line() + "\n"))
                .collect(joining());
        return """
    # The GPU settings of %s, written by Gresdeck. It names that node's cards by UUID, and fits no other.
    # Put it in /etc/systemd/system, then run: systemctl enable gresdeck-gpu-settings
    [Unit]
    Description=GPU settings
    After=nvidia-persistenced.service
    Before=slurmd.service

    [Service]
    Type=oneshot
    RemainAfterExit=yes
    TimeoutStartSec=300
    %s
    [Install]
    WantedBy=multi-user.target
    """.formatted(node, commands.isEmpty() ? "ExecStart=/usr/bin/env true\n" : commands);
    }

    private static Stream<Command> commands(GpuOrder order) {
        GpuGoal goal = order.goal();
        if (goal instanceof GpuGoal.Mig mig) {
            String smi = GpuTools.BY_NAME.nvidiaSmi();
            String card = order.uuids().get(0);
            return Stream.of(
                    Command.of(smi, "-i", card, "-mig", "1"),
                    Command.of(smi, "mig", "-i", card, "-cgi", mig.layout().arguments(true), "-C"),
                    Command.of(smi, "-L"));
        }
        if (goal instanceof GpuGoal.Mps mps) {
            return new SetMps(order.node(), order.gpus(), order.uuids(), null, mps.settings(), false)
                    .commands(GpuTools.BY_NAME).stream();
        }
        GpuGoal.Value value = (GpuGoal.Value) goal;
        return value.isDefault()
                ? Stream.empty()
                : Stream.of(SetGpuValue.command(GpuTools.BY_NAME, order.uuids().get(0), value));
    }
}
