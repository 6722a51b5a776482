package gresdeck.app.ui.map;

import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.query.TypeTotal;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javafx.geometry.Pos;
import javafx.scene.AccessibleRole;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** The tiles above the map: how much of each type is free. A click filters by the type. */
final class Totals extends Region {
    private static final int MIN_WIDTH = 132;
    private static final int MAX_WIDTH = 260;
    private static final int GAP = 9;
    private static final int HEIGHT = 62;

    private final Workspace workspace;
    private final MenuButton more = Widgets.styled(new MenuButton(), "tile-more");
    private List<TypeTotal> totals = List.of();

    Totals(Workspace workspace) {
        this.workspace = workspace;
        setMinHeight(HEIGHT);
        setPrefHeight(HEIGHT);
    }

    void show(List<TypeTotal> fresh) {
        if (fresh.equals(totals) && !getChildren().isEmpty()) {
            return;
        }
        totals = fresh;
        getChildren().setAll(totals.stream().limit(16).map(this::tile).toList());
        getChildren().add(more);
        more.getItems().setAll(totals.stream().map(this::item).toList());
        Widgets.show(this, !totals.isEmpty());
    }

    private MenuItem item(TypeTotal total) {
        MenuItem item = new MenuItem(total.describe());
        item.setMnemonicParsing(false);
        item.setOnAction(event -> toggleFilter(total));
        return item;
    }

    private VBox tile(TypeTotal total) {
        HBox bar = Widgets.styled(new HBox(), "tile-bar");
        Map.of(0, total.used(), 1, total.unavailable()).entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(part -> {
                    Region piece = Widgets.styled(new Region(), part.getKey() == 0 ? "used" : "unavailable");
                    piece.prefWidthProperty()
                            .bind(bar.widthProperty().multiply((double) part.getValue() / total.total()));
                    bar.getChildren().add(piece);
                });
        boolean nothingKnown = total.unknown() == total.total();
        String rest = total.unknown() > 0 && !nothingKnown
                ? "free, " + total.unknown() + " unknown"
                : "free of " + total.total();
        HBox figure = new HBox(
                6,
                Widgets.fixed(nothingKnown ? "?" : Long.toString(total.free()), "tile-number"),
                Widgets.label(rest, "muted", "fine"));
        figure.setAlignment(Pos.BASELINE_LEFT);
        VBox tile = Widgets.styled(
                new VBox(
                        Widgets.label(
                                Words.printable(total.label())
                                        + (total.asleep() > 0 ? " · " + total.asleep() + " asleep" : ""),
                                "muted",
                                "fine"),
                        figure,
                        bar),
                "tile");
        tile.setAccessibleText(total.describe());
        Tooltip.install(tile, new Tooltip(total.describe()));
        tile.setOnMouseClicked(event -> toggleFilter(total));
        tile.setAccessibleRole(AccessibleRole.BUTTON);
        tile.setFocusTraversable(true);
        tile.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.SPACE || key.getCode() == KeyCode.ENTER) {
                toggleFilter(total);
                workspace.actions.run("show-on-map");
            }
        });
        return tile;
    }

    private void toggleFilter(TypeTotal total) {
        String term = "type:" + total.type();
        List<String> terms = new ArrayList<>(List.of(workspace.filterText.get().split(" ")));
        if (!terms.remove(term)) {
            terms.removeIf(other -> other.startsWith("type:"));
            terms.add(term);
        }
        workspace.filterText.set(String.join(" ", terms).strip());
    }

    @Override
    protected void layoutChildren() {
        int tiles = Math.max(0, getChildren().size() - 1);
        boolean allFit = tiles == totals.size() && tiles * (MIN_WIDTH + GAP) <= getWidth() + GAP;
        double moreWidth = allFit ? 0 : 84;
        double room = getWidth() + (allFit ? GAP : -moreWidth);
        int shown = Math.min(tiles, (int) room / (MIN_WIDTH + GAP));
        double pitch = Math.min(MAX_WIDTH + GAP, Math.floor(room / Math.max(1, shown)));
        for (int i = 0; i < tiles; i++) {
            getChildren().get(i).setVisible(i < shown);
            getChildren().get(i).resizeRelocate(i * pitch, 0, pitch - GAP, HEIGHT);
        }
        more.setVisible(!allFit);
        more.setText("+" + (totals.size() - shown));
        more.setAccessibleText("All types");
        more.resizeRelocate(shown * pitch, 0, getWidth() - shown * pitch, HEIGHT);
    }
}
