package gresdeck.model.plan;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.change.nodestate.NodeStateChange;
import gresdeck.model.cluster.Cluster;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class IrreversibleStepTest {
    private static final String LOSS = "Job 7 loses 40 GPU-hours of work.";

    private record Kill() implements Step {
        @Override
        public String summary() {
            return "Cancel job 7";
        }

        @Override
        public Risk risk() {
            return Risk.irreversible(LOSS);
        }

        @Override
        public List<Operation> operations(Operations cluster) {
            return List.of();
        }

        @Override
        public ReadBack readBack() {
            return ReadBack.EXIT_STATUS;
        }

        @Override
        public Recheck recheck(LastCheck now) {
            return Recheck.of(this);
        }
    }

    private static JournalEntry entry(JournalEntry.Status status, JournalEntry.Progress progress) {
        return new JournalEntry(
                "1",
                "c",
                null,
                "me",
                "t",
                new NodeStateChange(),
                null,
                Instant.EPOCH,
                status,
                List.of(new JournalEntry.Line("s", new Kill(), List.of(), progress, "")),
                null,
                null,
                null);
    }

    @Test
    void thePlanSaysWhatIsLost() {
        PlanBuilder plan = new PlanBuilder("t");
        plan.stage("s", List.of(new Kill()));
        assertThat(plan.build().losses()).containsExactly(LOSS);
    }

    @Test
    void aBareUndoStopsAtItAndIsBlocked() {
        JournalEntry done = entry(JournalEntry.Status.DONE, JournalEntry.Progress.DONE);
        assertThat(new JournalView(List.of(done), List.of()).lastUndoable()).contains(done);
        Plan undo = Replay.undo(done).plan(new ClusterOnlyFacts(Cluster.unknown()));
        assertThat(undo.isBlocked()).isTrue();
        assertThat(undo.warnings())
                .singleElement()
                .extracting(Concern::message)
                .asString()
                .contains(LOSS);
    }

    @Test
    void oneThatNeverRanLosesNothing() {
        Plan undo = Replay.undo(entry(JournalEntry.Status.CANCELLED, JournalEntry.Progress.NOT_RUN))
                .plan(new ClusterOnlyFacts(Cluster.unknown()));
        assertThat(undo.blockers()).isEmpty();
        assertThat(undo.warnings()).isEmpty();
    }
}
