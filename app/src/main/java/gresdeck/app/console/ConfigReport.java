package gresdeck.app.console;

import static java.util.stream.Collectors.partitioningBy;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.CheckoutDrift;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.Drift;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.check.Registration;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.fact.Assessment;
import gresdeck.model.fact.Coverage;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The config files, their check results and their differences from the running cluster.
 *
 * @param compared how far the files could be compared with what Slurm runs
 */
public record ConfigReport(
        Deployment files,
        SlurmVersion version,
        boolean versionKnown,
        List<Finding> faults,
        List<Finding> drift,
        Coverage compared,
        Instant at) {

    /** The deployed files are the controller's, where the others are a checkout. */
    static ConfigReport of(
            Cluster cluster, Deployment files, Optional<Deployment> deployed, Optional<SlurmVersion> asked) {
        Optional<SlurmVersion> known = asked.or(() -> cluster.config().version());
        SlurmVersion version = known.orElse(SlurmVersion.NEWEST);
        List<Finding> faults = ConfigCheck.run(files, version, cluster);
        Optional<Deployment> live = files.isLive() ? Optional.of(files) : deployed;
        List<Finding> drift = Stream.of(
                        Registration.unexplained(cluster, faults),
                        Drift.find(cluster, files),
                        deployed.map(found -> CheckoutDrift.find(files.main(), found))
                                .orElse(List.of()))
                .flatMap(List::stream)
                .toList();
        return new ConfigReport(
                files,
                version,
                known.isPresent(),
                faults,
                drift,
                Drift.coverage(cluster, files, live),
                cluster.readAt());
    }

    /** Of the findings of the check, on these or on edited files. A note names what it could not check. */
    public Assessment assess(List<Finding> findings) {
        Map<Boolean, List<Finding>> isNote =
                findings.stream().collect(partitioningBy(finding -> finding.severity() == Finding.Severity.NOTE));
        return Coverage.read(at, Duration.ZERO)
                .without(isNote.getOrDefault(true, List.of()).stream()
                        .map(Finding::message)
                        .toList())
                .assess(!isNote.getOrDefault(false, List.of()).isEmpty(), at);
    }

    public Assessment assessDrift() {
        return compared.assess(!drift.isEmpty(), at);
    }

    public List<Finding> findings() {
        return Stream.concat(faults.stream(), drift.stream())
                .sorted(Comparator.comparing(Finding::severity))
                .toList();
    }

    /** With the tables of IDX that this reading has. */
    public ConfigReport with(Cluster cluster) {
        return new ConfigReport(files.withTablesOf(cluster), version, versionKnown, faults, drift, compared, at);
    }

    public Draft draft(List<ConfigEdit> edits) {
        return Draft.of(files, edits, version);
    }
}
