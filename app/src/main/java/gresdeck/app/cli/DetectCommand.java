package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.ConfigEdit;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
        name = "detect",
        description = "Write gres.conf lines and Gres= from the cards that the nodes show. Try --dry-run or --patch.")
final class DetectCommand extends ConfigCommand {
    @Override
    List<ConfigEdit> edits(List<String> nodes) {
        try (Session session = cli().open()) {
            Cluster cluster = session.read();
            return session.detect(
                    cluster, session.config(cluster, false, Optional.empty()).draft(List.of()), nodes);
        }
    }
}
