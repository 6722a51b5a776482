package gresdeck.model.query;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Csv;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Ranges;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Who holds what, as text for other tools. */
public final class AllocationExport {

    private AllocationExport() {}

    /** One row for each holder of each GPU, and one for a GPU without a visible holder. */
    public static String csv(Collection<Node> nodes) {
        StringBuilder csv =
                new StringBuilder("node,idx,type,use,job_id,job,user,account,job_name,shares,shares_total\r\n");
        for (Node node : nodes) {
            for (Gpu gpu : node.gpus()) {
                List<String> device = List.of(
                        node.name(),
                        Integer.toString(gpu.index()),
                        requireNonNullElse(gpu.type(), ""),
                        gpu.use().word());
                String total = gpu.sharesTotal() == 0 ? "" : Long.toString(gpu.sharesTotal());
                for (Gpu.Holder holder : gpu.holders()) {
                    Job job = holder.job();
                    row(
                            csv,
                            device,
                            List.of(
                                    Long.toString(job.id()),
                                    job.label(),
                                    job.user(),
                                    job.owner().account(),
                                    job.name(),
                                    holder.shares() == 0 ? "" : Long.toString(holder.shares()),
                                    total));
                }
                if (gpu.holders().isEmpty()) {
                    row(csv, device, List.of("", "", "", "", "", "", total));
                }
            }
        }
        return csv.toString();
    }

    private static void row(StringBuilder csv, List<String> device, List<String> holder) {
        csv.append(Stream.concat(device.stream(), holder.stream())
                        .map(Csv::cell)
                        .collect(joining(",")))
                .append("\r\n");
    }

    /** A {@code host,gpu,gpu} line for each node that has one of the wanted GPUs. */
    public static String hostLines(Collection<Node> nodes, Predicate<Gpu> wanted) {
        StringBuilder lines = new StringBuilder();
        for (Node node : nodes) {
            String indices = node.gpus().stream()
                    .filter(wanted)
                    .map(gpu -> "," + gpu.index())
                    .collect(joining());
            if (!indices.isEmpty()) {
                lines.append(node.name()).append(indices).append('\n');
            }
        }
        return lines.toString();
    }

    /** A job's GPUs, with equal nodes merged: {@code gpu[01-02]: 0-1; shard01: 0 (3/4)}. */
    public static String indexMap(List<Cluster.Holding> holdings) {
        Map<String, List<Cluster.Holding>> byNode =
                holdings.stream().collect(groupingBy(held -> held.node().name(), LinkedHashMap::new, toList()));
        NodesByText folded = new NodesByText();
        byNode.forEach((node, held) -> folded.add(node, indices(held)));
        return String.join("; ", folded.sentences());
    }

    private static String indices(List<Cluster.Holding> held) {
        if (held.get(0).shares() == 0) {
            return Ranges.fold(held.stream().map(one -> one.gpu().index()).toList());
        }
        return held.stream()
                .map(one -> one.gpu().index() + " (" + one.shares()
                        + (one.gpu().sharesTotal() == 0
                                ? " shares"
                                : "/" + one.gpu().sharesTotal()) + ")")
                .collect(joining(", "));
    }
}
