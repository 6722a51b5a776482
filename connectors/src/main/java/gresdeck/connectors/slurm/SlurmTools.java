package gresdeck.connectors.slurm;

import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds Slurm's programs on a host, and runs them in an environment that cannot send them to another cluster. */
final class SlurmTools {
    /** Sites often put Slurm on the PATH only in login shells, through modules. */
    private static final String FIND = """
            report='p=$(command -v scontrol) && [ -x "$p" ] && printf "\\nfound:%s\\nconf:%s\\n" "$p" "$SLURM_CONF"'
            printf 'user:%s\\n' "$(id -un)"
            PATH=${1:+$1:}$PATH
            sh -c "$report" && exit
            bash -lc "$report" 2>/dev/null && exit
            PATH=/opt/slurm/bin:/opt/slurm/current/bin:/usr/local/slurm/bin:/cm/shared/apps/slurm/current/bin:$PATH sh -c "$report"
            """;

    private static final List<String> UNSET = List.of(
            "SLURM_CLUSTERS",
            "SLURM_JSON",
            "SLURM_YAML",
            "SCONTROL_FEDERATION",
            "SCONTROL_SIBLING",
            "SQUEUE_ACCOUNT",
            "SQUEUE_ARRAY",
            "SQUEUE_FEDERATION",
            "SQUEUE_FORMAT2",
            "SQUEUE_LICENSES",
            "SQUEUE_NAMES",
            "SQUEUE_PARTITION",
            "SQUEUE_QOS",
            "SQUEUE_SIBLING",
            "SQUEUE_USERS");

    private final Shell shell;
    private final String folder;
    private final String user;
    private final Map<String, String> environment =
            new TreeMap<>(Map.of("TZ", "UTC0", "SLURM_TIME_FORMAT", "standard", "SLURM_BITSTR_LEN", "0"));

    /** The hint is a folder to look in first; it may be empty. */
    SlurmTools(Shell shell, String hint) {
        this.shell = shell;
        Map<String, String> found = new HashMap<>();
        shell.run(Command.script(FIND, hint))
                .text()
                .lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> found.put(pair[0], pair[1]));
        String scontrol = found.getOrDefault("found", "");
        if (!scontrol.contains("/")) {
            throw new ClusterException(
                    ClusterException.Kind.SCONTROL,
                    "scontrol was not found on " + shell.host()
                            + ". Connect to a host with Slurm's client programs, or name their folder with --slurm-bin or in the profile.");
        }
        folder = scontrol.substring(0, scontrol.lastIndexOf('/') + 1);
        user = found.getOrDefault("user", "");
        UNSET.forEach(name -> environment.put(name, ""));
        environment.put("SLURM_CONF", found.getOrDefault("conf", ""));
    }

    /** Where scontrol lies, with a slash at the end. */
    String folder() {
        return folder;
    }

    String user() {
        return user;
    }

    Command command(String program, List<String> arguments) {
        List<String> kept = environment.getOrDefault("SLURM_CONF", "").isEmpty() ? List.of() : List.of("SLURM_CONF");
        return Command.of(Stream.concat(Stream.of(folder + program), arguments.stream())
                        .toList())
                .with(environment, kept)
                .within(Duration.ofMinutes(2));
    }

    Command scontrol(String... arguments) {
        return command("scontrol", List.of(arguments));
    }

    /** Runs it, and turns Slurm's complaints into a message that names the cause. */
    Output run(Command command) {
        Output output = shell.run(command);
        if (output.ok()) {
            return output;
        }
        String said = output.complaint();
        String all = output.err() + said;
        if (all.matches(
                "(?s).*(Unable to contact slurm controller|Socket timed out|Zero Bytes were|in standby mode).*")) {
            throw new ClusterException(
                    ClusterException.Kind.CONTROLLER,
                    "slurmctld does not answer on " + shell.host() + ". Check that it is running. scontrol said: "
                            + said);
        }
        if (all.matches("(?s).*(Invalid user id|[Pp]ermission denied).*")) {
            throw new ClusterException(
                    ClusterException.Kind.PERMISSION,
                    command.needsRoot()
                            ? user
                                    + " may not change nodes: Slurm allows that only to root, SlurmUser and administrators. Turn on sudo (--sudo), or log in as one of them. scontrol said: "
                                    + said
                            : "Slurm does not let " + user
                                    + " see this, probably because of PrivateData. Turn on sudo (--sudo), or log in as a Slurm operator. scontrol said: "
                                    + said);
        }
        if (all.contains("slurm_reconfigure error: Unspecified error")) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "slurmctld refused the config files, and runs on with those it had. The last 'fatal' line in its log says why.");
        }
        throw new ClusterException(
                command.needsRoot() ? ClusterException.Kind.COMMAND : ClusterException.Kind.CONTROLLER,
                "scontrol failed on " + shell.host() + ": " + said);
    }
}
