package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Detection;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "detect",
        description = "Write gres.conf lines and Gres= from the cards that the nodes show. Try --dry-run or --patch.")
final class DetectCommand extends ConfigCommand {
    @Option(
            names = "--drop-missing",
            description = "Take configured GPUs that the node does not show out of the files.")
    private boolean dropMissing;

    @Override
    List<ConfigEdit> edits(List<String> nodes) {
        try (Session session = cli().open()) {
            Cluster cluster = session.reader().read();
            Detection.Result found = session.config()
                    .detect(
                            cluster,
                            session.config()
                                    .report(cluster, false, Optional.empty())
                                    .draft(List.of()),
                            nodes,
                            dropMissing);
            found.notes()
                    .forEach(note ->
                            (found.edits().isEmpty() && !printsPatch() ? out() : err()).println(Words.printable(note)));
            return found.edits();
        } catch (Detection.MissingCardsException e) {
            throw new BadInputException(e.getMessage() + " If those GPUs are gone for good, add --drop-missing.");
        }
    }
}
