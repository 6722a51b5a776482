package gresdeck.app.ui.state;

import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.ui.tasks.SerialTask;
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

    private final SerialTask task;
    private final Clock clock;
    private Instant due = Instant.MIN;

    public NodeLabeler(ClusterConnection connection, CardReadings readings, Clock clock) {
        this.connection = connection;

        task = new SerialTask(connection.tasks(), this::tick);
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
        if (clock.instant().isBefore(due) || task.deferIfBusy()) {
            return;
        }
        JournalView history = connection.history();
        connection.ifRead((session, cluster) -> {
            due = clock.instant().plus(AT_LEAST_EVERY);
            task.run(
                    () -> {
                        Map<String, Map<NodeLabel, String>> labels = Inventory.of(
                                        cluster.nodes(), session.gpus()::latest, Campaign.targets(history))
                                .labels();
                        Campaign.places(history)
                                .forEach((node, place) -> labels.computeIfAbsent(
                                                node, name -> new EnumMap<>(NodeLabel.class))
                                        .put(NodeLabel.CAMPAIGN, place.word()));
                        return labels;
                    },
                    connection::label,
                    connection.tasks()::warn);
        });
    }
}
