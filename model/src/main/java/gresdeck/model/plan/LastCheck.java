package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Query;
import gresdeck.model.gpu.NodeScan;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a step can look at immediately before it runs. */
public interface LastCheck extends Query.Source {
    /** A new reading, which the steps of a stage share for two seconds. */
    Cluster cluster();

    /** A new reading of these nodes, without their jobs. */
    Map<String, Node> nodes(List<String> names);

    /** The reading that the plan was made from. If slurmctld was stopped then, it is the first one since; until then, empty. */
    Optional<Cluster> earlier();

    /** The scan that the plan was made from. */
    Optional<NodeScan> scan(String node);

    /** All steps of the plan. */
    List<Step> steps();

    /** The steps of earlier stages that are done. */
    List<Step> done();

    /** Runs a check's operations again. Throws if it fails. */
    void repeat(Step.Check check);

    void pause(Duration length);
}
