package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.EditPartition;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.query.PartitionRow;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "partition", description = "List, create, change or delete partitions.")
final class PartitionCommand extends RolloutCommand {
    enum Verb {
        LIST,
        CREATE,
        SET,
        DELETE
    }

    private record PartitionJson(
            String name,
            String state,
            boolean isDefault,
            List<String> nodes,
            long gpus,
            long running,
            long waiting,
            Map<String, String> settings) {}

    @Parameters(index = "0", paramLabel = "list|create|set|delete")
    private Verb verb = Verb.LIST;

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME")
    private String name = "";

    @Parameters(
            index = "2..*",
            paramLabel = "KEY=VALUE",
            description =
                    "As in slurm.conf. An empty value removes a setting. Nodes+= and Nodes-= add and remove nodes.")
    private List<String> settings = List.of();

    @Option(names = "--json", description = "With list: print JSON.")
    private boolean json;

    private List<ConfigEdit> edits = List.of();

    @Override
    Optional<ChangeRequest> request(Session session) {
        return configure(edits);
    }

    @Override
    public Integer call() {
        if (verb == Verb.LIST) {
            return list();
        }
        if (name.isEmpty()) {
            throw new BadInputException("Name the partition.");
        }
        edits = EditPartition.of(EditPartition.Verb.valueOf(verb.name()), name, settings);
        return super.call();
    }

    private int list() {
        try (Session session = cli().open()) {
            List<PartitionRow> rows = PartitionRow.of(
                            session.config().withPartitions(session.reader().read()))
                    .stream()
                    .filter(row -> name.isEmpty() || row.partition().name().equals(name))
                    .toList();
            if (rows.isEmpty()) {
                throw new BadInputException(
                        name.isEmpty()
                                ? "No partition was read. Saved output needs 'scontrol show partition', or slurm.conf."
                                : "This cluster has no partition " + Words.quoted(name) + ".");
            }
            if (json) {
                printJson(Map.of(
                        "partitions",
                        rows.stream()
                                .map(row -> new PartitionJson(
                                        row.partition().name(),
                                        row.partition().setting("State"),
                                        row.partition().isDefault(),
                                        row.nodes(),
                                        row.gpus(),
                                        row.running(),
                                        row.waiting(),
                                        new TreeMap<>(row.partition().settings())))
                                .toList()));
                return Cli.DONE;
            }
            TextTable table = new TextTable("NAME", "STATE", "GPUS", "RUNNING", "WAITING", "MAXTIME", "NODES");
            rows.forEach(row -> table.add(
                    row.title(),
                    row.partition().setting("State"),
                    Long.toString(row.gpus()),
                    Long.toString(row.running()),
                    Long.toString(row.waiting()),
                    row.partition().setting("MaxTime"),
                    Hostlist.fold(row.nodes())));
            table.print(out());
            return Cli.DONE;
        }
    }
}
