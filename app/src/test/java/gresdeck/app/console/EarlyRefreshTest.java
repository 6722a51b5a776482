package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeState;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EarlyRefreshTest {
    private static List<Long> pauses(String... states) {
        EarlyRefresh watch = new EarlyRefresh();
        return Stream.of(states)
                .map(state -> Node.unreported("n1").withState(NodeState.parse(state), null))
                .map(node -> new Cluster(Cluster.unknown().context(), List.of(node), List.of(), List.of()))
                .map(reading -> watch.after(reading).map(Duration::toSeconds).orElse(0L))
                .toList();
    }

    @Test
    void earlyReadingsEndWhenTheNodeAnswers() {
        assertThat(pauses("IDLE+DRAIN", "IDLE+NOT_RESPONDING", "IDLE+NOT_RESPONDING", "IDLE"))
                .containsExactly(0L, 1L, 2L, 0L);
    }

    @Test
    void aNodeThatStaysSilentGetsFourAndNoMore() {
        assertThat(pauses("DOWN", "IDLE*", "IDLE*", "IDLE*", "IDLE*", "IDLE*", "IDLE*"))
                .containsExactly(0L, 1L, 2L, 4L, 8L, 0L, 0L);
    }

    @Test
    void aNodeThatFallsSilentInServiceGetsNone() {
        assertThat(pauses("IDLE", "IDLE*", "DOWN*")).containsOnly(0L);
    }
}
