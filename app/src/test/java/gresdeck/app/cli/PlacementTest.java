package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class PlacementTest extends WithGresdeck {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            usual.tar.xz  | outcome 400/400, with reason 396/400, nodes 210/211, nodes and IDX 209/211
            flat.tar.xz   | outcome 553/553, with reason 553/553, nodes 286/286, nodes and IDX 281/286
            tree.tar.xz   | outcome 450/450, with reason 450/450, nodes 365/369, nodes and IDX 364/369
            limits.tar.xz | outcome 299/300, with reason 299/300, nodes 137/138, nodes and IDX 137/138
            wide.tar.xz   | outcome 295/300, with reason 293/300, nodes 138/146, nodes and IDX 122/146
        blocks.tar.xz | outcome 299/300, with reason 299/300, nodes 222/223, nodes and IDX 222/223
        tasks.tar.xz  | outcome 144/150, with reason 144/150, nodes 83/85, nodes and IDX 81/85
            """)
    void predictionsMatchWhatSlurmDidAsOftenAsTheDocsSay(String archive, String expected) throws IOException {
        PlacementScore score = PlacementScore.of(Checkout.unpacked("placements/" + archive, home), gresdeck);
        assertThat(score).as(String.join("\n", score.misses)).hasToString(expected);
    }

    @Test
    void theScriptOfAnSbatchLineIsReadOrNamedAsLeftOut() throws IOException {
        Path script = home.resolve("job.sh");
        Supplier<JsonNode> place = () -> gresdeck.run(
                        "place", "--json", "--from", Checkout.testdata("slurm-26.05"), "--", "sbatch", script)
                .json();
        assertThat(place.get().get("reason").asString()).contains("#SBATCH lines inside");
        Files.writeString(script, "#!/bin/sh\n#SBATCH --gres=gpu:9\n");
        assertThat(place.get().get("outcome").asString()).isEqualTo("refused");
        Files.writeString(script, "");
        assertThat(gresdeck.run("place", "--demo", "--script", script).err()).contains("is empty");
    }

    @ParameterizedTest
    @CsvSource({
        "--gres=gpu:a10:1, nearest is a100",
        "--partition=gpus, nearest is gpu",
        "--constraint=amper, nearest is ampere",
        "--nodelist=cpu01, cpu01 is not in the partition gpu",
        "--gres=gpu:9, empty cluster"
    })
    void whatSlurmWouldRejectIsRefusedWithTheNearestWord(String option, String reason) {
        JsonNode answer = gresdeck.run("place", "--json", "--from", Checkout.testdata("slurm-26.05"), "--", option)
                .json();
        assertThat(answer.get("outcome").asString()).isEqualTo("refused");
        assertThat(answer.get("reason").asString()).contains(reason);
    }

    @Test
    void aSnapshotOfSlurm2605UnderAutoDetectIsPlacedOn() {
        assertThat(gresdeck.run("place", "--from", Checkout.testdata("autodetect-26.05"), "--", "--gres=gpu:l40s:2")
                        .succeeded()
                        .out())
                .startsWith("Starts on shard01 IDX 0-1");
    }
}
