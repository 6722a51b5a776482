package gresdeck.app.ui.state;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.notice.Briefing;
import java.util.Map;
import javafx.beans.property.SimpleObjectProperty;
import org.junit.jupiter.api.Test;

class BriefingViewModelTest extends WithoutDisplay {
    @Test
    void itFollowsAChangeAndIsNeverClearWithoutReadings() {
        CardReadings readings = new CardReadings(connection, background, services.clock(), Runnable::run);
        BriefingViewModel model = new BriefingViewModel(
                connection,
                new DoctorViewModel(connection, services.clock(), readings.revision),
                new Preferences(Map.of()),
                new SimpleObjectProperty<>(services.clock().instant()));

        change(drain("loose cable"));

        Briefing briefing = model.briefing.get().orElseThrow();
        assertThat(briefing.sections()).extracting(Briefing.Section::topic).containsExactly(Briefing.Topic.values());
        assertThat(briefing.sections().get(4).items())
                .anyMatch(item -> item.detail().contains("Drain a07"));
        assertThat(briefing.sections().get(0).figure()).isNotEqualTo("nothing");
    }
}
