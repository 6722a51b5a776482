package gresdeck.model.gpu;

import gresdeck.model.text.Words;
import java.util.List;

/** What a card reports of itself, beside its settings and its health. */
public enum CardFact {
    CUDA(""),
    ECC_MODE("ecc_mode/current_ecc"),
    PENDING_MIG_MODE("mig_mode/pending_mig"),
    MIN_POWER_LIMIT("gpu_power_readings/min_power_limit,power_readings/min_power_limit"),
    MAX_POWER_LIMIT("gpu_power_readings/max_power_limit,power_readings/max_power_limit"),
    DEFAULT_POWER_LIMIT("gpu_power_readings/default_power_limit,power_readings/default_power_limit");

    private final String paths;

    CardFact(String paths) {
        this.paths = paths;
    }

    /** Where new and old drivers have it in {@code nvidia-smi -q -x}, below a card's element. */
    public List<String> xmlPaths() {
        return Words.items(paths);
    }
}
