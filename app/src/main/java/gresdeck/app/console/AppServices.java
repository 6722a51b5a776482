package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.demo.DemoCluster;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.SshAliases;
import gresdeck.connectors.slurm.LiveCluster;
import gresdeck.connectors.snapshot.SavedCluster;
import gresdeck.connectors.store.Folders;
import gresdeck.connectors.store.Journal;
import gresdeck.connectors.store.ProfileStore;
import gresdeck.connectors.store.WindowStateStore;
import gresdeck.model.access.Profile;
import gresdeck.model.access.Prompter;
import gresdeck.model.plan.JournalView;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** Entry point for the window and the command line: profiles, saved UI state and cluster sessions. */
public final class AppServices {
    private final Map<String, String> environment;
    private final Prompter prompter;
    private final ProfileStore profiles;
    private final WindowStateStore windowState;
    private final Journal journal;
    private final Folders folders;
    private final Clock clock;

    public AppServices(Map<String, String> environment, Prompter prompter) {
        clock = Clock.systemUTC();
        this.environment = environment;
        this.prompter = LogFile.SECRETS.watching(prompter);
        folders = Folders.of(environment);
        folders.makePrivate();
        profiles = new ProfileStore(folders);
        windowState = new WindowStateStore(folders);
        journal = new Journal(folders, clock);
    }

    public Clock clock() {
        return clock;
    }

    public static ExecutorService backgroundThreads(String name) {
        return Threads.asNeeded(name);
    }

    /** Connects on first use, not here. */
    public Session open(Profile profile) {
        ClusterSource source = switch (profile.kind()) {
            case DEMO -> new DemoCluster(journal.history(), clock);
            case FILES -> SavedCluster.of(profile.paths().stream().map(Path::of).toList(), clock);
            case LOCAL -> new LiveCluster(Hosts.local(profile.rights().sudo(), prompter), profile, clock);
            case SSH -> new LiveCluster(Hosts.overSsh(profile, prompter, environment), profile, clock);
        };
        return session(profile, source);
    }

    private Session session(Profile profile, ClusterSource source) {
        return new Session(profile, source, journal, folders, new Timing(clock, Threads::pause), environment);
    }

    public Session openPasted(String text) {
        return session(Profile.files(List.of()), SavedCluster.pasted(text, clock));
    }

    /** The journal of all clusters. */
    public JournalView history() {
        return journal.history();
    }

    public List<Profile> profiles() {
        return profiles.all();
    }

    public Profile profile(String name) {
        return profiles.require(name);
    }

    public void saveProfile(Profile profile, @Nullable Profile editedFrom) {
        profiles.save(profile, editedFrom);
    }

    public void removeProfile(String name) {
        profiles.remove(name);
    }

    public List<String> sshAliases() {
        return SshAliases.inUsersConfig();
    }

    /** The window's last cluster, with its current profile, which may have become read-only. */
    public Optional<Profile> lastCluster() {
        return windowState
                .lastCluster()
                .map(last -> profiles().stream()
                        .filter(saved -> saved.name().equals(last.name())
                                && saved.kind() == last.kind()
                                && saved.host().equals(last.host()))
                        .findFirst()
                        .orElse(last));
    }

    public void rememberCluster(Profile profile) {
        if (profile.kind() != Profile.Kind.FILES
                || (!profile.paths().isEmpty() && !profile.paths().contains("-"))) {
            windowState.rememberCluster(profile);
        }
    }

    public Map<String, String> choices() {
        return windowState.choices();
    }

    public void remember(Map<String, String> choices) {
        windowState.remember(choices);
    }

    public Path logFolder() {
        return LogFile.folder(environment);
    }

    public String recentLog() {
        return LogFile.recent(logFolder());
    }
}
