package gresdeck.model.doctor;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs every rule. */
public final class Doctor {
    static final Comparator<Diagnosis> WORST_FIRST = Comparator.comparing(
                    (Diagnosis found) -> found.finding().severity())
            .thenComparing(found -> !found.subject().isEmpty())
            .thenComparingInt(found -> -found.cost());

    private Doctor() {}

    public static Report examine(DoctorInput input) {
        RuleContext context = new RuleContext(input);
        StrandedGpus.check(context);
        WholeNodeJobs.check(context);
        Confinement.check(context);
        IndexMismatch.check(context);
        StrayProcesses.check(context);
        IdleAllocations.check(context);
        CardHealth.check(context);
        InvalidNodes.check(context);
        ProhibitedCards.check(context);
        MpsSharing.check(context);
        MixedVendors.check(context);
        TypedRequests.check(context);
        ConfigFaults.check(context);
        SettingsDrift.check(context);
        ForgottenDrains.check(context);
        return context.toReport();
    }

    /** The nodes on which these scans show a stray process, whether or not that finding is muted. */
    public static Set<String> nodesWithStrays(Cluster cluster, Map<String, NodeScan> scans) {
        if (scans.isEmpty()) {
            return Set.of();
        }
        DoctorInput.Cards cards = new DoctorInput.Cards(
                scans, new ReadingHistory(Map.of()), Optional.empty(), DoctorInput.Cards.USUAL_IDLE);
        RuleContext context =
                new RuleContext(new DoctorInput(cluster, DoctorInput.Config.missing(""), cards, Optional.empty()));
        StrayProcesses.check(context);
        return Set.copyOf(context.toReport().byNode().keySet());
    }
}
