package gresdeck.app.ui.map;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.CardMonitor;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Notices;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Outage;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a notice when a drained node has become empty, and removes it once the node is no longer safe to work on. */
final class EmptyNodeNotice {
    private final ViewState state;
    private final Notices notices;
    private final ClusterConnection connection;
    private final CardMonitor monitor;
    private Set<String> occupied = Set.of();
    private List<String> announced = List.of();
    private boolean announcedAsSafe;
    private javafx.scene.@Nullable Node notice;

    private EmptyNodeNotice(ViewState state, UiServices ui, CardMonitor monitor) {
        this.state = state;
        notices = ui.notices();
        connection = ui.connection();
        this.monitor = monitor;
    }

    static void install(ViewState state, UiServices ui, CardMonitor monitor) {
        follow(
                new EmptyNodeNotice(state, ui, monitor)::update,
                state.clusterProperty(),
                monitor.verdicts(),
                ui.connection().historyProperty());
    }

    private void update() {
        if (state.isPast.get()) {
            return;
        }
        Cluster cluster = state.cluster().orElseGet(Cluster::unknown);
        Map<String, String> inHand = Outage.inHand(connection.history());
        Function<Node, Outage.Kind> kind = node -> monitor.outageOf(cluster, List.of(node), inHand, state.now.get())
                .kind();
        Map<Outage.Kind, List<String>> nodes = cluster.nodes().stream()
                .filter(Outage::concerns)
                .collect(groupingBy(kind, mapping(Node::name, toList())));
        // A dismissed notice stays dismissed.
        List<String> shown = notices.isShowing(notice) ? announced : List.of();
        Set<String> candidates = new HashSet<>(occupied);
        candidates.addAll(shown);
        List<String> unread = nodes.getOrDefault(Outage.Kind.NOT_CHECKED, List.of()).stream()
                .filter(candidates::contains)
                .toList();
        boolean willBeRead =
                connection.session().filter(session -> session.rounds().isOn()).isPresent();
        List<String> emptied = Stream.concat(
                        nodes.getOrDefault(Outage.Kind.SAFE_TO_WORK_ON, List.of()).stream()
                                .filter(candidates::contains),
                        unread.stream().filter(name -> !willBeRead))
                .toList();
        boolean areSafe = Collections.disjoint(emptied, unread);
        // A node that has emptied is announced once its cards have been read.
        occupied = Stream.concat(
                        nodes.getOrDefault(Outage.Kind.OCCUPIED, List.of()).stream(),
                        unread.stream().filter(name -> willBeRead))
                .collect(toSet());
        if (!emptied.equals(shown) || areSafe != announcedAsSafe) {
            notices.dismiss(notice);
            if (!emptied.isEmpty()) {
                notice =
                        notices.announce(text(emptied, areSafe), Widgets.button("Select", () -> state.select(emptied)));
            }
        }
        announced = emptied;
        announcedAsSafe = areSafe;
    }

    private static String text(List<String> names, boolean areSafe) {
        return Words.printable(Hostlist.fold(names))
                + (names.size() == 1 ? " has" : " have")
                + (areSafe ? " emptied: safe to work on." : " emptied. The GPUs were not checked for stray processes.");
    }
}
