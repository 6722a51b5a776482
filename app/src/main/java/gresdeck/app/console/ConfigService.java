package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.snapshot.LocalConfig;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Survey;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.ConfigEditor;
import gresdeck.model.config.edit.Detection;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.WantedFiles;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Scenario;
import gresdeck.model.plan.Facts;
import gresdeck.model.policy.TypeRequirement;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.queue.Topology;
import gresdeck.model.queue.UserGroups;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads one cluster's config files, from the cluster or from the profile's local checkout. */
public final class ConfigService {
    private final ClusterSource source;
    private final Profile profile;
    private final GpuWatch gpus;
    private final ClusterReader reader;
    private final Supplier<SchedulerFacts> scheduler;
    private volatile @Nullable WhatIf scheduleBasis;

    private record Read(Instant at, Deployment files) {}

    private static final Duration RECENT = Duration.ofMinutes(1);

    private final Map<Survey, Read> recent = new ConcurrentHashMap<>();
    private final Clock clock;

    ConfigService(
            ClusterSource source,
            Profile profile,
            GpuWatch gpus,
            ClusterReader reader,
            Supplier<SchedulerFacts> scheduler,
            Clock clock) {
        this.scheduler = scheduler;
        this.clock = clock;
        this.reader = reader;
        this.source = source;
        this.profile = profile;
        this.gpus = gpus;
    }

    /** Even without {@code everyNode}, reads the nodes if the controller's gres.conf is missing or is node-specific. */
    public ConfigReport report(Cluster cluster, boolean everyNode, Optional<SlurmVersion> version) {
        Deployment files = deployment(cluster, everyNode);
        boolean perNode = !files.main().has(ConfigSet.GRES)
                || files.main().gresLines().stream().anyMatch(line -> line.opensWith("Name"));
        return reportOn(cluster, perNode && !everyNode ? deployment(cluster, true) : files, version, everyNode);
    }

    ConfigReport reportOn(Cluster cluster, Deployment files, Optional<SlurmVersion> version, boolean everyNode) {
        boolean isCheckout = !profile.site().configFolder().isEmpty()
                && profile.kind() != Profile.Kind.FILES
                && cluster.config().isKnown();
        return ConfigReport.of(
                cluster,
                files,
                isCheckout
                        ? ClusterReader.ifPossible(() -> source.config(
                                cluster, everyNode, new Survey(files.main().requestedNames(), List.of())))
                        : Optional.empty(),
                version);
    }

    /** Edits that name an IDX get their nodes read first, where only the node can tell which card that is. */
    public Draft draft(Cluster cluster, ConfigReport report, List<ConfigEdit> edits) {
        List<String> unread = ConfigEditor.needTables(report.files(), edits);
        if (unread.isEmpty() || !gpus.isAvailable()) {
            return report.draft(edits);
        }
        gpus.refresh(cluster, unread, () -> true);
        return report.with(gpus.idxTables(cluster).mark(cluster)).draft(edits);
    }

    /**
     * Marks on the cluster which card each IDX is on the nodes that use AutoDetect. It reads a limited number of them, and the
     * types of the others are marked as uncertain.
     */
    public Cluster withIdxTables(Cluster cluster, Predicate<Node> matters) {
        if (cluster.nodes().stream().noneMatch(matters)
                || ClusterReader.ifPossible(() -> deployment(cluster, false)).isEmpty()) {
            return cluster;
        }
        gpus.poll(
                cluster,
                Node.names(gpus.idxTables(cluster).unread(cluster).stream()
                        .filter(matters)
                        .toList()));
        return gpus.idxTables(cluster).mark(cluster);
    }

    public Facts.Deployer deployer() {
        if (!profile.site().configFolder().isEmpty() && profile.kind() != Profile.Kind.FILES) {
            return Facts.Deployer.SITE_FROM_CHECKOUT;
        }
        return profile.site().exportOnly() ? Facts.Deployer.SITE : Facts.Deployer.GRESDECK;
    }

    /** A form plans again at each keystroke, so it uses the files that its first plan has read. */
    Deployment deployed(Cluster cluster, Survey survey, boolean fresh) {
        Instant now = clock.instant();
        recent.values().removeIf(read -> read.at().plus(RECENT).isBefore(now));
        Read read = fresh ? null : recent.get(survey);
        if (read == null) {
            read = new Read(now, withTables(cluster, source.config(cluster, true, survey)));
            recent.put(survey, read);
        }
        return read.files();
    }

    void forgetFiles() {
        recent.clear();
    }

    /** The edits that make the deployed files like those of the folder, and bring them live. Files that it lacks stay as they are. */
    public List<ConfigEdit> editsFor(Cluster cluster, Path folder) {
        ConfigSet local = LocalConfig.toDeploy(folder);
        ConfigSet deployed = source.config(cluster, false, new Survey(local.requestedNames(), List.of()))
                .main();
        Map<String, ConfigFile> scripts = LocalConfig.ownScripts(folder, local, deployed.folder());
        ConfigSet withScripts = scripts.isEmpty()
                ? deployed
                : source.config(cluster, false, new Survey(List.copyOf(scripts.keySet()), List.of()))
                        .main();
        List<String> leftOut = scripts.entrySet().stream()
                .filter(script -> !withScripts
                        .file(script.getKey())
                        .map(ConfigFile::hash)
                        .equals(Optional.of(script.getValue().hash())))
                .map(Map.Entry::getKey)
                .toList();
        return WantedFiles.edits(
                deployed,
                local,
                new ConfigEdit.AdoptAll(folder.toString(), leftOut),
                deployer() == Facts.Deployer.GRESDECK,
                cluster.config().versionOrNewest());
    }

    /** The checkout, where the profile has one, and else the deployed files. */
    Deployment deployment(Cluster cluster, boolean onNodes) {
        String checkout = profile.site().configFolder();
        return withTables(
                cluster,
                checkout.isEmpty()
                        ? source.config(cluster, onNodes)
                        : Deployment.local(LocalConfig.toDeploy(Path.of(checkout))));
    }

    private Deployment withTables(Cluster cluster, Deployment files) {
        gpus.noteAutoDetected(files);
        return files.withTablesOf(gpus.idxTables(cluster).mark(cluster));
    }

    /** Where the reading has no partitions, they are taken from slurm.conf if that is at hand. */
    public Cluster withPartitions(Cluster cluster) {
        return Optional.of(cluster)
                .filter(read -> read.context().partitions().isEmpty())
                .flatMap(read -> ClusterReader.ifPossible(() -> deployment(read, false)))
                .map(files -> ConfiguredCluster.completed(cluster, files.main()))
                .orElse(cluster);
    }

    /** It runs after every refresh, so the config files are read only as often as the topology is. */
    public Pool queuePool(Cluster cluster) {
        WhatIf known = scheduleBasis;
        if (cluster.jobs().stream().noneMatch(Job::isPending)) {
            return Pool.of(cluster, Map.of());
        }
        if (known == null
                || known.cluster().readAt().plus(Topology.QUERY.maxAge()).isBefore(cluster.readAt())) {
            known = whatIf(cluster);
            scheduleBasis = known;
        }
        return known.at(cluster).with(scheduler.get()).pool(Scenario.AS_IT_IS);
    }

    public WhatIf whatIf(Cluster cluster) {
        return WhatIf.of(
                cluster,
                scheduler.get(),
                profile.kind() == Profile.Kind.FILES ? "" : source.admin(),
                () -> deployment(cluster, false),
                user -> reader.get(UserGroups.of(user), false));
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

    /** Edits that make the config list the GPUs found on the nodes. */
    public Detection.Result detect(Cluster cluster, Draft draft, List<String> nodes, boolean dropMissing) {
        ConfigEditor.requireNodes(draft.after().main(), nodes);
        return Detection.of(
                List.copyOf(gpus.examine(cluster, cluster.require(nodes)).values()), draft, dropMissing);
    }
}
