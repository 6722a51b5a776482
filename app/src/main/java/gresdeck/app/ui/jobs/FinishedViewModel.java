package gresdeck.app.ui.jobs;

import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Period;
import gresdeck.model.usage.FinishedJob;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;

/** Searches sacct for jobs that have ended. */
final class FinishedViewModel {
    /** With a problem there are no jobs. */
    record Result(String term, List<FinishedJob> jobs, String problem) {}

    static final List<Duration> RANGES = List.of(Duration.ofDays(1), Duration.ofDays(7), Duration.ofDays(30));

    final ObjectProperty<Duration> range = new SimpleObjectProperty<>(RANGES.get(1));

    /** Empty before the first search, and during one. */
    final ObjectProperty<Optional<Result>> result = new SimpleObjectProperty<>(Optional.empty());

    private final ClusterConnection connection;
    private final LatestTask searching;

    FinishedViewModel(ClusterConnection connection) {
        this.connection = connection;
        searching = new LatestTask(connection.tasks());
    }

    /** An empty term finds the jobs that failed. */
    void search(String term) {
        result.set(Optional.empty());
        searching.forget();
        connection.ifRead((session, cluster) -> {
            Period period = new Period(
                    cluster.slurmTime().minus(range.get()), cluster.slurmTime().plusSeconds(60));
            searching.run(
                    () -> session.usage().finished(term.strip(), period),
                    jobs -> result.set(Optional.of(new Result(term, jobs, ""))),
                    message -> result.set(Optional.of(new Result(term, List.of(), message))));
        });
    }

    List<FinishedJob> jobs(Filter filter, Cluster cluster) {
        return result.get().stream()
                .flatMap(found -> found.jobs().stream())
                .filter(job -> filter.matches(cluster, job.asJob()))
                .toList();
    }
}
