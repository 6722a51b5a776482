package gresdeck.app.console;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.Drift;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.check.Registration;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The config files, their check results and their differences from the running cluster. */
public record ConfigReport(
        Deployment files, SlurmVersion version, boolean versionKnown, List<Finding> faults, List<Finding> drift) {
    static ConfigReport of(Cluster cluster, Deployment files, Optional<SlurmVersion> asked) {
        Optional<SlurmVersion> known = asked.or(() -> cluster.config().version());
        SlurmVersion version = known.orElse(SlurmVersion.NEWEST);
        List<Finding> faults = ConfigCheck.run(files, version, cluster);
        List<Finding> drift = Stream.concat(
                        Registration.unexplained(cluster, faults).stream(), Drift.find(cluster, files).stream())
                .toList();
        return new ConfigReport(files, version, known.isPresent(), faults, drift);
    }

    public List<Finding> findings() {
        return Stream.concat(faults.stream(), drift.stream())
                .sorted(Comparator.comparing(Finding::severity))
                .toList();
    }

    public Draft draft(List<ConfigEdit> edits) {
        return Draft.of(files, edits, version);
    }
}
