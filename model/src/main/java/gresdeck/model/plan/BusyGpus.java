package gresdeck.model.plan;

import java.util.Map;
import java.util.Optional;

/** What to do about a GPU that a job holds or a process uses. */
public enum BusyGpus {
    BLOCK,
    SKIP,
    OVERRIDE;

    public static Optional<BusyGpus> of(Remedy remedy) {
        return Optional.ofNullable(
                Map.of(Remedy.SKIP_BUSY, SKIP, Remedy.OVERRIDE, OVERRIDE).get(remedy));
    }
}
