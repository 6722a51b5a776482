package gresdeck.app.console;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.LimitRow;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.fact.Answer;
import java.util.List;

/** The limits of a cluster with their use, or why they are not known. */
public record LimitsReport(List<LimitRow> rows, String problem) {
    public static LimitsReport of(Session session, Cluster cluster) {
        Answer<Accounting> accounting = session.reader().accounting();
        if (accounting.value().isEmpty()) {
            return new LimitsReport(List.of(), accounting.whyUnknown());
        }
        if (!cluster.context().jobsRead()) {
            return new LimitsReport(List.of(), "The jobs are not known, and so neither is what they use.");
        }
        return new LimitsReport(
                LimitRow.of(accounting.value().get(), cluster),
                cluster.config().enforcesLimits()
                        ? ""
                        : "Slurm does not enforce these limits: see AccountingStorageEnforce.");
    }
}
