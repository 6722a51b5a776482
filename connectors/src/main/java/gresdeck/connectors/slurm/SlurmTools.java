package gresdeck.connectors.slurm;

import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs Slurm's programs on a host, without variables that could select another cluster. */
final class SlurmTools {
    private static final String CONF = "SLURM_CONF";
    /** These settings identify one running slurmctld. */
    private static final List<String> IDENTITY =
            List.of("ClusterName", "SlurmctldHost[0]", "SlurmctldPort", "BOOT_TIME");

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
            "SQUEUE_USERS",
            "SACCT_FEDERATION",
            "SCANCEL_ACCOUNT",
            "SCANCEL_BATCH",
            "SCANCEL_FULL",
            "SCANCEL_INTERACTIVE",
            "SCANCEL_NAME",
            "SCANCEL_PARTITION",
            "SCANCEL_QOS",
            "SPRIO_FEDERATION",
            "SPRIO_SIBLING");

    private final Shell shell;
    private final String folder;
    private final String user;
    private final Map<String, String> environment =
            new TreeMap<>(Map.of("TZ", "UTC0", "SLURM_TIME_FORMAT", "standard", "SLURM_BITSTR_LEN", "0"));
    private @Nullable Boolean needsConf;

    /** The hint is a folder to look in first; it may be empty. */
    SlurmTools(Shell shell, String hint) {
        this.shell = shell;
        Installation found = Installation.find(shell, hint);
        folder = found.folder();
        user = found.user();
        UNSET.forEach(name -> environment.put(name, ""));
        environment.put(CONF, found.conf());
    }

    /** The folder of scontrol, with a trailing slash. */
    String folder() {
        return folder;
    }

    String user() {
        return user;
    }

    /** Builds a command that may use sudo. The first call may query slurmctld. */
    Command command(String program, List<String> arguments) {
        return withoutSudo(program, arguments).with(environment, sudoMustKeepConf() ? List.of(CONF) : List.of());
    }

    Command withoutSudo(String program, List<String> arguments) {
        return Command.of(Stream.concat(Stream.of(folder + program), arguments.stream())
                        .toList())
                .with(environment, List.of())
                .within(Duration.ofMinutes(2));
    }

    /** A narrow sudoers rule rejects variables, so SLURM_CONF is passed only if needed to reach the same slurmctld. */
    private synchronized boolean sudoMustKeepConf() {
        if (!shell.usesSudo() || environment.getOrDefault(CONF, "").isEmpty()) {
            return false;
        }
        if (needsConf == null) {
            List<String> wanted = controller(environment);
            if (wanted.isEmpty()) {
                return true;
            }
            Map<String, String> without = new TreeMap<>(environment);
            without.put(CONF, "");
            needsConf = !wanted.equals(controller(without));
        }
        return needsConf;
    }

    /** Empty if none answers. Without a slurm.conf, scontrol may keep looking for one for a minute. */
    private List<String> controller(Map<String, String> variables) {
        Output output = shell.run(Command.of("timeout", "10", folder + "scontrol", "show", "config")
                .with(variables, List.of()));
        return output.ok()
                ? IDENTITY.stream().map(SettingsText.config(output.text())::get).toList()
                : List.of();
    }

    Command scontrol(String... arguments) {
        return command("scontrol", List.of(arguments));
    }

    /** Runs the command, and turns Slurm's errors into a message that names the cause. */
    Output run(Command command) {
        return run(command, refusal -> false);
    }

    /** Returns an expected failure instead of throwing. */
    Output run(Command command, Predicate<Output> expected) {
        Output output = shell.run(command);
        if (output.ok() || expected.test(output)) {
            return output;
        }
        String said = output.errorSummary();
        String all = output.err() + said;
        if (all.matches(
                "(?s).*(Unable to contact slurm controller|Socket timed out|Zero Bytes were|in standby mode).*")) {
            throw new ClusterException(
                    ClusterException.Kind.CONTROLLER,
                    "slurmctld does not answer on " + shell.host() + ". Check that it is running. scontrol said: "
                            + said);
        }
        if (all.matches("(?s).*(Invalid user id|[Pp]ermission denied).*")
                && !command.words().get(0).endsWith("sacctmgr")) {
            throw new ClusterException(
                    ClusterException.Kind.PERMISSION,
                    command.needsRoot()
                            ? user
                                    + " may not change nodes, reservations or jobs in this way. Slurm asks for AdminLevel=Administrator for nodes, and Operator for the rest. Turn on sudo (--sudo), or have the right granted. Slurm said: "
                                    + said
                            : "Slurm does not let " + user
                                    + " see this, probably because of PrivateData. Turn on sudo (--sudo), or"
                                    + " log in as a Slurm operator. scontrol said: "
                                    + said);
        }
        if (all.contains("slurm_reconfigure error: Unspecified error")) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "slurmctld refused the config files, and runs on with those it had. The last 'fatal'"
                            + " line in its log says why.");
        }
        throw new ClusterException(
                command.needsRoot() ? ClusterException.Kind.COMMAND : ClusterException.Kind.CONTROLLER,
                command.words().get(0).replaceFirst(".*/", "") + " failed on " + shell.host() + ": " + said);
    }
}
