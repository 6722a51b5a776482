package gresdeck.app.ui.map;

import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.text.Hostlist;
import java.util.List;

/** Tells the admin when a draining node's last job has ended. */
final class EmptiedWatch {
    private EmptiedWatch() {}

    static void install(Workspace workspace) {
        workspace.link.cluster().addListener((property, before, after) -> {
            List<String> names =
                    before.isPresent() && after.isPresent() ? emptied(before.get(), after.get()) : List.of();
            if (!names.isEmpty()) {
                workspace.notices.announce(
                        Hostlist.fold(names) + (names.size() == 1 ? " has" : " have") + " emptied: safe to work on.",
                        Widgets.button("Select", () -> workspace.selection.set(Selection.of(names))));
            }
        });
    }

    private static List<String> emptied(Cluster before, Cluster after) {
        return after.nodes().stream()
                .filter(node -> node.state().isDrained()
                        && !node.state().isDown()
                        && Occupancy.of(after, List.of(node)).isEmpty())
                .filter(node -> before.node(node.name())
                        .filter(old -> old.state().isDrained()
                                && !Occupancy.of(before, List.of(old)).isEmpty())
                        .isPresent())
                .map(Node::name)
                .toList();
    }
}
