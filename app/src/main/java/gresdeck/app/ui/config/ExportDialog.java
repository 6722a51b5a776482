package gresdeck.app.ui.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.ConfigExport;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.plan.EditCautions;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.scene.layout.VBox;

/** Snippets, whole files or a patch, each with the steps that bring it live. */
public final class ExportDialog {
    /** The charset is the one in which the content is shown and copied. */
    private record Choice(String label, String fileName, Charset charset, Function<List<String>, byte[]> content) {}

    private final Workspace workspace;
    private final Draft draft;
    private final List<String> selected;
    private final ObjectProperty<Choice> choice = new SimpleObjectProperty<>();
    private final CheckBox onlySelected;
    private final TextArea preview = Widgets.styled(new TextArea(), "mono");
    private final Label steps = Widgets.paragraph("", "code", "fine");
    private final Button copy = Widgets.button("Copy", this::copy);
    private final Button save = Widgets.button("Save…", this::save);
    private byte[] content = new byte[0];

    ExportDialog(Workspace workspace, Draft draft, List<String> selected) {
        this.workspace = workspace;
        this.draft = draft;
        this.selected = selected;
        onlySelected = Widgets.checkBox(
                "Snippets only for " + Words.shortened(Hostlist.fold(selected), 40), !selected.isEmpty());
    }

    /** For edits that are not staged. */
    public static void showFor(Workspace workspace, List<ConfigEdit> edits) {
        workspace
                .link
                .session()
                .get()
                .ifPresent(session -> workspace
                        .cluster()
                        .ifPresent(cluster -> workspace.background.run(
                                () -> session.config(cluster, false, Optional.empty())
                                        .draft(edits),
                                draft -> new ExportDialog(workspace, draft, List.of()).show(),
                                workspace.notices::warn)));
    }

    void show() {
        List<Choice> choices = new ArrayList<>();
        if (!draft.editedFiles().isEmpty()) {
            choices.add(new Choice("Patch", "gresdeck.patch", UTF_8, nodes -> draft.patch()));
        }
        choices.add(new Choice(
                "gres.conf snippet",
                "gres-snippet.conf",
                UTF_8,
                nodes -> ConfigExport.gresSnippet(draft.after(), nodes).getBytes(UTF_8)));
        choices.add(new Choice(
                "slurm.conf snippet",
                "slurm-snippet.conf",
                UTF_8,
                nodes -> ConfigExport.slurmSnippet(draft.after(), nodes).getBytes(UTF_8)));
        for (ConfigFile file : draft.editedFiles().isEmpty()
                ? Stream.of(ConfigSet.SLURM, ConfigSet.GRES)
                        .flatMap(part -> draft.after().main().part(part).stream())
                        .toList()
                : draft.editedFiles()) {
            String name = file.name().replaceAll(".*/", "");
            choices.add(new Choice(
                    "Whole " + Words.shortened(Words.printable(name), 24),
                    name,
                    file.charset(),
                    nodes -> file.bytes()));
        }
        choice.set(choices.get(0));
        preview.setId("export-preview");
        preview.setAccessibleText("What is exported");
        preview.setEditable(false);
        preview.setPrefRowCount(10);

        Workspace.follow(this::fill, choice, onlySelected.selectedProperty());
        Sheet sheet = new Sheet(
                draft.edits().isEmpty() ? "Export the configuration" : "Export with the edits",
                900,
                new VBox(
                        Widgets.segments(choices, Choice::label, choice),
                        onlySelected,
                        preview,
                        Widgets.captioned("To roll it out on Slurm " + draft.version(), steps)));
        sheet.setButtons(
                sheet::close,
                Widgets.button("Copy the steps", () -> workspace.copy(steps.getText() + "\n", "the rollout steps")),
                Widgets.spacer(),
                sheet.cancelButton("Close"),
                save,
                copy);
        workspace.dialogs.show(sheet);
    }

    private void fill() {
        Widgets.show(onlySelected, !selected.isEmpty() && choice.get().label().endsWith("snippet"));
        List<String> nodes = onlySelected.isSelected() ? selected : List.of();
        steps.setText(String.join(
                "\n", EditCautions.withExportSteps(workspace.cluster().orElseGet(Cluster::unknown), draft, nodes)));
        try {
            content = choice.get().content().apply(nodes);
            preview.setText(
                    Words.printableLines(new String(content, choice.get().charset())));
        } catch (BadInputException e) {
            content = new byte[0];
            preview.setText(e.getMessage());
        }
        copy.setDisable(content.length == 0);
        save.setDisable(content.length == 0);
    }

    private void copy() {
        workspace.copy(new String(content, choice.get().charset()), choice.get().fileName());
    }

    private void save() {
        workspace.saveAs(choice.get().fileName(), content);
    }
}
