package gresdeck.app.ui.gpus;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.mig.MigOffer;
import gresdeck.model.change.mig.MigRequest;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.MigProfile;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Region;

/** A picture of the card's memory slices, which the admin fills with the profiles that the card lists. */
final class MigForm extends FieldForm {
    private final Map<String, List<Integer>> gpus;
    private final List<String> chosen = new ArrayList<>();
    private final CheckBox off = Widgets.checkBox("Turn MIG off, and offer whole cards", false);
    private final GridPane picture = Widgets.styled(new GridPane(), "mig-picture");
    private final FlowPane palette = new FlowPane(6, 6);
    private List<MigProfile> offered = List.of();

    MigForm(UiServices ui, Map<String, List<Integer>> gpus) {
        this.gpus = gpus;
        Label caption = Widgets.paragraph("Asking the card for its profiles…", "caption");
        body.add(caption, picture, palette, off);
        watch(off.selectedProperty());
        picture.disableProperty().bind(off.selectedProperty());
        palette.disableProperty().bind(off.selectedProperty());
        Map.Entry<String, List<Integer>> first = gpus.entrySet().iterator().next();
        ui.connection()
                .ifRead((session, cluster) -> ui.background()
                        .run(
                                () -> session.changes()
                                        .look(
                                                cluster,
                                                facts -> MigOffer.first(facts, first.getKey(), first.getValue())),
                                offer -> {
                                    offered = offer.profiles();
                                    caption.setText("The memory slices of each " + Words.printable(offer.model())
                                            + ". Add instances below, and click one to remove it.");
                                    int slices = MigProfile.memorySlices(offered);
                                    for (int slice = 0; slice < slices; slice++) {
                                        ColumnConstraints column = new ColumnConstraints();
                                        column.setPercentWidth(100.0 / slices);
                                        picture.getColumnConstraints().add(column);
                                    }
                                    offered.forEach(profile -> palette.getChildren()
                                            .add(Widgets.small(
                                                    "+ " + profile.name(),
                                                    () -> change(() -> chosen.add(profile.name())))));
                                    draw();
                                },
                                caption::setText));
    }

    private void change(Runnable edit) {
        edit.run();
        draw();
        edited();
    }

    private void draw() {
        picture.getChildren().clear();
        IntStream.range(0, MigProfile.memorySlices(offered))
                .forEach(slice -> picture.add(filling(Widgets.label(Integer.toString(slice), "mig-slice")), slice, 0));
        for (MigLayout.Instance instance : MigLayout.of(chosen, offered).instances()) {
            Button button = Widgets.styled(
                    Widgets.button(instance.profile(), () -> change(() -> chosen.remove(instance.profile()))),
                    "mig-instance");
            button.setAccessibleText("Remove " + instance.profile() + " at slice " + instance.start());
            picture.add(
                    filling(button),
                    instance.start(),
                    0,
                    offered.stream()
                            .filter(profile -> profile.id() == instance.id())
                            .findFirst()
                            .orElseThrow()
                            .size(),
                    1);
        }
        IntStream.range(0, offered.size())
                .forEach(i -> palette.getChildren().get(i).setDisable(!fits(offered.get(i))));
    }

    private static Region filling(Region cell) {
        cell.setMaxSize(Double.MAX_VALUE, Double.MAX_VALUE);
        return cell;
    }

    private boolean fits(MigProfile profile) {
        try {
            return !MigLayout.of(
                            Stream.concat(chosen.stream(), Stream.of(profile.name()))
                                    .toList(),
                            offered)
                    .isOff();
        } catch (BadInputException full) {
            return false;
        }
    }

    @Override
    public ChangeRequest request() {
        if (chosen.isEmpty() && !off.isSelected()) {
            throw new BadInputException("Add an instance, or turn MIG off.");
        }
        return new MigRequest(gpus, off.isSelected() ? List.of() : List.copyOf(chosen));
    }
}
