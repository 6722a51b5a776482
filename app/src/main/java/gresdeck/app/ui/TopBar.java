package gresdeck.app.ui;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.Coloring;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.connect.SourceActions;
import gresdeck.app.ui.map.MapScreen;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Grouping;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import javafx.application.Platform;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.scene.control.Label;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuButton;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.shape.Circle;

/** The cluster switcher, the filter, the map's colouring and grouping, the age of the data, and the menu. */
final class TopBar extends HBox {
    private final Workspace workspace;
    private final TextField filter =
            Widgets.growing(Widgets.field("filter", "Filter: gpu[01-16] type:h100 user:alice free>=2 state:drain"));
    private final Label age = Widgets.fixed("", "fine");
    private final Circle light = new Circle(4);
    private final Label clusterName = Widgets.label("", "strong");
    private final Label clusterKind = Widgets.label("", "muted", "fine");

    /** Empty while the filter text makes sense. */
    final StringProperty filterProblem = new SimpleStringProperty("");

    TopBar(Workspace workspace, SourceActions sources) {
        this.workspace = workspace;
        getStyleClass().add("top-bar");
        Label brand = Widgets.label("Gresdeck", "brand");
        brand.setGraphic(Logo.mark(24));
        HBox mapChoices = Widgets.row(
                8,
                Widgets.fixed("Colour", "muted", "fine"),
                Widgets.styled(Widgets.choice("Colour by", Coloring.values(), workspace.coloring), "wide"),
                Widgets.fixed("Group", "muted", "fine"),
                Widgets.choice("Group by", Grouping.values(), workspace.grouping));
        Workspace.follow(
                () -> Widgets.show(mapChoices, workspace.screen.get().equals(MapScreen.TITLE)), workspace.screen);
        age.setId("age");
        // In a narrow window, the filter needs the room more.
        widthProperty()
                .subscribe(width -> mapChoices.getChildren().stream()
                        .filter(Label.class::isInstance)
                        .forEach(caption -> Widgets.show(caption, width.doubleValue() > 1240)));
        getChildren().addAll(brand, switcher(sources), filter, mapChoices, age, menu());
        filter.setAccessibleText("Filter");
        filter.textProperty().bindBidirectional(workspace.filterText);
        filter.textProperty().addListener((property, before, text) -> applyFilter(text));
        filter.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.ESCAPE) {
                filter.clear();
            }
            if ((key.getCode() == KeyCode.ESCAPE || key.getCode() == KeyCode.ENTER)
                    && workspace.screen.get().equals(MapScreen.TITLE)) {
                workspace.actions.run("show-on-map");
            }
        });
        // Later, so that the slash itself is not typed into the field.
        workspace.actions.add("filter", "View", "Filter", "Shortcut+F", () -> Platform.runLater(filter::requestFocus));
        Workspace.follow(
                this::showStatus,
                workspace.now,
                workspace.link.cluster(),
                workspace.link.failure(),
                workspace.link.profile());
    }

    private void applyFilter(String text) {
        try {
            workspace.filter.set(Filter.parse(text));
            filterProblem.set("");
        } catch (BadInputException e) {
            filterProblem.set(e.getMessage());
        }
        filter.pseudoClassStateChanged(Styles.STATE_DANGER, !filterProblem.get().isEmpty());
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
            switcher.getItems()
                    .setAll(sources.switches().stream().map(Actions::menuItem).toList());
            switcher.getItems()
                    .addAll(workspace.actions.menuItems(
                            "demo",
                            "",
                            "connect",
                            "edit-profile",
                            "",
                            "open-snapshot",
                            "open-files",
                            "paste",
                            "save-snapshot"));
        };
        switcher.setOnShowing(event -> {
            fill.run();
            sources.reload(fill);
        });
        return switcher;
    }

    private MenuButton menu() {
        MenuButton menu = Widgets.styled(new MenuButton("☰"), Tweaks.NO_ARROW, Styles.FLAT, "main-menu");
        menu.setAccessibleText("Menu");
        menu.setMinWidth(Region.USE_PREF_SIZE);
        menu.setOnShowing(event -> {
            Map<String, Menu> sections = new LinkedHashMap<>();
            workspace
                    .actions
                    .all()
                    .forEach(action -> sections.computeIfAbsent(action.section(), title -> new Menu(title))
                            .getItems()
                            .add(Actions.menuItem(action)));
            menu.getItems().setAll(sections.values());
        });
        return menu;
    }

    private void showStatus() {
        Profile profile = workspace.link.profile().get();
        Optional<Cluster> cluster = workspace.cluster();
        boolean failed = workspace.link.failure().get().isPresent();
        boolean saved = profile.kind() == Profile.Kind.FILES;
        Instant now = workspace.now.get();
        boolean old = workspace.link.isOld(now);
        clusterName.setText(Words.shortened(Words.printable(profile.name()), 14));
        String kind = profile.rights().readOnly()
                ? "read-only"
                : saved
                        ? "saved"
                        : profile.kind() == Profile.Kind.DEMO
                                ? "made up"
                                : Words.lower(profile.kind().name());
        clusterKind.setText(kind
                + cluster.filter(read -> profile.kind() != Profile.Kind.DEMO)
                        .flatMap(read -> read.config().version())
                        .map(version -> " · " + version)
                        .orElse(""));
        light.getStyleClass()
                .setAll(
                        failed
                                ? "light-bad"
                                : old
                                        ? "light-warning"
                                        : cluster.isEmpty() || saved || profile.kind() == Profile.Kind.DEMO
                                                ? "light-off"
                                                : "light-good");
        age.setText(cluster.map(read -> (saved ? "Taken " : "Updated ") + Times.ago(read.readAt(), now))
                .orElse(failed ? "Not connected" : "Connecting…"));
        age.getStyleClass().setAll("label", "fine", "age", failed || old ? "bad-text" : "muted");
    }
}
