package gresdeck.model.usage;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Tells how much runs used their GPUs. */
public interface LoadSource {
    /** By run and node, within the window. A run without readings is missing. */
    Map<Run.Key, Map<String, Load>> of(List<Run> runs, Instant from, Instant until);
}
