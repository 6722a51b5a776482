package gresdeck.model.plan;

import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.health.Verification;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** How to see whether a step took effect. */
public sealed interface ReadBack {
    /** For a check, and for a restart or reconfigure that a later step confirms. */
    ReadBack EXIT_STATUS = new ExitStatus();

    record ExitStatus() implements ReadBack {}

    /** The steps of a stage share one reading. It is repeated for as long as the patience lasts and a verdict is NOT_YET. */
    record FromSlurm(Duration patience, Judge judge) implements ReadBack {}

    /** From new answers to queries, which are asked again for a few seconds while the verdict is NOT_YET. A verdict that is unknown leaves the outcome open. */
    record FromQueries(Function<Query.Source, Answer<Verdict>> judge) implements ReadBack {}

    record FromHosts(Function<Hosts, Verdict> judge) implements ReadBack {}

    /** From a new scan of the node's cards. */
    record FromCards(String node, ReturnTests tests, Function<Verification, Verdict> judge) implements ReadBack {}

    /** From a new scan of the node, which also has the cards that no IDX leads to. */
    record FromScan(String node, Function<NodeScan, Verdict> judge) implements ReadBack {}

    static ReadBack fromSlurm(Function<Cluster, Verdict> judge) {
        return new FromSlurm(Duration.ZERO, (now, earlier) -> judge.apply(now));
    }

    interface Judge {
        /** The earlier reading is from before any slurmd was restarted. */
        Verdict of(Cluster now, Cluster earlier);
    }

    /** What can be read on the hosts. Each method throws if it cannot be. */
    interface Hosts {
        /** The edit's file on each of its hosts. */
        Map<String, Optional<ConfigFile>> files(FileEdit edit);

        String output(String node, Function<GpuTools, Command> command);

        List<MpsSettings> mpsDaemons(String node);
    }
}
