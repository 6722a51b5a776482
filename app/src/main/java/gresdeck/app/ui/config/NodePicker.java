package gresdeck.app.ui.config;

import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import javafx.beans.InvalidationListener;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.SelectionMode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** A list of the nodes that pass the filter. Its selection is the window's. */
final class NodePicker extends VBox {
    private final ViewState state;
    private final ListView<Node> list = Widgets.styled(new ListView<>(), "node-list", Tweaks.EDGE_TO_EDGE);
    private boolean filling;

    /** The mark is a word to show beside a node's name; it may be empty. */
    NodePicker(ViewState state, Function<Node, String> mark) {
        this.state = state;
        getStyleClass().add("pane-column");
        setMinWidth(190);
        setMaxWidth(190);
        list.setId("node-picker");
        list.setAccessibleText("Nodes");
        list.getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        list.setPlaceholder(Widgets.label("No node matches.", "muted"));
        list.setCellFactory(Widgets.cells(node -> item(node, mark.apply(node))));
        list.getSelectionModel().getSelectedItems().addListener((InvalidationListener) changed -> {
            if (!filling) {
                filling = true;
                state.select(NodeTexts.names(list.getSelectionModel().getSelectedItems()));
                filling = false;
            }
        });
        getChildren().add(Widgets.tall(list));
        follow(this::fill, state.clusterProperty(), state.filter, sceneProperty());
        state.selection.addListener((property, before, after) -> markSelected());
        Listeners.onChange(
                () -> list.scrollTo(Math.max(0, list.getSelectionModel().getSelectedIndex() - 3)), sceneProperty());
    }

    private static VBox item(Node node, String mark) {
        Label name = Widgets.label(Words.printable(node.name()), "strong");
        HBox head = Widgets.row(
                6,
                name,
                Widgets.spacer(),
                Widgets.fixed(mark, mark.equals("edited") ? "accent-text" : "warning-text", "fine"));
        return Widgets.styled(
                new VBox(head, Widgets.label(Words.printable(node.gpuSummary()), "muted", "fine")), "middle");
    }

    void focus() {
        list.requestFocus();
    }

    void refresh() {
        list.refresh();
    }

    private void fill() {
        if (getScene() != null) {
            filling = true;
            list.getItems().setAll(state.filteredNodes());
            filling = false;
            markSelected();
        }
    }

    private void markSelected() {
        if (filling || getScene() == null) {
            return;
        }
        Set<String> names = state.selectedNames();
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
