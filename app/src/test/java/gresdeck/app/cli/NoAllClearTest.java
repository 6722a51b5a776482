package gresdeck.app.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Changes the form of inputs that show a fault. Each must then give the fault, "not checked" or a refusal. */
class NoAllClearTest extends WithGresdeck {
    private static final int FORMS = 60;
    private static final List<String> PREFIXES = List.of(
            "gpu07: ",
            "> ",
            "   12\t",
            "report.log:41:",
            "2026-03-09T04:12:40.118Z stdout F ",
            "Mär 09 04:11:07 gpu04 kernel: ",
            "3月 09 04:11:07 gpu04 kernel: ",
            "[lun. mars  9 04:11:07 2026] ",
            "<4>",
            "\u001b[32m",
            "# ",
            "0: ");

    /** @param evidence finds the lines that show the fault, which no change may remove */
    private record Bad(String text, Pattern evidence) {}

    private static Arguments bad(String name, String text, String evidence) {
        return Arguments.of(name, new Bad(text, Pattern.compile(evidence)));
    }

    private static Arguments saved(String path, String evidence) throws IOException {
        return bad(path, Files.readString(Checkout.testdata("cases/" + path)), evidence);
    }

    static Stream<Arguments> inputs() throws IOException {
        String h200 = Files.readString(Checkout.testdata("h200/idle.xml"));
        return Stream.of(
                bad(
                        "Xid 79",
                        "[ 9.1] NVRM: Xid (PCI:0000:3b:00): 79, pid=1, name=a, GPU has fallen off the bus.\n",
                        "Xid"),
                bad("a loss without an Xid", "[ 9.1] NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.\n", "fallen"),
                bad(
                        "a fatal SXid",
                        "[ 9.1] nvidia-nvswitch1: SXid (PCI:0000:c4:00.0): 20034, Fatal, Link 30 LTSSM Fault Up\n",
                        "SXid"),
                bad(
                        "XML",
                        h200.replace("<remapped_row_failure>No", "<remapped_row_failure>Yes"),
                        "remapped_row_failure"),
                saved("amd-kernel-log/kernel.log", "uncorrectable"),
                saved("card-fails-to-start/kernel.log", "RmInitAdapter"),
                saved("fatal-xid-no-link/kernel.log", "Xid"),
                saved("log-line-start/kernel.log", "Xid"),
                saved("fabric-state/query.txt", "In Progress"),
                saved("log-and-query/report.log", "Pending"),
                saved("saved-amd-smi/metric.json", "\": 2"),
                saved("values-say-reset/query.csv", "requires reset|ecc"));
    }

    private static <T> T any(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String changed(String text, Pattern evidence, Random random, String healthy) {
        String prefix = any(random, PREFIXES);
        int from = random.nextInt(1 + (int) text.lines().count());
        int until = from + 1 + random.nextInt(6);
        List<String> lines = text.lines().toList();
        return switch (random.nextInt(7)) {
            case 0 -> text.replaceAll("(?m)^(?=.)", Matcher.quoteReplacement(prefix));
            case 1 ->
                text.replaceAll("(?m)^(\\S*\\[ *\\d+)\\.", "$1,")
                        .replace("Mar ", "mars ")
                        .replace("Mon ", "Mo ");
            case 2 -> "Hello,\n\nthis is from last night:\n\n```\n" + text + "```\n\nThanks\n";
            case 3 -> random.nextBoolean() ? healthy + text : text + healthy;
            case 4 ->
                any(
                        random,
                        List.of(
                                text.replace("\n", "\r\n"),
                                text.replaceAll("(?m)^[ \\t]+", ""),
                                text.replace("    ", "\t"),
                                text.replaceAll(" +", " "),
                                text.replace(' ', '\u00a0')));
            case 5 -> "[ 1.0] eth0: link up\n" + text + "[99.0] eth0: link down\n";
            default ->
                IntStream.range(0, lines.size())
                        .filter(i -> i < from
                                || i >= until
                                || evidence.matcher(lines.get(i)).find())
                        .mapToObj(i -> lines.get(i) + "\n")
                        .collect(joining());
        };
    }

    private boolean isAllClear(String text) throws IOException {
        Gresdeck.Result result = gresdeck.run("health", "--from", Files.writeString(home.resolve("saved"), text));
        return result.status() == 0 && !result.out().contains("Not checked");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("inputs")
    void aFaultInAnyFormIsNeverAnAllClear(String name, Bad bad) throws IOException {
        String healthy = Files.readString(Checkout.testdata("cases/fabric-state/query.txt"))
                .replaceFirst("(?s) +Fabric\n.*", "")
                .replace("H100 80GB HBM3", "A100")
                .replace("19:00", "1A:00")
                .replace("0001\n", "0002\n");
        assertThat(isAllClear(healthy)).as("the healthy report").isTrue();
        assertThat(isAllClear(bad.text())).isFalse();
        for (int seed = 0; seed < FORMS; seed++) {
            Random random = new Random(31L * seed + name.hashCode());
            String text = bad.text();
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                text = changed(text, bad.evidence(), random, healthy);
            }
            assertThat(isAllClear(text))
                    .as("all clear with seed %d:%n%s", seed, Words.shortened(text, 2500))
                    .isFalse();
        }
    }
}
