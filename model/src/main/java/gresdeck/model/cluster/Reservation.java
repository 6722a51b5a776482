package gresdeck.model.cluster;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A reservation, with its other settings under the names that scontrol prints. */
public record Reservation(
        String name,
        List<String> nodes,
        @Nullable Instant start,
        @Nullable Instant end,
        Map<String, String> settings) {}
