package gresdeck.app.ui.map;

import gresdeck.app.ui.state.Coloring;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Answer;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Grouping;
import gresdeck.model.query.TypeTotal;
import gresdeck.model.queue.Topology;
import java.util.List;
import java.util.Optional;

/** All that the map derives from a reading. On a large cluster that takes several frames, so it is made in the background. */
record MapContent(List<Node> nodes, List<Grouping.Group> groups, List<TypeTotal> totals, Legend.Keys keys) {
    static MapContent of(
            Optional<Cluster> cluster, Filter filter, Grouping grouping, Coloring coloring, Answer<Topology> topology) {
        List<Node> nodes = cluster.map(filter::nodesOf).orElse(List.of());
        return new MapContent(
                nodes,
                grouping.groups(cluster.orElseGet(Cluster::unknown), nodes, filter::admitsType, topology),
                TypeTotal.of(nodes, filter::admitsType),
                Legend.Keys.of(nodes, coloring));
    }
}
