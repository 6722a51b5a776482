package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs each folder of testdata/cases. */
class CasesTest extends WithGresdeck {
    static List<String> cases() throws IOException {
        try (Stream<Path> folders = Files.list(Checkout.testdata("cases"))) {
            return folders.filter(Files::isDirectory)
                    .map(folder -> String.valueOf(folder.getFileName()))
                    .sorted()
                    .toList();
        }
    }

    private static List<String> strings(JsonNode list) {
        return list.valueStream().map(JsonNode::asString).toList();
    }

    private static Pattern pattern(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void theAnswerIsRight(String name) throws IOException {
        Path folder = Checkout.testdata("cases").resolve(name);
        JsonNode expected = JsonMapper.shared().readTree(Files.readString(folder.resolve("case.json")));
        Gresdeck.Result result = gresdeck.run(strings(expected.get("args")).stream()
                .map(word -> word.replace("{dir}", folder.toString()))
                .toList());
        String output = result.out() + result.err();
        String about = name + ": " + expected.get("right").asString() + "\n" + output;

        assertThat(result.status())
                .as("%s", about)
                .isIn(expected.get("exit").valueStream().map(JsonNode::asInt).toList());
        strings(expected.get("match"))
                .forEach(regex -> assertThat(output).as("%s", about).containsPattern(pattern(regex)));
        strings(expected.get("reject"))
                .forEach(regex -> assertThat(output).as("%s", about).doesNotContainPattern(pattern(regex)));
    }
}
