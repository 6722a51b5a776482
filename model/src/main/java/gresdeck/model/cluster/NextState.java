package gresdeck.model.cluster;

import java.util.Collection;
import java.util.stream.Stream;

/** The state that a node gets after its reboot, as set by {@code scontrol reboot}, or at its ResumeAfterTime. */
public enum NextState {
    // In order of precedence: Slurm's JSON lists UNDRAIN beside each of the others.
    DOWN,
    RESUME,
    UNDRAIN,
    NONE;

    /** Takes the value of NextState, or the words of next_state_after_reboot. */
    public static NextState of(Collection<String> words) {
        return Stream.of(values())
                .filter(next -> words.stream().anyMatch(next.name()::equalsIgnoreCase))
                .findFirst()
                .orElse(NONE);
    }
}
