package gresdeck.app.cli;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "gres", description = "Set GPUs' types, Cores, Flags or sharing, and roll that out.")
final class GresCommand extends ConfigCommand {
    @Option(names = "--gpus", paramLabel = "IDX,...", description = "The GPUs for --type and --cores. Default: all.")
    private String gpus = "";

    @Option(names = "--type", paramLabel = "TYPE")
    private @Nullable String type;

    @Option(names = "--cores", paramLabel = "LIST", description = "Such as 0-15; empty to remove.")
    private @Nullable String cores;

    @Option(names = "--flags", paramLabel = "A,B", description = "Such as nvidia_gpu_env; empty to remove.")
    private @Nullable String flags;

    @Option(names = "--share", paramLabel = "off|shard|mps", description = "How the GPUs may be shared.")
    private ConfigEdit.@Nullable Sharing share;

    @Option(
            names = "--count",
            paramLabel = "N",
            description = "Shares for each GPU. Default: 4 shards, or 100 for MPS.")
    private @Nullable Integer count;

    @Option(names = "--all-sharing", description = "Let MPS use all of a node's GPUs at once.")
    private boolean everyGpu;

    @Option(names = "--as-written", description = "Roll out what the files already say of these nodes.")
    private boolean asWritten;

    @Override
    List<ConfigEdit> edits(List<String> nodes) {
        List<Integer> indices = gpus.isEmpty() ? List.of() : Ranges.parse(gpus);
        if (!indices.isEmpty() && (share != null || flags != null) && type == null && cores == null) {
            throw new BadInputException(
                    "--share and --flags apply to all GPUs of a node, so they do not go with --gpus.");
        }
        List<ConfigEdit> edits = new ArrayList<>();
        // Edit Cores first: a new type can change the IDX.
        if (cores != null) {
            edits.add(new ConfigEdit.SetCores(nodes, indices, cores));
        }
        if (type != null) {
            edits.add(new ConfigEdit.SetType(nodes, indices, type));
        }
        if (flags != null) {
            edits.add(new ConfigEdit.SetFlags(nodes, Words.items(flags)));
        }
        if (share != null) {
            edits.add(new ConfigEdit.Share(nodes, share, requireNonNullElse(count, share.usualCount()), everyGpu));
        }
        if (asWritten) {
            edits.add(new ConfigEdit.Adopt(nodes));
        }
        if (edits.isEmpty()) {
            throw new BadInputException("Give --type, --cores, --flags, --share or --as-written.");
        }
        return edits;
    }
}
