package gresdeck.app.ui.gpus;

import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuGoal;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Control;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.controlsfx.control.SegmentedButton;

/** The questions for a change of compute mode or MPS. */
final class GpuForms {
    private abstract static class Form implements ReviewDialog.Form {
        final VBox view = new VBox(10);
        final List<ObservableValue<?>> answers = new ArrayList<>();
        private final Map<String, List<Integer>> gpus;

        Form(Map<String, List<Integer>> gpus) {
            this.gpus = gpus;
        }

        abstract GpuGoal goal();

        @Override
        public Wish wish() {
            GpuGoal goal = goal();
            return Wish.SetGpus.of(
                    gpus.entrySet().stream()
                            .map(node -> GpuOrder.of(node.getKey(), node.getValue(), goal))
                            .toList(),
                    Wish.SetGpus.Busy.BLOCK);
        }

        @Override
        public Optional<Region> view() {
            return Optional.<Region>of(view).filter(box -> !view.getChildren().isEmpty());
        }

        @Override
        public void onEdit(Runnable action) {
            answers.forEach(answer -> answer.addListener((property, before, after) -> action.run()));
        }
    }

    private GpuForms() {}

    static ReviewDialog.Form computeMode(Map<String, List<Integer>> gpus) {
        ObjectProperty<String> mode = new SimpleObjectProperty<>("");
        SegmentedButton modes = Widgets.segments(
                Stream.concat(Stream.of(ComputeMode.values()).map(ComputeMode::label), Stream.of("Exclusive Thread"))
                        .toList(),
                name -> name,
                mode);
        Form form = new Form(gpus) {
            @Override
            public Optional<Control> firstField() {
                return Optional.of(modes.getButtons().get(0));
            }

            @Override
            GpuGoal goal() {
                if (mode.get().isEmpty()) {
                    throw new BadInputException(
                            "Default admits any number of processes, Exclusive Process one, and Prohibited none.");
                }
                return GpuGoal.of(ComputeMode.require(mode.get()));
            }
        };
        form.answers.add(mode);
        form.view.getChildren().add(modes);
        return form;
    }

    static ReviewDialog.Form mps(Map<String, List<Integer>> gpus, GpuGoal.Kind kind) {
        boolean start = kind == GpuGoal.Kind.MPS_START;
        TextField threads = Widgets.field("mps-threads", start ? "100" : "as it is");
        TextField memory = Widgets.field("mps-memory", start ? "none, or such as 4G" : "as it is; 4G, or none");
        TextField pipes = Widgets.field("mps-pipes", MpsSettings.PIPES);
        TextField logs = Widgets.field("mps-logs", MpsSettings.LOGS);
        CheckBox multiUser = Widgets.checkBox("Multi-user: different users run at once, without isolation", false);
        ObjectProperty<Boolean> perNode = new SimpleObjectProperty<>(false);
        pipes.promptTextProperty().bind(perNode.map(one -> one ? MpsSettings.NVIDIA_PIPE : MpsSettings.PIPES));
        Form form = new Form(gpus) {
            @Override
            GpuGoal goal() {
                return GpuGoal.mps(
                        kind,
                        new MpsSettings(
                                MpsSettings.percentage(threads.getText()),
                                memory.getText().strip(),
                                multiUser.isSelected(),
                                pipes.getText(),
                                logs.getText()),
                        perNode.get());
            }

            @Override
            public Optional<Control> firstField() {
                return Optional.<Control>of(threads).filter(field -> kind != GpuGoal.Kind.MPS_STOP);
            }
        };
        form.answers.addAll(List.of(
                threads.textProperty(),
                memory.textProperty(),
                pipes.textProperty(),
                logs.textProperty(),
                multiUser.selectedProperty(),
                perNode));
        HBox fields = new HBox(
                12, Widgets.captioned("Thread percentage", threads), Widgets.captioned("Pinned memory limit", memory));
        if (start) {
            fields.getChildren()
                    .addAll(Widgets.captioned("Pipe directory", pipes), Widgets.captioned("Log directory", logs));
            form.view
                    .getChildren()
                    .addAll(
                            fields,
                            Widgets.row(
                                    16,
                                    Widgets.segments(
                                            List.of(false, true),
                                            one -> one ? "One for the node" : "A daemon for each GPU",
                                            perNode),
                                    multiUser));
        } else if (kind == GpuGoal.Kind.MPS_SET) {
            form.view.getChildren().add(fields);
        }
        return form;
    }
}
