package gresdeck.connectors.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import gresdeck.model.text.Words;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ParserPropertyTest {
    private static final int CASES = 600;
    private static final List<String> PIECES = List.of(
            "[",
            "]",
            "(",
            ")",
            ",",
            ":",
            "=",
            "-",
            "\n",
            " ",
            "\"",
            "\\",
            "#",
            "*",
            "0",
            "-1",
            "2147483648",
            "99999999999999999999",
            "(null)",
            "é",
            "\0",
            "{",
            "<");

    private static String spoiled(String sample, Random random) {
        StringBuilder text = new StringBuilder(sample);
        for (int edits = 1 + random.nextInt(4); edits > 0 && !text.isEmpty(); edits--) {
            int at = random.nextInt(text.length());
            int end = Math.min(text.length(), at + 1 + random.nextInt(12));
            switch (random.nextInt(4)) {
                case 0 -> text.delete(at, end);
                case 1 -> text.insert(random.nextInt(text.length()), text.substring(at, end));
                case 2 -> text.replace(at, at + 1, PIECES.get(random.nextInt(PIECES.size())));
                default -> text.insert(at, PIECES.get(random.nextInt(PIECES.size())));
            }
        }
        return text.toString();
    }

    @ParameterizedTest
    @EnumSource
    void spoiledTextIsReadOrRefusedWithACause(Parser parser) {
        List<String> samples = parser.samples();
        assertThat(samples).allMatch(parser::reads);
        Random random = new Random(parser.name().hashCode());
        for (int i = 0; i < CASES; i++) {
            String text = spoiled(samples.get(i % samples.size()), random);
            assertThatCode(() -> parser.reads(text)).as(Words.printable(text)).doesNotThrowAnyException();
        }
    }
}
