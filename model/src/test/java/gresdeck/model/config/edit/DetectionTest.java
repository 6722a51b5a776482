package gresdeck.model.config.edit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DetectionTest {
    @ParameterizedTest
    @CsvSource({
        "NVIDIA A100-SXM4-80GB, a100",
        "NVIDIA GeForce RTX 2080 Ti, rtx_2080_ti",
        "Tesla V100-PCIE-32GB, v100",
        "NVIDIA L40S, l40s",
        "NVIDIA RTX A6000, rtx_a6000",
        "Arcturus GL-XL [Instinct MI100], mi100",
        "0x74b5, unnamed"
    })
    void aProposedTypeIsPartOfTheDetectedName(String product, String type) {
        assertThat(Detection.typeOf(product)).isEqualTo(type);
    }
}
