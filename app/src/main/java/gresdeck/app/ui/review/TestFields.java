package gresdeck.app.ui.review;

import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.health.ReturnTests;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;

/** Asks for dcgmi diag and a site's own check. */
public final class TestFields {
    public final ComboBox<String> level = new ComboBox<>();
    public final TextField script = Widgets.field("verify-script", "none, or /usr/sbin/nhc");
    public final HBox view;

    public TestFields(String when) {
        level.getItems()
                .setAll(
                        "Do not run it",
                        "Level 1, seconds",
                        "Level 2, minutes",
                        "Level 3, a quarter of an hour",
                        "Level 4, an hour or more");
        level.getSelectionModel().selectFirst();
        level.setMaxWidth(Double.MAX_VALUE);
        view = new HBox(
                12,
                Widgets.captioned("dcgmi diag" + when, level),
                Widgets.growing(Widgets.captioned("Your own check on the node", script)));
    }

    public ReturnTests tests(String target) {
        return new ReturnTests(
                level.getSelectionModel().getSelectedIndex(), script.getText().strip(), target);
    }
}
