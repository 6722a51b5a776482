package gresdeck.app.ui.map;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Grouping;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MapLayoutTest {
    @ParameterizedTest
    @EnumSource(Zoom.class)
    void onlyTheCardsInViewAreLaidOut(Zoom zoom) {
        List<Node> nodes = IntStream.range(0, 10_000)
                .mapToObj(i -> Node.unreported("n" + i))
                .toList();
        MapLayout layout =
                new MapLayout(Grouping.NONE.groups(Cluster.unknown(), nodes, gpu -> true), Set.of(), zoom, 1200);
        Box view = new Box(0, layout.height() / 2, 1200, 300);
        assertThat(layout.cardsIn(view))
                .hasSizeLessThan(3000)
                .isEqualTo(IntStream.range(0, nodes.size())
                        .mapToObj(i -> layout.card(0, i))
                        .filter(card -> card.box().touches(view))
                        .toList());
    }
}
