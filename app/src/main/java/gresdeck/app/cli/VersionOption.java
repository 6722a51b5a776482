package gresdeck.app.cli;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

final class VersionOption {
    @Option(
            names = "--slurm-version",
            paramLabel = "V",
            description = "Such as 24.11. Default: the cluster's, or else the newest.")
    private @Nullable String text;

    Optional<SlurmVersion> asked() {
        return Optional.ofNullable(text)
                .map(given -> SlurmVersion.parse(given)
                        .orElseThrow(() -> new BadInputException(
                                Words.quoted(given) + " is not a Slurm version, such as 24.11.")));
    }
}
