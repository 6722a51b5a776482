package gresdeck.app.cli;

import static gresdeck.app.cli.Subcommand.orNull;

import gresdeck.app.console.Session;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.inventory.Inventory;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "inventory",
        description = "List versions, ECC modes and power limits, with the odd ones among like nodes first.")
final class InventoryCommand extends Subcommand {
    private record RowJson(
            String item,
            String types,
            @Nullable String value,
            @Nullable String usual,
            boolean odd,
            String nodes) {}

    @Parameters(paramLabel = "NODES", arity = "0..1", description = "A hostlist. Default: all.")
    private String hostlist = "";

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        try (Session session = cli().open()) {
            Cluster cluster = session.reader().read();
            List<Node> nodes = hostlist.isEmpty() ? cluster.nodes() : cluster.require(nodes(hostlist));
            if (session.gpus().isAvailable()) {
                session.gpus().scanAll(cluster.withNodes(nodes), () -> true);
            }
            List<Inventory.Row> rows = Inventory.of(
                            nodes,
                            session.gpus()::latest,
                            Campaign.targets(session.changes().history()))
                    .rows();
            if (json) {
                printJson(Map.of(
                        "rows",
                        rows.stream()
                                .map(row -> new RowJson(
                                        row.item().key(),
                                        row.types(),
                                        orNull(row.value()),
                                        orNull(row.usual()),
                                        row.isOdd(),
                                        Hostlist.fold(row.nodes())))
                                .toList()));
            } else {
                TextTable table = new TextTable("ITEM", "VALUE", "LIKE NODES HAVE", "GPU TYPES", "NODES");
                rows.forEach(row -> table.add(
                        row.item().title,
                        row.value().isEmpty() ? "not known" : row.value(),
                        row.isOdd() ? row.usual() : "",
                        row.types(),
                        Hostlist.fold(row.nodes())));
                table.print(out());
            }
        }
        return Cli.DONE;
    }
}
