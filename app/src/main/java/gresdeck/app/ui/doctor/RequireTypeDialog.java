package gresdeck.app.ui.doctor;

import static java.util.Objects.requireNonNull;

import gresdeck.app.console.Session;
import gresdeck.app.console.TypeExport;
import gresdeck.app.ui.common.Latest;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.policy.TypeRequirement;
import gresdeck.model.text.Words;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.layout.VBox;
import javafx.stage.DirectoryChooser;
import org.jspecify.annotations.Nullable;

/** Chooses partitions, and exports the job_submit.lua that requires a GPU type in them. */
final class RequireTypeDialog {
    private final Workspace workspace;
    private final Cluster cluster;
    private final Map<String, CheckBox> partitions = new LinkedHashMap<>();
    private final VBox result = new VBox(10);
    private final Button export = Widgets.button("export-types", "Export to a folder…", this::export);
    private final Sheet sheet;
    private @Nullable TypeExport prepared;
    private final Latest preparing;

    RequireTypeDialog(Workspace workspace) {
        this.workspace = workspace;
        preparing = new Latest(workspace.background);
        cluster = workspace.cluster().orElseThrow();
        TypeRequirement.members(cluster).forEach((name, nodes) -> {
            List<String> types = TypeRequirement.typesOf(nodes);
            if (!types.isEmpty()) {
                CheckBox box = Widgets.checkBox(Words.printable(name + ": " + Words.some(types, 10)), true);
                box.setOnAction(event -> prepare());
                partitions.put(name, box);
            }
        });
        sheet = new Sheet(
                "Require a GPU type",
                780,
                new VBox(
                        Widgets.paragraph(
                                "A job_submit.lua that rejects --gpus=2 and every other request without a type, and lists the types. Typed requests and jobs without GPUs pass. A script of the site's own is never replaced."),
                        Widgets.captioned(
                                "In these partitions",
                                new VBox(6, partitions.values().toArray(CheckBox[]::new))),
                        result));
        sheet.setButtons(sheet::close, Widgets.spacer(), sheet.cancelButton("Close"), export);
    }

    void show() {
        workspace.dialogs.show(sheet);
        prepare();
    }

    private void prepare() {
        preparing.forget();
        List<String> chosen = partitions.entrySet().stream()
                .filter(box -> box.getValue().isSelected())
                .map(Map.Entry::getKey)
                .toList();
        Session session = workspace.link.session().get().orElseThrow();
        export.setDisable(true);
        if (chosen.isEmpty() && !partitions.isEmpty()) {
            result.getChildren().setAll(Widgets.paragraph("Tick a partition.", "muted"));
            return;
        }
        preparing.run(
                () -> session.requireTypes(cluster, chosen.size() == partitions.size() ? List.of() : chosen),
                fresh -> {
                    prepared = fresh;
                    export.setDisable(false);
                    result.getChildren()
                            .setAll(fresh.requirement().warnings().stream()
                                    .map(text -> Widgets.callout(text, "warning"))
                                    .toList());
                    result.getChildren()
                            .addAll(
                                    Widgets.captioned(
                                            "For slurm.conf",
                                            Widgets.paragraph(
                                                    fresh.requirement()
                                                            .settings()
                                                            .strip(),
                                                    "code",
                                                    "mono")),
                                    Widgets.captioned(
                                            "Limits on each type",
                                            Widgets.paragraph(
                                                    fresh.requirement().limits().strip(), "code", "mono")));
                },
                this::complain);
    }

    private void complain(String message) {
        result.getChildren().setAll(Widgets.callout(message, "bad"));
    }

    private void export() {
        TypeExport files = requireNonNull(prepared);
        File folder = new DirectoryChooser().showDialog(workspace.dialogs.window());
        if (folder != null) {
            workspace.background.run(
                    () -> files.writeTo(folder.toPath()),
                    steps -> result.getChildren()
                            .setAll(
                                    Widgets.callout("Saved in " + folder + ".", "good"),
                                    Widgets.paragraph(Words.printableLines(String.join("\n\n", steps)), "code")),
                    this::complain);
        }
    }
}
