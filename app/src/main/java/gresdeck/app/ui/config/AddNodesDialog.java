package gresdeck.app.ui.config;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.NewHardware;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;

/** Asks for the new nodes. Their review opens on a click, so that no half-typed host name is contacted. */
final class AddNodesDialog {
    private final UiServices ui;
    private final TextField names = Widgets.field("add-nodes-names", "gpu[17-20]");
    private final TextField like = Widgets.field("add-nodes-like", "none: read the hardware");
    private final TextField partitions = Widgets.field("add-nodes-partitions", "such as gpu,debug");
    private final TextField leaf = Widgets.field("add-nodes-switch", "that of the like node");
    private final Label problem = Widgets.callout("", "bad");
    private final Button review = Widgets.button("add-nodes-review", "Review…", this::review);
    private final Sheet sheet;

    AddNodesDialog(UiServices ui, Cluster cluster, List<String> selected) {
        this.ui = ui;
        like.setText(selected.size() == 1 ? selected.get(0) : "");
        Widgets.complete(like, () -> Node.names(cluster.nodes()));
        Widgets.complete(
                partitions,
                () -> cluster.context().partitions().stream()
                        .map(Partition::name)
                        .toList());
        Widgets.show(problem, false);
        TextPane body = new TextPane(
                10,
                new HBox(
                        12,
                        Widgets.growing(Widgets.captioned("New nodes", names)),
                        Widgets.growing(Widgets.captioned("Like the node", like))),
                new HBox(
                        12,
                        Widgets.growing(Widgets.captioned("Partitions, beside the like node's", partitions)),
                        Widgets.growing(Widgets.captioned("Switch or block", leaf))));
        body.addText(
                "The nodes need slurmd, the cluster's key and SSH. Gresdeck writes them into every file and starts slurmd. They take jobs once they are verified.",
                "muted");
        body.add(problem);
        sheet = new Sheet("Add nodes", 620, body);
        sheet.setButtons("Cancel", review);
        sheet.focusFirst(names);
    }

    void show() {
        ui.dialogs().show(sheet);
    }

    private void review() {
        String hostlist = names.getText();
        String model = like.getText().strip();
        List<String> into = Words.items(partitions.getText().replace(' ', ','));
        String under = leaf.getText().strip();
        review.setDisable(true);
        ui.connection()
                .ifRead((session, cluster) -> ui.connection()
                        .tasks()
                        .run(
                                () -> session.changes()
                                        .look(
                                                cluster,
                                                facts -> NewHardware.edits(
                                                        facts,
                                                        Hostlist.expand(hostlist).stream()
                                                                .distinct()
                                                                .toList(),
                                                        model,
                                                        into,
                                                        under)),
                                edits -> {
                                    sheet.close();
                                    ConfigActions.review(ui, "Add", edits);
                                },
                                message -> {
                                    review.setDisable(false);
                                    problem.setText(message);
                                    Widgets.show(problem, true);
                                }));
    }
}
