package gresdeck.app.ui.common;

import atlantafx.base.theme.Tweaks;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import javafx.beans.InvalidationListener;
import javafx.scene.control.ListView;
import javafx.scene.control.SelectionMode;
import javafx.scene.layout.VBox;

/** The nodes that the filter shows, as a list that shares the window's selection. */
public final class NodePicker extends VBox {
    private final Workspace workspace;
    private final ListView<Node> list = Widgets.styled(new ListView<>(), "node-list", Tweaks.EDGE_TO_EDGE);
    private boolean filling;

    /** The mark is a word to show beside a node's name; it may be empty. */
    public NodePicker(Workspace workspace, Function<Node, String> mark) {
        this.workspace = workspace;
        getStyleClass().add("pane-column");
        setMinWidth(190);
        setMaxWidth(190);
        list.setId("node-picker");
        list.setAccessibleText("Nodes");
        list.getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        list.setPlaceholder(Widgets.label("No node matches.", "muted"));
        list.setCellFactory(Widgets.cells(node -> Widgets.styled(
                new VBox(
                        Widgets.row(
                                6,
                                Widgets.label(Words.printable(node.name()), "strong"),
                                Widgets.spacer(),
                                Widgets.fixed(mark.apply(node), "warning-text", "fine")),
                        Widgets.label(Words.printable(node.gpuSummary()), "muted", "fine")),
                "middle")));
        list.getSelectionModel().getSelectedItems().addListener((InvalidationListener) changed -> {
            if (!filling) {
                filling = true;
                workspace.selection.set(Selection.of(list.getSelectionModel().getSelectedItems().stream()
                        .map(Node::name)
                        .toList()));
                filling = false;
            }
        });
        getChildren().add(Widgets.tall(list));
        Workspace.follow(this::fill, workspace.link.cluster(), workspace.filter, sceneProperty());
        workspace.selection.addListener((property, before, after) -> markSelected());
        sceneProperty()
                .addListener((property, before, after) ->
                        list.scrollTo(Math.max(0, list.getSelectionModel().getSelectedIndex() - 3)));
    }

    public void focus() {
        list.requestFocus();
    }

    public void refresh() {
        list.refresh();
    }

    private void fill() {
        if (getScene() != null) {
            filling = true;
            list.getItems().setAll(workspace.filteredNodes());
            filling = false;
            markSelected();
        }
    }

    private void markSelected() {
        if (filling || getScene() == null) {
            return;
        }
        Set<String> names = workspace.selection.get().nodes();
        filling = true;
        list.getSelectionModel().clearSelection();
        int[] rows = IntStream.range(0, list.getItems().size())
                .filter(row -> names.contains(list.getItems().get(row).name()))
                .toArray();
        if (rows.length > 0) {
            list.getSelectionModel().selectIndices(rows[0], rows);
        }
        filling = false;
    }
}
