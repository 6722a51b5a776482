package gresdeck.model.change.config;

import static java.util.stream.Collectors.joining;

import gresdeck.model.config.check.Difference;
import gresdeck.model.config.check.RunningDifferences;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import java.time.Duration;
import java.util.List;

/** Waits for slurmctld to show the nodes, partitions and settings that the files say. */
public record RequireRunning(List<Difference> differences) implements Step.Check {
    RequireRunning reversed() {
        return new RequireRunning(differences.stream().map(Difference::reversed).toList());
    }

    /** The names of the nodes or partitions that it removes. */
    List<String> removed(Difference.Subject subject) {
        return differences.stream()
                .filter(one -> one.removes(subject))
                .flatMap(one -> one.names().stream())
                .toList();
    }

    @Override
    public String summary() {
        return "Confirm that slurmctld runs with what the files say";
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of();
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromSlurm(
                Duration.ofSeconds(20),
                (cluster, earlier) -> Verdict.of(
                        differences.stream()
                                .filter(one -> RunningDifferences.isMissing(one, cluster))
                                .map(one -> "Slurm has not taken this up: " + one.sentence() + ".")
                                .collect(joining(" ")),
                        Verdict.Status.NOT_YET));
    }
}
