package gresdeck.model.change.gpu;

import gresdeck.model.access.Command;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;

/** The commands that start, change and stop MPS daemons. Every value in them has been checked to be a plain word. */
final class MpsCommands {
    private MpsCommands() {}

    static List<Command> of(SetMps change, GpuTools tools) {
        List<Command> commands = new ArrayList<>();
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
        return commands;
    }

    /** The daemon cannot be asked which devices it serves, so a note says so. It lies in /run, so a reboot removes it with the daemon. */
    private static String note(String node, MpsSettings settings) {
        return "/run/gresdeck/" + node + "/mps/" + settings.pipeFolder().replace('/', '_');
    }

    private static List<Command> start(SetMps step, MpsSettings settings, GpuTools tools) {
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

    private static List<Command> limits(SetMps step, MpsSettings before, MpsSettings after, GpuTools tools) {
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

    private static Command control(GpuTools tools, MpsSettings daemon, String order) {
        return Command.of(
                "sh",
                "-c",
                "echo " + order + " | CUDA_MPS_PIPE_DIRECTORY=" + daemon.pipeFolder() + " timeout 15 "
                        + tools.mpsControl());
    }
}
