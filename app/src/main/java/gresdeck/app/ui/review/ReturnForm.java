package gresdeck.app.ui.review;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javafx.scene.control.CheckBox;

/** Lists each node with its reason. If the reasons differ none is ticked, so that a bad node is not returned by mistake. */
final class ReturnForm extends FieldForm {
    private static final int MAX_SINGLE_BOXES = 32;

    private final Map<CheckBox, List<String>> boxes = new LinkedHashMap<>();
    private final Function<List<String>, ChangeRequest> wishFor;

    ReturnForm(List<Node> nodes, Function<List<String>, ChangeRequest> wishFor) {
        this.wishFor = wishFor;
        Map<ServiceState, List<String>> byReason =
                nodes.stream().collect(groupingBy(ServiceState::of, LinkedHashMap::new, mapping(Node::name, toList())));
        body.setSpacing(8);
        body.addText(
                byReason.size() == 1
                        ? "Make sure that the cause has been dealt with."
                        : "These nodes are out for different reasons. Tick the ones that are fit to return.",
                "muted");
        byReason.forEach((state, names) -> {
            for (List<String> group : names.size() > MAX_SINGLE_BOXES
                    ? List.of(names)
                    : names.stream().map(List::of).toList()) {
                boxes.put(
                        Widgets.checkBox(Hostlist.fold(group) + ": " + state.describe(), byReason.size() == 1), group);
            }
        });
        boxes.keySet().forEach(box -> {
            body.add(box);
            watch(box.selectedProperty());
        });
    }

    @Override
    public ChangeRequest request() {
        List<String> ticked = boxes.entrySet().stream()
                .filter(box -> box.getKey().isSelected())
                .flatMap(box -> box.getValue().stream())
                .toList();
        if (ticked.isEmpty()) {
            throw new BadInputException("No node is ticked yet.");
        }
        return wishFor.apply(ticked);
    }
}
