package gresdeck.model.doctor;

import java.util.Comparator;
import java.util.List;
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
                MpsSharing::check,
                MixedVendors::check,
                TypedRequests::check,
                Leftovers::check);
        rules.forEach(rule -> rule.accept(exam));
        return exam.report();
    }
}
