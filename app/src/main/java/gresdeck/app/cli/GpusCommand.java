package gresdeck.app.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "gpus", description = "Read the cards: device file, UUID, readings, compute mode, MPS and processes.")
final class GpusCommand extends Subcommand {
    @Parameters(paramLabel = "NODES", arity = "0..1", description = "A hostlist. Default: all that are awake.")
    private @Nullable String hostlist;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        return new GpuListing(this).print(hostlist == null ? List.of() : nodes(hostlist), List.of(), json, false);
    }
}
