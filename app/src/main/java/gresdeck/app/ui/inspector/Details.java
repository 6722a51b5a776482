package gresdeck.app.ui.inspector;

import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Set;
import javafx.scene.control.Hyperlink;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** What the inspector's pages have in common. */
abstract class Details {
    final Workspace workspace;
    final Cluster cluster;
    private final VBox body;

    Details(Workspace workspace, Cluster cluster, VBox body) {
        this.workspace = workspace;
        this.cluster = cluster;
        this.body = body;
    }

    void add(Region part) {
        body.getChildren().add(part);
    }

    void heading(String name, String badge, String tone) {
        HBox row = Widgets.row(10, Widgets.paragraph(Words.shortened(Words.printable(name), 120), "title"));
        if (!badge.isEmpty()) {
            row.getChildren().add(Widgets.fixed(badge, "badge", tone));
        }
        add(row);
    }

    void section(String title) {
        add(Widgets.label(title, "strong", "section"));
    }

    /** Left out when the value is empty. */
    void fact(String name, String value) {
        if (!value.isEmpty()) {
            add(Widgets.fact(name, value));
        }
    }

    void time(String name, @Nullable Instant time) {
        fact(name, time == null ? "" : Times.clock(time, workspace.now.get()));
    }

    /** Lights the job's GPUs while hovered, and opens it in Jobs when clicked. */
    Hyperlink jobLink(Job job, String text) {
        Hyperlink link = Widgets.link(text, () -> {
            workspace.litJobs.set(Set.of());
            workspace.selection.set(Selection.ofJob(job));
            workspace.actions.run("screen-jobs");
        });
        link.hoverProperty()
                .addListener((property, before, over) -> workspace.litJobs.set(over ? Set.of(job.id()) : Set.of()));
        return link;
    }
}
