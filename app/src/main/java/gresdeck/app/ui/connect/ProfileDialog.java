package gresdeck.app.ui.connect;

import static java.util.Objects.requireNonNull;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.ConnectionTest;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.control.TitledPane;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Makes or edits a profile, and tests it step by step. */
final class ProfileDialog {
    private final UiServices ui;
    private final AppServices services;
    private final @Nullable Profile saved;
    private final ComboBox<String> host = new ComboBox<>();
    private final CheckBox local = Widgets.checkBox("Slurm is on this machine: no SSH", false);
    private final TextField name = Widgets.field("profile-name", "the host's name");
    private final TextField sshConfig = Widgets.field("profile-ssh-config", "~/.ssh/config");
    private final TextField slurmBin = Widgets.field("profile-slurm-bin", "found by itself");
    private final TextField refresh =
            Widgets.field("profile-refresh", Integer.toString(Profile.DEFAULT_REFRESH_SECONDS));
    private final CheckBox sudo = Widgets.checkBox("Use sudo where root is needed", false);
    private final CheckBox sign = Widgets.checkBox("Sign drain reasons with my name", false);
    private final CheckBox readOnly = Widgets.checkBox("Read-only: refuse every change", false);
    private final CheckBox exportOnly = Widgets.checkBox("Export-only: never write a config file", false);
    private final CheckBox systemSsh =
            Widgets.checkBox("Use the system's ssh: Kerberos, hardware keys, ProxyCommand", false);
    private final CheckBox backgroundScan = Widgets.checkBox("Read the nodes' cards in the background", true);
    private final TextField restart = Widgets.field("profile-restart", Profile.Site.SYSTEMCTL);
    private final TextField checkout = Widgets.field("profile-checkout", "none: the cluster's files");
    private final TextField settingsFile = Widgets.field("profile-settings-file", "none: kept on this machine");
    private final TextField journalFolder = Widgets.field("profile-journal", "none, or /srv/gresdeck");
    private final TextField prometheus = Widgets.field("profile-prometheus", "none, or http://host:9090");
    private final TextField historyMiB =
            Widgets.field("profile-history", Integer.toString(Profile.Site.DEFAULT_HISTORY_MIB));
    private final TextPane results = new TextPane(4);
    private final Sheet sheet;
    private final LatestTask testing;

    /** Starts from the given values; {@code saved} is the stored profile that they replace, if any. */
    ProfileDialog(UiServices ui, AppServices services, @Nullable Profile values, @Nullable Profile saved) {
        this.ui = ui;
        this.services = services;
        this.saved = saved;
        testing = new LatestTask(ui.background());
        host.setId("profile-host");
        host.setEditable(true);

        Listeners.onChange(
                this::clearTest, host.getEditor().textProperty(), sshConfig.textProperty(), slurmBin.textProperty());
        Stream.of(local, sudo, readOnly, systemSsh)
                .forEach(box -> Listeners.onChange(this::clearTest, box.selectedProperty()));
        host.setMaxWidth(Double.MAX_VALUE);
        Stream.of(host, sshConfig, systemSsh)
                .forEach(field -> field.disableProperty().bind(local.selectedProperty()));
        if (values != null) {
            fill(values);
        }
        GridPane switches = new GridPane(24, 10);
        switches.addRow(0, sign, exportOnly);
        switches.addRow(1, local, systemSsh);
        switches.addRow(2, backgroundScan);
        VBox fields = new VBox(
                10,
                switches,
                new HBox(
                        12,
                        Widgets.captioned("Name", name),
                        Widgets.captioned("Seconds between refreshes", refresh),
                        Widgets.captioned("MiB for the record of the past", historyMiB)),
                new HBox(
                        12,
                        Widgets.captioned("SSH config file", sshConfig),
                        Widgets.captioned("Folder of scontrol", slurmBin)),
                new HBox(
                        12,
                        Widgets.captioned("Local checkout of the config", checkout),
                        Widgets.captioned("Restart command", restart)),
                new HBox(
                        12,
                        Widgets.captioned("GPU settings file on the head", settingsFile),
                        Widgets.captioned("Shared journal on the head", journalFolder)),
                new HBox(Widgets.captioned("Prometheus", prometheus)));
        TitledPane advanced = new TitledPane("Advanced", fields);
        advanced.setAnimated(false);
        advanced.setExpanded(false);
        VBox identity = Widgets.captioned("Head node: pick one from your SSH config, or type user@host", host);
        String title = saved == null ? "Connect to a cluster" : "Edit " + Words.printable(saved.name());
        sheet = new Sheet(title, 760, new VBox(new HBox(identity), Widgets.row(24, sudo, readOnly), advanced, results));
        Button remove = Widgets.button("Remove", () -> remove(requireNonNull(saved)));
        Widgets.show(remove, saved != null);
        sheet.setButtons("Cancel", Widgets.button("Save and connect", this::connect));
        sheet.addLeft(Widgets.button("Test", this::test), remove);
        sheet.focusFirst(host);
    }

    void show() {
        ui.dialogs().show(sheet);
        ui.background().run(services::sshAliases, host.getItems()::addAll, results::showError);
    }

    private void fill(Profile profile) {
        host.setValue(profile.host());
        local.setSelected(profile.kind() == Profile.Kind.LOCAL);
        name.setText(profile.name());
        sshConfig.setText(profile.sshConfig());
        slurmBin.setText(profile.slurmBin());
        refresh.setText(Integer.toString(profile.refreshSeconds()));
        systemSsh.setSelected(profile.systemSsh());
        backgroundScan.setSelected(!profile.site().noBackgroundScan());
        sudo.setSelected(profile.rights().sudo());
        sign.setSelected(profile.rights().signReasons());
        readOnly.setSelected(profile.rights().readOnly());
        exportOnly.setSelected(profile.site().exportOnly());
        restart.setText(profile.site().restartCommand());
        checkout.setText(profile.site().configFolder());
        settingsFile.setText(profile.site().settingsFile());
        journalFolder.setText(profile.site().journalFolder());
        prometheus.setText(profile.site().prometheus());
        historyMiB.setText(Integer.toString(profile.site().historyMiB()));
    }

    private Optional<Profile> enteredProfile() {
        String destination =
                local.isSelected() ? "" : host.getEditor().getText().strip();
        String seconds = refresh.getText().strip();
        if (destination.isEmpty() && !local.isSelected()) {
            results.showError("Name the head node: any host that you can ssh to and that has scontrol.");
            return Optional.empty();
        }
        if (!seconds.matches("|[5-9]|[1-9]\\d{1,4}")) {
            results.showError("The time between refreshes must be a number of seconds, 5 or more.");
            return Optional.empty();
        }
        Profile.Site site;
        try {
            if (!historyMiB.getText().strip().matches("\\d{0,7}")) {
                throw new BadInputException("Give the size of the record of the past as a number of MiB.");
            }
            site = new Profile.Site(
                    exportOnly.isSelected(),
                    restart.getText(),
                    localPath(checkout),
                    settingsFile.getText().strip(),
                    journalFolder.getText(),
                    prometheus.getText(),
                    Integer.parseInt("0" + historyMiB.getText().strip()),
                    !backgroundScan.isSelected());
        } catch (BadInputException e) {
            results.showError(e.getMessage());
            return Optional.empty();
        }
        String title = name.getText().isBlank()
                ? (local.isSelected() ? "this machine" : destination)
                : name.getText().strip();

        return Optional.of(new Profile(
                title,
                local.isSelected() ? Profile.Kind.LOCAL : Profile.Kind.SSH,
                destination,
                localPath(sshConfig),
                List.of(),
                slurmBin.getText().strip(),
                seconds.isEmpty() ? 0 : Integer.parseInt(seconds),
                new Profile.Rights(sudo.isSelected(), readOnly.isSelected(), sign.isSelected()),
                site,
                systemSsh.isSelected()));
    }

    private static String localPath(TextField field) {
        return field.getText()
                .strip()
                .replaceFirst("^~(?=/)", Matcher.quoteReplacement(System.getProperty("user.home")));
    }

    /** A test result is valid only for the settings that were tested. */
    private void clearTest() {
        testing.forget();
        results.clear();
    }

    private void test() {
        enteredProfile().ifPresent(profile -> {
            results.replace(Widgets.label("Testing…", "muted"));
            testing.run(() -> ConnectionTest.run(services, profile), this::showChecks, results::showError);
        });
    }

    private void showChecks(List<ConnectionTest.Check> checks) {
        results.clear();
        results.addAll(checks.stream().map(ProfileDialog::row));
    }

    private static HBox row(ConnectionTest.Check check) {
        return switch (check.result()) {
            case PASSED -> row("✓", check.step(), "good-text", check.detail(), "muted");
            case CAN_ONLY_READ ->
                row("!", check.step(), "warning-text", "Can only read. " + check.detail(), "warning-text");
            case NOT_CHECKED -> row("–", check.step(), "muted", "Not checked: " + check.detail(), "muted");
            case FAILED -> row("✕", check.step(), "bad-text", check.detail(), "bad-text");
            case NOT_REACHED -> row("–", check.step(), "muted", "", "muted");
        };
    }

    private static HBox row(String sign, String step, String stepStyle, String detail, String detailStyle) {
        Label mark = Widgets.label(sign, stepStyle);
        mark.setMinWidth(12);
        mark.setAlignment(Pos.CENTER);
        Label title = Widgets.label(step, stepStyle);
        title.setMinWidth(220);
        return new HBox(8, mark, title, Widgets.growing(Widgets.paragraph(detail, detailStyle)));
    }

    private void connect() {
        enteredProfile()
                .ifPresent(profile -> store(
                        () -> services.saveProfile(profile, saved),
                        () -> ui.connection().open(profile)));
    }

    private void remove(Profile profile) {
        Button undo = Widgets.button("Undo", () -> ui.background().perform(() -> services.saveProfile(profile, null)));
        String message = "Removed the profile " + Words.printable(profile.name()) + ".";
        store(() -> services.removeProfile(profile.name()), () -> ui.notices().say(message, undo));
    }

    /** Changes the stored profiles, and closes the dialog if that worked. */
    private void store(Runnable change, Runnable then) {
        Runnable done = () -> {
            sheet.close();
            then.run();
        };
        ui.background().perform(change, done, results::showError);
    }
}
