package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.SavedNodes;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.tasks.Background;
import gresdeck.model.access.Profile;
import gresdeck.model.config.edit.ConfigEdit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SwitchingWindowTest extends WindowTestBase {
    private void switchTo(Profile profile) {
        robot.interact(() -> workspace.ui.connection().open(profile));
        await(() -> workspace.state.cluster().isPresent());
    }

    private void stageAFeatureOnTheDemo() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.selection.set(Selection.of(List.of("h03"))));
        robot.interact(() -> workspace.state.page.set(PageId.CONFIGURATION));
        type("#feature", "quiet");
        robot.clickOn("#add-feature");
        await(() -> workspace.staging.draft.get().isPresent());
        robot.interact(() -> workspace.state.page.set(PageId.MAP));
    }

    @Test
    void aSlowSnapshotDoesNotCloseAClusterThatWasOpenedAfterIt() throws TimeoutException {
        Profile snapshot = new SavedNodes(home).node("n1", "IDLE").profile();
        open(Profile.DEMO);
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        CompletableFuture<Thread> worker = new CompletableFuture<>();
        robot.interact(() -> workspace
                .ui
                .connection()
                .openIfReadable(
                        () -> {
                            release.join();
                            worker.complete(Thread.currentThread());
                            return workspace.services.open(snapshot);
                        },
                        () -> {},
                        workspace.ui.notices()::warn));
        switchTo(Profile.DEMO.named("later"));
        release.complete(true);
        // Once its thread has left the task, the snapshot's answer is in the JavaFX queue.
        Thread thread = worker.join();
        await(() -> Stream.of(thread.getStackTrace())
                .noneMatch(frame -> frame.getClassName().equals(Background.class.getName())));
        assertThat(read(() -> workspace.ui.connection().profile().name())).isEqualTo("later");
    }

    @Test
    void stagedEditsOutlastAnEditOfTheConnection() throws TimeoutException {
        stageAFeatureOnTheDemo();
        switchTo(Profile.DEMO.named("renamed").with(new Profile.Rights(true, false, true), Profile.Site.PLAIN));
        await(() -> workspace.staging.draft.get().isPresent());
        assertThat(read(() -> workspace.staging.draft.get().orElseThrow().edits()))
                .extracting(ConfigEdit::summary)
                .containsExactly("Add the feature quiet on h03");
    }

    @Test
    void anotherClusterDoesNotGetTheEditsButQuittingThereWarnsOfThem() throws TimeoutException {
        stageAFeatureOnTheDemo();
        switchTo(Profile.files(List.of(Checkout.testdata("slurm-24.11"))));
        robot.interact(() -> workspace.state.selection.set(Selection.of(List.of("gpu01"))));
        robot.interact(() -> workspace.state.page.set(PageId.CONFIGURATION));
        await(() -> text(".root").contains("gpu_ex_pro"));
        assertThat(read(workspace.staging.draft::get)).isEmpty();
        robot.interact(() -> workspace.ui.actions().run(ActionId.QUIT));
        assertThat(read(() -> text(".sheet"))).contains("The staged config edits for demo have not been applied");
    }
}
