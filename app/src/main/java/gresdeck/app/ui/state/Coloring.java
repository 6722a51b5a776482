package gresdeck.app.ui.state;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import org.jspecify.annotations.Nullable;

/** What a cell's colour stands for. */
public enum Coloring {
    USER,
    JOB,
    ACCOUNT,
    TYPE,
    STATE,
    LOAD,
    MEMORY,
    TEMPERATURE,
    POWER,
    ECC,
    COMPUTE_MODE,
    MPS,
    HEALTH,
    DRIFT,
    CAMPAIGN;

    /** Whether it shows a state of the card or its node, and not who holds the GPU. */
    public boolean isReading() {
        return compareTo(LOAD) >= 0;
    }

    /** The job that gives a whole GPU its colour. Null if no holder is visible. */
    public static @Nullable Job firstJob(Gpu gpu) {
        return gpu.holders().isEmpty() ? null : gpu.holders().get(0).job();
    }

    /** Cells with the same key get the same colour. Null if that needs a job that is not visible. It is asked for every cell of every frame. */
    public @Nullable String key(Gpu gpu, @Nullable Job job) {
        if (this == TYPE) {
            return gpu.typeLabel();
        }
        if (this == STATE) {
            return gpu.use() == Gpu.Use.SHARED ? "shared" : "allocated";
        }
        if (job == null) {
            return null;
        }
        if (this == ACCOUNT) {
            return job.owner().account().isEmpty() ? "no account" : job.owner().account();
        }
        return this == JOB ? job.label() : job.user();
    }
}
