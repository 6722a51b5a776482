package gresdeck.app.ui.maintenance;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.ui.screen.Screen;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.text.Words;
import java.util.List;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.controlsfx.control.SegmentedButton;

/** Which nodes are behind, the campaigns that bring them up to date, and the reservations. */
public final class MaintenanceScreen extends Screen {
    private enum View {
        VERSIONS,
        CAMPAIGNS,
        RESERVATIONS
    }

    private final ObjectProperty<View> view = new SimpleObjectProperty<>(View.VERSIONS);

    public MaintenanceScreen(ViewState state, UiServices ui, CardReadings readings) {
        super(ScreenId.MAINTENANCE, state, ui);
        InventoryPane versions = new InventoryPane(state, ui, readings);
        CampaignsPane campaigns = new CampaignsPane(state, ui);
        ReservationsPane reservations = new ReservationsPane(state, ui);
        List<Region> panes = List.of(versions, Widgets.scrolling(campaigns), Widgets.scrolling(reservations));
        List<View> order = List.of(View.values());
        SegmentedButton views = Widgets.segments(order, Widgets::title, view);
        setContent(
                () -> views.getButtons().get(order.indexOf(view.get())).requestFocus(),
                new VBox(Widgets.screenHead(views), Widgets.tall(new StackPane(panes.toArray(Region[]::new)))));
        follow(
                () -> {
                    order.forEach(one -> Widgets.show(panes.get(order.indexOf(one)), one == view.get()));
                    versions.setShowing(isShowing() && view.get() == View.VERSIONS);
                },
                view,
                state.screen);
        onChange(
                () -> {
                    if (isShowing()) {
                        campaigns.fill();
                        reservations.fill();
                    }
                },
                state.screen,
                state.clusterProperty(),
                ui.connection().historyProperty());
        for (View one : View.values()) {
            ui.actions()
                    .define("show-" + Words.lower(one.name()), "Go to", Widgets.title(one))
                    .does(() -> {
                        view.set(one);
                        show();
                    });
        }
    }
}
