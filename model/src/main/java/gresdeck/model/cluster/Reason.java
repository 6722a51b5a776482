package gresdeck.model.cluster;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Why a node is out of service, with the user and time if Slurm printed them. */
public record Reason(
        String text, @Nullable String user, @Nullable Instant time) {}
