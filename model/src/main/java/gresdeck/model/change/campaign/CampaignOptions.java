package gresdeck.model.change.campaign;

import gresdeck.model.health.ReturnTests;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a campaign may have beside its nodes and its work.
 *
 * @param start null for at once, or for the start of its reservation
 * @param reservation the maintenance reservation from which it releases each node that is done; empty for none
 * @param reserveMinutes how long that lasts, if the campaign is to create it; otherwise 0
 */
public record CampaignOptions(@Nullable Instant start, String reservation, long reserveMinutes, ReturnTests tests) {
    public static final CampaignOptions NONE = new CampaignOptions(null, "", 0, ReturnTests.NONE);

    /** From what an admin has typed; each text may be empty. A reservation without a name gets one from the campaign's id. */
    public static CampaignOptions of(
            String id, String start, String reservation, String reserveFor, ReturnTests tests, Instant now) {
        long minutes = reserveFor.isBlank() ? 0 : Times.minutesRoundedUp(TimeText.span(reserveFor));
        return new CampaignOptions(
                start.strip().matches("(?i)|now")
                        ? null
                        : TimeText.instant(start, now).truncatedTo(ChronoUnit.SECONDS),
                minutes > 0 && reservation.isBlank() ? "maint-" + id.substring(0, 8) : reservation.strip(),
                minutes,
                tests);
    }

    CampaignOptions startingAt(@Nullable Instant time) {
        return new CampaignOptions(time, reservation, reserveMinutes, tests);
    }
}
