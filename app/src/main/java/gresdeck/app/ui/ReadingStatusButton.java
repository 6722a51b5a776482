package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.ReadingStatus;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import java.time.Instant;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.Region;

/** The one place that says how fresh the card readings are, and reads them all on a click. */
final class ReadingStatusButton extends Hyperlink {
    private final ClusterConnection connection;
    private final CardReadings readings;
    private final Tooltip detail = new Tooltip();

    ReadingStatusButton(ViewState state, Actions actions, ClusterConnection connection, CardReadings readings) {
        this.connection = connection;
        this.readings = readings;
        setId("reading-status");
        setMinWidth(Region.USE_PREF_SIZE);
        detail.setWrapText(true);
        detail.setMaxWidth(420);
        setTooltip(detail);
        setOnAction(event -> actions.run(ActionId.GPU_SCAN));
        actions.define(ActionId.GPU_SCAN, "View", "Read every node's cards now, or stop that")
                .key("Shift+F5")
                .when(() -> readings.watch().isPresent() && state.hasCluster())
                .does(() -> {
                    if (readings.isScanning()) {
                        readings.stopScan();
                    } else {
                        readings.scanAll();
                    }
                });
        follow(() -> show(state.now.get()), state.now, connection.sessionProperty());
    }

    private void show(Instant now) {
        Widgets.show(
                this,
                readings.watch().isPresent()
                        && connection
                                .cluster()
                                .filter(cluster -> !cluster.gpuNodes().isEmpty())
                                .isPresent());
        connection.ifRead((session, cluster) -> {
            ReadingStatus status = ReadingStatus.of(
                    cluster,
                    session.gpus()::latest,
                    session.rounds().isOn(),
                    session.gpus().refusal(),
                    now);
            setText(
                    readings.isScanning()
                            ? "GPUs: reading, " + Math.round(100 * readings.progress.get()) + " % · Stop"
                            : status.text());
            detail.setText(status.detail());
            getStyleClass().setAll("hyperlink", "fine", "reading-status", status.tone());
        });
    }
}
