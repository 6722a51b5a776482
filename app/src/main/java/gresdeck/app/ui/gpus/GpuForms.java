package gresdeck.app.ui.gpus;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.GpuSettings;
import gresdeck.model.text.BadInputException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Control;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import org.controlsfx.control.SegmentedButton;

/** The forms for a change of a GPU setting or MPS. */
final class GpuForms {
    private GpuForms() {}

    private abstract static class GpuForm extends FieldForm {
        private final Map<String, List<Integer>> gpus;

        GpuForm(Map<String, List<Integer>> gpus) {
            this.gpus = gpus;
        }

        abstract GpuGoal goal();

        @Override
        public ChangeRequest request() {
            GpuGoal goal = goal();
            return GpuRequest.of(
                    gpus.entrySet().stream()
                            .map(node -> GpuOrder.of(node.getKey(), node.getValue(), goal))
                            .toList(),
                    BusyGpus.BLOCK);
        }
    }

    static final class Mode extends GpuForm {
        private final ObjectProperty<String> mode = new SimpleObjectProperty<>("");

        Mode(Map<String, List<Integer>> gpus) {
            super(gpus);
            List<String> names =
                    Stream.of(ComputeMode.values()).map(ComputeMode::label).toList();
            SegmentedButton modes = Widgets.segments(names, name -> name, mode);
            body.add(modes);
            focusFirst(modes.getButtons().get(0));
            watch(mode);
        }

        @Override
        GpuGoal goal() {
            if (mode.get().isEmpty()) {
                throw new BadInputException(
                        "Default admits any number of processes, Exclusive Process one, and Prohibited none.");
            }
            return GpuGoal.of(ComputeMode.require(mode.get()));
        }
    }

    static final class PowerLimit extends GpuForm {
        private final TextField watts = Widgets.field("power-watts", "300, or default");

        PowerLimit(Map<String, List<Integer>> gpus) {
            super(gpus);
            watts.setMaxWidth(180);
            body.add(Widgets.captioned("Watts", watts));
            focusFirst(watts);
            watch(watts.textProperty());
        }

        @Override
        GpuGoal goal() {
            if (watts.getText().isBlank()) {
                throw new BadInputException(
                        "Give the limit in watts, or 'default' for the card's own. The plan then shows each card's present limit, or its range if yours is outside it.");
            }
            return GpuGoal.typed(GpuSettings.POWER_LIMIT, watts.getText());
        }
    }

    static final class Persistence extends GpuForm {
        private final ObjectProperty<String> mode = new SimpleObjectProperty<>("On");

        Persistence(Map<String, List<Integer>> gpus) {
            super(gpus);
            SegmentedButton modes = Widgets.segments(List.of("On", "Off"), name -> name, mode);
            body.add(modes);
            focusFirst(modes.getButtons().get(0));
            watch(mode);
        }

        @Override
        GpuGoal goal() {
            return GpuGoal.typed(GpuSettings.PERSISTENCE, mode.get());
        }
    }

    static final class Mps extends GpuForm {
        private final GpuGoal.Mps.Verb kind;
        private final TextField threads;
        private final TextField memory;
        private final TextField pipes = Widgets.field("mps-pipes", MpsSettings.PIPES);
        private final TextField logs = Widgets.field("mps-logs", MpsSettings.LOGS);
        private final CheckBox multiUser =
                Widgets.checkBox("Multi-user: different users run at once, without isolation", false);
        private final ObjectProperty<Boolean> perNode = new SimpleObjectProperty<>(false);

        Mps(Map<String, List<Integer>> gpus, GpuGoal.Mps.Verb kind) {
            super(gpus);
            this.kind = kind;
            boolean start = kind == GpuGoal.Mps.Verb.START;
            threads = Widgets.field("mps-threads", start ? "100" : "as it is");
            memory = Widgets.field("mps-memory", start ? "none, or such as 4G" : "as it is; 4G, or none");
            pipes.promptTextProperty().bind(perNode.map(one -> one ? MpsSettings.NVIDIA_PIPE : MpsSettings.PIPES));
            Stream.of(threads, memory, pipes, logs).forEach(field -> watch(field.textProperty()));
            watch(multiUser.selectedProperty(), perNode);
            HBox fields = new HBox(
                    12,
                    Widgets.captioned("Thread percentage", threads),
                    Widgets.captioned("Pinned memory limit", memory));
            if (kind != GpuGoal.Mps.Verb.STOP) {
                body.add(fields);
                focusFirst(threads);
            }
            if (start) {
                fields.getChildren().add(Widgets.captioned("Pipe directory", pipes));
                fields.getChildren().add(Widgets.captioned("Log directory", logs));
                Control scope = Widgets.segments(
                        List.of(false, true), one -> one ? "One for the node" : "A daemon for each GPU", perNode);
                body.add(Widgets.row(16, scope, multiUser));
            }
        }

        @Override
        GpuGoal goal() {
            return new GpuGoal.Mps(
                    kind,
                    new MpsSettings(
                            MpsSettings.percentage(threads.getText()),
                            memory.getText().strip(),
                            multiUser.isSelected(),
                            pipes.getText(),
                            logs.getText()),
                    perNode.get());
        }
    }
}
