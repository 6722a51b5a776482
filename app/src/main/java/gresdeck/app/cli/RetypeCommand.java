package gresdeck.app.cli;

import gresdeck.model.config.edit.ConfigEdit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "retype", description = "Rename a GPU type in slurm.conf and gres.conf, and roll that out.")
final class RetypeCommand extends ConfigCommand {
    @Parameters(index = "1", paramLabel = "OLD", description = "The type as it is; 'untyped' where there is none.")
    private String from = "";

    @Parameters(index = "2", paramLabel = "NEW")
    private String to = "";

    @Override
    List<ConfigEdit> edits(List<String> nodes) {
        return List.of(new ConfigEdit.Rename(nodes, from.isEmpty() ? ConfigEdit.UNTYPED : from, to));
    }
}
