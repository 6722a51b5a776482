package gresdeck.model.gpu;

import java.time.Instant;
import java.util.List;

/**
 * An InfiniBand or RoCE port.
 *
 * @param name such as mlx5_0, or mlx5_0/2 for a second port
 * @param state such as ACTIVE; empty if it could not be read
 * @param rate in Gb/s; 0 unless it is active
 * @param downed how often its link has gone down since the driver loaded; -1 if it does not say
 * @param drops when readings of the last hour saw that count rise, once for each drop
 */
public record Port(
        String name, String board, String firmware, String state, long rate, long downed, List<Instant> drops) {
    public boolean isActive() {
        return state.startsWith("ACTIVE");
    }

    public Port with(List<Instant> newDrops) {
        return new Port(name, board, firmware, state, rate, downed, newDrops);
    }

    /** Such as "400 Gb/s" or "DOWN". */
    public String describe() {
        return isActive() ? rate + " Gb/s" : state.isEmpty() ? "unknown" : state;
    }
}
