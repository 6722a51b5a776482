package gresdeck.app.ui.journal;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.state.WithoutDisplay;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Replay;
import java.util.List;
import org.junit.jupiter.api.Test;

class JournalViewModelTest extends WithoutDisplay {
    @Test
    void aNewEntryTakesTheSelectionAndAnUndoneOneOffersNothing() {
        JournalViewModel model = new JournalViewModel(connection);
        JournalEntry first = change(drain("one"));
        JournalEntry second = change(drain("two"));
        model.select(first);
        assertThat(model.selected()).contains(first);
        assertThat(List.of(model.canUndo(second), model.canFinish(second), model.tone(second)))
                .isEqualTo(List.of(true, false, "good"));
        JournalEntry undo = change(Replay.undo(second));
        assertThat(model.selected()).contains(undo);
        assertThat(List.of(model.canUndo(second), model.tone(second))).isEqualTo(List.of(false, "note"));
    }
}
