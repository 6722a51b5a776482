package gresdeck.app.ui.gpus;

import gresdeck.app.console.Session;
import gresdeck.app.console.UserFiles;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.gpu.JobScripts;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import javafx.stage.DirectoryChooser;

/** Names the features, then exports the job scripts or installs them. */
final class JobScriptsDialog {
    private final Workspace workspace;
    private final TextField byDefault = new TextField(JobScripts.USUAL.defaultFeature());
    private final TextField exclusive = new TextField(JobScripts.USUAL.exclusiveFeature());
    private final TextField prohibited = new TextField(JobScripts.USUAL.prohibitedFeature());
    private final CheckBox multiUser =
            Widgets.checkBox("Let different users' --gres=mps jobs run at once, without isolation", false);
    private final Label problem = Widgets.callout("", "bad");
    private final List<String> nodes;
    private final Sheet sheet;

    JobScriptsDialog(Workspace workspace) {
        this.workspace = workspace;
        nodes = (workspace.selectedNodes().isEmpty() ? workspace.filteredNodes() : workspace.selectedNodes())
                .stream().filter(node -> !node.gpus().isEmpty()).map(Node::name).toList();
        Widgets.show(problem, false);
        sheet = new Sheet(
                "Let jobs choose",
                720,
                new VBox(
                        Widgets.paragraph(
                                "A Prolog, an Epilog and a TaskProlog that set up a job's own GPUs and restore them afterwards. Scripts that the site already has go on running."),
                        Widgets.paragraph("""
    sbatch -C FEATURE              sets that feature's compute mode
    sbatch --gres=mps:50           gets an MPS daemon on its GPU
    sbatch --comment=mps-per-gpu   gets a daemon for each whole GPU
    sbatch --comment=mps-per-node  gets one daemon for all of them""", "code", "mono"),
                        new HBox(
                                12,
                                Widgets.captioned("Feature for Default", byDefault),
                                Widgets.captioned("For Exclusive Process", exclusive),
                                Widgets.captioned("For Prohibited", prohibited)),
                        multiUser,
                        Widgets.paragraph(
                                "Installing puts the scripts on every node, and gives the features to "
                                        + Words.shortened(Hostlist.fold(nodes), 120) + ".",
                                "muted"),
                        problem));
        Button install = Widgets.button("install-scripts", "Install…", () -> with(this::install));
        install.setDisable(!workspace.link.canChange() || nodes.isEmpty());
        sheet.setButtons(
                sheet::close,
                Widgets.button("Export to a folder…", () -> with(this::export)),
                Widgets.spacer(),
                sheet.cancelButton("Cancel"),
                install);
    }

    void show() {
        workspace.dialogs.show(sheet);
    }

    private void with(Consumer<JobScripts> action) {
        try {
            action.accept(new JobScripts(
                    byDefault.getText().strip(),
                    exclusive.getText().strip(),
                    prohibited.getText().strip(),
                    multiUser.isSelected()));
        } catch (BadInputException e) {
            complain(e.getMessage());
        }
    }

    private void complain(String message) {
        problem.setText(message);
        Widgets.show(problem, true);
    }

    private void install(JobScripts scripts) {
        sheet.close();
        Wish.Configure wish = new Wish.Configure(
                List.of(new ConfigEdit.InstallScripts(nodes, scripts)), Wish.FeatureTarget.BOTH, false);
        ReviewDialog.open(workspace, wish.title(), "Install", () -> wish);
    }

    private void export(JobScripts scripts) {
        File folder = new DirectoryChooser().showDialog(workspace.dialogs.window());
        Optional<Session> session = workspace.link.session().get();
        if (folder != null) {
            workspace.background.perform(
                    () -> UserFiles.exportScripts(folder.toPath(), scripts, session, Optional.empty()),
                    () -> {
                        sheet.close();
                        workspace.notices.say("Saved the scripts and their slurm.conf lines in " + folder + ".");
                    },
                    this::complain);
        }
    }
}
