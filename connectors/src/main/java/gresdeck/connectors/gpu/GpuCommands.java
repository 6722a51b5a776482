package gresdeck.connectors.gpu;

import static java.util.stream.Collectors.joining;

import gresdeck.connectors.shell.Command;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.plan.Step;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BinaryOperator;

/** The commands that change cards and MPS daemons. Every value in them has been checked to be a plain word. */
public final class GpuCommands {
    /** The programs as the node has them. Where there is no systemd, {@code systemdRun} is empty. */
    public record Tools(String nvidiaSmi, String mpsControl, String systemdRun) {
        public static final Tools BY_NAME = new Tools("nvidia-smi", "nvidia-cuda-mps-control", "");

        static Tools among(List<String> paths) {
            BinaryOperator<String> find = (name, fallback) -> paths.stream()
                    .filter(path -> path.endsWith("/" + name) && path.matches("[\\w/.+-]+"))
                    .findFirst()
                    .orElse(fallback);
            return new Tools(
                    find.apply(BY_NAME.nvidiaSmi, BY_NAME.nvidiaSmi),
                    find.apply(BY_NAME.mpsControl, BY_NAME.mpsControl),
                    find.apply("systemd-run", ""));
        }
    }

    private GpuCommands() {}

    public static List<Command> of(Step step, Tools tools) {
        List<Command> commands = new ArrayList<>();
        if (step instanceof Step.SetComputeMode change && change.before() != change.after()) {
            commands.add(Command.of(
                    tools.nvidiaSmi(), "-i", change.uuid(), "-c", change.after().name()));
        } else if (step instanceof Step.SetMps change) {
            MpsSettings before = change.before();
            MpsSettings after = change.after();
            boolean restarts = before != null && after != null && before.needsRestartToBecome(after);
            if (before != null && (after == null || restarts)) {
                // quit waits for clients for as long as they run.
                commands.add(control(tools, before, change.evicts() ? "quit -t 5" : "quit"));
                commands.add(Command.of("rm", "-f", note(change.node(), before)));
            }
            if (after != null && (before == null || restarts)) {
                commands.addAll(start(change, after, tools));
            }
            if (after != null) {
                commands.addAll(limits(
                        change,
                        before == null || restarts ? new MpsSettings(100, "", false, "", "") : before,
                        after,
                        tools));
            }
        }
        return commands.stream()
                .map(command -> command.asRoot().within(Duration.ofSeconds(45)))
                .toList();
    }

    /** The daemon cannot be asked which devices it serves, so a note says so. It lies in /run, and a reboot takes both. */
    private static String note(String node, MpsSettings settings) {
        return "/run/gresdeck/" + node + "/mps/" + settings.pipeFolder().replace('/', '_');
    }

    private static List<Command> start(Step.SetMps step, MpsSettings settings, Tools tools) {
        String devices = String.join(",", step.uuids());
        String note = note(step.node(), settings);
        if (!(step.node() + devices).matches("[\\w.,/-]+")) {
            throw new BadInputException(Words.quoted(step.node() + " " + devices) + " is not a node with UUIDs.");
        }
        // Its own scope, or logind may end it with the SSH session.
        List<String> daemon = new ArrayList<>(
                tools.systemdRun().isEmpty() ? List.of() : List.of(tools.systemdRun(), "--quiet", "--scope"));
        daemon.addAll(List.of(
                "env",
                "CUDA_VISIBLE_DEVICES=" + devices,
                "CUDA_MPS_PIPE_DIRECTORY=" + settings.pipeFolder(),
                "CUDA_MPS_LOG_DIRECTORY=" + settings.logFolder(),
                "setsid",
                "-w",
                tools.mpsControl(),
                "-d"));
        daemon.addAll(settings.multiUser() ? List.of("--multiuser-server") : List.of());
        return List.of(
                Command.of(
                        "sh",
                        "-c",
                        "umask 022; mkdir -p " + settings.pipeFolder() + " " + settings.logFolder() + " "
                                + note.substring(0, note.lastIndexOf('/')) + " && if [ -L " + settings.pipeFolder()
                                + " ] || [ ! -O " + settings.pipeFolder()
                                + " ]; then echo the pipe directory belongs to another user; exit 1; fi"),
                Command.of(daemon).detached(),
                Command.of(
                        "sh",
                        "-c",
                        "umask 022; echo "
                                + String.join(
                                        " ",
                                        settings.pipeFolder(),
                                        settings.logFolder(),
                                        devices,
                                        settings.multiUser() ? "yes" : "no",
                                        "admin")
                                + " >" + note));
    }

    private static List<Command> limits(Step.SetMps step, MpsSettings before, MpsSettings after, Tools tools) {
        List<Command> commands = new ArrayList<>();
        if (after.threads() != before.threads()) {
            commands.add(control(tools, after, "set_default_active_thread_percentage " + after.threads()));
        }
        for (int device = 0;
                after.memoryMiB() != before.memoryMiB() && device < step.uuids().size();
                device++) {
            commands.add(control(tools, after, "set_default_device_pinned_mem_limit " + device + " " + after.memory()));
        }
        return commands;
    }

    private static Command control(Tools tools, MpsSettings daemon, String order) {
        return Command.of(
                "sh",
                "-c",
                "echo " + order + " | CUDA_MPS_PIPE_DIRECTORY=" + daemon.pipeFolder() + " timeout 15 "
                        + tools.mpsControl());
    }

    /** A systemd unit that makes one node's wanted settings at boot. */
    public static String bootUnit(String node, List<GpuOrder> orders) {
        String commands = orders.stream()
                .sorted(Comparator.comparing(order -> !order.isAboutMode()))
                .flatMap(order -> of(
                        order.isAboutMode()
                                ? new Step.SetComputeMode(
                                        node,
                                        order.gpus().get(0),
                                        order.uuids().get(0),
                                        ComputeMode.DEFAULT,
                                        order.goal().mode())
                                : new Step.SetMps(
                                        node,
                                        order.gpus(),
                                        order.uuids(),
                                        null,
                                        order.goal().mps(),
                                        false),
                        Tools.BY_NAME)
                        .stream())
                .map(command -> "ExecStart=/usr/bin/env " + command.line() + "\n")
                .collect(joining());
        return """
    # The GPU settings of %s, written by Gresdeck. It names that node's cards by UUID, and fits no other.
    # Put it in /etc/systemd/system, then run: systemctl enable gresdeck-gpu-settings
    [Unit]
    Description=GPU compute modes and MPS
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
}
