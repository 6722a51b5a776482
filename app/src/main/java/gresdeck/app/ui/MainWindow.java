package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.app.ui.connect.SourceActions;
import gresdeck.app.ui.health.HealthActions;
import gresdeck.app.ui.inspector.Inspector;
import gresdeck.app.ui.jobs.JobActions;
import gresdeck.app.ui.journal.JournalViewModel;
import gresdeck.app.ui.maintenance.MaintenanceActions;
import gresdeck.app.ui.past.TimelineDialog;
import gresdeck.app.ui.review.NodeActions;
import gresdeck.app.ui.review.ProcedureNotices;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.theme.Typeface;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.app.ui.widgets.Icons;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Grouping;
import gresdeck.model.text.Words;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.application.Application;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.Property;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.css.PseudoClass;
import javafx.scene.Scene;
import javafx.scene.control.Button;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.TextInputControl;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import javafx.stage.Stage;
import javafx.stage.Window;
import javafx.util.Duration;

/** Assembles the window from its bars and screens, and routes its keys. */
final class MainWindow {
    private static final PseudoClass CURRENT = PseudoClass.getPseudoClass("current");

    final Workspace workspace;

    private final ViewState state;
    private final UiServices ui;
    private final Stage stage;
    private final StackPane root = new StackPane();
    private final WindowSize size;
    private boolean keyWasShortcut;
    private Map<String, String> savedChoices = Map.of();
    private final BooleanProperty dark = new SimpleBooleanProperty(true);
    private final Timeline ticker;

    MainWindow(Stage stage, AppServices services, Dialogs dialogs, Map<String, String> choices) {
        this.stage = stage;
        workspace = new Workspace(services, dialogs, choices);
        state = workspace.state;
        ui = workspace.ui;
        NodeHealth health = workspace.health;
        Colors colors = new Colors();
        size = new WindowSize(stage, ui.preferences());
        ui.preferences().keep("theme", name -> dark.set(!name.equals("light")), () -> dark.get() ? "dark" : "light");
        NodeActions.register(state, ui);
        HealthActions.register(state, ui);
        ProcedureNotices.install(ui);
        MaintenanceActions.register(state, ui);
        SourceActions sources = new SourceActions(ui, workspace.services);
        SelectionActions.register(state, ui.actions(), ui.exports());

        JobActions.register(state, ui, workspace.jobs);
        TimelineDialog.register(state, ui, colors);
        registerActions(sources);
        colors.keepIn(ui.preferences());
        JournalViewModel.onCutShort(
                ui.connection(),
                entry -> ui.notices()
                        .warn(
                                "A change was cut short: " + Words.printable(entry.title())
                                        + ". It can be finished or undone.",
                                Widgets.button("Show", () -> state.page.set(PageId.JOURNAL))));
        Pages pages = new Pages(workspace, colors);
        TopBar topBar = new TopBar(state, ui.actions(), ui.connection(), sources, workspace.health.readings());
        StatusLayer status = new StatusLayer(state, ui);
        Inspector inspector = new Inspector(state, ui, health, colors, workspace.jobs);
        // The parts are added in tab order.
        BorderPane frame = new BorderPane();
        frame.setTop(topBar);
        frame.setLeft(sideBar(pages));
        frame.setCenter(new VBox(
                status.banners,
                Widgets.tall(new StackPane(pages, status.cover, ui.notices().view()))));
        frame.setRight(inspector);

        InspectorFolding.install(inspector, pages, state, ui);
        root.getChildren().addAll(colors.probes(), frame, dialogs.layer());
        ticker = new Timeline(new KeyFrame(Duration.seconds(1), tick -> workspace.tick()));
        ticker.setCycleCount(Animation.INDEFINITE);
        state.now.addListener((property, before, after) -> saveChoices());
    }

    private void registerActions(SourceActions sources) {
        Actions actions = ui.actions();
        actions.define(ActionId.PALETTE, "View", "Command palette")
                .key("Shortcut+K")
                .does(() -> new CommandPalette(state, ui.actions(), ui.dialogs(), sources.switches()).show());
        actions.define(ActionId.THEME, "View", "Switch between the light and dark theme")
                .key("Shortcut+T")
                .does(() -> dark.set(!dark.get()));
        actions.define(ActionId.SHORTCUTS, "Help", "Keyboard shortcuts")
                .key("F1")
                .does(() -> ShortcutSheet.show(ui.actions(), ui.dialogs()));
        actions.define(ActionId.ABOUT, "Help", "About Gresdeck, and its manual")
                .does(() -> About.show(ui.actions(), ui.dialogs()));
        actions.define(ActionId.LOG, "Help", "Show the log…").does(workspace.errors::showLog);
        QuitGuard.install(stage, ui, workspace.staging);
        defineChoices("Colour by ", Coloring.values(), state.coloring);
        defineChoices("Group by ", Grouping.values(), state.grouping);
    }

    private <T extends Enum<T>> void defineChoices(String title, T[] values, Property<T> property) {
        for (T value : values) {
            String name = title + Words.lower(Widgets.title(value));
            ui.actions().define(value, "View", name).does(() -> property.setValue(value));
        }
    }

    private VBox sideBar(Pages pages) {
        TextPane bar = Widgets.styled(new TextPane(0), "side-bar");
        for (ScreenId screen : ScreenId.values()) {
            Button entry =
                    Widgets.styled(Widgets.button(Widgets.title(screen), () -> pages.show(screen)), "side-entry");
            entry.setGraphic(new StackPane(Icons.ofAction(screen).orElseThrow()));
            entry.setTooltip(new Tooltip(
                    entry.getText() + "  " + ui.actions().get(screen).shortcutText()));
            follow(() -> entry.pseudoClassStateChanged(CURRENT, state.page.get().screen == screen), state.page);
            if (screen == ScreenId.DOCTOR) {
                showFindingsOn(entry);
            }
            bar.add(entry);
        }
        Actions actions = ui.actions();

        bar.add(
                Widgets.tall(new Region()),
                Widgets.styled(actions.button(ActionId.SHORTCUTS, "Keys"), "side-entry"),
                Widgets.styled(
                        actions.button(
                                ActionId.PALETTE, actions.get(ActionId.PALETTE).shortcutText()),
                        "side-entry"));
        return bar;
    }

    private void showFindingsOn(Button entry) {
        List<javafx.scene.Node> layers = ((StackPane) entry.getGraphic()).getChildren();
        workspace.health.doctor().report.subscribe(report -> {
            List<Diagnosis> found = workspace.health.doctor().findings(Filter.NONE, false);
            String count = found.size() > 99 ? "99+" : Integer.toString(found.size());
            layers.subList(1, layers.size()).clear();
            found.stream()
                    .findFirst()
                    .ifPresent(
                            worst -> layers.add(Widgets.fixed(count, "badge", "count", Widgets.tone(worst.finding()))));
        });
    }

    void show(Profile profile, Supplier<Session> opener) {
        Scene scene = new Scene(root);
        URL stylesheet = requireNonNull(MainWindow.class.getResource("gresdeck.css"));
        scene.getStylesheets().add(stylesheet.toExternalForm());
        root.setStyle("-fx-font-family: '" + Typeface.FAMILY + "'");
        scene.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (!ui.dialogs().isShowing() && Window.getWindows().stream().noneMatch(ContextMenu.class::isInstance)) {
                ui.actions().handle(key);
            }
            keyWasShortcut = key.isConsumed();
        });
        // Keeps a shortcut's letter from being typed into the dialog that it opened.
        scene.addEventFilter(KeyEvent.KEY_TYPED, key -> {
            if (keyWasShortcut) {
                keyWasShortcut = false;
                key.consume();
            }
        });
        scene.addEventHandler(KeyEvent.KEY_TYPED, key -> {
            if (!ui.dialogs().isShowing() && !(key.getTarget() instanceof TextInputControl)) {
                Optional.ofNullable(Map.of("/", ActionId.FILTER, "?", ActionId.SHORTCUTS)
                                .get(key.getCharacter()))
                        .ifPresent(ui.actions()::run);
            }
        });
        follow(
                () -> Application.setUserAgentStylesheet(
                        (dark.get() ? new PrimerDark() : new PrimerLight()).getUserAgentStylesheet()),
                dark);
        ui.connection().profileProperty().subscribe(shown -> {
            stage.setTitle("Gresdeck — " + Words.printable(shown.name())
                    + (shown.kind() == Profile.Kind.DEMO ? " cluster (made up)" : ""));
            ui.notices().clear();
        });
        stage.getIcons().addAll(Logo.icons());

        stage.setScene(scene);
        ui.connection().open(profile, opener);
        // The filter is restored only for the same cluster, since elsewhere it may match no node.
        String cluster = profile.name() + "\n";
        Consumer<String> restoreFilter =
                text -> state.filterText.set(text.startsWith(cluster) ? text.substring(cluster.length()) : "");
        Supplier<String> filter = () -> ui.connection().profile().name() + "\n" + state.filterText.get();
        ui.preferences().keep("filter", restoreFilter, filter);
        size.show();
        savedChoices = ui.preferences().values();
        ui.actions().run(ActionId.SHOW_ON_MAP);
        ticker.play();
    }

    private void saveChoices() {
        Map<String, String> choices = ui.preferences().values();
        if (!choices.equals(savedChoices)) {
            savedChoices = choices;
            ui.background().perform(() -> workspace.services.remember(choices));
        }
    }

    void close() {
        ticker.stop();
        ui.connection().close();
        stage.close();
    }
}
