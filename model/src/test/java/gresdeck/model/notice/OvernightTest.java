package gresdeck.model.notice;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.fact.Answer;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Period;
import gresdeck.model.usage.NodeEvent;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class OvernightTest {
    private static final Period NIGHT =
            new Period(Instant.parse("2026-03-02T00:00:00Z"), Instant.parse("2026-03-02T08:00:00Z"));

    private static Briefing.Section section(Answer<List<NodeEvent>> events) {
        return new Overnight(NIGHT, Answer.of(List.of()), events)
                .section(new JournalView(List.of(), List.of()), List.of(), List::of);
    }

    @Test
    void aReconfigureDrainsNoNode() {
        Briefing.Section section = section(Answer.of(NodeEvent.parse("""
        old|2026-02-20T01:00:00|2026-03-02T02:00:00|DRAIN|514|gres/gpu=4|root(0)|fan 2
        old|2026-03-02T02:00:00|Unknown|DRAIN|512|gres/gpu=4|root(0)|fan 2
        busy|2026-03-02T02:00:00|Unknown|DRAIN|512|gres/gpu=8|root(0)|new driver
        empty|2026-03-02T01:00:00|2026-03-02T02:00:00|DRAIN|514|gres/gpu=8|root(0)|new driver
        empty|2026-03-02T02:00:00|Unknown|DRAIN|512|gres/gpu=8|root(0)|new driver
        dead|2026-03-02T03:00:00|Unknown|DOWN|1|gres/gpu=8|root(0)|Not responding
        """)));

        assertThat(section.items())
                .extracting(item -> item.title().replaceFirst("( at| before) .*", "$1"))
                .containsExactly("dead went down at", "empty drained at", "busy set to drain before");
    }

    @Test
    void onlyARecordThatWasReadShowsThatNothingFailed() {
        Briefing.Section unread = section(Answer.unknown("slurmdbd is down."));

        assertThat(section(Answer.of(List.of())).figure()).startsWith("no failure");
        assertThat(unread.figure()).doesNotContain("no failure");
        assertThat(unread.items()).extracting(Briefing.Item::detail).containsExactly("slurmdbd is down.");
    }
}
