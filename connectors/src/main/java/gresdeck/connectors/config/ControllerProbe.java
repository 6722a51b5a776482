package gresdeck.connectors.config;

import gresdeck.connectors.concurrent.Parallel;
import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.shell.Hosts;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Survey;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Checks on the hosts whether slurmctld is running, and which nodes have job steps. */
public final class ControllerProbe {
    /** The port also shows a daemon whose process is hidden from the login. */
    private static final String IS_RUNNING = DaemonConfig.FUNCTIONS + """
            daemon=slurmctld
            cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | grep -qE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F]+:0000 0A" && echo running
            for pid in $(pgrep -x slurmctld); do
              if [ "/proc/$pid/net/dev" -ef /proc/self/net/dev ] && is_daemon "$pid" && ! grep -qs '^State:.Z' "/proc/$pid/status"; then echo running; fi
            done
            exit 0
            """;

    /** Each slurmstepd has a socket in the spool folder. */
    private static final String IS_IDLE = "steps=$(ls \"$1\") && ! echo \"$steps\" | grep -q \"^$2_[0-9]\"";

    private static final Duration LONGEST_START = Duration.ofMinutes(3);
    private final Hosts hosts;
    private final Cluster cluster;
    private final String programFolder;

    /** {@code cluster} is the last reading, or a stub with only SLURM_CONF. */
    public ControllerProbe(Hosts hosts, Cluster cluster, String programFolder) {
        this.hosts = hosts;
        this.cluster = cluster;
        this.programFolder = programFolder;
    }

    private ConfigSet files() {
        ConfigSurvey survey = new ConfigSurvey(hosts, cluster, programFolder, Survey.USUAL);
        return survey.filesOf(survey.controllers().stream().findFirst().orElse(hosts.headName()));
    }

    public Optional<StoppedController> stoppedController(List<String> nodes) {
        ConfigSet files = files();
        return Stream.of("SlurmctldHost", "ControlMachine")
                .flatMap(key -> files.linesSetting(key).stream()
                        .map(line -> line.get(key).replaceAll("[(,].*", "")))
                .findFirst()
                .filter(controller -> !isRunning(controller, files))
                .map(controller -> new StoppedController(controller, busy(nodes, files)));
    }

    private boolean isRunning(String controller, ConfigSet files) {
        String port = Stream.of(cluster.config().get("SlurmctldPort"), files.setting("SlurmctldPort"), "6817")
                .map(range -> range.replaceAll("\\D.*", ""))
                .filter(Words::isDigits)
                .findFirst()
                .orElseThrow();
        return !hosts.on(controller)
                .require(Command.script(IS_RUNNING, port))
                .text()
                .isBlank();
    }

    private List<String> busy(List<String> nodes, ConfigSet files) {
        String spool =
                files.setting("SlurmdSpoolDir").isEmpty() ? "/var/spool/slurmd" : files.setting("SlurmdSpoolDir");
        Set<String> idle = ConcurrentHashMap.newKeySet();
        Parallel.each(nodes, Hosts.FAN_OUT, node -> {
            try {
                if (hosts.on(node)
                        .run(Command.script(IS_IDLE, spool.replace("%n", node).replace("%h", node), node))
                        .ok()) {
                    idle.add(node);
                }
            } catch (ClusterException unreachable) {
                idle.remove(node);
            }
        });
        return nodes.stream().filter(node -> !idle.contains(node)).toList();
    }

    /** Waits until slurmctld answers. The restart command returns earlier, even if the daemon then exits. */
    public void awaitStart(String controller, Runnable ask) {
        ConfigSet files = files();
        long deadline = System.nanoTime() + LONGEST_START.toNanos();
        for (int absent = 0; absent < 3; Threads.pause(Duration.ofSeconds(1))) {
            try {
                if (isRunning(controller, files)) {
                    ask.run();
                    return;
                }
                absent++;
            } catch (ClusterException e) {
                if (e.kind() != ClusterException.Kind.CONTROLLER || System.nanoTime() > deadline) {
                    throw e;
                }
            }
        }
        throw new ClusterException(
                ClusterException.Kind.COMMAND,
                "slurmctld did not stay running on " + controller + ". " + whyStopped(controller));
    }

    /** Quotes Slurm's error if the config is the cause. */
    private String whyStopped(String controller) {
        try {
            new StagedChecks(hosts, cluster, programFolder).tryOnController(controller, List.of());
            return "The last 'fatal' line in its log says why.";
        } catch (ClusterException refused) {
            return refused.getMessage();
        }
    }
}
