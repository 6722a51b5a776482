package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Parameters;

/** A command that edits the configuration of some nodes. */
abstract class ConfigCommand extends RolloutCommand {
    @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist, such as gpu[01-03].")
    private String hostlist = "";

    private List<ConfigEdit> edits = List.of();

    abstract List<ConfigEdit> edits(List<String> nodes);

    ConfigRequest.FeatureTarget featureTarget() {
        return ConfigRequest.FeatureTarget.BOTH;
    }

    final List<String> nodes() {
        return nodes(hostlist);
    }

    @Override
    final Optional<ChangeRequest> request(Session session) {
        return Optional.of(configure(edits, featureTarget()));
    }

    @Override
    public Integer call() {
        edits = edits(nodes());
        return edits.isEmpty() ? Cli.DONE : super.call();
    }
}
