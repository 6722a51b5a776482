package gresdeck.app.cli;

import gresdeck.app.console.GpuWatch;
import gresdeck.app.console.Session;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.past.Moment;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Outage;
import gresdeck.model.query.SchedulingNotes;
import gresdeck.model.query.TypeTotal;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "map", description = "Show who holds every GPU.")
final class MapCommand extends Subcommand {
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

    @Option(
            names = "--scan",
            description = "Also read the cards on the nodes, so that lost and Prohibited ones do not count as free.")
    private boolean scan;

    @Option(
            names = "--at",
            paramLabel = "TIME",
            description = "Show the map as it was recorded then: 2026-03-01T03:00, or an age such as 6h.")
    private @Nullable String at;

    @Override
    public Integer call() {
        if (scan && at != null) {
            throw new BadInputException("--scan reads the cards as they are now, so it does not go with --at.");
        }
        if (Stream.of(json, csv, hosts).filter(set -> set).count() > 1) {
            throw new BadInputException("Give only one of --json, --csv and --hosts.");
        }
        Filter filter = Filter.parse(filterText);
        try (Session session = cli().open()) {
            Optional<Moment> moment = Optional.ofNullable(at)
                    .map(time -> session.past()
                            .at(TimeText.instant(time, cli().services.clock().instant())));
            if (moment.filter(found -> found.source() == Moment.Source.NONE).isPresent()) {
                err().println("gresdeck: " + Words.printable(moment.get().sentence()));
                return Cli.FAILED;
            }
            Cluster cluster = moment.map(Moment::cluster)
                    .orElseGet(() -> scan
                            ? withGpuFaults(session, filter)
                            : session.config()
                                    .withIdxTables(
                                            session.reader().read(),
                                            node -> node.types().size() > 1));
            moment.ifPresent(found -> err().println(Words.printable(found.sentence())));
            List<Node> nodes = filter.nodesOf(cluster);
            if (json) {
                printJson(MapJson.of(cluster, nodes));
            } else if (csv) {
                out().print(AllocationExport.csv(nodes));
            } else if (hosts) {
                out().print(AllocationExport.hostLines(nodes, gpu -> gpu.inUse() && filter.highlights(gpu)));
            } else if (cluster.nodes().isEmpty()) {
                out().println("The cluster has no nodes.");
            } else {
                printTable(cluster, nodes, filter);
                moment.filter(found -> found.source() == Moment.Source.ACCOUNTING)
                        .ifPresent(found -> cluster.jobs()
                                .forEach(job -> out().println(Words.printable(
                                                "On " + job.nodeList() + ": " + job.mention() + " " + job.gpuRequest())
                                        .strip())));
            }
            cluster.notes().forEach(note -> err().println("Note: " + Words.printable(note)));
        }
        return Cli.DONE;
    }

    private static Cluster withGpuFaults(Session session, Filter filter) {
        Cluster cluster = session.reader().read();
        GpuWatch gpus = session.gpus();
        List<Node> nodes = (filter.countsFree() ? cluster.nodes() : filter.nodesOf(cluster))
                .stream().filter(GpuWatch::isReadable).toList();
        gpus.examine(cluster, nodes);
        return CardObstacles.of(cluster, gpus::latest)
                .mark(session.config()
                        .withIdxTables(
                                gpus.idxTables(cluster).mark(cluster),
                                node -> node.types().size() > 1))
                .withNotes(CardObstacles.gaps(nodes, gpus::latest, cluster.readAt()));
    }

    private static String holders(Gpu gpu) {
        return gpu.holderSummary()
                + gpu.cardObstacle()
                        .filter(obstacle -> gpu.use() != Gpu.Use.UNAVAILABLE)
                        .map(obstacle -> " (" + obstacle.kind().label() + ")")
                        .orElse("")
                + (gpu.doubt() == null ? "" : " (in doubt)");
    }

    private void printTable(Cluster cluster, List<Node> nodes, Filter filter) {
        TextTable table = new TextTable("NODE", "STATE", "IDX", "TYPE", "HELD BY");
        for (Node node : nodes) {
            Map<List<String>, List<Integer>> alike = new LinkedHashMap<>();
            node.gpus()
                    .forEach(gpu -> alike.computeIfAbsent(
                                    List.of(gpu.typeLabel(), holders(gpu)), key -> new ArrayList<>())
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
            if (node.reason() != null && Outage.concerns(node)) {
                table.add("", "", "", "", "reason: " + node.reason().text());
            }
            if (node.state().hasReboot()) {
                table.add("", "", "", "", "after the reboot: " + node.state().afterReboot());
            }
        }
        table.print(out());
        out().println();
        TypeTotal.of(nodes, filter::admitsType).forEach(total -> out().println(total.describe()));
        SchedulingNotes.of(cluster, nodes).forEach(out()::println);
        SchedulingNotes.plans(cluster, nodes).forEach(out()::println);
    }
}
