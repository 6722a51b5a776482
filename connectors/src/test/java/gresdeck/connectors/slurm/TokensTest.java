package gresdeck.connectors.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TokensTest {
    /** Its value was once all the text before it, which made a large cluster take minutes. */
    @Test
    void aWordWithoutAnEqualsSignHasNoValue() {
        Tokens tokens = new Tokens("OS=Linux 6.1.0");
        tokens.next();
        tokens.next();
        assertThat(tokens.key() + tokens.value()).isEmpty();
    }
}
