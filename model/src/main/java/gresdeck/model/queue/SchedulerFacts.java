package gresdeck.model.queue;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What the scheduler goes by, beside nodes and jobs. It is read less often than they are.
 *
 * @param workLeft for a node that a procedure has drained and will return, how long that takes once it is empty
 */
public record SchedulerFacts(
        Answer<Accounting> accounting,
        Answer<List<JobPriority>> priorities,
        Answer<List<Licence>> licences,
        Answer<Topology> topology,
        Answer<Map<String, Topology>> namedTopologies,
        Function<Node, Optional<Duration>> workLeft) {
    private static final String NOT_READ = "It was not read.";

    public static final SchedulerFacts UNREAD = new SchedulerFacts(
            Answer.unknown(NOT_READ),
            Answer.unknown(NOT_READ),
            Answer.unknown(NOT_READ),
            Answer.unknown(NOT_READ),
            Answer.of(Map.of()),
            node -> Optional.empty());

    public static SchedulerFacts read(Query.Source source) {
        return new SchedulerFacts(
                Accounting.read(source),
                source.get(JobPriority.QUERY),
                source.get(Licence.QUERY),
                topology(source),
                yaml(source),
                node -> Optional.empty());
    }

    /** Empty where there is no topology.yaml, and unknown where there is one that cannot be read. */
    private static Answer<Map<String, Topology>> yaml(Query.Source source) {
        return source.get(TopologyYaml.QUERY).value().orElse(Answer.of(Map.of()));
    }

    public SchedulerFacts with(Accounting other) {
        return new SchedulerFacts(Answer.of(other), priorities, licences, topology, namedTopologies, workLeft);
    }

    public SchedulerFacts withTopology(Answer<Topology> other) {
        return new SchedulerFacts(accounting, priorities, licences, other, namedTopologies, workLeft);
    }

    public SchedulerFacts withWorkLeft(Function<Node, Optional<Duration>> work) {
        return new SchedulerFacts(accounting, priorities, licences, topology, namedTopologies, work);
    }

    public boolean hasYaml() {
        return namedTopologies.value().filter(Map::isEmpty).isEmpty();
    }

    /** The cluster's default. */
    public static Answer<Topology> topology(Query.Source source) {
        return yaml(source)
                .flatMap(named -> named.containsKey("") ? Answer.of(named.get("")) : source.get(Topology.QUERY));
    }

    public Answer<Topology> topologyOf(Partition partition) {
        String name = partition.setting("Topology");
        return name.matches("|default")
                ? topology
                : namedTopologies
                        .value()
                        .map(named -> named.get(name))
                        .map(Answer::of)
                        .orElse(Answer.unknown("The topology " + Words.quoted(name) + " was not read."));
    }
}
