package gresdeck.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TerminalTest {
    @Test
    void eachQuestionTakesOnePipedAnswer() {
        OutputStream nowhere = OutputStream.nullOutputStream();
        Terminal terminal =
                new Terminal(new ByteArrayInputStream("y\nn\nyes\n".getBytes(UTF_8)), nowhere, nowhere, Map.of());
        assertThat(Stream.of("1", "2", "3", "4").map(terminal::confirm)).containsExactly(true, false, true, false);
    }
}
