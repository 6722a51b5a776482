package gresdeck.model.change.campaign;

import gresdeck.model.change.repair.Repair;
import java.util.List;

/**
 * A node that a campaign has drained.
 *
 * @param attempt how often the admin has had its script run again
 * @param cause why it has stopped; empty while it goes on
 */
public record Member(Repair repair, Phase phase, int attempt, String cause) {
    /** The names are stored. */
    public enum Phase {
        DRAINING,
        SCRIPT,
        REBOOT,
        VERIFY
    }

    public String node() {
        return repair.node();
    }

    CampaignPlace place() {
        return hasFailed() ? CampaignPlace.FAILED : CampaignPlace.valueOf(phase.name());
    }

    public boolean hasFailed() {
        return !cause.isEmpty();
    }

    /** Whether work on it has begun, which a pause or a stop does not interrupt. */
    boolean isUnderWay() {
        return phase != Phase.DRAINING && !hasFailed();
    }

    Member in(Phase next) {
        return new Member(repair, next, attempt, cause);
    }

    Member failed(String why) {
        return new Member(repair, phase, attempt, hasFailed() ? cause : why);
    }

    Member with(Repair other) {
        return new Member(other, phase, attempt, cause);
    }

    Member withReason(String reason) {
        return with(new Repair(node(), reason, repair.before(), true, List.of(), repair.boot(), repair.acted()));
    }

    /** A failed script is run again, and so is a new one. Otherwise the reboot or the verification is repeated. */
    Member retried(boolean hasNewScript) {
        return phase == Phase.SCRIPT || (hasNewScript && phase != Phase.DRAINING)
                ? fromTheStart()
                : new Member(repair, phase, attempt, "");
    }

    Member fromTheStart() {
        return new Member(repair.withActed(false), Phase.DRAINING, attempt + 1, "");
    }
}
