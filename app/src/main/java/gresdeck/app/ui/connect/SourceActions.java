package gresdeck.app.ui.connect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.access.Profile;
import gresdeck.model.text.Words;
import java.io.File;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javafx.scene.control.TextArea;
import javafx.scene.layout.VBox;
import javafx.stage.DirectoryChooser;
import javafx.stage.FileChooser;

/** Registers the actions that open a cluster, and keeps the list of saved profiles for the switcher. */
public final class SourceActions {
    private final Workspace workspace;
    private List<Profile> profiles = List.of();

    public SourceActions(Workspace workspace) {
        this.workspace = workspace;
        Actions actions = workspace.actions;
        actions.add(
                "connect",
                "Cluster",
                "Connect to a cluster…",
                "Shortcut+N",
                () -> new ProfileDialog(workspace, null, null).show());
        actions.add(
                "edit-profile",
                "Cluster",
                "Edit this connection…",
                "",
                () -> Set.of(Profile.Kind.SSH, Profile.Kind.LOCAL)
                        .contains(current().kind()),
                () -> new ProfileDialog(
                                workspace,
                                current(),
                                profiles.stream()
                                        .filter(saved -> saved.name()
                                                        .equals(current().name())
                                                && saved.host().equals(current().host()))
                                        .findFirst()
                                        .orElse(null))
                        .show());
        actions.add(
                "open-snapshot",
                "Cluster",
                "Open a snapshot folder…",
                "Shortcut+O",
                () -> openFiles(Stream.ofNullable(new DirectoryChooser().showDialog(workspace.dialogs.window()))
                        .toList()));
        actions.add(
                "open-files",
                "Cluster",
                "Open saved scontrol output…",
                "",
                () -> openFiles(requireNonNullElse(
                        new FileChooser().showOpenMultipleDialog(workspace.dialogs.window()), List.of())));
        actions.add("paste", "Cluster", "Paste scontrol output…", "Shortcut+V", this::paste);
        actions.add("demo", "Cluster", "Open the demo cluster", "", () -> workspace.link.open(Profile.DEMO));
        actions.add("refresh", "Cluster", "Refresh now", "F5", workspace.link::refresh);
        actions.add(
                "save-snapshot",
                "Cluster",
                "Save a snapshot…",
                "",
                () -> workspace.cluster().isPresent(),
                this::saveSnapshot);
        Workspace.follow(() -> reload(() -> {}), workspace.link.profile());
    }

    private Profile current() {
        return workspace.link.profile().get();
    }

    /** Reads the saved profiles again, as the command line may have changed them. */
    public void reload(Runnable then) {
        workspace.background.run(
                workspace.deck::profiles,
                loaded -> {
                    profiles = loaded;
                    then.run();
                },
                workspace.notices::warn);
    }

    /** One action for each saved profile. */
    public List<Actions.Action> switches() {
        return profiles.stream()
                .map(profile -> new Actions.Action(
                        "switch",
                        "Cluster",
                        "Switch to " + Words.printable(profile.name())
                                + (profile.rights().readOnly() ? " (read-only)" : ""),
                        null,
                        () -> true,
                        () -> workspace.link.open(profile)))
                .toList();
    }

    private void openFiles(List<File> files) {
        if (!files.isEmpty()) {
            workspace.link.openIfReadable(
                    () -> workspace.deck.open(
                            Profile.files(files.stream().map(File::toPath).toList())),
                    () -> {},
                    workspace.notices::warn);
        }
    }

    private void paste() {
        TextArea text = Widgets.styled(new TextArea(), "mono");
        text.setId("pasted");
        text.setAccessibleText("Output of scontrol");
        text.setPrefRowCount(14);
        VBox body = new VBox(
                Widgets.paragraph(
                        "Paste the output of 'scontrol -d show node' and 'scontrol -d show job', as text or JSON. Prompts in between do no harm.",
                        "muted"),
                text);
        Sheet sheet = new Sheet("Paste scontrol output", 780, body);
        sheet.setButtons(
                sheet::close, Widgets.spacer(), sheet.cancelButton("Cancel"), Widgets.button("Show the map", () -> {
                    String pasted = text.getText();
                    workspace.link.openIfReadable(
                            () -> workspace.deck.openPasted(pasted),
                            sheet::close,
                            message -> body.getChildren().set(0, Widgets.callout(message, "bad")));
                }));
        sheet.focusFirst(text);
        workspace.dialogs.show(sheet);
    }

    private void saveSnapshot() {
        FileChooser chooser = new FileChooser();
        chooser.setTitle("Name a new folder for the snapshot");
        chooser.setInitialFileName("snapshot-" + LocalDate.now(ZoneId.systemDefault()));
        File folder = chooser.showSaveDialog(workspace.dialogs.window());
        workspace.link.session().get().filter(session -> folder != null).ifPresent(session -> {
            workspace.notices.say("Saving the snapshot…");
            workspace.background.perform(
                    () -> session.saveSnapshot(requireNonNull(folder).toPath()),
                    () -> workspace.notices.say("Saved the snapshot in " + folder + "."),
                    workspace.notices::warn);
        });
    }
}
