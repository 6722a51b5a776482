package gresdeck.model.past;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.fact.Answer;
import gresdeck.model.text.Times;
import gresdeck.model.usage.Run;
import java.time.Instant;
import java.util.List;

/**
 * The cluster at an earlier time. It has only the jobs that were on nodes.
 *
 * @param whyNone why sacct could not fill a gap
 */
public record Moment(Cluster cluster, Source source, String whyNone) {
    public enum Source {
        RECORD,
        ACCOUNTING,
        NONE
    }

    /** For a time that nobody recorded: today's nodes with nothing known of their state, and the jobs that sacct has. */
    public static Moment inGap(Instant at, Cluster today, Answer<List<Run>> runs) {
        List<Job> jobs = runs.value().orElse(List.of()).stream()
                .filter(run -> run.secondsWithin(at, at.plusSeconds(1)) > 0)
                .map(Run::asJob)
                .toList();
        List<Node> nodes = today.nodes().stream()
                .map(node -> Node.configured(
                                node.name(),
                                List.of(),
                                node.partitions(),
                                Capacity.UNKNOWN,
                                node.weight(),
                                node.gres().configured())
                        .withGpus(node.gpus().stream()
                                .map(gpu -> new Gpu(
                                        gpu.index(),
                                        gpu.type(),
                                        Gpu.Use.UNKNOWN,
                                        List.of(),
                                        gpu.sharesTotal(),
                                        0,
                                        null,
                                        null))
                                .toList()))
                .toList();
        return new Moment(
                new Cluster(
                        new Cluster.Context(
                                at,
                                RunningConfig.UNKNOWN,
                                List.of(),
                                List.of(),
                                runs.value().isPresent()),
                        nodes,
                        jobs,
                        List.of()),
                runs.value().isPresent() ? Source.ACCOUNTING : Source.NONE,
                runs.whyUnknown());
    }

    public String sentence() {
        String time = Times.full(cluster.readAt());
        return switch (source) {
            case RECORD -> "As recorded at " + time + ".";
            case ACCOUNTING ->
                "Nothing was recorded at " + time
                        + ". sacct tells the jobs on each node, but not their GPUs or the nodes' state.";
            case NONE ->
                "Nothing was recorded at " + time + ". Only the window and 'gresdeck watch' record. " + whyNone;
        };
    }
}
