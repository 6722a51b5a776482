package gresdeck.app.ui.state;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Outcome;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.app.ui.tasks.Background;
import gresdeck.model.access.Profile;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javafx.beans.property.SimpleObjectProperty;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** For view-models: the demo is open, and background work runs only when the test lets it. */
public abstract class WithoutDisplay {
    private final BlockingQueue<Runnable> pending = new LinkedBlockingQueue<>();
    protected final Background background =
            new Background(pending::add, pending::add, Throwable::getMessage, Assertions::fail);
    protected AppServices services;
    protected ClusterConnection connection;
    protected Session session;

    @BeforeEach
    void openTheDemo(@TempDir Path home) throws InterruptedException {
        services = new AppServices(Map.of("HOME", home.toString()), null);
        connection = new ClusterConnection(services, background);
        open(Profile.DEMO);
    }

    protected void open(Profile profile) throws InterruptedException {
        connection.open(profile);
        while (connection.cluster().isEmpty()) {
            assertThat(connection.failure()).isEmpty();
            pending.take().run();
        }
        session = connection.session().orElseThrow();
        settle();
    }

    @AfterEach
    void close() {
        connection.close();
        settle();
    }

    /** It follows the open cluster. */
    protected ViewState newState() {
        return new ViewState(
                connection.clusterProperty(),
                new SimpleObjectProperty<>(services.clock().instant()));
    }

    protected void settle() {
        while (!pending.isEmpty()) {
            pending.remove().run();
        }
    }

    protected JournalEntry change(ChangeRequest request) {
        Outcome outcome = session.changes().run(session.changes().review(request), new RunControl(entry -> {}));
        connection.reloadHistory();
        settle();
        return ((Outcome.Ran) outcome).entry();
    }

    protected static DrainRequest drain(String reason) {
        return new DrainRequest(List.of("a07"), reason, DrainRequest.ExistingReason.APPEND);
    }
}
