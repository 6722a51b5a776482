package gresdeck.model.access;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.model.text.BadInputException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * How to reach one cluster, and what may be done there.
 *
 * @param sshConfig a file to use in place of ~/.ssh/config; empty for that one
 * @param systemSsh whether the system's ssh makes the connections, in place of the built-in client
 * @param slurmBin a folder to look in first for Slurm's programs; may be empty
 */
public record Profile(
        String name,
        Kind kind,
        String host,
        String sshConfig,
        List<String> paths,
        String slurmBin,
        int refreshSeconds,
        Rights rights,
        Site site,
        boolean systemSsh) {
    public static final int DEFAULT_REFRESH_SECONDS = 30;
    public static final Profile DEMO = new Profile("demo", Kind.DEMO, "", "", List.of(), "", 10, Rights.PLAIN);

    public enum Kind {
        SSH,
        LOCAL,
        FILES,
        DEMO
    }

    /** What the profile may do. Signing adds the admin's name to drain reasons. */
    public record Rights(boolean sudo, boolean readOnly, boolean signReasons) {
        public static final Rights PLAIN = new Rights(false, false, false);
    }

    /**
     * How the site runs its configuration.
     *
     * @param exportOnly whether another tool manages the config files, so that none may be written
     * @param restartCommand with {daemon} standing for slurmctld or slurmd
     * @param configFolder a local checkout to read the config files from, in place of the cluster's; may be empty
     * @param settingsFile a file on the head node for the wanted GPU settings; empty to keep them on this machine
     * @param journalFolder a folder on the head node in which admins share their journals; may be empty
     * @param prometheus the URL of a Prometheus that scrapes dcgm-exporter; may be empty
     * @param historyMiB the most that the record of the past may take on disk
     * @param noBackgroundScan whether the nodes' cards are read only when a screen or a command asks for them
     */
    public record Site(
            boolean exportOnly,
            String restartCommand,
            String configFolder,
            String settingsFile,
            String journalFolder,
            String prometheus,
            int historyMiB,
            boolean noBackgroundScan) {
        public static final int DEFAULT_HISTORY_MIB = 1024;
        public static final String SYSTEMCTL = "systemctl restart {daemon}";
        public static final Site PLAIN = new Site(false, "", "", "", "", "", 0, false);

        public Site {
            restartCommand = requireNonNullElse(restartCommand, "").isBlank() ? SYSTEMCTL : restartCommand.strip();
            configFolder = requireNonNullElse(configFolder, "");
            settingsFile = requireNonNullElse(settingsFile, "");
            journalFolder = requireNonNullElse(journalFolder, "").strip();
            prometheus = requireNonNullElse(prometheus, "").strip();
            historyMiB = historyMiB <= 0 ? DEFAULT_HISTORY_MIB : historyMiB;
            if (!journalFolder.isEmpty() && !journalFolder.startsWith("/")) {
                throw new BadInputException("Give the shared journal's full path on the head node.");
            }
            // The URL is not repeated, as it may hold a password.
            if (!prometheus.matches("|(ssh\\+)?https?://[\\w.:\\[\\]-]+(/[\\w./~%-]*)?")) {
                throw new BadInputException(
                        "Write the Prometheus URL as http://HOST:9090, or as ssh+http://HOST:9090 to ask"
                                + " from the head node. It cannot hold a password or a token: put the token into"
                                + " GRESDECK_PROMETHEUS_TOKEN.");
            }
        }
    }

    public Profile(
            String name,
            Kind kind,
            String host,
            String sshConfig,
            List<String> paths,
            String slurmBin,
            int refreshSeconds,
            Rights rights) {
        this(name, kind, host, sshConfig, paths, slurmBin, refreshSeconds, rights, Site.PLAIN, false);
    }

    /** Fields that a stored profile lacks arrive as null, and take their defaults. */
    public Profile {
        requireNonNull(name, "a profile has no name");
        requireNonNull(kind, "a profile has no kind");
        requireNonNull(rights, "a profile has no rights");
        host = requireNonNullElse(host, "");
        site = requireNonNullElse(site, Site.PLAIN);
        sshConfig = requireNonNullElse(sshConfig, "");
        paths = List.copyOf(requireNonNullElse(paths, List.of()));
        slurmBin = requireNonNullElse(slurmBin, "");
        refreshSeconds = refreshSeconds <= 0 ? DEFAULT_REFRESH_SECONDS : Math.max(5, refreshSeconds);
    }

    public static Profile files(List<Path> paths) {
        String name = paths.isEmpty()
                ? "pasted output"
                : String.valueOf(paths.get(0).toAbsolutePath().normalize().getFileName());
        return new Profile(
                name,
                Kind.FILES,
                "",
                "",
                paths.stream()
                        .map(path -> path.toString().equals("-")
                                ? "-"
                                : path.toAbsolutePath().toString())
                        .toList(),
                "",
                0,
                Rights.PLAIN);
    }

    /** A reading of Slurm that is older means that refreshes have been missed. */
    public Duration readingHoldsFor() {
        return Duration.ofSeconds(3L * refreshSeconds + 30);
    }

    public Profile named(String newName) {
        if (newName.isBlank()) {
            throw new BadInputException("A profile needs a name.");
        }
        return new Profile(
                newName.strip(), kind, host, sshConfig, paths, slurmBin, refreshSeconds, rights, site, systemSsh);
    }

    public Profile withSystemSsh(boolean used) {
        return new Profile(name, kind, host, sshConfig, paths, slurmBin, refreshSeconds, rights, site, used);
    }

    public Profile with(Rights newRights, Site newSite) {
        return new Profile(name, kind, host, sshConfig, paths, slurmBin, refreshSeconds, newRights, newSite, systemSsh);
    }
}
