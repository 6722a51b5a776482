package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "features", description = "Add and remove node features, or list them.")
final class FeaturesCommand extends ConfigCommand {
    @Option(names = "--add", paramLabel = "A,B", description = "Features to add.")
    private List<String> add = new ArrayList<>();

    @Option(names = "--remove", paramLabel = "C", description = "Features to remove.")
    private List<String> remove = new ArrayList<>();

    @Option(names = "--to", paramLabel = "both|running|files", description = "Where the change goes. Default: both.")
    private ConfigRequest.FeatureTarget target = ConfigRequest.FeatureTarget.BOTH;

    @Override
    List<ConfigEdit> edits(List<String> nodes) {
        return List.of(new ConfigEdit.Features(nodes, split(add), split(remove)));
    }

    private static List<String> split(List<String> lists) {
        return lists.stream().flatMap(list -> Stream.of(list.split(",", -1))).toList();
    }

    @Override
    ConfigRequest.FeatureTarget featureTarget() {
        return target;
    }

    @Override
    public Integer call() {
        if (!add.isEmpty() || !remove.isEmpty()) {
            return super.call();
        }
        try (Session session = cli().open()) {
            NodesByText features = new NodesByText();
            session.reader()
                    .read()
                    .require(nodes())
                    .forEach(node -> features.add(
                            node.name(), node.features().isEmpty() ? "(none)" : String.join(",", node.features())));
            features.sentences().forEach(sentence -> out().println(Words.printable(sentence)));
        }
        return Cli.DONE;
    }
}
