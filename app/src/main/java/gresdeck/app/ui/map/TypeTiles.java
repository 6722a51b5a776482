package gresdeck.app.ui.map;

import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.query.TypeTotal;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import javafx.scene.AccessibleRole;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** The tiles above the map: how much of each type is free. A click filters by the type. */
final class TypeTiles extends Region {
    private static final int MIN_WIDTH = 148;
    private static final int MAX_WIDTH = 260;
    private static final int GAP = 6;
    private static final int HEIGHT = 29;

    private final ViewState state;
    private final Actions actions;
    private final MenuButton more = Widgets.styled(new MenuButton(), "tile-more");
    private List<TypeTotal> totals = List.of();

    TypeTiles(ViewState state, Actions actions) {
        this.state = state;
        this.actions = actions;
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
        bar.getChildren()
                .addAll(
                        segment(bar, "used", (double) total.used() / total.total()),
                        segment(bar, "out", (double) total.unavailable() / total.total()));
        boolean nothingKnown = total.unknown() == total.total();
        String rest = total.unknown() > 0 && !nothingKnown
                ? "free, " + total.unknown() + " unknown"
                : total.asleep() > 0 ? "free, " + total.asleep() + " asleep" : "free of " + total.total();

        HBox figure = Widgets.row(
                4,
                Widgets.label(Words.printable(total.label()), "fine"),
                Widgets.spacer(),
                Widgets.fixed(nothingKnown ? "?" : Long.toString(total.free()), "tile-number"),
                Widgets.fixed(rest, "muted", "fine"));
        VBox tile = Widgets.styled(new VBox(figure, bar), "tile");
        tile.setAccessibleText(total.describe());
        Tooltip.install(tile, new Tooltip(total.describe()));
        tile.setOnMouseClicked(event -> toggleFilter(total));
        tile.setAccessibleRole(AccessibleRole.BUTTON);
        Widgets.onActivateKey(tile, () -> {
            toggleFilter(total);
            actions.run(ActionId.SHOW_ON_MAP);
        });
        return tile;
    }

    private static Region segment(HBox bar, String styleClass, double share) {
        Region segment = Widgets.styled(new Region(), styleClass);
        segment.prefWidthProperty().bind(bar.widthProperty().multiply(share));
        return segment;
    }

    private void toggleFilter(TypeTotal total) {
        String term = "type:" + total.type();
        List<String> terms = new ArrayList<>(List.of(state.filterText.get().split(" ")));
        if (!terms.remove(term)) {
            terms.removeIf(other -> other.startsWith("type:"));
            terms.add(term);
        }
        state.filterText.set(String.join(" ", terms).strip());
    }

    @Override
    protected void layoutChildren() {
        int tiles = Math.max(0, getChildren().size() - 1);
        boolean allFit = tiles == totals.size() && tiles * (MIN_WIDTH + GAP) <= getWidth() + GAP;
        double moreWidth = allFit ? 0 : 70;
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
