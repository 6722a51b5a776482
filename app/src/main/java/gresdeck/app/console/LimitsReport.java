package gresdeck.app.console;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.fact.Answer;
import java.util.List;
import java.util.function.BiFunction;

/** The limits of a cluster with their use, or why they are not known. */
public record LimitsReport<T>(List<T> rows, String problem) {
    public static <T> LimitsReport<T> of(
            Session session, Cluster cluster, BiFunction<Accounting, Cluster, List<T>> rows) {
        Answer<Accounting> accounting = session.reader().accounting();
        if (accounting.value().isEmpty()) {
            return new LimitsReport<>(List.of(), accounting.whyUnknown());
        }
        if (!cluster.context().jobsRead()) {
            return new LimitsReport<>(List.of(), "The jobs are not known, and so neither is what they use.");
        }
        return new LimitsReport<>(
                rows.apply(accounting.value().get(), cluster),
                cluster.config().enforcesLimits()
                        ? ""
                        : "Slurm does not enforce these limits: see AccountingStorageEnforce.");
    }
}
