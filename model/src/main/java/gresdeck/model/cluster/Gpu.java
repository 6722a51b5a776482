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
 * @param sharesUsed on a shared GPU, 0 means that the amount is unknown
 * @param doubt why its type or holder is uncertain; null if neither is
 * @param obstacle what keeps jobs from using it; a GPU in use may have one, but a FREE one never does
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

    public Gpu with(Obstacle newObstacle) {
        return new Gpu(index, type, use, holders, sharesTotal, sharesUsed, doubt, newObstacle);
    }

    public Gpu withUse(Use newUse, List<Holder> newHolders, long newSharesUsed) {
        return new Gpu(index, type, newUse, newHolders, sharesTotal, newSharesUsed, doubt, obstacle);
    }

    /** The obstacle, if it is a fault or mode of the card, which Slurm does not know about. */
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
