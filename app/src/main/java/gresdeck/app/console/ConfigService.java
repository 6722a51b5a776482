package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.snapshot.LocalConfig;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigEditor;
import gresdeck.model.config.edit.Detection;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.policy.TypeRequirement;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reads one cluster's config files, from the cluster or from the profile's local checkout. */
public final class ConfigService {
    private final ClusterSource source;
    private final Profile profile;
    private final GpuWatch gpus;
    private final ClusterReader reader;

    ConfigService(ClusterSource source, Profile profile, GpuWatch gpus, ClusterReader reader) {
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
        return ConfigReport.of(cluster, perNode && !everyNode ? deployment(cluster, true) : files, version);
    }

    Deployment deployment(Cluster cluster, boolean onNodes) {
        String checkout = profile.site().configFolder();
        return checkout.isEmpty()
                ? source.config(cluster, onNodes)
                : Deployment.local(new LocalConfig(List.of(Path.of(checkout))).read());
    }

    public WhatIf whatIf(Cluster cluster) {
        return WhatIf.of(
                cluster,
                reader.scheduler(),
                profile.kind() == Profile.Kind.FILES ? "" : source.admin(),
                () -> deployment(cluster, false));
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
