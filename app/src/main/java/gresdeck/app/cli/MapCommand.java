package gresdeck.app.cli;

import com.fasterxml.jackson.annotation.JsonInclude;
import gresdeck.app.console.Session;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.query.Filter;
import gresdeck.model.query.TypeTotal;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "map", description = "Show who holds every GPU.")
final class MapCommand extends Subcommand {
    private record MapJson(List<NodeJson> nodes, String readAt, List<String> notes) {}

    private record NodeJson(
            String name,
            List<String> state,
            @Nullable String reason,
            List<String> features,
            List<GpuJson> gpus,
            List<String> partitions) {}

    private record GpuJson(
            int index,
            @Nullable String type,
            String use,
            List<JobJson> jobs,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long sharesTotal,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String doubt) {}

    private record JobJson(
            String id,
            String user,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long shares) {}

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(names = "--csv", description = "Print a CSV row for each holder of each GPU.")
    private boolean csv;

    @Option(names = "--hosts", description = "Print a host,gpu,gpu line of the GPUs in use on each node.")
    private boolean hosts;

    @Option(
            names = "--filter",
            paramLabel = "TERMS",
            description = "Keep only some nodes, such as 'type:a100 free>=2'.")
    private String filterText = "";

    @Override
    public Integer call() {
        if (Stream.of(json, csv, hosts).filter(set -> set).count() > 1) {
            throw new BadInputException("Give only one of --json, --csv and --hosts.");
        }
        Filter filter = Filter.parse(filterText);
        try (Session session = cli().open()) {
            Cluster cluster = session.read();
            List<Node> nodes = filter.nodesOf(cluster);
            if (json) {
                printJson(new MapJson(
                        nodes.stream().map(MapCommand::json).toList(),
                        cluster.readAt().truncatedTo(ChronoUnit.SECONDS).toString(),
                        cluster.notes()));
            } else if (csv) {
                out().print(AllocationExport.csv(nodes));
            } else if (hosts) {
                out().print(AllocationExport.hostLines(nodes, gpu -> gpu.inUse() && filter.highlights(gpu)));
            } else {
                printTable(nodes, filter);
            }
            cluster.notes().forEach(note -> err().println("Note: " + Words.printable(note)));
        }
        return Cli.DONE;
    }

    private static NodeJson json(Node node) {
        List<GpuJson> gpus = node.gpus().stream()
                .map(gpu -> new GpuJson(
                        gpu.index(),
                        gpu.type(),
                        gpu.use().word(),
                        gpu.holders().stream()
                                .map(holder -> new JobJson(
                                        Long.toString(holder.job().id()),
                                        holder.job().user(),
                                        holder.shares() == 0 ? null : holder.shares()))
                                .toList(),
                        gpu.sharesTotal() == 0 ? null : gpu.sharesTotal(),
                        gpu.doubt()))
                .toList();
        return new NodeJson(
                node.name(),
                node.state().words(),
                node.reason() == null ? null : node.reason().text(),
                node.features(),
                gpus,
                node.partitions());
    }

    private void printTable(List<Node> nodes, Filter filter) {
        TextTable table = new TextTable("NODE", "STATE", "IDX", "TYPE", "HELD BY");
        for (Node node : nodes) {
            Map<List<String>, List<Integer>> alike = new LinkedHashMap<>();
            node.gpus()
                    .forEach(gpu -> alike.computeIfAbsent(
                                    List.of(
                                            gpu.typeLabel(),
                                            gpu.holderSummary() + (gpu.doubt() == null ? "" : " (in doubt)")),
                                    key -> new ArrayList<>())
                            .add(gpu.index()));
            boolean first = true;
            for (Map.Entry<List<String>, List<Integer>> row : alike.entrySet()) {
                table.add(
                        first ? node.name() : "",
                        first ? node.state().label() : "",
                        Ranges.fold(row.getValue()),
                        row.getKey().get(0),
                        row.getKey().get(1));
                first = false;
            }
            if (first) {
                table.add(node.name(), node.state().label(), "", "", "no GPUs");
            }
            if (node.reason() != null && node.isOutOfService()) {
                table.add("", "", "", "", "reason: " + node.reason().text());
            }
        }
        table.print(out());
        out().println();
        TypeTotal.of(nodes, filter::admitsType)
                .forEach(total -> out().println(Words.printable(total.label()) + ": " + total.free() + " free of "
                        + total.total() + (total.unknown() > 0 ? ", " + total.unknown() + " unknown" : "")));
    }
}
