package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.Threads;
import gresdeck.connectors.demo.DemoCluster;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.SshAliases;
import gresdeck.connectors.slurm.LiveCluster;
import gresdeck.connectors.snapshot.SavedCluster;
import gresdeck.connectors.store.Folders;
import gresdeck.connectors.store.Journal;
import gresdeck.connectors.store.Memory;
import gresdeck.connectors.store.ProfileStore;
import gresdeck.model.access.Profile;
import gresdeck.model.access.Prompter;
import gresdeck.model.plan.History;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** The way in for the window and the command line: profiles, remembered choices, and sessions with clusters. */
public final class Deck {
    private final Map<String, String> environment;
    private final Prompter prompter;
    private final ProfileStore profiles;
    private final Memory memory;
    private final Journal journal;
    private final Folders folders;

    public Deck(Map<String, String> environment, Prompter prompter) {
        this.environment = environment;
        this.prompter = LogFile.SECRETS.watching(prompter);
        folders = Folders.of(environment);
        profiles = new ProfileStore(folders);
        memory = new Memory(folders);
        journal = new Journal(folders);
    }

    public static ExecutorService backgroundThreads(String name) {
        return Threads.asNeeded(name);
    }

    /** Connects on first use, not here. */
    public Session open(Profile profile) {
        ClusterSource source = switch (profile.kind()) {
            case DEMO -> new DemoCluster(journal.history());
            case FILES -> SavedCluster.of(profile.paths().stream().map(Path::of).toList());
            case LOCAL -> new LiveCluster(Hosts.local(profile.rights().sudo(), prompter), profile);
            case SSH -> new LiveCluster(Hosts.overSsh(profile, prompter, environment), profile);
        };
        return new Session(profile, source, journal, folders);
    }

    public Session openPasted(String text) {
        return new Session(Profile.files(List.of()), SavedCluster.pasted(text), journal, folders);
    }

    /** The changes to every cluster. */
    public History history() {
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

    /** The cluster that the window last showed, as its profile is saved now: it may have become read-only since. */
    public Optional<Profile> lastCluster() {
        return memory.lastCluster()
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
            memory.rememberCluster(profile);
        }
    }

    public Map<String, String> choices() {
        return memory.choices();
    }

    public void remember(Map<String, String> choices) {
        memory.remember(choices);
    }

    public Path logFolder() {
        return LogFile.folder(environment);
    }

    public String recentLog() {
        return LogFile.recent(logFolder());
    }
}
