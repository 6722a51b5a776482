package gresdeck.app.ui.map;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import gresdeck.app.ui.state.CardMonitor;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Notices;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Outage;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Shows a notice when a drained node has become empty, and removes it once the node is no longer safe to work on. */
final class EmptyNodeNotice {
    private final ViewState state;
    private final Notices notices;
    private final CardMonitor monitor;
    private Set<String> occupied = Set.of();
    private List<String> announced = List.of();
    private javafx.scene.@Nullable Node notice;

    private EmptyNodeNotice(ViewState state, Notices notices, CardMonitor monitor) {
        this.state = state;
        this.notices = notices;
        this.monitor = monitor;
    }

    static void install(ViewState state, Notices notices, CardMonitor monitor) {
        follow(new EmptyNodeNotice(state, notices, monitor)::update, state.clusterProperty(), monitor.withStrays());
    }

    private void update() {
        if (state.isPast.get()) {
            return;
        }
        Cluster cluster = state.cluster().orElseGet(Cluster::unknown);
        Set<String> withStrays = monitor.withStrays().get();
        Function<Node, Outage.Kind> kind = node ->
                Outage.of(cluster, List.of(node), withStrays, cluster.readAt()).kind();
        Map<Outage.Kind, List<String>> nodes = cluster.nodes().stream()
                .filter(Outage::concerns)
                .collect(groupingBy(kind, mapping(Node::name, toList())));
        // A dismissed notice stays dismissed.
        List<String> shown = notices.isShowing(notice) ? announced : List.of();
        Set<String> candidates = new HashSet<>(occupied);
        candidates.addAll(shown);
        List<String> safe = nodes.getOrDefault(Outage.Kind.SAFE_TO_WORK_ON, List.of()).stream()
                .filter(candidates::contains)
                .toList();
        occupied = Set.copyOf(nodes.getOrDefault(Outage.Kind.OCCUPIED, List.of()));
        announced = safe;
        if (!safe.equals(shown)) {
            notices.dismiss(notice);
            if (!safe.isEmpty()) {
                notice = notices.announce(text(safe), Widgets.button("Select", () -> state.select(safe)));
            }
        }
    }

    private static String text(List<String> names) {
        return Words.printable(Hostlist.fold(names)) + (names.size() == 1 ? " has" : " have")
                + " emptied: safe to work on.";
    }
}
