package gresdeck.model.doctor;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.check.Finding;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.health.Faults;
import gresdeck.model.health.Verification;
import java.util.Comparator;
import java.util.List;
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
        RepeatOffenders.check(context);
        InvalidNodes.check(context);
        ProhibitedCards.check(context);
        MpsSharing.check(context);
        MixedVendors.check(context);
        TypedRequests.check(context);
        StuckJobs.check(context);
        NvlinkDomains.check(context);
        ConfigFaults.check(context);
        SettingsDrift.check(context);
        ForgottenDrains.check(context);
        return context.toReport();
    }

    /** Only the rules on the health of cards, for the nodes that were scanned. */
    public static Report examineHealth(Cluster cluster, DoctorInput.Cards cards) {
        RuleContext context =
                new RuleContext(new DoctorInput(cluster, DoctorInput.Config.missing(""), cards, Optional.empty()));
        CardHealth.check(context);
        RepeatOffenders.check(context);
        return context.toReport();
    }

    /** For what was read from saved files. */
    public static List<Diagnosis> examineSaved(NodeScan scan) {
        return CardHealth.diagnoses(scan, Optional.empty(), Faults.of(scan), List.of());
    }

    /** For a saved result of dcgmi diag. Empty unless the test failed or warned. */
    public static Optional<Diagnosis> examineSaved(Verification.Check test) {
        boolean failed = test.result() == Verification.Result.FAILED;
        return Optional.of(Diagnosis.of(
                        failed ? Rule.UNHEALTHY_GPU : Rule.GPU_WARNING,
                        failed ? Finding.Severity.ERROR : Finding.Severity.WARNING,
                        List.of(),
                        test.sentence(),
                        "Fix the cause, and run the test again."))
                .filter(found -> failed
                        || (test.result() == Verification.Result.PASSED
                                && !test.detail().isEmpty()));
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
