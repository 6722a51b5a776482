package gresdeck.app.ui.health;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import java.util.function.BooleanSupplier;

/** Registers the actions that verify nodes and show a card's record. */
public final class HealthActions {
    private HealthActions() {}

    public static void register(ViewState state, UiServices ui) {
        BooleanSupplier hasCards = () -> ui.connection()
                .session()
                .filter(session -> session.gpus().isAvailable())
                .isPresent();
        ui.actions()
                .define(ActionId.VERIFY, "Nodes", "Verify…")
                .key("Shift+V")
                .when(() -> hasCards.getAsBoolean() && !state.selectedNodes().isEmpty())
                .does(() -> new VerifyDialog(ui, NodeTexts.names(state.selectedNodes())).show());
        ui.actions()
                .define(ActionId.CARD_RECORD, "Go to", "The record of the selected GPU…")
                .when(() -> hasCards.getAsBoolean()
                        && state.selection.get().gpu() != null
                        && state.selectedNodes().size() == 1)
                .does(() -> CardRecordDialog.show(
                        ui,
                        state.selectedNodes().get(0).name() + ":"
                                + state.selection.get().gpu()));
    }
}
