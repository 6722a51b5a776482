package gresdeck.connectors.slurm;

import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Where a login finds Slurm on a host.
 *
 * @param folder where scontrol lies, with a slash at the end
 * @param conf the login's SLURM_CONF; empty if it has none
 */
record Installation(String user, String folder, String conf) {
    /**
     * Sites often set PATH and SLURM_CONF only in login shells, through modules. The command goes on standard input,
     * the only way tcsh allows. The shell may hang, or leave a process that keeps its output open.
     */
    private static final String FIND = """
            export GRESDECK_REPORT='p=$(command -v scontrol) && [ -x "$p" ] || p=; echo; echo "gresdeck-$0:$p"; echo "gresdeck-$0-conf:$SLURM_CONF"'
            echo "gresdeck-user:$(id -un)"
            [ -z "$1" ] || [ ! -x "$1/scontrol" ] || echo "gresdeck-named:${1%/}/scontrol"
            sh -c "$GRESDECK_REPORT" plain
            [ -n "$SLURM_CONF" ] && PATH=${1:+$1:}$PATH command -v scontrol >/dev/null && exit
            limit=$(command -v timeout) && limit="$limit -s KILL 15"
            ask='exec sh -c "$GRESDECK_REPORT" login'
            {
              case $SHELL in */zsh | */csh | */tcsh | */ksh | */fish) echo "$ask" | $limit "$SHELL" -l ;; esac
              $limit bash -lc "$ask"
              printf '\\ngresdeck-end\\n'
            } 2>/dev/null | sed '/^gresdeck-end$/q'
            PATH=/opt/slurm/bin:/opt/slurm/current/bin:/usr/local/slurm/bin:/cm/shared/apps/slurm/current/bin:$PATH sh -c "$GRESDECK_REPORT" usual
            """;

    /** The hint is a folder to look in first; it may be empty. */
    static Installation find(Shell shell, String hint) {
        Map<String, String> found = new HashMap<>();
        shell.run(Command.script(FIND, hint))
                .text()
                .lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2 && pair[0].startsWith("gresdeck-") && !pair[1].isEmpty())
                .forEach(pair -> found.putIfAbsent(pair[0].substring("gresdeck-".length()), pair[1]));
        // The login shell's SLURM_CONF goes with that shell's scontrol, not with another installed one.
        String scontrol = found.containsKey("login-conf")
                ? first(found, "named", "login", "plain", "usual")
                : first(found, "named", "plain", "login", "usual");
        if (!scontrol.contains("/")) {
            throw new ClusterException(
                    ClusterException.Kind.SCONTROL,
                    "scontrol was not found on " + shell.host()
                            + ". Connect to a host with Slurm's client programs, or name their folder with"
                            + " --slurm-bin or in the profile.");
        }
        return new Installation(
                first(found, "user"),
                scontrol.substring(0, scontrol.lastIndexOf('/') + 1),
                first(found, "login-conf", "plain-conf"));
    }

    private static String first(Map<String, String> found, String... keys) {
        return Stream.of(keys)
                .flatMap(key -> Stream.ofNullable(found.get(key)))
                .findFirst()
                .orElse("");
    }
}
