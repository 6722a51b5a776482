package gresdeck.app.ui.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.DoctorViewModel;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.state.WithoutDisplay;
import gresdeck.model.accounting.LimitTree;
import gresdeck.model.place.WaitCause;
import gresdeck.model.query.Filter;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class JobsViewModelTest extends WithoutDisplay {
    @Test
    void theQueueIsNarrowedByCauseAndByTheFilter() {
        ViewState state = newState();
        CardReadings readings = new CardReadings(connection, background, services.clock(), Runnable::run);
        JobsViewModel model = new JobsViewModel(
                connection, state, readings, new DoctorViewModel(connection, services.clock(), readings.revision));
        state.page.set(PageId.QUEUE);
        settle();

        model.cause.set(Optional.of(WaitCause.Kind.LIMIT));
        assertThat(model.queue())
                .singleElement()
                .satisfies(job ->
                        assertThat(model.causeOf(job).orElseThrow().text()).contains("account biology"));

        state.filterText.set("user:farah");
        assertThat(model.queue()).isEmpty();
        assertThat(model.causes()).containsOnlyKeys(WaitCause.Kind.BY_DESIGN);
    }

    @Test
    void aUserKeepsTheAccountsAboveInTheTreeOfLimits() {
        LimitsViewModel model = new LimitsViewModel(connection);
        model.report.setWanted(true);
        settle();

        assertThat(model.lines(Filter.parse("user:dana"), connection.cluster().orElseThrow()))
                .extracting(LimitTree.Line::name)
                .startsWith("root", "research", "biology", "dana")
                .doesNotContain("vision");
    }

    @Test
    void aUserIsShownOnlyTheirOwnShareOfAQos() {
        LimitsViewModel model = new LimitsViewModel(connection);
        model.report.setWanted(true);
        settle();

        assertThat(model.lines(Filter.parse("user:dana"), connection.cluster().orElseThrow()))
                .filteredOn(line -> line.name().equals("QOS normal"))
                .extracting(LimitTree.Line::limitText, LimitTree.Line::isFirst)
                .containsExactly(tuple("MaxTRESPerUser, for dana", true), tuple("MaxTRESPerUser, for dana", false));
    }
}
