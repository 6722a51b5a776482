package gresdeck.app.ui.jobs;

import static java.util.stream.Collectors.toSet;

import gresdeck.app.console.LimitsReport;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.DerivedReading;
import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Charge;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.accounting.LimitTree;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.query.Filter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;

/** The lines of the limits' tree that pass the filter. */
final class LimitsViewModel {
    final BooleanProperty showsAll = new SimpleBooleanProperty();
    final DerivedReading<LimitsReport<LimitTree.Line>> report;

    LimitsViewModel(ClusterConnection connection) {
        report = new DerivedReading<>(
                connection, (session, cluster) -> LimitsReport.of(session, cluster, LimitTree::of));
    }

    /** The accounts above a line that is shown are shown too, so that it keeps its place in the tree. */
    List<LimitTree.Line> lines(Filter filter, Cluster cluster) {
        List<LimitTree.Line> all = report.value.get().map(LimitsReport::rows).orElse(List.of()).stream()
                .filter(line -> !isShareOfOthers(line, filter, cluster))
                .toList();
        Set<LimitOwner> wanted = all.stream()
                .filter(line -> isWanted(line, filter, cluster))
                .map(LimitTree.Line::owner)
                .collect(toSet());
        Deque<LimitTree.Line> shown = new ArrayDeque<>();
        for (int index = all.size() - 1; index >= 0; index--) {
            LimitTree.Line line = all.get(index);
            LimitTree.Line below = shown.peekFirst();
            if (wanted.contains(line.owner())
                    || (below != null
                            && (below.depth() > line.depth() || below.owner().equals(line.owner())))) {
                shown.addFirst(line);
            }
        }
        Set<LimitOwner> named = new HashSet<>();
        return shown.stream()
                .map(line -> named.add(line.owner()) ? line.asFirst() : line)
                .toList();
    }

    /** A QOS has a line for each user's or account's share of a limit. */
    private static boolean isShareOfOthers(LimitTree.Line line, Filter filter, Cluster cluster) {
        return filter != Filter.NONE
                && line.use()
                        .filter(use -> !use.subject().isEmpty()
                                && Stream.concat(use.jobs().stream().map(Charge::job), line.held().stream())
                                        .noneMatch(job -> filter.matches(cluster, job)))
                        .isPresent();
    }

    private boolean isWanted(LimitTree.Line line, Filter filter, Cluster cluster) {
        if (filter == Filter.NONE) {
            return showsAll.get()
                    || line.use().isPresent()
                    || !line.running().isEmpty()
                    || (line.owner() instanceof Association one && one.user().isEmpty());
        }
        Stream<Job> ofOwner = Stream.of(line.owner())
                .filter(Association.class::isInstance)
                .map(Association.class::cast)
                .map(one -> new Job(
                        0,
                        "",
                        one.account(),
                        new Job.Owner(one.user(), one.account()),
                        one.partition(),
                        "",
                        "",
                        new Job.Timing(null, null, null, null),
                        "",
                        List.of(),
                        Map.of(),
                        Job.Evidence.EXACT));
        return Stream.of(ofOwner, line.running().stream().map(Charge::job), line.held().stream())
                .flatMap(jobs -> jobs)
                .anyMatch(job -> filter.matches(cluster, job));
    }
}
