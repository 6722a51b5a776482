package gresdeck.app.ui.connect;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.Objects.requireNonNull;

import gresdeck.app.console.AppServices;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.text.Words;
import java.io.File;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.scene.layout.VBox;
import javafx.stage.FileChooser;

/** Registers the actions that open a cluster, and keeps the list of saved profiles for the switcher. */
public final class SourceActions {
    private final UiServices ui;
    private final AppServices services;
    private final ClusterConnection connection;
    private List<Profile> profiles = List.of();

    public SourceActions(UiServices ui, AppServices services) {
        this.ui = ui;
        this.services = services;
        connection = ui.connection();
        Actions actions = ui.actions();
        actions.define(ActionId.CONNECT, "Cluster", "Connect to a cluster…")
                .key("Shortcut+N")
                .does(() -> new ProfileDialog(ui, services, null, null).show());
        actions.define(ActionId.EDIT_PROFILE, "Cluster", "Edit this connection…")
                .when(() -> current().kind() == Profile.Kind.SSH || current().kind() == Profile.Kind.LOCAL)
                .does(this::editProfile);
        actions.define(ActionId.OPEN_SNAPSHOT, "Cluster", "Open a snapshot folder…")
                .key("Shortcut+O")
                .does(() -> openFiles(ui.dialogs().chooseFolder().stream().toList()));
        actions.define(ActionId.OPEN_FILES, "Cluster", "Open saved scontrol output…")
                .does(this::chooseFiles);
        actions.define(ActionId.PASTE, "Cluster", "Paste scontrol output…")
                .key("Shortcut+V")
                .does(this::paste);
        actions.define(ActionId.DEMO, "Cluster", "Open the demo cluster").does(() -> connection.open(Profile.DEMO));
        actions.define(ActionId.REFRESH, "Cluster", "Refresh now").key("F5").does(connection::refresh);
        actions.define(ActionId.SAVE_SNAPSHOT, "Cluster", "Save a snapshot…")
                .when(() -> connection.cluster().isPresent())
                .does(this::saveSnapshot);
        follow(() -> reload(() -> {}), connection.profileProperty());
    }

    private void editProfile() {
        Optional<Profile> stored = profiles.stream()
                .filter(saved -> saved.name().equals(current().name())
                        && saved.host().equals(current().host()))
                .findFirst();
        new ProfileDialog(ui, services, current(), stored.orElse(null)).show();
    }

    private Profile current() {
        return connection.profile();
    }

    /** Reads the saved profiles again, as the command line may have changed them. */
    public void reload(Runnable then) {
        ui.background().run(services::profiles, loaded -> {
            profiles = loaded;
            then.run();
        });
    }

    /** One action for each saved profile. */
    public List<Actions.Action> switches() {
        return profiles.stream().map(this::switchTo).toList();
    }

    private Actions.Action switchTo(Profile profile) {
        String title = "Switch to " + Words.printable(profile.name())
                + (profile.rights().readOnly() ? " (read-only)" : "");
        return new Actions.Action(ActionId.SWITCH, "Cluster", title, null, () -> true, () -> connection.open(profile));
    }

    private void chooseFiles() {
        List<File> files = new FileChooser().showOpenMultipleDialog(ui.dialogs().window());
        openFiles(files == null ? List.of() : files.stream().map(File::toPath).toList());
    }

    private void openFiles(List<Path> paths) {
        if (!paths.isEmpty()) {
            connection.openIfReadable(() -> services.open(Profile.files(paths)), () -> {}, ui.notices()::warn);
        }
    }

    private void paste() {
        TextArea text = Widgets.textArea("pasted", "Output of scontrol", 14);
        Label help = Widgets.paragraph(
                "Paste the output of 'scontrol -d show node' and 'scontrol -d show job', as text or JSON."
                        + " Prompts in between do no harm.",
                "muted");
        VBox body = new VBox(help, text);
        Sheet sheet = new Sheet("Paste scontrol output", 780, body);
        Consumer<String> failed = message -> body.getChildren().set(0, Widgets.callout(message, "bad"));
        sheet.setButtons("Cancel", Widgets.button("Show the map", () -> {
            String pasted = text.getText();
            connection.openIfReadable(() -> services.openPasted(pasted), sheet::close, failed);
        }));
        sheet.focusFirst(text);
        ui.dialogs().show(sheet);
    }

    private void saveSnapshot() {
        FileChooser chooser = new FileChooser();
        chooser.setTitle("Name a new folder for the snapshot");
        LocalDate today = LocalDate.ofInstant(services.clock().instant(), ZoneId.systemDefault());
        chooser.setInitialFileName("snapshot-" + today);
        File folder = chooser.showSaveDialog(ui.dialogs().window());
        connection.session().filter(session -> folder != null).ifPresent(session -> {
            ui.notices().say("Saving the snapshot…");
            Runnable done = () -> ui.notices().say("Saved the snapshot in " + folder + ".");
            ui.background()
                    .perform(
                            () -> session.reader()
                                    .saveSnapshot(requireNonNull(folder).toPath()),
                            done);
        });
    }
}
