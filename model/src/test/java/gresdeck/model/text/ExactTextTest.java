package gresdeck.model.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class ExactTextTest {
    @Test
    void anyBytesComeBackAsTheyWere() {
        Random random = new Random(1);
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = new byte[random.nextInt(12)];
            random.nextBytes(bytes);
            assertThat(ExactText.encode(ExactText.decode(bytes))).isEqualTo(bytes);
        }
    }

    @Test
    void halfOfAPairIsNoRawByte() {
        String text = "é \ud83d\udce9";
        assertThat(ExactText.encode(text)).isEqualTo(text.getBytes(UTF_8));
        assertThat(Words.printable(text)).isEqualTo(text);
    }

    @Test
    void noSurrogateBecomesAQuote() {
        assertThat(ExactText.encode(String.valueOf((char) (0xdc00 + '\'')))).doesNotContain('\'');
    }
}
