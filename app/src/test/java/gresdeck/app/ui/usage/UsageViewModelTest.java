package gresdeck.app.ui.usage;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.state.WithoutDisplay;
import gresdeck.model.usage.Ledger;
import org.junit.jupiter.api.Test;

class UsageViewModelTest extends WithoutDisplay {
    @Test
    void itReadsOnlyWhileShownAndFollowsTheFilter() {
        ViewState state = newState();
        UsageViewModel model = new UsageViewModel(connection, state);
        settle();
        assertThat(model.usage.get()).isEmpty();

        state.page.set(PageId.USAGE);
        settle();
        assertThat(model.usage.get().orElseThrow().ledger(Ledger.By.USER).rows())
                .hasSizeGreaterThan(3);

        state.filterText.set("account:biology");
        assertThat(model.usage.get()).isEmpty();
        settle();
        assertThat(model.usage.get().orElseThrow().ledger(Ledger.By.USER).rows())
                .extracting(Ledger.Row::key)
                .containsExactly("dana");
    }
}
