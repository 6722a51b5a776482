package gresdeck.app.cli;

import picocli.CommandLine.Command;

@Command(name = "completion", description = "Print a completion script for bash and zsh.")
final class CompletionCommand extends Subcommand {
    @Override
    public Integer call() {
        out().print(picocli.AutoComplete.bash("gresdeck", cli().withAllCommands()));
        return Cli.DONE;
    }
}
