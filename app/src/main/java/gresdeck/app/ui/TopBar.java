package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.connect.SourceActions;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Icons;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.query.Grouping;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javafx.application.Platform;
import javafx.scene.control.Label;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.scene.shape.Circle;
import org.kordamp.ikonli.feather.Feather;

/** The cluster switcher, the filter, the map's colouring and grouping, the age of the data and of the card readings, and the menu. */
final class TopBar extends HBox {
    private final ViewState state;
    private final Actions actions;
    private final ClusterConnection connection;
    private final TextField filter =
            Widgets.growing(Widgets.field("filter", "Filter: gpu[01-16] type:h100 user:alice free>=2 state:drain"));
    private final Label age = Widgets.fixed("", "fine");
    private final Circle light = new Circle(4);
    private final Label clusterName = Widgets.label("", "strong");
    private final Label clusterKind = Widgets.label("", "muted", "fine");

    TopBar(
            ViewState state,
            Actions actions,
            ClusterConnection connection,
            SourceActions sources,
            CardReadings readings) {
        this.state = state;
        this.actions = actions;
        this.connection = connection;
        getStyleClass().add("top-bar");
        Label brand = Widgets.label("Gresdeck", "brand");
        brand.setGraphic(Logo.mark(24));
        List<Label> captions =
                List.of(Widgets.fixed("Colour", "muted", "fine"), Widgets.fixed("Group", "muted", "fine"));
        HBox coloring = Widgets.row(8, captions.get(0), coloringMenu());
        HBox grouping = Widgets.row(8, captions.get(1), Widgets.choice("Group by", Grouping.values(), state.grouping));
        follow(
                () -> {
                    Widgets.show(coloring, state.page.get() == PageId.MAP);
                    Widgets.show(grouping, state.page.get().groupsNodes());
                    filter.setVisible(state.page.get().hasFilter());
                },
                state.page);
        age.setId("age");
        // In a narrow window, the captions give their space to the filter.
        widthProperty().subscribe(width -> captions.forEach(caption -> Widgets.show(caption, getWidth() > 1240)));
        getChildren()
                .addAll(
                        brand,
                        switcher(sources),
                        filter,
                        coloring,
                        grouping,
                        Widgets.styled(
                                new VBox(age, new ReadingStatusButton(state, actions, connection, readings)), "ages"),
                        menu());
        filter.setAccessibleText("Filter");
        filter.textProperty().bindBidirectional(state.filterText);
        state.filterProblem.subscribe(
                problem -> filter.pseudoClassStateChanged(Styles.STATE_DANGER, !problem.isEmpty()));
        filter.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.ESCAPE) {
                filter.clear();
            }
            if ((key.getCode() == KeyCode.ESCAPE || key.getCode() == KeyCode.ENTER) && state.page.get() == PageId.MAP) {
                actions.run(ActionId.SHOW_ON_MAP);
            }
        });
        // Deferred, so that the slash itself is not typed into the field.
        actions.define(ActionId.FILTER, "View", "Filter")
                .key("Shortcut+F")
                .does(() -> Platform.runLater(filter::requestFocus));
        follow(
                this::showStatus,
                state.now,
                state.clusterProperty(),
                connection.failureProperty(),
                connection.profileProperty());
    }

    private MenuButton coloringMenu() {
        MenuButton menu = Widgets.styled(new MenuButton(), "choice-menu");
        menu.setId("coloring");
        menu.setAccessibleText("Colour by");
        menu.textProperty().bind(state.coloring.map(Widgets::title));
        Map<Coloring, String> headings = Map.of(
                Coloring.USER, "Who holds it", Coloring.LOAD, "Readings", Coloring.COMPUTE_MODE, "Settings and upkeep");
        for (Coloring value : Coloring.values()) {
            if (headings.containsKey(value)) {
                MenuItem heading = Widgets.styledItem(headings.get(value), "menu-heading", () -> {});
                heading.setDisable(true);
                menu.getItems().add(heading);
            }
            menu.getItems()
                    .add(Widgets.styledItem(Widgets.title(value), "menu-choice", () -> state.coloring.set(value)));
        }
        return menu;
    }

    private MenuButton switcher(SourceActions sources) {
        MenuButton switcher = Widgets.styled(new MenuButton(), "switcher");
        switcher.setId("switcher");
        switcher.setAccessibleText("Cluster");
        HBox face = Widgets.row(8, light, clusterName, clusterKind);
        face.setPrefWidth(186);
        clusterName.setMaxWidth(110);
        clusterName.setMinWidth(Region.USE_PREF_SIZE);
        switcher.setGraphic(face);
        Runnable fill = () -> {
            List<MenuItem> items = switcher.getItems();
            items.clear();
            sources.switches().forEach(action -> items.add(Actions.menuItem(action)));
            items.addAll(actions.menuItems(
                    ActionId.DEMO, ActionId.SEPARATOR, ActionId.CONNECT, ActionId.EDIT_PROFILE, ActionId.SEPARATOR));
            items.addAll(actions.menuItems(
                    ActionId.OPEN_SNAPSHOT, ActionId.OPEN_FILES, ActionId.PASTE, ActionId.SAVE_SNAPSHOT));
        };
        switcher.setOnShowing(event -> {
            fill.run();
            sources.reload(fill);
        });
        return switcher;
    }

    private MenuButton menu() {
        MenuButton menu =
                Widgets.styled(new MenuButton("", Icons.of(Feather.MENU)), Tweaks.NO_ARROW, Styles.FLAT, "main-menu");
        menu.setAccessibleText("Menu");
        menu.setMinWidth(Region.USE_PREF_SIZE);
        menu.setOnShowing(event -> {
            Map<String, Menu> sections = new LinkedHashMap<>();
            actions.all()
                    .forEach(action -> sections.computeIfAbsent(action.section(), title -> new Menu(title))
                            .getItems()
                            .add(Actions.menuItem(action)));
            menu.getItems().setAll(sections.values());
        });
        return menu;
    }

    private void showStatus() {
        Profile profile = connection.profile();
        Optional<Cluster> cluster = connection.cluster();
        boolean failed = connection.failure().isPresent();
        boolean saved = profile.kind() == Profile.Kind.FILES;
        Instant now = state.now.get();
        boolean old = connection.isStale(now);
        clusterName.setText(Widgets.clip(profile.name(), 14));
        boolean demo = profile.kind() == Profile.Kind.DEMO;
        String kind =
                saved ? "saved" : demo ? "made up" : Words.lower(profile.kind().name());
        String version = cluster.filter(read -> !demo)
                .flatMap(read -> read.config().version())
                .map(number -> " · " + number)
                .orElse("");
        clusterKind.setText((profile.rights().readOnly() ? "read-only" : kind) + version);
        String whenHealthy = cluster.isEmpty() || saved || demo ? "light-off" : "light-good";
        light.getStyleClass().setAll(failed ? "light-bad" : old ? "light-warning" : whenHealthy);
        age.setText(cluster.map(read -> (saved ? "Taken " : "Updated ") + Times.ago(read.readAt(), now))
                .orElse(failed ? "Not connected" : "Connecting…"));
        age.getStyleClass().setAll("label", "fine", "age", failed || old ? "bad-text" : "muted");
    }
}
