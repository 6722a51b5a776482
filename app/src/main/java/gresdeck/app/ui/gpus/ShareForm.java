package gresdeck.app.ui.gpus;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import java.util.List;
import java.util.Map;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import org.jspecify.annotations.Nullable;

/** The one way to let jobs share GPUs: MPS, shards or MIG. */
final class ShareForm extends FieldForm {
    enum Way {
        MPS(
                "MPS",
                "Jobs ask for a percentage, as in --gres=mps:50. Their threads are limited, and their memory is not. It applies to all GPUs of a node."),
        SHARD(
                "Shards",
                "Jobs ask for shards, as in --gres=shard:1. Nothing keeps them apart on the card. It applies to all GPUs of a node."),
        MIG("MIG", "Each instance is a GPU of its own, with its own memory."),
        OFF("No MPS or shards", "Each job gets whole GPUs. MIG instances stay.");

        private final String title;
        private final String explanation;

        Way(String title, String explanation) {
            this.title = title;
            this.explanation = explanation;
        }
    }

    private final UiServices ui;
    private final Map<String, List<Integer>> gpus;
    private final ObjectProperty<Way> way;
    private final TextField count = Widgets.field("share-count", "");
    private final CheckBox everyGpu = Widgets.checkBox("On all of a node's GPUs at once (all_sharing)", false);
    private final Label explanation = Widgets.paragraph("", "muted");
    private final HBox amount = Widgets.row(8, count, Widgets.fixed("for each GPU", "muted"), everyGpu);
    private final TextPane details = new TextPane(10);
    private @Nullable MigForm mig;

    ShareForm(UiServices ui, Map<String, List<Integer>> gpus, Way first) {
        this.ui = ui;
        this.gpus = gpus;
        way = new SimpleObjectProperty<>(first);
        count.setPrefColumnCount(5);
        count.setAccessibleText("Shares for each GPU");
        body.add(Widgets.segments(List.of(Way.values()), one -> one.title, way), explanation, details);
        way.subscribe(this::show);
        watch(way, count.textProperty(), everyGpu.selectedProperty());
    }

    private void show(Way chosen) {
        explanation.setText(chosen.explanation);
        details.clear();
        if (chosen == Way.MIG) {
            details.add(mig().view().orElseThrow());
        } else if (chosen != Way.OFF) {
            count.setPromptText(
                    Integer.toString(ConfigEdit.Sharing.valueOf(chosen.name()).usualCount()));
            Widgets.show(everyGpu, chosen == Way.MPS);
            details.add(amount);
        }
    }

    /** It asks the card for its profiles, so it is made only when it is chosen. */
    private MigForm mig() {
        if (mig == null) {
            mig = new MigForm(ui, gpus);
            mig.onEdit(this::edited);
        }
        return mig;
    }

    @Override
    public ChangeRequest request() {
        return way.get() == Way.MIG
                ? mig().request()
                : ConfigRequest.of(ConfigRequest.sharing(ConfigEdit.Share.typed(
                        List.copyOf(gpus.keySet()),
                        ConfigEdit.Sharing.valueOf(way.get().name()),
                        count.getText(),
                        everyGpu.isSelected())));
    }
}
