package gresdeck.app.ui.inspector;

import static java.util.stream.Collectors.groupingBy;

import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Outlook;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javafx.scene.layout.VBox;

/** Several nodes at once, or the whole cluster. */
final class Overview extends Details {
    private static final int MOST_LISTED = 8;

    Overview(Workspace workspace, Cluster cluster, VBox body) {
        super(workspace, cluster, body);
    }

    /** An empty selection stands for the cluster. */
    void show(List<Node> selected) {
        List<Node> nodes = selected.isEmpty() ? cluster.nodes() : selected;
        heading(selected.isEmpty() ? workspace.link.profile().get().name() : Words.count(nodes.size(), "node"), "", "");
        add(Widgets.paragraph(
                selected.isEmpty()
                        ? "Click a node or a GPU to inspect it."
                        : Words.shortened(
                                Hostlist.fold(nodes.stream().map(Node::name).toList()), 300),
                "muted"));
        if (selected.isEmpty()) {
            cluster.notes().stream().limit(4).forEach(note -> add(Widgets.callout(Words.printable(note), "warning")));
            fact(
                    "More notes",
                    cluster.notes().size() > 4 ? (cluster.notes().size() - 4) + ", listed by 'gresdeck map'" : "");
        }
        Outlook.of(cluster, nodes).stream().limit(4).forEach(sentence -> add(Widgets.callout(sentence, "warning")));
        section(Words.count(nodes.stream().mapToLong(node -> node.gpus().size()).sum(), "GPU"));
        for (Gpu.Use use : Gpu.Use.values()) {
            int count = nodes.stream().mapToInt(node -> node.count(use)).sum();
            fact(
                    use == Gpu.Use.WHOLE ? "Held whole" : Widgets.title(use),
                    count == 0
                                    && (use != Gpu.Use.FREE
                                            || nodes.stream().anyMatch(node -> node.count(Gpu.Use.UNKNOWN) > 0))
                            ? ""
                            : Integer.toString(count));
        }
        showHolders(nodes);
        section(Words.count(nodes.size(), "node"));
        nodes.stream()
                .collect(groupingBy(node -> node.state().label(), TreeMap::new, Collectors.counting()))
                .forEach((state, count) ->
                        fact(Character.toUpperCase(state.charAt(0)) + state.substring(1), Long.toString(count)));
    }

    private void showHolders(List<Node> nodes) {
        Map<String, Double> held = new HashMap<>();
        for (Node node : nodes) {
            node.gpus()
                    .forEach(gpu -> gpu.holders()
                            .forEach(holder -> held.merge(
                                    holder.job().user(),
                                    holder.shares() == 0 || gpu.sharesTotal() == 0
                                            ? 1
                                            : (double) holder.shares() / gpu.sharesTotal(),
                                    Double::sum)));
        }
        if (!held.isEmpty()) {
            section("GPUs by user");
        }
        held.entrySet().stream()
                .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                .limit(MOST_LISTED)
                .forEach(user -> add(Widgets.row(
                        8,
                        Widgets.link(
                                Words.printable(user.getKey()),
                                () -> workspace.filterText.set("user:" + user.getKey())),
                        Widgets.spacer(),
                        Widgets.fixed(String.format(Locale.ROOT, "%.2f", user.getValue())
                                .replaceAll("\\.?0+$", "")))));
    }
}
