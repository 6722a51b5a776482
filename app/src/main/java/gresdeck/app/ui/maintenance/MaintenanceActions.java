package gresdeck.app.ui.maintenance;

import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Optional;

/** Registers the actions that start a campaign and make a reservation. */
public final class MaintenanceActions {
    private MaintenanceActions() {}

    public static void register(ViewState state, UiServices ui) {
        ui.actions()
                .define(ActionId.MAINTAIN, "Nodes", "Maintain in turn…")
                .key("Shift+M")
                .when(() ->
                        ui.connection().canChange() && !state.selectedNames().isEmpty())
                .does(() -> maintain(state, ui, Node.names(state.selectedNodes())));
        ui.actions()
                .define(ActionId.RESERVE, "Nodes", "Reserve…")
                .when(ui.connection()::canChange)
                .does(() -> ReviewDialog.open(
                        ui,
                        "Reserve nodes",
                        "Reserve",
                        new ReservationForm(Node.names(state.selectedNodes()), Optional.empty(), state.now.get())));
    }

    static void maintain(ViewState state, UiServices ui, List<String> nodes) {
        ReviewDialog.open(
                ui, "Maintain " + Hostlist.fold(nodes), "Start", new CampaignForm(ui, nodes, state.now.get()));
    }
}
