package gresdeck.app.ui.config;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.edit.MoveNodes;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.ComboBox;

/** Asks whether nodes join a partition, move there, or leave it. */
public final class MoveNodesForm extends FieldForm {
    private final List<String> nodes;
    private final ComboBox<String> partition = new ComboBox<>();
    private final ObjectProperty<MoveNodes.Mode> mode = new SimpleObjectProperty<>(MoveNodes.Mode.ADD);

    private MoveNodesForm(List<String> nodes, List<String> partitions, String first) {
        this.nodes = nodes;
        partition.setId("move-partition");
        partition.setAccessibleText("Partition");
        partition.getItems().setAll(partitions);
        partition.setValue(first.isEmpty() ? null : first);
        partition.setPromptText("Partition");
        body.add(Widgets.row(
                12, Widgets.segments(List.of(MoveNodes.Mode.values()), MoveNodesForm::title, mode), partition));
        watch(mode, partition.valueProperty());
    }

    private static String title(MoveNodes.Mode mode) {
        return switch (mode) {
            case ADD -> "Add to";
            case MOVE -> "Move to";
            case REMOVE -> "Take out of";
        };
    }

    /** The partition may be empty. */
    public static void open(UiServices ui, List<String> nodes, String partition) {
        List<String> all = ui.connection().cluster().stream()
                .flatMap(cluster -> Stream.concat(
                        cluster.context().partitions().stream().map(Partition::name),
                        cluster.nodes().stream().flatMap(node -> node.partitions().stream())))
                .distinct()
                .toList();
        ReviewDialog.open(
                ui, "Partitions of " + Hostlist.fold(nodes), "Apply", new MoveNodesForm(nodes, all, partition));
    }

    @Override
    public ChangeRequest request() {
        if (partition.getValue() == null) {
            throw new BadInputException(
                    "Choose the partition. A move also takes the nodes out of their other partitions.");
        }
        return ConfigRequest.of(List.of(new MoveNodes(nodes, partition.getValue(), mode.get())));
    }
}
