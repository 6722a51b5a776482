package gresdeck.model.doctor;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Runs every rule. */
public final class Doctor {
    static final Comparator<Diagnosis> WORST_FIRST = Comparator.comparing(
                    (Diagnosis found) -> found.finding().severity())
            .thenComparing(found -> !found.subject().isEmpty())
            .thenComparingInt(found -> -found.cost());

    private Doctor() {}

    public static Report examine(Facts facts) {
        Exam exam = new Exam(facts);
        List<Consumer<Exam>> rules = List.of(
                StrandedGpus::check,
                WholeNodeJobs::check,
                Confinement::check,
                IndexMismatch::check,
                StrayProcesses::check,
                IdleAllocations::check,
                CardHealth::check,
                ProhibitedCards::check,
                MpsSharing::check,
                MixedVendors::check,
                TypedRequests::check,
                Leftovers::check);
        rules.forEach(rule -> rule.accept(exam));
        return exam.report();
    }

    /** The nodes on which these scans show a stray process, whether or not that finding is muted. */
    public static Set<String> nodesWithStrays(Cluster cluster, Map<String, NodeScan> scans) {
        if (scans.isEmpty()) {
            return Set.of();
        }
        Exam exam = new Exam(new Facts(
                cluster,
                Facts.Config.missing(""),
                new Facts.Cards(scans, new ReadingHistory(Map.of()), Optional.empty(), Facts.Cards.USUAL_IDLE),
                Optional.empty()));
        StrayProcesses.check(exam);
        return Set.copyOf(exam.report().byNode().keySet());
    }
}
