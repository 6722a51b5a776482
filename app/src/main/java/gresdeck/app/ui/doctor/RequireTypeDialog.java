package gresdeck.app.ui.doctor;

import static java.util.Objects.requireNonNull;

import gresdeck.app.console.Session;
import gresdeck.app.console.TypeExport;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.policy.TypeRequirement;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Chooses partitions, and exports the job_submit.lua that requires a GPU type in them. */
final class RequireTypeDialog {
    private final UiServices ui;
    private final Cluster cluster;
    private final Map<String, CheckBox> partitions = new LinkedHashMap<>();
    private final TextPane result = new TextPane(10);
    private final Button export = Widgets.button("export-types", "Export to a folder…", this::export);
    private final Sheet sheet;
    private @Nullable TypeExport prepared;
    private final LatestTask preparing;

    RequireTypeDialog(UiServices ui) {
        this.ui = ui;
        preparing = new LatestTask(ui.background());
        cluster = ui.connection().cluster().orElseThrow();
        TypeRequirement.members(cluster).forEach((name, nodes) -> {
            List<String> types = TypeRequirement.typesOf(nodes);
            if (!types.isEmpty()) {
                CheckBox box = Widgets.checkBox(Words.printable(name + ": " + Words.some(types, 10)), true);
                box.setOnAction(event -> prepare());
                partitions.put(name, box);
            }
        });
        Label introduction = Widgets.paragraph(
                "A job_submit.lua that rejects --gpus=2 and every other request without a type, and lists"
                        + " the types. Typed requests and jobs without GPUs pass. A script of the site's own is never"
                        + " replaced.");
        VBox boxes = new VBox(6, partitions.values().toArray(CheckBox[]::new));
        VBox body = new VBox(introduction, Widgets.captioned("In these partitions", boxes), result);
        sheet = new Sheet("Require a GPU type", 780, body);
        sheet.setButtons("Close", export);
    }

    void show() {
        ui.dialogs().show(sheet);
        prepare();
    }

    private void prepare() {
        preparing.forget();
        List<String> chosen = partitions.entrySet().stream()
                .filter(box -> box.getValue().isSelected())
                .map(Map.Entry::getKey)
                .toList();
        Session session = ui.connection().session().orElseThrow();
        export.setDisable(true);
        if (chosen.isEmpty() && !partitions.isEmpty()) {
            result.replace(Widgets.paragraph("Tick a partition.", "muted"));
            return;
        }
        List<String> only = chosen.size() == partitions.size() ? List.of() : chosen;
        preparing.run(() -> session.doctor().requireTypes(cluster, only), this::showPrepared, result::showError);
    }

    private void showPrepared(TypeExport files) {
        prepared = files;
        export.setDisable(false);
        TypeRequirement requirement = files.requirement();
        result.clear();
        requirement.warnings().forEach(text -> result.addCallout(text, "warning"));
        result.add(code("For slurm.conf", requirement.settings()), code("Limits on each type", requirement.limits()));
    }

    private static VBox code(String caption, String text) {
        return Widgets.captioned(caption, Widgets.paragraph(text.strip(), "code", "mono"));
    }

    private void export() {
        TypeExport files = requireNonNull(prepared);
        ui.dialogs().chooseFolder().ifPresent(folder -> {
            Consumer<List<String>> showSteps = steps -> result.replace(
                    Widgets.callout("Saved in " + folder + ".", "good"),
                    Widgets.paragraph(Words.printableLines(String.join("\n\n", steps)), "code"));
            ui.background().run(() -> files.writeTo(folder), showSteps, result::showError);
        });
    }
}
