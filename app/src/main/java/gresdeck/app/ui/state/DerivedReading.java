package gresdeck.app.ui.state;

import gresdeck.app.console.Session;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.place.Cancellation;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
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
    private AtomicBoolean cancelled = new AtomicBoolean();

    public DerivedReading(ClusterConnection connection, BiFunction<Session, Cluster, T> maker) {
        this.connection = connection;

        this.maker = maker;
        task = new SerialTask(connection.tasks(), this::update);
        Listeners.onChange(
                () -> {
                    cancelled.set(true);
                    value.set(Optional.empty());
                },
                connection.sessionProperty());
        Listeners.onChange(this::update, connection.clusterProperty());
    }

    public void setWanted(boolean nowWanted) {
        boolean begins = nowWanted && !wanted;
        wanted = nowWanted;
        if (begins) {
            update();
        }
        if (!wanted) {
            cancelled.set(true);
        }
    }

    public void update() {
        if (!task.deferIfBusy() && wanted) {
            connection.ifRead((session, cluster) -> {
                AtomicBoolean own = new AtomicBoolean();
                cancelled = own;
                task.run(
                        () -> Cancellation.unless(own::get, () -> maker.apply(session, cluster)),
                        made -> made.ifPresent(unused -> value.set(made)),
                        connection.tasks()::warn);
            });
        }
    }
}
