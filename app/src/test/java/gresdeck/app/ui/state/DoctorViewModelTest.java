package gresdeck.app.ui.state;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.query.Filter;
import javafx.beans.property.SimpleObjectProperty;
import org.junit.jupiter.api.Test;

class DoctorViewModelTest extends WithoutDisplay {
    @Test
    void aFindingAboutJobsFollowsTheFilterAndOneAboutEveryNodeStays() {
        DoctorViewModel model = new DoctorViewModel(connection, services.clock(), new SimpleObjectProperty<>(0));
        model.examineNow(false);
        settle();
        assertThat(model.findings(Filter.parse("user:chen"), false))
                .extracting(Diagnosis::title)
                .contains("Jobs that can never start");
        assertThat(model.findings(Filter.parse("user:dana"), false))
                .extracting(Diagnosis::title)
                .contains("salloc shells get no GPU variables")
                .doesNotContain("Jobs that can never start");
    }

    @Test
    void aMutedFindingLeavesTheListAndItsNode() {
        DoctorViewModel model = new DoctorViewModel(connection, services.clock(), new SimpleObjectProperty<>(0));
        model.examineNow(false);
        settle();
        Diagnosis forgottenDrain = model.about("a05").get(0);
        model.mute(forgottenDrain, true);
        settle();
        assertThat(model.muted()).containsExactly(forgottenDrain);
        assertThat(model.about("a05")).doesNotContain(forgottenDrain);
        assertThat(model.findings(Filter.NONE, true))
                .hasSize(model.findings(Filter.NONE, false).size() + 1);
    }
}
