package gresdeck.app.ui.review;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.state.WithoutDisplay;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Remedy;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReviewViewModelTest extends WithoutDisplay {
    private Supplier<ChangeRequest> answers;
    private boolean accepted;
    private ReviewViewModel model;

    @BeforeEach
    void openTheDialog() {
        model = new ReviewViewModel(connection, session, background, new ReviewDialog.Form() {
            @Override
            public ChangeRequest request() {
                return answers.get();
            }

            @Override
            public void accepted() {
                accepted = true;
            }
        });
    }

    private void answer(Supplier<ChangeRequest> request) {
        answers = request;
        model.replan();
        settle();
    }

    @Test
    void anIncompleteFormCannotRun() {
        answer(() -> drain(" "));
        assertThat(model.state.get()).isEqualTo(new ReviewViewModel.Message("A drain needs a reason.", false));
        assertThat(model.canRun()).isFalse();
    }

    @Test
    void anEditWithdrawsThePlanUntilTheNextOneIsReady() {
        answer(() -> drain("first"));
        answers = () -> drain("second");
        model.replan();
        model.run();
        settle();
        assertThat(session.changes().history().entries()).isEmpty();
        model.run();
        settle();
        assertThat(session.changes().history().entries())
                .singleElement()
                .extracting(JournalEntry::request)
                .isEqualTo(drain("second"));
        assertThat(accepted).isTrue();
        assertThat(model.state.get()).isInstanceOf(ReviewViewModel.Ended.class);
    }

    @Test
    void aPlanThatHasGoneOutOfDateIsShownAnewAndNotRun() {
        answer(() -> drain("mine"));
        change(drain("theirs"));
        model.run();
        settle();
        assertThat(model.notice.get()).contains("nothing was run");
        assertThat(model.state.get()).asString().contains("theirs; mine");
        assertThat(accepted).isFalse();
    }

    @Test
    void onlyRemediesThatUnblockThePlanAreOffered() {
        answer(() -> ConfigRequest.of(List.of(new ConfigEdit.Rename(List.of("h01"), "h100", "h100x"))));
        assertThat(model.canRun()).isFalse();
        assertThat(Stream.of(Remedy.values()).filter(model::offers)).containsExactly(Remedy.DRAIN_AND_WAIT);
        model.choose(Remedy.DRAIN_AND_WAIT);
        settle();
        assertThat(model.canRun()).isTrue();
        assertThat(model.scope()).endsWith("reconfigures the cluster");
    }

    @Test
    void stoppingBeforeTheFirstStepChangesNothing() {
        answer(() -> drain("x"));
        model.run();
        model.stop();
        settle();
        assertThat(session.changes().history().entries())
                .singleElement()
                .extracting(JournalEntry::status)
                .isEqualTo(JournalEntry.Status.CANCELLED);
        assertThat(session.reader().read().node("a07").orElseThrow().isOutOfService())
                .isFalse();
    }
}
