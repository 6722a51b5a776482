package gresdeck.app.console;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.Threads;
import gresdeck.connectors.config.LocalConfig;
import gresdeck.connectors.snapshot.SnapshotFolder;
import gresdeck.connectors.store.ClusterFolder;
import gresdeck.connectors.store.Folders;
import gresdeck.connectors.store.GpuStore;
import gresdeck.connectors.store.Journal;
import gresdeck.connectors.store.MutedFindings;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigEditor;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.gpu.Detection;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.History;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.RollbackReport;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.plan.Wish;
import gresdeck.model.policy.TypeRequirement;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One open cluster. Every change to it goes through {@link #review} and {@link #run}. Calls block. */
public final class Session implements AutoCloseable {
    private final Profile profile;
    private final ClusterSource source;
    private final Journal journal;
    private final Object readLock = new Object();
    private final ReentrantLock changeLock = new ReentrantLock();
    private volatile @Nullable Cluster latest;
    private volatile @Nullable Future<Cluster> prefetched;
    private volatile Consumer<Cluster> readingListener = cluster -> {};

    private final GpuWatch gpus;
    private final Checkup checkup;
    private final Planning planning = new Planning(this);

    Session(Profile profile, ClusterSource source, Journal journal, Folders folders) {
        gpus = new GpuWatch(
                source,
                () -> new GpuStore(
                        ClusterFolder.of(folders, source.address(), source.name()),
                        source.headFiles(),
                        profile.site().settingsFile()));
        checkup =
                new Checkup(this, () -> new MutedFindings(ClusterFolder.of(folders, source.address(), source.name())));
        this.profile = profile;
        this.source = source;
        this.journal = journal;
    }

    public Profile profile() {
        return profile;
    }

    /** Readings never overlap, whoever asks for them. */
    public Cluster read() {
        synchronized (readLock) {
            Cluster cluster = source.read();
            latest = cluster;
            readingListener.accept(cluster);
            return cluster;
        }
    }

    /** A rollout can be undone or finished while slurmctld is not running. The reading is then {@link Cluster#unknown}. */
    public Cluster readFor(Wish wish) {
        try {
            return read();
        } catch (ClusterException e) {
            if (e.kind() == ClusterException.Kind.CONTROLLER
                    && wish.replayed().filter(JournalEntry::changesConfig).isPresent()
                    && ifPossible(() -> source.stoppedController(List.of()))
                            .flatMap(stopped -> stopped)
                            .isPresent()) {
                return Cluster.unknown();
            }
            throw e;
        }
    }

    private static <T> Optional<T> ifPossible(Supplier<T> read) {
        try {
            return Optional.of(LastCheck.retrying(read));
        } catch (ExplainedException e) {
            return Optional.empty();
        }
    }

    /** Starts the first reading now, so that it runs while the window loads. */
    public void prefetch() {
        FutureTask<Cluster> task = new FutureTask<>(this::read);
        prefetched = task;
        Threads.named("prefetch").newThread(task).start();
    }

    void readUnlessPrefetched() {
        Future<Cluster> task = prefetched;
        prefetched = null;
        if (task == null) {
            read();
            return;
        }
        try {
            task.get();
            synchronized (readLock) {
                readingListener.accept(requireNonNull(latest));
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) requireNonNull(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void onReading(Consumer<Cluster> listener) {
        readingListener = listener;
    }

    ClusterSource source() {
        return source;
    }

    public void saveSnapshot(Path folder) {
        SnapshotFolder.write(folder, source);
    }

    /** Without {@code everyNode}, the nodes are still asked if the controller's gres.conf cannot be the one that they read. */
    public ConfigReport config(Cluster cluster, boolean everyNode, Optional<SlurmVersion> version) {
        Deployment files = deployment(cluster, everyNode);
        boolean perNode = !files.main().has(ConfigSet.GRES)
                || files.main().gresLines().stream().anyMatch(line -> line.opensWith("Name"));
        return ConfigReport.of(cluster, perNode && !everyNode ? deployment(cluster, true) : files, version);
    }

    Deployment deployment(Cluster cluster, boolean onNodes) {
        String checkout = profile.site().configFolder();
        return checkout.isEmpty()
                ? source.config(cluster, onNodes)
                : Deployment.local(new LocalConfig(List.of(Path.of(checkout))).read());
    }

    public WhatIf whatIf(Cluster cluster) {
        return WhatIf.of(cluster, () -> deployment(cluster, false));
    }

    public Checkup checkup() {
        return checkup;
    }

    /** The head node's job_submit.lua. Empty if there is none, or it cannot be read. */
    Optional<ConfigFile> submitScript(String folder) {
        try {
            return source.headFiles()
                    .flatMap(head -> head.readConfig(folder + "/" + TypeRequirement.SCRIPT, TypeRequirement.SCRIPT));
        } catch (ClusterException unreadable) {
            return Optional.empty();
        }
    }

    /** No partitions stands for all. */
    public TypeExport requireTypes(Cluster cluster, List<String> partitions) {
        return new TypeExport(this, cluster, partitions);
    }

    public GpuWatch gpus() {
        return gpus;
    }

    /** Edits that make the files list the cards that the nodes show. */
    public Detection.Result detect(Cluster cluster, Draft draft, List<String> nodes, boolean dropMissing) {
        ConfigEditor.requireNodes(draft.after().main(), nodes);
        return Detection.of(
                List.copyOf(gpus.examine(cluster, cluster.require(nodes)).values()), draft, dropMissing);
    }

    /** Where the cluster cannot be reached to ask its name, this has the changes to all clusters at its address. */
    public History history() {
        History atAddress = historyAtAddress();
        try {
            return atAddress.named(source::name);
        } catch (ClusterException e) {
            if (!e.isWorthRetrying()) {
                throw e;
            }
            return atAddress;
        }
    }

    /** Needs no connection. */
    public History historyAtAddress() {
        return journal.history().of(source.address());
    }

    /** Why nothing may be changed here, if that is so. */
    public Optional<String> whyReadOnly() {
        if (profile.kind() == Profile.Kind.FILES) {
            return Optional.of(
                    "This is saved output or config, so no node can be changed. Connect to the cluster itself.");
        }
        return readOnlyProfile();
    }

    private Optional<String> readOnlyProfile() {
        return profile.rights().readOnly()
                ? Optional.of("The profile " + Words.quoted(profile.name()) + " is read-only.")
                : Optional.empty();
    }

    private Optional<String> whyRefused(Plan plan) {
        boolean onlyWrites = !plan.isEmpty() && plan.steps().stream().allMatch(Step.WriteFile.class::isInstance);
        boolean touchesFiles = plan.steps().stream().anyMatch(step -> step instanceof Step.WriteFile);
        if (touchesFiles
                && (profile.site().exportOnly()
                        || !profile.site().configFolder().isEmpty())) {
            return readOnlyProfile()
                    .or(
                            () -> Optional.of(
                                    "The profile " + Words.quoted(profile.name())
                                            + " is export-only, so it writes no config file. Export a patch, or send features to the running cluster alone."));
        }
        return (onlyWrites || plan.isEmpty()) && source.actuator().isPresent() ? readOnlyProfile() : whyReadOnly();
    }

    public Review review(Wish asked, Cluster cluster) {
        Wish wish = whole(asked);
        return review(wish, planning.plan(wish, cluster, nodes -> gpus.examine(cluster, nodes)));
    }

    /** For a plan that is remade at every keystroke: the cards are taken as last seen. Running it reads them again. */
    public Review preview(Wish asked, Cluster cluster) {
        Wish wish = whole(asked);
        return review(
                wish,
                planning.plan(
                        wish,
                        cluster,
                        scanner(cluster, scan -> scan.at().plusSeconds(60).isAfter(Instant.now()))));
    }

    private Wish whole(Wish wish) {
        return wish instanceof Wish.Undo undo ? new Wish.Undo(history().whole(undo.entry()), undo.busy()) : wish;
    }

    private Function<List<Node>, Map<String, NodeScan>> scanner(Cluster cluster, Predicate<NodeScan> reusable) {
        return nodes -> {
            Map<String, NodeScan> scans = new HashMap<>();
            nodes.forEach(
                    node -> gpus.latest(node.name()).filter(reusable).ifPresent(scan -> scans.put(node.name(), scan)));
            scans.putAll(gpus.examine(
                    cluster,
                    nodes.stream()
                            .filter(node -> !scans.containsKey(node.name()))
                            .toList()));
            return scans;
        };
    }

    private Review review(Wish wish, Plan plan) {
        Map<Step, List<String>> commands = new HashMap<>();
        source.actuator()
                .ifPresent(actuator -> plan.steps().forEach(step -> commands.put(step, actuator.commands(step))));
        Optional<String> refusal = whyRefused(plan);
        return new Review(
                wish,
                refusal.map(plan::blockedBy).orElse(plan),
                commands,
                refusal,
                plan.isEmpty()
                        && wish.replayed()
                                .filter(entry -> history().isOpen(entry))
                                .isPresent());
    }

    /** Reads the facts again, and runs the plan only if the review still covers it. */
    public Outcome run(Review reviewed, RunControl control) {
        changeLock.lock();
        try {
            Cluster cluster = readFor(reviewed.wish());
            // A node that the review gave up on is not waited for a second time.
            Set<String> givenUp = reviewed.plan().steps().stream()
                    .filter(Step.Unreached.class::isInstance)
                    .map(step -> ((Step.Unreached) step).wanted().node())
                    .collect(toSet());
            Review fresh = review(
                    reviewed.wish(),
                    planning.plan(
                            reviewed.wish(),
                            cluster,
                            scanner(cluster, scan -> !scan.problem().isEmpty() && givenUp.contains(scan.node()))));
            if (fresh.plan().isBlocked() || !reviewed.plan().covers(fresh.plan()) || !fresh.hasWork()) {
                return new Outcome.NotRun(fresh);
            }
            JournalEntry entry = runNow(
                    fresh, Optional.of(cluster).filter(read -> !read.nodes().isEmpty()), control);
            if (fresh.wish() instanceof Wish.Finish finish
                    && finish.entry().status() == JournalEntry.Status.INTERRUPTED) {
                gpus.record(finish.entry());
            }
            if (fresh.wish() instanceof Wish.Undo undo) {
                gpus.forget(undo.entry());
            }
            gpus.record(entry);
            return new Outcome.Ran(
                    entry,
                    Rollback.isNeeded(entry)
                            ? Optional.of(rollBack(entry, cluster, control.uncancellable()))
                            : Optional.empty());
        } finally {
            changeLock.unlock();
        }
    }

    public boolean isChanging() {
        return changeLock.isLocked();
    }

    private RollbackReport rollBack(JournalEntry entry, Cluster earlier, RunControl control) {
        Optional<StoppedController> stopped =
                ifPossible(() -> source.stoppedController(List.of())).flatMap(found -> found);
        Optional<Cluster> now = stopped.isPresent() ? Optional.empty() : ifPossible(this::read);
        JournalEntry rollback = runNow(
                review(new Wish.Undo(entry), Rollback.of(entry, earlier, now, stopped)),
                stopped.isPresent() ? Optional.empty() : now.or(() -> Optional.of(earlier)),
                control);
        Optional<Cluster> after = ifPossible(this::read);
        return RollbackReport.of(
                entry, rollback, earlier, after, after.flatMap(cluster -> ifPossible(() -> deployment(cluster, true))));
    }

    private JournalEntry runNow(Review review, Optional<Cluster> earlier, RunControl control) {
        LastCheck check = new LastCheck(source, this::read, gpus::latest, review.plan(), earlier);
        return new PlanRun(review, source, journal, this::read, check, control).run();
    }

    /** Returns once no job holds a GPU that the entry waits for. */
    public void awaitIdle(JournalEntry entry, Consumer<Occupancy> progress) {
        while (!Thread.currentThread().isInterrupted()) {
            try {
                Occupancy holders = Occupancy.ofGpus(read(), entry.awaitedNodes());
                if (holders.isEmpty()) {
                    return;
                }
                progress.accept(holders);
            } catch (ClusterException e) {
                if (!e.isWorthRetrying()) {
                    throw e;
                }
            }
            Threads.pause(Duration.ofSeconds(Math.min(10, profile.refreshSeconds())));
        }
    }

    @Override
    public void close() {
        gpus.save();
        source.close();
    }
}
