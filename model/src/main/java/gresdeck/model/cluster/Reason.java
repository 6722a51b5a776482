package gresdeck.model.cluster;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Why a node is out of service, with Slurm's stamp where there is one. */
public record Reason(
        String text, @Nullable String user, @Nullable Instant time) {}
