package gresdeck.model.queue;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import java.util.List;

/** What the scheduler goes by, beside nodes and jobs. It is read less often than they are. */
public record SchedulerFacts(
        Answer<Accounting> accounting,
        Answer<List<JobPriority>> priorities,
        Answer<List<Licence>> licences,
        Answer<Topology> topology) {
    private static final String NOT_READ = "It was not read.";

    public static final SchedulerFacts UNREAD = new SchedulerFacts(
            Answer.unknown(NOT_READ), Answer.unknown(NOT_READ), Answer.unknown(NOT_READ), Answer.unknown(NOT_READ));

    public static SchedulerFacts read(Query.Source source) {
        return new SchedulerFacts(
                Accounting.read(source),
                source.get(JobPriority.QUERY),
                source.get(Licence.QUERY),
                source.get(Topology.QUERY));
    }

    public SchedulerFacts with(Topology fromFile) {
        return new SchedulerFacts(accounting, priorities, licences, Answer.of(fromFile));
    }
}
