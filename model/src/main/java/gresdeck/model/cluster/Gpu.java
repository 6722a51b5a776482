package gresdeck.model.cluster;

import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One IDX of a node: a card or a MIG instance.
 *
 * @param holders may be empty although the GPU is in use, when its job is hidden
 * @param sharesTotal how many shards or MPS shares it offers; 0 where it offers none
 * @param sharesUsed 0 on a shared GPU means that the amount is not known
 * @param doubt what could not be settled about this GPU
 * @param obstacle what keeps jobs from using it; a held GPU may have one too, and a free one never has
 */
public record Gpu(
        int index,
        @Nullable String type,
        Use use,
        List<Holder> holders,
        long sharesTotal,
        long sharesUsed,
        @Nullable String doubt,
        @Nullable Obstacle obstacle) {
    public enum Use {
        FREE,
        WHOLE,
        SHARED,
        /** Idle, but the node takes no jobs, or the GPU has an obstacle. */
        UNAVAILABLE,
        UNKNOWN;

        public String word() {
            return Words.lower(name());
        }
    }

    /** A job on this GPU. Its shares are 0 when it holds the GPU whole. */
    public record Holder(Job job, long shares) {}

    private static final Pattern MIG_PROFILE = Pattern.compile("(?<![0-9])\\d+g\\.\\d+gb");

    public Gpu {
        use = use == Use.FREE && obstacle != null ? Use.UNAVAILABLE : use;
    }

    public Gpu(
            int index,
            @Nullable String type,
            Use use,
            List<Holder> holders,
            long sharesTotal,
            long sharesUsed,
            @Nullable String doubt) {
        this(index, type, use, holders, sharesTotal, sharesUsed, doubt, null);
    }

    public Gpu with(Obstacle newObstacle) {
        return new Gpu(index, type, use, holders, sharesTotal, sharesUsed, doubt, newObstacle);
    }

    /** An obstacle that Slurm does not know of. */
    public Optional<Obstacle> cardObstacle() {
        return obstacle != null && obstacle.kind().isOnCard() ? Optional.of(obstacle) : Optional.empty();
    }

    public boolean inUse() {
        return use == Use.WHOLE || use == Use.SHARED;
    }

    /** Whether some of it is held by a job that this login cannot see. */
    public boolean hasHiddenHolder() {
        return inUse()
                && (holders.isEmpty()
                        || (sharesUsed > 0
                                && holders.stream().mapToLong(Holder::shares).sum() < sharesUsed));
    }

    /** Such as "alice · 12", "bob · 9 (3/4)", "free" or "lost". */
    public String holderSummary() {
        if (!inUse()) {
            return obstacle != null && use == Use.UNAVAILABLE ? obstacle.kind().label() : use.word();
        }
        List<String> parts =
                new ArrayList<>(holders.stream().map(this::describe).toList());
        if (hasHiddenHolder()) {
            parts.add(doubt == null ? "in use, holder not visible" : "in use, holder unsettled");
        }
        return String.join(", ", parts);
    }

    public String describe(Holder holder) {
        String share = holder.shares() == 0
                ? ""
                : " (" + holder.shares() + (sharesTotal == 0 ? " shares" : "/" + sharesTotal) + ")";
        return Words.printable(holder.job().user()) + " · " + holder.job().label() + share;
    }

    public String typeLabel() {
        return type == null ? "untyped" : type;
    }

    /** The profile, such as 1g.10gb, if the type names a MIG instance. */
    public Optional<String> migProfile() {
        if (type == null || !type.contains("g.")) {
            return Optional.empty();
        }
        return MIG_PROFILE.matcher(type).results().map(MatchResult::group).findFirst();
    }
}
