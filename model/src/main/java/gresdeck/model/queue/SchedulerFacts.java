package gresdeck.model.queue;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.cluster.Partition;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the scheduler goes by, beside nodes and jobs. It is read less often than they are. */
public record SchedulerFacts(
        Answer<Accounting> accounting,
        Answer<List<JobPriority>> priorities,
        Answer<List<Licence>> licences,
        Answer<Topology> topology,
        Map<String, Topology> namedTopologies) {
    private static final String NOT_READ = "It was not read.";

    public static final SchedulerFacts UNREAD = new SchedulerFacts(
            Answer.unknown(NOT_READ),
            Answer.unknown(NOT_READ),
            Answer.unknown(NOT_READ),
            Answer.unknown(NOT_READ),
            Map.of());

    public static SchedulerFacts read(Query.Source source) {
        return new SchedulerFacts(
                Accounting.read(source),
                source.get(JobPriority.QUERY),
                source.get(Licence.QUERY),
                topology(source),
                source.get(TopologyYaml.QUERY).value().orElse(Map.of()));
    }

    /** The cluster's default. */
    public static Answer<Topology> topology(Query.Source source) {
        return source.get(TopologyYaml.QUERY)
                .value()
                .map(named -> named.get(""))
                .map(Answer::of)
                .orElseGet(() -> source.get(Topology.QUERY));
    }

    public Answer<Topology> topologyOf(Partition partition) {
        String name = partition.setting("Topology");
        return name.matches("|default")
                ? topology
                : Optional.ofNullable(namedTopologies.get(name))
                        .map(Answer::of)
                        .orElse(Answer.unknown("The topology " + Words.quoted(name) + " was not read."));
    }
}
