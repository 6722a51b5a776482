package gresdeck.app.ui.review;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import gresdeck.app.ui.common.Widgets;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.Standing;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import javafx.scene.control.CheckBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Lists each node with its reason. Where the reasons differ none is ticked, so a known-bad node cannot return with the rest. */
final class ReturnForm implements ReviewDialog.Form {
    private static final int MOST_SINGLE_BOXES = 32;

    private final Map<CheckBox, List<String>> boxes = new LinkedHashMap<>();
    private final Function<List<String>, Wish> wishFor;
    private final VBox view = new VBox(8);

    ReturnForm(List<Node> nodes, Function<List<String>, Wish> wishFor) {
        this.wishFor = wishFor;
        Map<Standing, List<String>> byReason =
                nodes.stream().collect(groupingBy(Standing::of, LinkedHashMap::new, mapping(Node::name, toList())));
        view.getChildren()
                .add(Widgets.paragraph(
                        byReason.size() == 1
                                ? "Make sure that the cause has been dealt with."
                                : "These nodes are out for different reasons. Tick the ones that are fit to return.",
                        "muted"));
        byReason.forEach((standing, names) -> {
            for (List<String> group : names.size() > MOST_SINGLE_BOXES
                    ? List.of(names)
                    : names.stream().map(List::of).toList()) {
                boxes.put(
                        Widgets.checkBox(Hostlist.fold(group) + ": " + standing.describe(), byReason.size() == 1),
                        group);
            }
        });
        view.getChildren().addAll(boxes.keySet());
    }

    @Override
    public Wish wish() {
        List<String> ticked = boxes.entrySet().stream()
                .filter(box -> box.getKey().isSelected())
                .flatMap(box -> box.getValue().stream())
                .toList();
        if (ticked.isEmpty()) {
            throw new BadInputException("No node is ticked yet.");
        }
        return wishFor.apply(ticked);
    }

    @Override
    public Optional<Region> view() {
        return Optional.of(view);
    }

    @Override
    public void onEdit(Runnable action) {
        boxes.keySet().forEach(box -> box.selectedProperty().addListener((property, before, after) -> action.run()));
    }
}
