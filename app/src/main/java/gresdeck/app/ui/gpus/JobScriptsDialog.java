package gresdeck.app.ui.gpus;

import gresdeck.app.console.Session;
import gresdeck.app.console.UserFiles;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.JobScripts;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;

/** Asks for the feature names, then exports or installs the job scripts. */
final class JobScriptsDialog {
    private final UiServices ui;
    private final TextField byDefault = new TextField(JobScripts.USUAL.defaultFeature());
    private final TextField exclusive = new TextField(JobScripts.USUAL.exclusiveFeature());
    private final TextField prohibited = new TextField(JobScripts.USUAL.prohibitedFeature());
    private final CheckBox multiUser =
            Widgets.checkBox("Let different users' --gres=mps jobs run at once, without isolation", false);
    private final Label problem = Widgets.message("callout", "bad");
    private final List<String> nodes;
    private final Sheet sheet;

    JobScriptsDialog(ViewState state, UiServices ui) {
        this.ui = ui;
        nodes = state.nodesInScope().stream()
                .filter(node -> !node.gpus().isEmpty())
                .map(Node::name)
                .toList();
        TextPane body = new TextPane(0);
        body.addText("A Prolog, an Epilog and a TaskProlog that set up a job's own GPUs and restore them"
                + " afterwards. Scripts that the site already has go on running.");
        body.addText("""
    sbatch -C FEATURE              sets that feature's compute mode
    sbatch --gres=mps:50           gets an MPS daemon on its GPU
    sbatch --comment=mps-per-gpu   gets a daemon for each whole GPU
    sbatch --comment=mps-per-node  gets one daemon for all of them""", "code", "mono");
        body.add(
                new HBox(
                        12,
                        Widgets.captioned("Feature for Default", byDefault),
                        Widgets.captioned("For Exclusive Process", exclusive),
                        Widgets.captioned("For Prohibited", prohibited)),
                multiUser);
        body.addText(
                "Installing puts the scripts on every node, and gives the features to "
                        + Words.shortened(Hostlist.fold(nodes), 120) + ".",
                "muted");
        body.add(problem);
        sheet = new Sheet("Let jobs choose", 720, body);
        Button install = Widgets.button("install-scripts", "Install…", () -> withScripts(this::install));
        install.setDisable(!ui.connection().canChange() || nodes.isEmpty());
        sheet.setButtons("Cancel", install);
        sheet.addLeft(Widgets.button("Export to a folder…", () -> withScripts(this::export)));
    }

    void show() {
        ui.dialogs().show(sheet);
    }

    private void withScripts(Consumer<JobScripts> action) {
        try {
            action.accept(new JobScripts(
                    byDefault.getText().strip(),
                    exclusive.getText().strip(),
                    prohibited.getText().strip(),
                    multiUser.isSelected()));
        } catch (BadInputException e) {
            problem.setText(e.getMessage());
        }
    }

    private void install(JobScripts scripts) {
        sheet.close();
        ConfigRequest request = new ConfigRequest(
                List.of(new ConfigEdit.InstallScripts(nodes, scripts)), ConfigRequest.FeatureTarget.BOTH, false);
        ReviewDialog.open(ui, request.title(), "Install", () -> request);
    }

    private void export(JobScripts scripts) {
        Optional<Session> session = ui.connection().session();
        ui.dialogs().chooseFolder().ifPresent(folder -> {
            Runnable write = () -> UserFiles.exportScripts(folder, scripts, session, Optional.empty());
            Runnable done = () -> {
                sheet.close();
                ui.notices().say("Saved the scripts and their slurm.conf lines in " + folder + ".");
            };
            ui.background().perform(write, done, problem::setText);
        });
    }
}
