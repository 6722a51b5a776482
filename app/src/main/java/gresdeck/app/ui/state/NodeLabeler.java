package gresdeck.app.ui.state;

import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.ui.tasks.Background;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.inventory.Inventory;
import gresdeck.model.plan.JournalView;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;

/** Labels the nodes with their versions, their drift and their place in a campaign, for the map and the filter. */
public final class NodeLabeler {
    private static final Duration AT_LEAST_EVERY = Duration.ofMinutes(1);

    private final ClusterConnection connection;

    private final Background background;
    private final Clock clock;
    private Instant due = Instant.MIN;
    private boolean working;

    public NodeLabeler(ClusterConnection connection, CardReadings readings, Background background, Clock clock) {
        this.connection = connection;

        this.background = background;
        this.clock = clock;
        onChange(() -> due = Instant.MIN, readings.revision, connection.sessionProperty());
        onChange(
                () -> {
                    due = Instant.MIN;
                    tick();
                },
                connection.historyProperty());
    }

    /** Call it every second. */
    public void tick() {
        if (working || clock.instant().isBefore(due)) {
            return;
        }
        JournalView history = connection.history();
        connection.ifRead((session, cluster) -> {
            working = true;
            due = clock.instant().plus(AT_LEAST_EVERY);
            background.run(
                    () -> {
                        Map<String, Map<NodeLabel, String>> labels = Inventory.of(
                                        cluster.nodes(), session.gpus()::latest)
                                .labels();
                        Campaign.places(history)
                                .forEach((node, place) -> labels.computeIfAbsent(
                                                node, name -> new EnumMap<>(NodeLabel.class))
                                        .put(NodeLabel.CAMPAIGN, place));
                        return labels;
                    },
                    labels -> {
                        working = false;
                        if (connection.isCurrent(session)) {
                            connection.label(labels);
                        }
                    },
                    message -> {
                        working = false;
                        background.warn(message);
                    });
        });
    }
}
