package gresdeck.model.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Period;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a reconfigure at 02:00 leaves in slurmdbd's events. */
class DowntimeTest {
    private static final Instant MIDNIGHT = Instant.parse("2026-03-02T00:00:00Z");
    private static final JobRecords RUNS = Sacct.parse("""
    JobID|User|Start|End|NodeList|AllocTRES
    1|alice|2026-03-02T00:00:00|Unknown|busy|gres/gpu=8
    2|alice|2026-03-02T00:00:00|2026-03-02T04:00:00|emptied,other|gres/gpu=8
    3|alice|2026-03-02T00:00:00|2026-03-02T01:00:00|fan|gres/gpu=8
    """, ZoneOffset.UTC, Sacct.Purpose.HOURS);
    private static final String EVENTS = """
    fan|2026-03-02T01:00:00|2026-03-02T02:00:00|DRAIN|514|gres/gpu=4|root(0)|fan 2
    fan|2026-03-02T02:00:00|Unknown|DRAIN|512|gres/gpu=4|root(0)|fan 2
    busy|2026-03-02T02:00:00|Unknown|DRAIN|512|gres/gpu=8|root(0)|new driver
    emptied|2026-03-02T02:00:00|Unknown|DRAIN|512|gres/gpu=8|root(0)|new driver
    """;

    @ParameterizedTest
    @ValueSource(ints = {6, 3, 1})
    void aNodeIsNotLostWhileItsJobsRunAndOneDrainIsOneOutage(int hoursPerWindow) {
        UsageBuilder account = new UsageBuilder(Cluster.unknown(), hours(0, 6), UsageBuilder.Wanted.all(""));
        for (int hour = 0; hour < 6; hour += hoursPerWindow) {
            account.add(hours(hour, hour + hoursPerWindow), RUNS, Optional.of(NodeEvent.parse(EVENTS)), Map.of());
        }

        PeriodUsage usage = account.build(Map.of(), Duration.ZERO);

        assertThat(usage.downtime().orElseThrow().outages())
                .extracting(outage -> outage.event().node(), Downtime.Outage::gpuHours)
                .containsExactly(tuple("fan", 20.0), tuple("emptied", 16.0));
        assertThat(usage.notes()).singleElement().asString().contains("sreport counts 48.0 GPU-hours more as down");
    }

    private static Period hours(int from, int until) {
        return new Period(MIDNIGHT.plus(Duration.ofHours(from)), MIDNIGHT.plus(Duration.ofHours(until)));
    }
}
