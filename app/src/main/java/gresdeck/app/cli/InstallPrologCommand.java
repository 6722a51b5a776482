package gresdeck.app.cli;

import gresdeck.model.config.edit.ConfigEdit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "install-prolog",
        description = "Roll out the job scripts beside the site's own, and give NODES the compute mode features.")
final class InstallPrologCommand extends ConfigCommand {
    @Mixin
    private ScriptOptions options = new ScriptOptions();

    @Override
    List<ConfigEdit> edits(List<String> nodes) {
        return List.of(new ConfigEdit.InstallScripts(nodes, options.scripts()));
    }
}
