package gresdeck.app.cli;

import gresdeck.model.text.Words;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;

@Command(name = "completion", description = "Print a completion script for bash and zsh.")
final class CompletionCommand extends Subcommand {
    @Override
    public Integer call() {
        // Offer values as the manual spells them, not as enum constants.
        out().print(Pattern.compile("(?<=_args=\\()[^)]*")
                .matcher(picocli.AutoComplete.bash("gresdeck", cli().withAllCommands()))
                .replaceAll(values -> Words.lower(values.group())));
        return Cli.DONE;
    }
}
