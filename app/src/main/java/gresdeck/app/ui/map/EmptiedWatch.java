package gresdeck.app.ui.map;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Outage;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells the admin when a drained node has emptied, and for only as long as it is safe to work on. */
final class EmptiedWatch {
    private final Workspace workspace;
    private Set<String> occupied = Set.of();
    private List<String> announced = List.of();

    private EmptiedWatch(Workspace workspace) {
        this.workspace = workspace;
    }

    static void install(Workspace workspace) {
        Workspace.follow(new EmptiedWatch(workspace)::update, workspace.link.cluster(), workspace.trouble.withStrays());
    }

    private void update() {
        Cluster cluster = workspace.cluster().orElseGet(Cluster::unknown);
        Map<Outage.Kind, List<String>> nodes = cluster.nodes().stream()
                .filter(Outage::concerns)
                .collect(groupingBy(
                        node -> Outage.of(
                                        cluster,
                                        List.of(node),
                                        workspace.trouble.withStrays().get(),
                                        cluster.readAt())
                                .kind(),
                        mapping(Node::name, toList())));
        // A dismissed notice stays dismissed.
        List<String> shown = workspace.notices.isShowing(text(announced)) ? announced : List.of();
        Set<String> candidates = new HashSet<>(occupied);
        candidates.addAll(shown);
        List<String> safe = nodes.getOrDefault(Outage.Kind.SAFE_TO_WORK_ON, List.of()).stream()
                .filter(candidates::contains)
                .toList();
        occupied = Set.copyOf(nodes.getOrDefault(Outage.Kind.OCCUPIED, List.of()));
        announced = safe;
        if (!safe.equals(shown)) {
            workspace.notices.withdraw(text(shown));
            if (!safe.isEmpty()) {
                workspace.notices.announce(
                        text(safe), Widgets.button("Select", () -> workspace.selection.set(Selection.of(safe))));
            }
        }
    }

    private static String text(List<String> names) {
        return Words.printable(Hostlist.fold(names)) + (names.size() == 1 ? " has" : " have")
                + " emptied: safe to work on.";
    }
}
