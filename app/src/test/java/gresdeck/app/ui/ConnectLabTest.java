package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.model.access.Profile;
import java.util.concurrent.TimeoutException;
import javafx.scene.control.ComboBox;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class ConnectLabTest extends WindowTestBase {
    @Test
    void aLoginWithoutRightsIsSaidToOnlyReadUntilTheSettingsChange() throws TimeoutException {
        Lab lab = Lab.shared("22.05");
        open(Profile.DEMO);
        robot.push(KeyCode.CONTROL, KeyCode.N);
        type("#profile-ssh-config", lab.sshConfig().toString());
        robot.interact(() -> robot.lookup("#profile-host")
                .<ComboBox<String>>query()
                .getEditor()
                .setText("alice@head"));
        robot.clickOn("Test");
        await(() -> text(".root").contains("Check the right to make changes"));
        assertThat(read(() -> text(".root")))
                .contains("!\nCheck the right to make changes\nCan only read. alice may not change nodes");

        robot.clickOn("Use sudo where root is needed");
        await(() -> !text(".root").contains("Check the right to make changes"));
    }
}
