package gresdeck.app.ui.review;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.state.WithoutDisplay;
import gresdeck.model.change.job.JobAction;
import gresdeck.model.change.job.JobActionRequest;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.plan.ChangeRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReviewSummaryTest extends WithoutDisplay {
    private ReviewSummary of(ChangeRequest request) {
        return ReviewSummary.of(
                session.changes().review(request).plan(), connection.cluster().orElseThrow());
    }

    @Test
    void whatEndsAJobLooksSeriousAndSaysThatItCannotBeUndone() {
        ReviewSummary summary = of(new JobActionRequest(JobAction.CANCEL, "4801", ""));

        assertThat(List.of(summary.verdict(), summary.tone())).containsExactly("Ends 1 job, cannot be undone", "bad");
        assertThat(summary.figures()).contains(new ReviewSummary.Figure("Undo", "no", "bad-text"));
    }

    @Test
    void aDrainCountsItsNodesAndGpus() {
        assertThat(of(new DrainRequest(List.of("h01", "h02"), "fan", DrainRequest.ExistingReason.APPEND))
                        .figures())
                .startsWith(
                        new ReviewSummary.Figure("Nodes", "2", "label"),
                        new ReviewSummary.Figure("GPUs", "16", "label"));
    }
}
