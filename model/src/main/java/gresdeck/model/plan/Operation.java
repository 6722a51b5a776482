package gresdeck.model.plan;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Something that a step runs.
 *
 * @param commands as an admin would type them
 * @param action throws if it fails. It returns a remark if it could do only part of a check
 */
public record Operation(List<String> commands, Supplier<Optional<String>> action) {
    public Optional<String> run() {
        return action.get();
    }

    public static Operation of(List<String> commands, Runnable action) {
        return new Operation(commands, () -> {
            action.run();
            return Optional.empty();
        });
    }
}
