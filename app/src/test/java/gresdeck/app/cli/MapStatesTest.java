package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.SavedNodes;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.query.Grouping;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class MapStatesTest extends WithGresdeck {
    private JsonNode map(Path from) {
        return gresdeck.run("map", "--json", "--from", from).json();
    }

    /** Recorded a few seconds after 'scontrol reboot' with and without ASAP and nextstate, on idle and busy nodes. */
    @ParameterizedTest
    @ValueSource(strings = {"nodes-22.05.txt", "nodes-22.05.json", "nodes-24.11.txt", "nodes-24.11.json"})
    void rebootsAreToldWithWhatFollowsThem(String file) {
        Path recorded = Checkout.testdata("reboots/" + file);
        assertThat(map(recorded)
                        .get("nodes")
                        .valueStream()
                        .filter(node -> !node.get("reboot").isNull())
                        .map(node -> node.get("name").asString() + " "
                                + node.at("/reboot/stage").asString() + ", "
                                + node.at("/reboot/then").asString()))
                .containsExactlyInAnyOrder(
                        "gpu01 issued, in service",
                        "gpu02 pending, in service",
                        "gpu03 pending, in service",
                        "mig01 issued, down",
                        "mixed01 pending, in service",
                        "mps01 issued, in service",
                        "shard01 pending, down");
        assertThat(gresdeck.run("map", "--from", recorded).succeeded().out())
                .containsPattern("gpu01 +rebooting")
                .containsPattern("gpu02 +reboot pending")
                .containsPattern("gpu03 +reboot pending");
    }

    @Test
    void aDrainedNodeStaysDrainedOverAPlainReboot() {
        SavedNodes saved = new SavedNodes(home).node("n1", "DOWN+DRAIN+REBOOT_ISSUED");
        assertThat(map(saved.folder).at("/nodes/0/reboot/then").asString()).isEqualTo("drained");
    }

    @ParameterizedTest
    @CsvSource({
        "rebooting, gpu01 mig01 mps01",
        "reboot_pending, gpu02 gpu03 mixed01 shard01",
        "draining, gpu02 mixed01 shard01"
    })
    void theFilterFindsARebootAndTheStateBeneathIt(String state, String nodes) {
        assertThat(gresdeck.run(
                                "map",
                                "--json",
                                "--filter",
                                "state:" + state,
                                "--from",
                                Checkout.testdata("reboots/nodes-24.11.txt"))
                        .json()
                        .get("nodes")
                        .valueStream()
                        .map(node -> node.get("name").asString()))
                .containsExactlyInAnyOrder(nodes.split(" "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"DOWN", "DRAIN", "INACTIVE"})
    void gpusAreNotFreeWhereNoPartitionIsUp(String state) {
        SavedNodes saved = new SavedNodes(home)
                .node("n1", "MIXED", "p")
                .node("n2", "IDLE", "p,q")
                .node("n3", "IDLE", "p,unlisted")
                .partitions(state, "UP");
        JsonNode map = map(saved.folder);
        assertThat(Gresdeck.uses(map, "n1")).containsExactly("whole", "unavailable");
        assertThat(map.at("/nodes/0/gpus/1/obstacle/kind").asString()).isEqualTo("no-partition");
        assertThat(Gresdeck.uses(map, "n2")).containsExactly("free", "free");
        assertThat(Gresdeck.uses(map, "n3")).containsExactly("free", "free");
        assertThat(gresdeck.run("map", "--from", saved.folder).out())
                .contains("a100: 4 free of 6, 1 unavailable", "Partition p is ");
    }

    @Test
    void aComingReservationIsListedAndOneThatIsOverIsNot() {
        SavedNodes saved =
                new SavedNodes(home).node("n1", "IDLE").node("n2", "IDLE").reservation("n1", Duration.ofMinutes(315));
        assertThat(map(saved.folder).at("/reservations/0/maintenance").asBoolean())
                .isTrue();
        assertThat(map(saved.folder).at("/reservations/0/nodes").toString()).isEqualTo("[\"n1\"]");
        assertThat(gresdeck.run("map", "--from", saved.folder).out())
                .contains("n1: Maintenance reservation fw starts in 5 h");
        saved.reservation("n1", Duration.ofHours(-2));
        assertThat(map(saved.folder).required("reservations")).isEmpty();
    }

    @Test
    void mapPlaceAndDoctorAgreeOnAProhibitedCard() {
        gresdeck.run("compute-mode", "a07", "prohibited", "--gpus", "0", "--demo", "--yes")
                .succeeded();

        JsonNode scanned = gresdeck.run("map", "--json", "--scan", "--demo", "--filter", "a07")
                .json();
        assertThat(scanned.at("/nodes/0/gpus/0/use").asString()).isEqualTo("unavailable");
        assertThat(scanned.at("/nodes/0/gpus/0/obstacle/kind").asString()).isEqualTo("prohibited");
        int gpus = scanned.at("/nodes/0/gpus").size();
        assertThat(gresdeck.run("map", "--json", "--scan", "--demo", "--filter", "a07 free<" + gpus)
                        .json()
                        .get("nodes"))
                .hasSize(1);

        List<String> request =
                List.of("--", "-p", scanned.at("/nodes/0/partitions/0").asString(), "-w", "a07", "--gres=gpu:" + gpus);
        assertThat(gresdeck.run("place", "--demo", request).out())
                .contains("is likely to fail. a07 IDX 0: prohibited.");
        JsonNode answer = gresdeck.run("place", "--json", "--demo", request).json();
        assertThat(answer.get("outcome").asString()).isEqualTo("starts");
        assertThat(answer.at("/unusable/0/kind").asString()).isEqualTo("prohibited");
        assertThat(gresdeck.run("place", "--json", "--no-scan", "--demo", request)
                        .json()
                        .get("unusable"))
                .isEmpty();

        assertThat(gresdeck.run("doctor", "--demo").out()).contains("a07, 1 GPU [prohibited-gpu]");
        assertThat(gresdeck.run("fix", "prohibited-gpu", "--demo", "--yes")
                        .succeeded()
                        .out())
                .contains("Drain a07");
        assertThat(gresdeck.run("doctor", "--demo").out()).doesNotContain("[prohibited-gpu]");
    }

    @Test
    void switchesShowTheLargestJobThatFitsAndPlannedNodesAreNamed() {
        Path snapshot = Checkout.testdata("production-24.11");
        try (Session session = new AppServices(gresdeck.environment, null).open(Profile.files(List.of(snapshot)))) {
            Cluster cluster = session.reader().read();
            assertThat(Grouping.SWITCH.groups(
                            cluster,
                            cluster.nodes(),
                            gpu -> true,
                            session.reader().topology()))
                    .extracting(group -> group.name() + ": " + group.note())
                    .containsExactly(
                            "leaf1: largest job now: 1 node × 8 h100",
                            "leaf2: no GPU job fits now",
                            "leaf3: largest job now: 1 node × 8 h100",
                            "leaf4: largest job now: 1 node × 4 a100");
        }
        assertThat(gresdeck.run("map", "--from", snapshot).out()).contains("h[04-05,08]: Planned for job 37 (bob)");
    }

    /** Under PrivateData it may belong to a suspended job. */
    @ParameterizedTest
    @CsvSource({"none, unavailable", "jobs, whole"})
    void aGpuThatAnIdleNodeCountsAsUsedHasNoJobIfAllJobsAreVisible(String privateData, String use) throws IOException {
        SavedNodes saved = new SavedNodes(home).node("n1", "MIXED").noJobs(privateData);
        saved.write(
                "nodes.txt",
                Files.readString(saved.folder.resolve("nodes.txt"))
                        .replace("MIXED", "IDLE")
                        .replaceAll("CPUAlloc=\\d+", "CPUAlloc=0"));

        assertThat(Gresdeck.uses(map(saved.folder), "n1")).containsExactly(use, "free");
    }
}
