package gresdeck.app.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.Programs;
import gresdeck.model.access.Command;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A short run of dev/soak, with the classes of this build. */
class SoakLabTest {
    @Test
    void theJudgeFindsNoFault() {
        Lab.requireInstalled("24.11");
        String gresdeck = Gresdeck.java().stream().map(Command::quote).collect(joining(" "));

        Gresdeck.Result soak = Programs.run(
                List.of(Checkout.ROOT.resolve("dev/soak").toString(), "25", "2"), Map.of("GRESDECK", gresdeck));

        assertThat(soak.succeeded().out()).contains("Seed 25 passed");
    }
}
