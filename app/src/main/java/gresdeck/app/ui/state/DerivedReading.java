package gresdeck.app.ui.state;

import gresdeck.app.console.Session;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.model.cluster.Cluster;
import java.util.Optional;
import java.util.function.BiFunction;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;

/** Something that is read or computed in the background after each reading of the cluster, but only while a screen shows it. */
public final class DerivedReading<T> {
    /** Empty until it has been made for the open cluster. */
    public final ObjectProperty<Optional<T>> value = new SimpleObjectProperty<>(Optional.empty());

    private final ClusterConnection connection;

    private final BiFunction<Session, Cluster, T> maker;
    private final SerialTask task;
    private boolean wanted;

    public DerivedReading(ClusterConnection connection, BiFunction<Session, Cluster, T> maker) {
        this.connection = connection;

        this.maker = maker;
        task = new SerialTask(connection.tasks(), this::update);
        Listeners.onChange(() -> value.set(Optional.empty()), connection.sessionProperty());
        Listeners.onChange(this::update, connection.clusterProperty());
    }

    public void setWanted(boolean nowWanted) {
        wanted = nowWanted;
        update();
    }

    private void update() {
        if (!task.deferIfBusy() && wanted) {
            connection.ifRead((session, cluster) -> task.run(
                    () -> maker.apply(session, cluster),
                    made -> value.set(Optional.of(made)),
                    connection.tasks()::warn));
        }
    }
}
