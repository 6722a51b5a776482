package gresdeck.connectors.history;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.text.Words;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A node from one change until the next. Its shape and its state are ids of JSON texts that many rows share.
 *
 * @param shape 0 once the node has left the cluster
 * @param jobs the ids of its rows in the table of jobs
 * @param gpus for each IDX, the first letter of its use, and for one in use "SHARES_USED POSITION_IN_JOBS:SHARES ..."
 */
record NodeRow(long shape, long state, int cpus, long memory, String jobs, String gpus) {
    static final NodeRow GONE = new NodeRow(0, 0, 0, 0, "", "");
    static final String COLUMNS = "shape, state, cpus, memory, jobs, gpus";

    /** Each node's row at a time. */
    static final String AT = "SELECT name, " + COLUMNS
            + " FROM names CROSS JOIN nodes ON node = names.id AND at = (SELECT max(at) FROM nodes WHERE node"
            + " = names.id AND at <= ?) ORDER BY names.id";

    private static final List<Gpu.Use> USES =
            List.of(Gpu.Use.FREE, Gpu.Use.WHOLE, Gpu.Use.SHARED, Gpu.Use.UNAVAILABLE, Gpu.Use.UNKNOWN);

    /** The stored letter of each of USES. */
    private static final String LETTERS = "fwsu?";

    record Shape(
            List<String> features,
            List<String> partitions,
            Capacity capacity,
            long weight,
            String gres,
            List<String> types,
            List<Long> shares) {
        static Shape of(Node node) {
            return new Shape(
                    node.features(),
                    node.partitions(),
                    node.capacity(),
                    node.weight(),
                    node.gres().configured().stream().map(GresItem::toString).collect(joining(",")),
                    node.gpus().stream()
                            .map(gpu -> requireNonNullElse(gpu.type(), ""))
                            .toList(),
                    node.gpus().stream().map(Gpu::sharesTotal).toList());
        }
    }

    record State(String words, @Nullable Reason reason) {}

    static NodeRow of(ResultSet row) throws SQLException {
        return new NodeRow(
                row.getLong("shape"),
                row.getLong("state"),
                row.getInt("cpus"),
                row.getLong("memory"),
                row.getString("jobs"),
                row.getString("gpus"));
    }

    static String gpusOf(Node node, List<Job> jobs) {
        List<Long> ids = jobs.stream().map(Job::id).toList();
        return node.gpus().stream()
                .map(gpu -> LETTERS.charAt(USES.indexOf(gpu.use()))
                        + (gpu.inUse()
                                ? gpu.sharesUsed()
                                        + gpu.holders().stream()
                                                .filter(holder -> ids.contains(
                                                        holder.job().id()))
                                                .map(holder -> " "
                                                        + ids.indexOf(
                                                                holder.job().id()) + ":" + holder.shares())
                                                .collect(joining())
                                : ""))
                .collect(joining(","));
    }

    List<Long> jobRows() {
        return Words.items(jobs).stream().map(Long::valueOf).toList();
    }

    Node toNode(String name, Shape form, State standing, List<Job> onNode) {
        List<Gpu> cards = new ArrayList<>();
        for (String text : Words.items(gpus)) {
            String[] parts = text.substring(1).split("[ :]");
            List<Gpu.Holder> holders = IntStream.range(0, parts.length / 2)
                    .mapToObj(i -> new Gpu.Holder(
                            onNode.get(Integer.parseInt(parts[2 * i + 1])), Long.parseLong(parts[2 * i + 2])))
                    .toList();
            String type = form.types().get(cards.size());
            cards.add(new Gpu(
                    cards.size(),
                    type.isEmpty() ? null : type,
                    USES.get(LETTERS.indexOf(text.charAt(0))),
                    holders,
                    form.shares().get(cards.size()),
                    Long.parseLong("0" + parts[0]),
                    null,
                    null));
        }
        return new Node(
                name,
                NodeState.parse(standing.words()),
                standing.reason(),
                form.features(),
                form.features(),
                form.partitions(),
                form.capacity(),
                cpus,
                memory,
                form.weight(),
                name,
                null,
                null,
                new NodeGres(GresText.parse(form.gres()), null, null),
                cards,
                Map.of());
    }
}
