package gresdeck.model.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GresTextTest {
    @Test
    void socketsAreNotIndices() {
        assertThat(GresText.parse("gpu:8(S:0-3)"))
                .containsExactly(new GresItem("gpu", null, 8, null, List.of(), List.of(0, 1, 2, 3)));
    }

    @Test
    void commasInsideBracketsDoNotSplit() {
        assertThat(GresText.parse("gpu:a100:2(IDX:0,3)"))
                .containsExactly(new GresItem("gpu", "a100", 2, List.of(0, 3), List.of()));
    }

    @Test
    void typesMayHoldDotsOrBeAllDigits() {
        assertThat(GresText.parse("gpu:nvidia_h200_nvl_4g.71gb:1,gpu:2060:2,shard:a100:1K"))
                .containsExactly(
                        GresItem.of("gpu", "nvidia_h200_nvl_4g.71gb", 1),
                        GresItem.of("gpu", "2060", 2),
                        GresItem.of("shard", "a100", 1024));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpu:2", "gres:gpu:2", "gres/gpu:2", "gres/gpu=2", "cpu=4,gres/gpu=2"})
    void everySpellingOfARequestIsTheSame(String request) {
        assertThat(GresText.parseRequest(request)).containsExactly(GresItem.of("gpu", null, 2));
    }

    @Test
    void aRequestForNoneAsksForNothing() {
        assertThat(GresText.parseRequest("gpu:titanrtx:0")).isEmpty();
    }

    @Test
    void aTypedGpuIsCountedOnceInTres() {
        assertThat(GresText.gpusInTres("gres/gpu=1,gres/gpu:a100=1,gres/gpumem=40G"))
                .isEqualTo(1);
    }

    @Test
    void olderSpellingsHaveNoCount() {
        assertThat(GresText.parse("gpu(IDX:0,2-3),gpu:k80(IDX:5),gpu:2080(IDX:6),gg:g0(CNT:3)"))
                .extracting(GresItem::type, GresItem::count)
                .containsExactly(tuple(null, 3L), tuple("k80", 1L), tuple("2080", 1L), tuple("g0", 3L));
    }
}
