package gresdeck.app.ui.state;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.join.IdxTables;
import java.util.Map;

/** What the window knows of nodes beyond Slurm's report, to be put on each reading. */
record Marks(CardObstacles obstacles, IdxTables tables, Map<String, Map<NodeLabel, String>> labels) {
    static final Marks NONE = new Marks(CardObstacles.NONE, IdxTables.NONE, Map.of());

    Cluster mark(Cluster reading) {
        Cluster marked = obstacles.mark(tables.mark(reading));
        return labels.isEmpty()
                ? marked
                : marked.withNodes(marked.nodes().stream()
                        .map(node -> labels.containsKey(node.name()) ? node.withLabels(labels.get(node.name())) : node)
                        .toList());
    }
}
