package gresdeck.app.cli;

import static java.util.Objects.requireNonNullElse;

import gresdeck.app.console.AppServices;
import gresdeck.model.access.Profile;
import gresdeck.model.text.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Options that select the cluster, before or after any command. */
final class SourceOptions {
    @Option(
            names = "--ssh",
            paramLabel = "HOST",
            scope = ScopeType.INHERIT,
            description = "Reach the cluster over SSH: an alias, or [USER@]HOST[:PORT].")
    private @Nullable String ssh;

    @Option(
            names = "-F",
            paramLabel = "SSH_CONFIG",
            scope = ScopeType.INHERIT,
            description = "Use this file in place of ~/.ssh/config.")
    private @Nullable Path sshConfig;

    @Option(
            names = "--system-ssh",
            scope = ScopeType.INHERIT,
            description =
                    "Connect with the system's ssh: for Kerberos, hardware keys, ProxyCommand or a ControlMaster.")
    private boolean systemSsh;

    @Option(names = "--local", scope = ScopeType.INHERIT, description = "Run Slurm's commands on this machine.")
    private boolean local;

    @Option(
            names = "--from",
            paramLabel = "PATH",
            scope = ScopeType.INHERIT,
            description = "Read a snapshot folder or a saved file; - is standard input. Repeatable.")
    private List<Path> from = new ArrayList<>();

    @Option(names = "--profile", paramLabel = "NAME", scope = ScopeType.INHERIT, description = "Use a saved profile.")
    private @Nullable String profileName;

    @Option(names = "--demo", scope = ScopeType.INHERIT, description = "Use the built-in demo cluster.")
    private boolean demo;

    @Option(names = "--sudo", scope = ScopeType.INHERIT, description = "Use sudo where root is needed.")
    private boolean sudo;

    @Option(names = "--read-only", scope = ScopeType.INHERIT, description = "Refuse every change.")
    private boolean readOnly;

    @Option(names = "--sign", scope = ScopeType.INHERIT, description = "Add your name to drain reasons.")
    private boolean sign;

    @Option(
            names = "--slurm-bin",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "Look for scontrol in this folder first.")
    private String slurmBin = "";

    @Option(names = "--export-only", scope = ScopeType.INHERIT, description = "Never write a config file.")
    private boolean exportOnly;

    @Option(
            names = "--config-dir",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "Read the config files from this local checkout. Implies --export-only.")
    private @Nullable Path configFolder;

    @Option(
            names = "--restart-command",
            paramLabel = "COMMAND",
            scope = ScopeType.INHERIT,
            description = "How to restart a daemon. Default: systemctl restart {daemon}")
    private @Nullable String restartCommand;

    @Option(
            names = "--settings-file",
            paramLabel = "PATH",
            scope = ScopeType.INHERIT,
            description = "Keep the saved GPU settings in this file on the head node.")
    private @Nullable String settingsFile;

    @Option(
            names = "--shared-journal",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "Share the journal with other admins in this folder on the head node.")
    private @Nullable String journalFolder;

    @Option(
            names = "--prometheus",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            description = "Read load and Xids from this Prometheus. With ssh+http://, the head node asks it.")
    private @Nullable String prometheus;

    @Option(
            names = "--history-size",
            paramLabel = "MIB",
            scope = ScopeType.INHERIT,
            description = "The most that the record of the past may take. Default: 1024.")
    private @Nullable Integer historyMiB;

    @Option(
            names = "--no-background-scan",
            scope = ScopeType.INHERIT,
            description = "In the window and in 'watch', do not read every node's cards again and again.")
    private boolean noBackgroundScan;

    /** Empty if no source was given. */
    Optional<Profile> profile(AppServices services) {
        long given = Stream.of(ssh != null, local, !from.isEmpty(), profileName != null, demo)
                .filter(set -> set)
                .count();
        if (given > 1) {
            throw new BadInputException("Give only one of --ssh, --local, --from, --profile and --demo.");
        }
        if (sshConfig != null && ssh == null) {
            throw new BadInputException("-F goes with --ssh.");
        }
        return given == 0 ? Optional.empty() : Optional.of(withFlags(named(services)));
    }

    private Profile named(AppServices services) {
        if (profileName != null) {
            return services.profile(profileName);
        }
        if (ssh != null) {
            return new Profile(
                    ssh,
                    Profile.Kind.SSH,
                    ssh,
                    sshConfig == null ? "" : sshConfig.toAbsolutePath().toString(),
                    List.of(),
                    slurmBin,
                    0,
                    Profile.Rights.PLAIN);
        }
        if (local) {
            return new Profile(
                    "this machine", Profile.Kind.LOCAL, "", "", List.of(), slurmBin, 0, Profile.Rights.PLAIN);
        }
        return demo ? Profile.DEMO : Profile.files(from);
    }

    /** Flags only add to a profile: none turns off read-only. */
    Profile withFlags(Profile profile) {
        Profile.Rights rights = profile.rights();
        Profile.Site site = profile.site();
        return profile.withSystemSsh(systemSsh || profile.systemSsh())
                .with(
                        new Profile.Rights(
                                sudo || rights.sudo(), readOnly || rights.readOnly(), sign || rights.signReasons()),
                        new Profile.Site(
                                exportOnly || site.exportOnly(),
                                requireNonNullElse(restartCommand, site.restartCommand()),
                                configFolder == null
                                        ? site.configFolder()
                                        : configFolder.toAbsolutePath().toString(),
                                requireNonNullElse(settingsFile, site.settingsFile()),
                                requireNonNullElse(journalFolder, site.journalFolder()),
                                requireNonNullElse(prometheus, site.prometheus()),
                                requireNonNullElse(historyMiB, site.historyMiB()),
                                noBackgroundScan || site.noBackgroundScan()));
    }
}
