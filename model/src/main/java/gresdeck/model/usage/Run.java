package gresdeck.model.usage;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.text.Hostlist;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job, as sacct has it. A requeued job has several, and each array task and component has its own.
 *
 * @param end null while it runs
 * @param gres the GPUs and shares in its AllocTRES
 */
public record Run(
        long id,
        String label,
        String user,
        String account,
        Instant start,
        @Nullable Instant end,
        String nodeList,
        List<GresItem> gres) {
    public record Key(long id, long startSecond) {}

    public Key key() {
        return new Key(id, start.getEpochSecond());
    }

    public List<String> nodes() {
        return Hostlist.expandOrEmpty(nodeList);
    }

    public long secondsWithin(Instant from, Instant until) {
        return Math.max(
                0,
                Math.min(until.getEpochSecond(), requireNonNullElse(end, until).getEpochSecond())
                        - Math.max(from.getEpochSecond(), start.getEpochSecond()));
    }

    /** AllocTRES lists a typed GPU under its type and under plain gres/gpu. */
    public long count(String name) {
        return Math.max(
                GresItem.total(gres, item -> item.name().equals(name) && item.type() == null),
                GresItem.total(gres, item -> item.name().equals(name) && item.type() != null));
    }
}
