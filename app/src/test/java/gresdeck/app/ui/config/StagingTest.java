package gresdeck.app.ui.config;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.state.WithoutDisplay;
import gresdeck.model.access.Profile;
import gresdeck.model.config.edit.ConfigEdit;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StagingTest extends WithoutDisplay {
    private static final ConfigEdit NVME = new ConfigEdit.Features(List.of("a07"), List.of("nvme"), List.of());
    private Staging staging;

    @BeforeEach
    void stageAnEdit() {
        staging = new Staging(connection);
        staging.setVisible(true);
        settle();
        stage(NVME);
    }

    private void stage(ConfigEdit edit) {
        staging.stage(() -> List.of(edit), () -> {});
        settle();
    }

    @Test
    void anEditThatDoesNotFitIsRefusedAndTheOthersStay() {
        stage(new ConfigEdit.Rename(List.of("a07"), "k80", "x"));
        assertThat(staging.refusal.get()).contains("k80");
        assertThat(staging.edits()).containsExactly(NVME);
        assertThat(staging.state.get().orElseThrow().marks()).containsEntry("a07", "edited");
    }

    @Test
    void editsOutliveAReconnectionAndGoWhenRemoved() throws InterruptedException {
        open(Profile.DEMO);
        assertThat(staging.draft.get().orElseThrow().edits()).containsExactly(NVME);
        staging.remove(0);
        settle();
        assertThat(staging.draft.get()).isEmpty();
        assertThat(staging.clustersWithEdits()).isEmpty();
    }
}
