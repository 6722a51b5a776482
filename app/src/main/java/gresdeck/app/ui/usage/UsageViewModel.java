package gresdeck.app.ui.usage;

import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.model.text.Period;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.UsageBuilder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javafx.beans.property.DoubleProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleDoubleProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** Reads the account of the chosen period, for the jobs that pass the filter. */
final class UsageViewModel {
    /** A period that ends now, or a calendar week or month. */
    enum Range {
        LAST_24_HOURS(1),
        LAST_7_DAYS(7),
        LAST_30_DAYS(30),
        LAST_90_DAYS(90),
        THIS_WEEK(0),
        LAST_WEEK(0),
        THIS_MONTH(0),
        LAST_MONTH(0);

        private final int days;

        Range(int days) {
            this.days = days;
        }

        Period at(Instant now) {
            return days == 0
                    ? Period.named(name().replace('_', '-'), now)
                    : new Period(now.minus(Duration.ofDays(days)).truncatedTo(ChronoUnit.HOURS), Instant.MAX);
        }
    }

    /** An older account is read again when the screen is opened. */
    private static final Duration KEPT = Duration.ofMinutes(2);

    final ObjectProperty<Range> range = new SimpleObjectProperty<>(Range.LAST_7_DAYS);

    /** Empty while it is being read, and after a failure. */
    final ObjectProperty<Optional<PeriodUsage>> usage = new SimpleObjectProperty<>(Optional.empty());

    final StringProperty failure = new SimpleStringProperty("");

    /** From 0 to 1 during a read, and negative otherwise. */
    final DoubleProperty progress = new SimpleDoubleProperty(-1);

    private final ClusterConnection connection;
    private final ViewState state;
    private final LatestTask reading;
    private final AtomicInteger reads = new AtomicInteger();

    /** Only one read runs at a time, so that typing a filter does not start a query for each letter. */
    private final Object turn = new Object();

    private boolean isStale = true;
    private Instant readAt = Instant.EPOCH;

    UsageViewModel(ClusterConnection connection, ViewState state) {
        this.connection = connection;
        this.state = state;
        reading = new LatestTask(connection.tasks());
        Listeners.onChange(
                () -> {
                    isStale = true;
                    readIfShown();
                },
                range,
                state.filter,
                connection.sessionProperty());
        Listeners.onChange(
                () -> isStale |=
                        state.page.get() == PageId.USAGE && readAt.plus(KEPT).isBefore(state.now.get()),
                state.page);
        Listeners.onChange(
                this::readIfShown, state.page, connection.clusterProperty().map(Optional::isPresent));
    }

    private void readIfShown() {
        if (isStale) {
            reads.incrementAndGet();
            reading.forget();
            usage.set(Optional.empty());
        }
        if (isStale && state.page.get() == PageId.USAGE) {
            read(false);
        }
    }

    /** With {@code anew}, slurmdbd is also asked for what was read before. */
    void read(boolean anew) {
        connection.ifRead((session, cluster) -> {
            int mine = reads.incrementAndGet();
            Period period = range.get().at(state.now.get());
            UsageBuilder.Wanted wanted =
                    UsageBuilder.Wanted.all(state.filterProblem.get().isEmpty() ? state.filterText.get() : "");
            isStale = false;
            readAt = state.now.get();
            failure.set("");
            usage.set(Optional.empty());
            reading.run(
                    () -> {
                        synchronized (turn) {
                            if (anew) {
                                session.usage().forget(period);
                            }
                            return session.usage().read(cluster, period, wanted, share -> {
                                connection
                                        .tasks()
                                        .onUiThread(() -> progress.set(reads.get() == mine ? share : progress.get()));
                                return reads.get() == mine;
                            });
                        }
                    },
                    read -> {
                        progress.set(-1);
                        usage.set(Optional.of(read));
                    },
                    message -> {
                        progress.set(-1);
                        failure.set(message);
                    });
        });
    }
}
