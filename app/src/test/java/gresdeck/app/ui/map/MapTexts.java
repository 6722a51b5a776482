package gresdeck.app.ui.map;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.query.Grouping;
import java.util.List;

/** The words that the map only paints. */
public final class MapTexts {
    private MapTexts() {}

    /** The tag on a node's card, then what each of its cells stands for. */
    public static String card(Object map, Cluster cluster, String name) {
        return ((MapCanvas) map)
                .plan()
                .find(name, 0)
                .map(MapLayout.Card::node)
                .map(node -> NodeTag.of(cluster, node, List.of()).text() + ": "
                        + node.gpus().stream().map(Gpu::holderSummary).collect(joining(", ")))
                .orElse("");
    }

    public static List<Grouping.Group> sections(Object map) {
        return ((MapCanvas) map)
                .plan().sections.stream().map(MapLayout.Section::group).toList();
    }
}
