package gresdeck.app.ui.review;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.ManualRollout;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.ConfigExport;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.scene.layout.VBox;

/** Exports snippets, whole files or a patch, with the steps to roll them out. */
public final class ExportDialog {
    /** Only a snippet can be limited to some nodes. */
    private record Choice(String label, String fileName, boolean isSnippet, Function<List<String>, byte[]> content) {
        String part() {
            return fileName.replace("-snippet", "");
        }
    }

    private final UiServices ui;
    private final Draft draft;
    private final List<String> selected;
    private final ObjectProperty<Choice> choice = new SimpleObjectProperty<>();
    private final CheckBox onlySelected;
    private final TextArea preview = Widgets.textArea("export-preview", "What is exported", 10);
    private final Label steps = Widgets.paragraph("", "code", "fine");
    private final Button copy = Widgets.button("Copy", this::copy);
    private final Button save = Widgets.button("Save…", this::save);
    private byte[] content = new byte[0];

    public ExportDialog(UiServices ui, Draft draft, List<String> selected) {
        this.ui = ui;
        this.draft = draft;
        this.selected = selected;
        onlySelected = Widgets.checkBox(
                "Snippets only for " + Words.shortened(Hostlist.fold(selected), 40), !selected.isEmpty());
    }

    /** For edits that are not staged. */
    public static void showFor(UiServices ui, List<ConfigEdit> edits) {
        ui.connection().ifRead((session, cluster) -> {
            Supplier<Draft> drafted = () ->
                    session.config().draft(cluster, session.config().report(cluster, false, Optional.empty()), edits);
            ui.background().run(drafted, draft -> new ExportDialog(ui, draft, List.of()).show());
        });
    }

    private List<Choice> choices() {
        List<Choice> choices = new ArrayList<>();
        List<ConfigFile> files = draft.editedFiles();
        if (files.isEmpty()) {
            files = Stream.of(ConfigSet.SLURM, ConfigSet.GRES)
                    .flatMap(part -> draft.after().main().part(part).stream())
                    .toList();
        } else {
            choices.add(new Choice("Patch", "gresdeck.patch", false, nodes -> draft.patch()));
        }
        choices.add(snippet("gres", nodes -> ConfigExport.gresSnippet(draft.after(), nodes)));
        choices.add(snippet("slurm", nodes -> ConfigExport.slurmSnippet(draft.after(), nodes)));
        for (ConfigFile file : files) {
            String name = file.name().replaceAll(".*/", "");
            choices.add(new Choice("Whole " + Widgets.clip(name, 24), name, false, nodes -> file.bytes()));
        }
        return choices;
    }

    private static Choice snippet(String file, Function<List<String>, String> text) {
        return new Choice(
                file + ".conf snippet", file + "-snippet.conf", true, text.andThen(lines -> lines.getBytes(UTF_8)));
    }

    public void show() {
        List<Choice> choices = choices();
        choice.set(choices.get(0));
        preview.setEditable(false);
        follow(this::fill, choice, onlySelected.selectedProperty());
        VBox rollout = Widgets.captioned("To roll it out on Slurm " + draft.version(), steps);
        VBox body = new VBox(Widgets.segments(choices, Choice::label, choice), onlySelected, preview, rollout);
        Sheet sheet =
                new Sheet(draft.edits().isEmpty() ? "Export the configuration" : "Export with the edits", 900, body);
        sheet.setButtons("Close", save, copy);
        sheet.addLeft(Widgets.button(
                "Copy the steps", () -> ui.exports().copy(steps.getText() + "\n", "the rollout steps")));
        ui.dialogs().show(sheet);
    }

    private void fill() {
        Widgets.show(onlySelected, !selected.isEmpty() && choice.get().isSnippet());
        List<String> nodes = onlySelected.isSelected() ? selected : List.of();
        Cluster cluster = ui.connection().cluster().orElseGet(Cluster::unknown);
        List<String> oldLines = choice.get().isSnippet()
                ? ManualRollout.oldLines(draft.before(), choice.get().part(), nodes)
                : List.of();
        steps.setText(Stream.concat(oldLines.stream(), ManualRollout.steps(cluster, draft, nodes).stream())
                .collect(joining("\n")));
        try {
            content = choice.get().content().apply(nodes);
            preview.setText(Words.printableLines(new String(content, UTF_8)));
        } catch (BadInputException e) {
            content = new byte[0];
            preview.setText(e.getMessage());
        }
        copy.setDisable(content.length == 0);
        save.setDisable(content.length == 0);
    }

    private void copy() {
        ui.exports().copy(new String(content, UTF_8), choice.get().fileName());
    }

    private void save() {
        ui.exports().saveAs(choice.get().fileName(), content);
    }
}
