package gresdeck.app.ui.state;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import java.util.Optional;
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

    /** Cells with the same key get the same colour. Empty if that needs a job that is not visible. */
    public Optional<String> key(Gpu gpu, @Nullable Job job) {
        return switch (this) {
            case TYPE -> Optional.of(gpu.typeLabel());
            case STATE -> Optional.of(gpu.use() == Gpu.Use.SHARED ? "shared" : "allocated");
            case USER, LOAD, MEMORY, TEMPERATURE, POWER, ECC, COMPUTE_MODE, MPS, HEALTH, DRIFT, CAMPAIGN ->
                Optional.ofNullable(job).map(Job::user);
            case JOB -> Optional.ofNullable(job).map(Job::label);
            case ACCOUNT ->
                Optional.ofNullable(job)
                        .map(one -> one.owner().account().isEmpty()
                                ? "no account"
                                : one.owner().account());
        };
    }
}
