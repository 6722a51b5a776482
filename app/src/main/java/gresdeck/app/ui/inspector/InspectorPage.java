package gresdeck.app.ui.inspector;

import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.SchedulingNotes;
import gresdeck.model.text.Times;
import java.time.Instant;
import java.util.List;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import org.jspecify.annotations.Nullable;

/** The base of the inspector's pages. Each adds its parts to the inspector's body. */
abstract class InspectorPage {
    final ViewState state;
    final TextPane body;

    InspectorPage(ViewState state, TextPane body) {
        this.state = state;
        this.body = body;
    }

    /** A page is shown only while there is a reading. */
    Cluster cluster() {
        return state.cluster().orElseThrow();
    }

    void heading(String name, String badge, String tone) {
        HBox row = Widgets.row(10, Widgets.paragraph(Widgets.clip(name, 120), "title"));
        if (!badge.isEmpty()) {
            row.getChildren().add(Widgets.fixed(badge, "badge", tone));
        }
        body.add(row);
    }

    void section(String title) {
        body.add(Widgets.label(title, "strong", "section"));
    }

    /** A name on the left and its value on the right. Left out if the value is empty. */
    void fact(String name, String value) {
        if (!value.isEmpty()) {
            Label text = Widgets.growing(Widgets.paragraph(Widgets.clip(value, 300), "fact-value"));
            body.add(new HBox(12, Widgets.fixed(name, "muted"), text));
        }
    }

    void time(String name, @Nullable Instant time) {
        fact(name, time == null ? "" : Times.clock(time, state.now.get()));
    }

    /** Names up to four things that will affect the nodes. */
    void outlook(List<Node> nodes) {
        SchedulingNotes.of(cluster(), nodes).stream()
                .limit(4)
                .forEach(sentence -> body.addText(sentence, "muted", "fine"));
        SchedulingNotes.plans(cluster(), nodes).forEach(sentence -> body.addText(sentence, "muted", "fine"));
    }
}
