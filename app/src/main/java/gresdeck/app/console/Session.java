package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.history.AccountingCache;
import gresdeck.connectors.history.HistoryStore;
import gresdeck.connectors.http.Prometheus;
import gresdeck.connectors.snapshot.LocalConfig;
import gresdeck.connectors.store.BaselineStore;
import gresdeck.connectors.store.CardStore;
import gresdeck.connectors.store.ClusterFolder;
import gresdeck.connectors.store.Folders;
import gresdeck.connectors.store.GpuStore;
import gresdeck.connectors.store.Journal;
import gresdeck.connectors.store.MutedFindings;
import gresdeck.connectors.store.NoticeStore;
import gresdeck.connectors.store.SharedJournal;
import gresdeck.model.access.Profile;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.change.campaign.CampaignTimeline;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.doctor.Report;
import gresdeck.model.fact.Coverage;
import gresdeck.model.notice.Status;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalView;
import gresdeck.model.queue.SchedulerFacts;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** One open cluster and the services for it. Their calls block. */
public final class Session implements AutoCloseable {
    private static final int LATEST_CAMPAIGNS = 10;

    private final Profile profile;
    private final ClusterSource source;
    private final Timing timing;
    private final ClusterReader reader;
    private final GpuWatch gpus;
    private final Rounds rounds;
    private final CardRecords records;
    private final WantedService wanted;
    private final ConfigService config;
    private final DoctorService doctor;
    private final ChangeService changes;
    private final ProcedureDriver driver;
    private final Recorder recorder;
    private final PastService past;
    private final UsageService usage;
    private final BriefingService briefing = new BriefingService(this);
    private final Optional<Prometheus> prometheus;
    private final Supplier<NoticeStore> notices;

    Session(
            Profile profile,
            ClusterSource source,
            Journal journal,
            Folders folders,
            Timing timing,
            Map<String, String> environment) {
        this.profile = profile;
        this.source = source;
        this.timing = timing;
        Supplier<Path> folder = () -> ClusterFolder.of(folders, source.address(), source.name());
        Supplier<GpuStore> store = () ->
                new GpuStore(folder.get(), source.headFiles(), profile.site().settingsFile());
        reader = new ClusterReader(source, timing.clock());
        records = new CardRecords(() -> new CardStore(folder.get()));
        Supplier<HistoryStore> history = () -> new HistoryStore(folder.get());
        recorder = new Recorder(history, store, profile, timing.clock());
        prometheus = Optional.of(profile.site().prometheus())
                .filter(url -> !url.isEmpty())
                .map(url -> new Prometheus(url, environment, source::headShell));
        past = new PastService(this, history);
        usage = new UsageService(this, history, () -> new AccountingCache(folder.get()));
        notices = () -> new NoticeStore(folder.get());
        gpus = new GpuWatch(
                source, recorder, records, new Baselines(() -> new BaselineStore(folder.get())), timing.clock());
        rounds = new Rounds(gpus, profile, timing.clock());
        reader.markWith(cluster -> gpus.idxTables(cluster).mark(cluster));
        wanted = new WantedService(
                store, profile.site().settingsFile(), gpus, () -> changes().trustedShared());
        config = new ConfigService(source, profile, gpus, reader, this::scheduler, timing.clock());
        doctor = new DoctorService(this, () -> new MutedFindings(folder.get()));
        String sharedFolder = profile.site().journalFolder();
        TeamJournal team = new TeamJournal(
                source.headShell()
                        .filter(head -> !sharedFolder.isEmpty())
                        .map(head -> () -> new SharedJournal(head, sharedFolder, journal, folder.get())),
                !profile.rights().readOnly(),
                timing.clock());
        Handover handover = new Handover(team, sharedFolder, wanted);
        changes = new ChangeService(this, journal, handover);
        driver = new ProcedureDriver(changes, reader, journal, handover);
    }

    public Profile profile() {
        return profile;
    }

    public ClusterReader reader() {
        return reader;
    }

    public GpuWatch gpus() {
        return gpus;
    }

    public Rounds rounds() {
        return rounds;
    }

    /** From the latest scans, without reading a node. The cluster has the obstacles that scans have found. */
    public Status status(Cluster cluster, JournalView history, Optional<Report> doctor, Instant now) {
        Duration holdsFor = profile.kind() == Profile.Kind.FILES
                ? Duration.between(cluster.readAt(), now)
                : profile.readingHoldsFor();
        return Status.of(cluster, Coverage.read(cluster.readAt(), holdsFor), history, doctor, gpus::latest, now);
    }

    public WantedService wanted() {
        return wanted;
    }

    public ConfigService config() {
        return config;
    }

    public DoctorService doctor() {
        return doctor;
    }

    public ChangeService changes() {
        return changes;
    }

    public ProcedureDriver driver() {
        return driver;
    }

    public String admin() {
        return source.admin();
    }

    public HealthService health() {
        return new HealthService(this);
    }

    public Recorder recorder() {
        return recorder;
    }

    public PastService past() {
        return past;
    }

    /** The latest campaigns, the newest first. {@code planned} are the runs of the schedule. */
    public List<CampaignTimeline> campaigns(Cluster cluster, List<Job> planned) {
        JournalView history = changes.history();
        return Campaign.latestParts(history).stream()
                .limit(LATEST_CAMPAIGNS)
                .map(entry -> CampaignTimeline.of(history, entry, cluster, reader.facts(), planned))
                .toList();
    }

    /** If the journal cannot be read, no node is taken to return. */
    public SchedulerFacts scheduler() {
        return ClusterReader.ifPossible(changes::recent)
                .map(history -> reader.scheduler().withWorkLeft(history.workLeft()))
                .orElseGet(reader::scheduler);
    }

    public BriefingService briefing() {
        return briefing;
    }

    public UsageService usage() {
        return usage;
    }

    Optional<Prometheus> prometheus() {
        return prometheus;
    }

    NoticeStore notices() {
        return notices.get();
    }

    CardRecords records() {
        return records;
    }

    /** What carries out the steps of a plan. Empty where nothing can be changed. */
    Optional<CommandRunner> commands() {
        return source.commandRunner()
                .map(cluster -> config.deployer() != Facts.Deployer.SITE_FROM_CHECKOUT
                        ? cluster
                        : new CheckoutRunner(
                                cluster,
                                new LocalConfig(List.of(Path.of(profile.site().configFolder())))));
    }

    ClusterSource source() {
        return source;
    }

    Timing timing() {
        return timing;
    }

    @Override
    public void close() {

        driver.close();
        rounds.close();
        recorder.close();
        source.close();
    }
}
