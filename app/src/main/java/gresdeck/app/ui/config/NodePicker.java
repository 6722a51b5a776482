package gresdeck.app.ui.config;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import javafx.beans.InvalidationListener;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ListView;
import javafx.scene.control.SelectionMode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The nodes that pass the filter, with a row for each group of like nodes or for each node. Its selection is the window's. */
final class NodePicker extends VBox {
    private final ViewState state;
    private final Function<Node, String> mark;
    private final ListView<List<Node>> list = Widgets.styled(new ListView<>(), "node-list", Tweaks.EDGE_TO_EDGE);
    private final CheckBox singly = Widgets.checkBox("A row for each node", false);
    private boolean filling;

    /** The mark is a word to show beside a node's name; it may be empty. */
    NodePicker(ViewState state, Function<Node, String> mark) {
        this.state = state;
        this.mark = mark;
        getStyleClass().add("pane-column");
        setMinWidth(200);
        setMaxWidth(200);
        list.setId("node-picker");
        list.setAccessibleText("Nodes");
        list.getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        list.setPlaceholder(Widgets.label("No node matches.", "muted"));
        list.setCellFactory(Widgets.cells(this::item));
        list.getSelectionModel().getSelectedItems().addListener((InvalidationListener) changed -> {
            if (!filling) {
                filling = true;
                state.select(list.getSelectionModel().getSelectedItems().stream()
                        .flatMap(List::stream)
                        .map(Node::name)
                        .toList());
                filling = false;
            }
        });
        getChildren().addAll(Widgets.tall(list), Widgets.paneFoot(singly));
        follow(this::fill, singly.selectedProperty(), state.clusterProperty(), state.filter, sceneProperty());
        state.selection.addListener((property, before, after) -> markSelected());
        Listeners.onChange(
                () -> list.scrollTo(Math.max(0, list.getSelectionModel().getSelectedIndex() - 3)), sceneProperty());
    }

    private VBox item(List<Node> nodes) {
        String word = mark.apply(nodes.get(0));
        HBox head = Widgets.row(
                6,
                Widgets.label(Words.printable(NodeTexts.hostlist(nodes)), "strong"),
                Widgets.spacer(),
                Widgets.fixed(word, word.equals("edited") ? "accent-text" : "warning-text", "fine"));
        return Widgets.styled(
                new VBox(
                        head,
                        Widgets.label(
                                (nodes.size() > 1 ? nodes.size() + " nodes · " : "")
                                        + Words.printable(nodes.get(0).gpuSummary()),
                                "muted",
                                "fine")),
                "middle");
    }

    void focus() {
        list.requestFocus();
    }

    void refresh() {
        fill();
        list.refresh();
    }

    private void fill() {
        if (getScene() != null) {
            filling = true;
            list.getItems()
                    .setAll(state.filteredNodes().stream()
                            .collect(groupingBy(
                                    node -> singly.isSelected()
                                            ? List.of(node.name())
                                            : List.of(
                                                    node.gpuSummary(),
                                                    node.features(),
                                                    node.partitions(),
                                                    mark.apply(node)),
                                    LinkedHashMap::new,
                                    toList()))
                            .values());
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
                .filter(row -> list.getItems().get(row).stream().allMatch(node -> names.contains(node.name())))
                .toArray();
        if (rows.length > 0) {
            list.getSelectionModel().selectIndices(rows[0], rows);
        }
        filling = false;
    }
}
