package gresdeck.app.ui.inspector;

import static java.util.stream.Collectors.groupingBy;

import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javafx.scene.control.Hyperlink;

/** The inspector's page for several nodes, or for the whole cluster in the past. */
final class Overview extends InspectorPage {
    private static final int MAX_LISTED = 8;

    private final ClusterConnection connection;

    Overview(ViewState state, ClusterConnection connection, TextPane body) {
        super(state, body);
        this.connection = connection;
    }

    /** An empty list means the whole cluster. */
    void show(List<Node> selected) {
        List<Node> nodes = selected.isEmpty() ? cluster().nodes() : selected;
        if (selected.isEmpty()) {

            heading(connection.profile().name(), "", "");
            body.addText("Click a node or a GPU to inspect it.", "muted");

        } else {
            heading(Words.count(nodes.size(), "node"), "", "");
            body.addText(Words.shortened(NodeTexts.hostlist(nodes), 300), "muted");
        }
        section(Words.count(nodes.stream().mapToLong(node -> node.gpus().size()).sum(), "GPU"));
        boolean allKnown = nodes.stream().allMatch(node -> node.count(Gpu.Use.UNKNOWN) == 0);
        for (Gpu.Use use : Gpu.Use.values()) {
            int count = nodes.stream().mapToInt(node -> node.count(use)).sum();
            if (count > 0 || (use == Gpu.Use.FREE && allKnown)) {
                fact(use == Gpu.Use.WHOLE ? "Allocated" : Widgets.title(use), Integer.toString(count));
            }
        }
        showHolders(nodes);
        section(Words.count(nodes.size(), "node"));
        nodes.stream()
                .collect(groupingBy(node -> node.state().label(), TreeMap::new, Collectors.counting()))
                .forEach((label, count) -> fact(Widgets.capitalized(label), Long.toString(count)));
        outlook(nodes);
    }

    private void showHolders(List<Node> nodes) {
        Map<String, Double> held = new HashMap<>();
        nodes.stream().flatMap(node -> node.gpus().stream()).forEach(gpu -> {
            for (Gpu.Holder holder : gpu.holders()) {
                boolean whole = holder.shares() == 0 || gpu.sharesTotal() == 0;
                held.merge(holder.job().user(), whole ? 1 : (double) holder.shares() / gpu.sharesTotal(), Double::sum);
            }
        });
        if (!held.isEmpty()) {
            section("GPUs by user");
        }
        held.entrySet().stream()
                .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                .limit(MAX_LISTED)
                .forEach(user -> showUser(user.getKey(), user.getValue()));
    }

    private void showUser(String user, double gpus) {
        Hyperlink link = Widgets.link(Words.printable(user), () -> state.filterText.set("user:" + user));
        String amount = String.format(Locale.ROOT, "%.2f", gpus).replaceAll("\\.?0+$", "");
        body.add(Widgets.row(8, link, Widgets.spacer(), Widgets.fixed(amount)));
    }
}
