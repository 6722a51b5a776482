package gresdeck.app.console;

import gresdeck.connectors.gpu.SavedHealth;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.Doctor;
import gresdeck.model.fact.Assessment;
import gresdeck.model.fact.Coverage;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.Incident;
import gresdeck.model.kernel.Burst;
import gresdeck.model.kernel.KernelEvent;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The health of some nodes, or what saved files tell of it.
 *
 * @param incidents one for each kernel line, oldest first
 * @param bursts the same, grouped, each with the incident of its worst line
 * @param isLive false for saved files, which tell neither IDX nor jobs
 * @param hasSkipped whether something that should have been read was not. A value that a saved report lacks does not count
 */
public record HealthReport(
        List<Incident> incidents,
        List<Map.Entry<Burst, Incident>> bursts,
        List<Diagnosis> findings,
        Assessment assessment,
        int cardsRead,
        boolean isLive,
        boolean hasSkipped) {

    public static HealthReport ofFiles(List<Path> files, Instant since, Instant now) {
        List<SavedHealth> saved =
                files.stream().map(file -> SavedHealth.read(file, now)).toList();
        List<NodeScan> scans =
                saved.stream().flatMap(file -> file.scans().stream()).toList();
        List<String> notUnderstood =
                saved.stream().flatMap(file -> file.notUnderstood().stream()).toList();
        return of(
                Cluster.unknown(),
                scans,
                since,
                Stream.concat(
                                scans.stream().flatMap(scan -> Doctor.examineSaved(scan).stream()),
                                saved.stream()
                                        .flatMap(file -> file.tests().stream())
                                        .flatMap(test -> Doctor.examineSaved(test).stream()))
                        .toList(),
                Coverage.read(now, Duration.ZERO).without(notUnderstood),
                saved.stream().flatMap(file -> file.unreported().stream()).toList(),
                now);
    }

    /** An event without a date is kept whatever {@code since} is. */
    static HealthReport of(
            Cluster cluster,
            Collection<NodeScan> scans,
            Instant since,
            List<Diagnosis> findings,
            Coverage coverage,
            List<String> unreported,
            Instant now) {
        List<Incident> incidents = new ArrayList<>();
        List<Map.Entry<Burst, Incident>> bursts = new ArrayList<>();
        Predicate<KernelEvent> isRecent =
                event -> event.at() == null || !event.at().isBefore(since);
        for (NodeScan scan : scans) {
            Function<KernelEvent, Incident> join = Incident.joiner(cluster, scan);
            scan.log().events().stream().filter(isRecent).map(join).forEach(incidents::add);
            scan.log().bursts().stream()
                    .filter(burst -> isRecent.test(burst.worst()))
                    .forEach(burst -> bursts.add(Map.entry(burst, join.apply(burst.worst()))));
        }
        Comparator<Incident> byTime = Comparator.comparing(
                incident -> Objects.requireNonNullElse(incident.event().at(), Instant.MIN));
        incidents.sort(byTime);
        bursts.sort(Map.Entry.comparingByValue(byTime));
        return new HealthReport(
                incidents,
                bursts,
                findings,
                coverage.without(unreported)
                        .assess(
                                findings.stream()
                                        .anyMatch(found -> found.finding().isError()),
                                now),
                scans.stream().mapToInt(scan -> scan.cards().size()).sum(),
                !cluster.nodes().isEmpty(),
                !coverage.assess(false, now).isClear());
    }
}
