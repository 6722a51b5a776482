package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.gpu.MigProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Other sites' real output, checked against counts taken from the raw text by other means. */
class PublicOutputTest extends WithGresdeck {
    private static final Map<String, String> REFUSED =
            Map.of("no-json-plugin.txt", "serializer/json", "show-job-dd-elided.txt", "no JobState");

    @TestFactory
    Stream<DynamicTest> everyFileIsReadOrRefusedWithItsCause() throws IOException {
        List<Path> files = new ArrayList<>();
        for (String folder : List.of("scontrol", "json")) {
            try (Stream<Path> found = Files.walk(Checkout.publicFiles(folder))) {
                found.filter(Files::isRegularFile).forEach(files::add);
            }
        }
        return files.stream()
                .map(file -> DynamicTest.dynamicTest(
                        file.getParent().getFileName() + "/" + file.getFileName(), () -> check(file)));
    }

    @Test
    void savedSacctCountsEachRunOnce() {
        Path file = Checkout.publicFiles("sacct").resolve("gcm-all-fields-multiline.txt");
        assertThat(gresdeck.run("usage", "--json", "--from", file)
                        .json()
                        .at("/rows/0/gpuHours")
                        .asDouble())
                .isCloseTo((1024 * 79_396 + 256 * 87_356) / 3600.0, within(0.01));
    }

    @Test
    void theMigProfilesOfAnH100AreRead() throws IOException {
        Path folder = Checkout.publicFiles("mig");
        assertThat(MigProfile.parse(Files.readString(folder.resolve("h100-lgip.txt"))
                        + Files.readString(folder.resolve("h100-lgipp.txt"))))
                .hasSize(7)
                .contains(new MigProfile("3g.40gb", 9, 2, List.of(0, 4), 4));
    }

    private void check(Path file) throws IOException {
        String cause = REFUSED.get(file.getFileName().toString());
        if (cause != null) {
            assertThat(gresdeck.run("map", "--from", file).failedWith(2)).contains(cause);
            return;
        }
        String text = Files.readString(file);
        try (Session session = new AppServices(gresdeck.environment, null).open(Profile.files(List.of(file)))) {
            Cluster cluster = session.reader().read();
            JsonNode json = text.startsWith("{") ? JsonMapper.shared().readTree(text) : MissingNode.getInstance();
            assertThat(cluster.jobs()).hasSize(json.path("jobs").size() + count("(?m)^JobId=", text));
            if (cluster.jobs().isEmpty()) {
                assertThat(cluster.nodes()).hasSize(json.path("nodes").size() + count("(?m)^ *NodeName=", text));
                int gpus = Pattern.compile("(?:\\bGres=|\"gres\": *\")([^\\s\"]+)")
                        .matcher(text)
                        .results()
                        .flatMap(list -> Pattern.compile("gpu:(?:[^:,(]+:)?(\\d+)")
                                .matcher(list.group(1))
                                .results())
                        .mapToInt(item -> Integer.parseInt(item.group(1)))
                        .sum();
                assertThat(cluster.nodes().stream()
                                .mapToInt(node -> node.gpus().size())
                                .sum())
                        .isEqualTo(gpus);
            }
        }
    }

    private static int count(String pattern, String text) {
        return (int) Pattern.compile(pattern).matcher(text).results().count();
    }

    @ParameterizedTest
    @CsvSource({
        "scontrol/huji/show-job-d.txt, node-06, whole unknown whole whole unknown whole",
        "scontrol/huji/show-job-d.txt, node-001, unknown whole",
        "scontrol/gcm/show-job-d-multi_node.txt, node1890, whole whole whole whole whole whole whole whole",
        "scontrol/icf/show-node-d-o.txt, damnii08, whole free free free whole free free free",
        "scontrol/zabbix/show-node-o-mps.txt, gpu03, whole free free free",
        "json/slutop/squeue_v0.0.37.json, node2, whole whole whole",
        "json/slurm-web-25.11/node-with-gpus-mixed.json, gpu3, unknown unknown unknown unknown",
        "json/clockwork/sinfo.json, test-node-1, unavailable"
    })
    void eachGpuIsPlaced(String file, String node, String uses) {
        assertThat(Gresdeck.uses(
                        gresdeck.run("map", "--json", "--from", Checkout.publicFiles(file))
                                .json(),
                        node))
                .containsExactly(uses.split(" "));
    }
}
