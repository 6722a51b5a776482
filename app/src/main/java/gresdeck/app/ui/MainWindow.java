package gresdeck.app.ui;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import gresdeck.app.console.Deck;
import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.Coloring;
import gresdeck.app.ui.common.Dialogs;
import gresdeck.app.ui.common.Screen;
import gresdeck.app.ui.common.Typeface;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.config.ConfigScreen;
import gresdeck.app.ui.connect.SourceActions;
import gresdeck.app.ui.doctor.DoctorScreen;
import gresdeck.app.ui.gpus.GpuScreen;
import gresdeck.app.ui.inspector.Inspector;
import gresdeck.app.ui.jobs.JobsScreen;
import gresdeck.app.ui.journal.JournalScreen;
import gresdeck.app.ui.map.MapScreen;
import gresdeck.app.ui.review.NodeActions;
import gresdeck.app.ui.whatif.WhatIfScreen;
import gresdeck.model.access.Profile;
import gresdeck.model.doctor.Report;
import gresdeck.model.query.Grouping;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.application.Application;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.css.PseudoClass;
import javafx.scene.Scene;
import javafx.scene.control.Button;
import javafx.scene.control.ContentDisplay;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import javafx.stage.Stage;
import javafx.stage.Window;

/** Puts the window together. */
final class MainWindow {
    final Workspace workspace;

    private final Stage stage;
    private final StackPane root = new StackPane();
    private final WindowSize size;
    private boolean keyWasCommand;
    private Map<String, String> savedChoices = Map.of();
    private final BooleanProperty dark = new SimpleBooleanProperty(true);
    private final Timeline clock;

    MainWindow(Stage stage, Deck deck, Dialogs dialogs, Map<String, String> choices) {
        this.stage = stage;
        workspace = new Workspace(deck, dialogs, choices);
        size = new WindowSize(stage, workspace.choices);
        workspace.choices.keep("theme", name -> dark.set(!name.equals("light")), () -> dark.get() ? "dark" : "light");
        NodeActions.register(workspace);
        SourceActions sources = new SourceActions(workspace);
        SelectionActions.register(workspace);

        List<Screen> screens = List.of(
                new MapScreen(workspace),
                new JobsScreen(workspace),
                new ConfigScreen(workspace),
                new GpuScreen(workspace),
                new WhatIfScreen(workspace),
                new DoctorScreen(workspace),
                new JournalScreen(workspace));
        registerActions(screens, sources);
        TopBar topBar = new TopBar(workspace, sources);
        StatusLayer status = new StatusLayer(workspace, topBar.filterProblem);
        Inspector inspector = new Inspector(workspace);
        StackPane stagePane = new StackPane();
        stagePane.setMinSize(0, 0);
        // In the order in which Tab goes through them.
        BorderPane frame = new BorderPane();
        frame.setTop(topBar);
        frame.setLeft(sideBar(screens));
        frame.setCenter(new VBox(
                status.banners, Widgets.tall(new StackPane(stagePane, status.cover, workspace.notices.view()))));
        frame.setRight(inspector);
        workspace.screen.set(MapScreen.TITLE);
        Workspace.follow(
                () -> screens.stream().filter(Screen::isShowing).forEach(screen -> {
                    if (!stagePane.getChildren().contains(screen.view())) {
                        stagePane.getChildren().setAll(screen.view());
                        // What is inside a scroll pane joins the scene only with its skin.
                        stagePane.applyCss();
                        screen.focus();
                    }
                    Widgets.show(
                            inspector,
                            screen.hasInspector() && workspace.cluster().isPresent());
                }),
                workspace.screen,
                workspace.link.cluster());
        root.getChildren().addAll(workspace.colors.probes(), frame, dialogs.layer());
        clock = new Timeline(new KeyFrame(javafx.util.Duration.seconds(1), tick -> workspace.now.set(Instant.now())));
        clock.setCycleCount(Animation.INDEFINITE);
        workspace.now.addListener((property, before, after) -> saveChoices());
    }

    private void registerActions(List<Screen> screens, SourceActions sources) {
        Actions actions = workspace.actions;
        for (Screen screen : screens) {
            actions.add(
                    "screen-" + Words.lower(screen.title()).replace(' ', '-'),
                    "Go to",
                    screen.title(),
                    "Shortcut+" + (screens.indexOf(screen) + 1),
                    () -> workspace.screen.set(screen.title()));
        }
        actions.add(
                "palette",
                "View",
                "Command palette",
                "Shortcut+K",
                () -> new Palette(workspace, sources.switches()).show());
        actions.add(
                "theme", "View", "Switch between the light and dark theme", "Shortcut+T", () -> dark.set(!dark.get()));
        actions.add("shortcuts", "Help", "Keyboard shortcuts", "F1", () -> ShortcutSheet.show(workspace));
        actions.add("about", "Help", "About Gresdeck, and its manual", "", () -> About.show(workspace));
        actions.add("log", "Help", "Show the log…", "", workspace.faults::showLog);
        QuitGuard.install(stage, workspace);
        Stream.of(Coloring.values())
                .forEach(by -> actions.add(
                        "color-" + by,
                        "View",
                        "Colour by " + Words.lower(Widgets.title(by)),
                        "",
                        () -> workspace.coloring.set(by)));
        Stream.of(Grouping.values())
                .forEach(by -> actions.add(
                        "group-" + by,
                        "View",
                        "Group by " + Words.lower(Widgets.title(by)),
                        "",
                        () -> workspace.grouping.set(by)));
    }

    private VBox sideBar(List<Screen> screens) {
        VBox bar = Widgets.styled(new VBox(), "side-bar");
        for (Screen screen : screens) {
            Button entry = Widgets.styled(
                    Widgets.button(screen.title(), () -> workspace.screen.set(screen.title())), "side-entry");
            Workspace.follow(
                    () -> entry.pseudoClassStateChanged(PseudoClass.getPseudoClass("current"), screen.isShowing()),
                    workspace.screen);
            if (screen instanceof DoctorScreen) {
                showFindingsOn(entry);
            }
            bar.getChildren().add(entry);
        }
        KeyCombination paletteKey =
                requireNonNull(workspace.actions.get("palette").shortcut());
        bar.getChildren()
                .addAll(
                        Widgets.tall(new Region()),
                        Widgets.styled(workspace.actions.button("shortcuts", "F1 shortcuts"), "side-entry", "fine"),
                        Widgets.styled(
                                workspace.actions.button("palette", paletteKey.getDisplayText() + " commands"),
                                "side-entry",
                                "fine"));
        return bar;
    }

    private void showFindingsOn(Button entry) {
        entry.setContentDisplay(ContentDisplay.RIGHT);
        entry.setGraphicTextGap(10);
        Workspace.follow(
                () -> entry.setGraphic(workspace
                        .examiner
                        .report
                        .get()
                        .map(Report::findings)
                        .filter(found -> !found.isEmpty())
                        .map(found -> Widgets.fixed(
                                found.size() > 99 ? "99+" : Integer.toString(found.size()),
                                "badge",
                                "count",
                                Widgets.tone(found.get(0).finding())))
                        .orElse(null)),
                workspace.examiner.report);
    }

    void show(Profile profile, Supplier<Session> opener) {
        Scene scene = new Scene(root);
        scene.getStylesheets()
                .add(requireNonNull(MainWindow.class.getResource("gresdeck.css"))
                        .toExternalForm());
        root.setStyle("-fx-font-family: '" + Typeface.FAMILY + "'");
        scene.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (!workspace.dialogs.isShowing()
                    && Window.getWindows().stream().noneMatch(ContextMenu.class::isInstance)) {
                workspace.actions.handle(key);
            }
            keyWasCommand = key.isConsumed();
        });
        // The letter of a shortcut must not end up in the dialog that it has opened.
        scene.addEventFilter(KeyEvent.KEY_TYPED, key -> {
            if (keyWasCommand) {
                keyWasCommand = false;
                key.consume();
            }
        });
        scene.addEventHandler(KeyEvent.KEY_TYPED, key -> {
            if (!workspace.dialogs.isShowing() && !(key.getTarget() instanceof TextInputControl)) {
                Optional.ofNullable(Map.of("/", "filter", "?", "shortcuts").get(key.getCharacter()))
                        .ifPresent(workspace.actions::run);
            }
        });
        Workspace.follow(
                () -> Application.setUserAgentStylesheet(
                        (dark.get() ? new PrimerDark() : new PrimerLight()).getUserAgentStylesheet()),
                dark);
        stage.titleProperty()
                .bind(workspace
                        .link
                        .profile()
                        .map(shown -> "Gresdeck — " + Words.printable(shown.name())
                                + (shown.kind() == Profile.Kind.DEMO ? " cluster (made up)" : "")));
        workspace.link.profile().addListener((property, before, after) -> workspace.notices.clear());
        stage.getIcons().addAll(Logo.icons());

        stage.setScene(scene);
        workspace.link.open(profile, opener);
        // A filter from another cluster would show an empty map.
        String cluster = profile.name() + "\n";
        workspace.choices.keep(
                "filter",
                text -> workspace.filterText.set(text.startsWith(cluster) ? text.substring(cluster.length()) : ""),
                () -> workspace.link.profile().get().name() + "\n" + workspace.filterText.get());
        size.show();
        savedChoices = workspace.choices.values();
        workspace.actions.run("show-on-map");
        clock.play();
    }

    private void saveChoices() {
        Map<String, String> choices = workspace.choices.values();
        if (!choices.equals(savedChoices)) {
            savedChoices = choices;
            workspace.background.perform(() -> workspace.deck.remember(choices), () -> {}, workspace.notices::warn);
        }
    }

    void close() {
        clock.stop();
        workspace.link.close();
        stage.close();
    }
}
