package gresdeck.model.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.join.ClusterAssembler;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.Scenario;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.query.TypeTotal;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.WantedSettings;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One node with two cards of four shards each. */
class UnusableCardsTest {
    private static final Instant NOW = Instant.parse("2026-03-01T08:00:00Z");
    private static final String LOST = "nvidia-smi: GPU is lost.";

    private static Cluster cluster(String state, String used) {
        Node node = Node.configured(
                        "n1", List.of(), List.of("p"), new Capacity(8, 1, 8, 1, 64000, 0, List.of(), 0), 1, List.of())
                .withState(NodeState.parse(state), null)
                .withLoad(
                        0,
                        0,
                        new NodeGres(
                                GresText.parse("gpu:a100:2,shard:a100:8"),
                                GresText.parse(used + ",shard:a100:0(0/4,0/4)"),
                                null));
        return ClusterAssembler.assemble(
                new Cluster.Context(NOW, RunningConfig.UNKNOWN, List.of(), List.of(), true), List.of(node), List.of());
    }

    private static Cluster idle() {
        return cluster("IDLE", "gpu:a100:0(IDX:N/A)");
    }

    private static Card card(int minor, ComputeMode mode) {
        return new Card(
                Card.Vendor.NVIDIA,
                minor,
                "GPU-" + minor,
                "",
                "A100",
                "/dev/nvidia" + minor,
                Map.of(ComputeMode.SETTING_ID, mode.name()),
                Map.of(),
                List.of(),
                false,
                List.of(),
                false,
                Vitals.UNKNOWN);
    }

    private static NodeScan scan(ScanFault ifMissing, Card... cards) {
        List<ResolvedGpu> gpus = IntStream.range(0, 2)
                .mapToObj(i -> ResolvedGpu.resolve(i, List.of("/dev/nvidia" + i), List.of(cards), ifMissing))
                .toList();
        return new NodeScan("n1", NOW, gpus, List.of(cards), List.of(), Map.of(), Optional.empty());
    }

    private static Cluster marked(NodeScan scan) {
        return CardObstacles.of(idle(), name -> Optional.of(scan)).mark(idle());
    }

    private static List<String> cells(Cluster cluster) {
        return cluster.nodes().get(0).gpus().stream().map(Gpu::holderSummary).toList();
    }

    private static List<Diagnosis> prohibited(Cluster cluster, NodeScan scan) {
        DoctorInput.Cards cards = new DoctorInput.Cards(
                Map.of("n1", scan),
                new ReadingHistory(Map.of()),
                Optional.of(WantedSettings.NONE),
                DoctorInput.Cards.USUAL_IDLE);
        return Doctor.examine(new DoctorInput(cluster, DoctorInput.Config.missing("none"), cards, Optional.empty()))
                .findings()
                .stream()
                .filter(found -> found.matches("prohibited-gpu", ""))
                .toList();
    }

    @Test
    void neitherALostCardNorItsShardsAreFree() {
        Cluster cluster = marked(scan(new ScanFault(ScanFault.Kind.DRIVER_ERROR, LOST), card(0, ComputeMode.DEFAULT)));
        assertThat(cells(cluster)).containsExactly("free", "lost");
        assertThat(TypeTotal.of(cluster.nodes(), gpu -> true))
                .extracting(TypeTotal::describe)
                .containsExactly("a100: 1 free of 2, 1 unavailable", "a100 shards: 4 free of 8, 4 unavailable");
    }

    @Test
    void aCardIsLostOnlyIfTheDriverComplainsOrShowsTooFew() {
        assertThat(cells(marked(scan(ScanFault.NO_CARD, card(0, ComputeMode.DEFAULT)))))
                .containsExactly("free", "lost");
        assertThat(cells(marked(NodeScan.failed(
                        "n1", NOW, ScanFault.Kind.DRIVER_ERROR, "nvidia-smi: Driver/library version mismatch"))))
                .containsOnly("driver fault");
        for (NodeScan unclear : List.of(
                scan(ScanFault.NO_CARD, card(0, ComputeMode.DEFAULT), card(5, ComputeMode.DEFAULT)),
                scan(new ScanFault(ScanFault.Kind.TOOL_MISSING, "nvidia-smi is not installed.")),
                NodeScan.failed("n1", NOW, ScanFault.Kind.UNREACHABLE, "Connection refused."))) {
            assertThat(cells(marked(unclear))).containsOnly("free");
            assertThat(CardObstacles.gaps(idle().nodes(), name -> Optional.of(unclear), NOW))
                    .singleElement()
                    .asString()
                    .startsWith("n1: ");
        }
    }

    @Test
    void onlyAScanThatWorksClearsAMark() {
        CardObstacles known = CardObstacles.of(
                idle(),
                name -> Optional.of(
                        scan(new ScanFault(ScanFault.Kind.DRIVER_ERROR, LOST), card(0, ComputeMode.DEFAULT))));
        assertThat(known.updated(
                        idle(),
                        name -> Optional.of(
                                NodeScan.failed("n1", NOW, ScanFault.Kind.UNREACHABLE, "Connection refused."))))
                .isEqualTo(known);
        assertThat(known.updated(
                        idle(),
                        name -> Optional.of(
                                scan(ScanFault.NO_CARD, card(0, ComputeMode.DEFAULT), card(1, ComputeMode.DEFAULT)))))
                .isEqualTo(CardObstacles.NONE);
    }

    @Test
    void ofStackedJobsOnlyTheOneOnTheLostCardIsWarnedOf() {
        Pool pool = Pool.of(
                marked(scan(new ScanFault(ScanFault.Kind.DRIVER_ERROR, LOST), card(0, ComputeMode.DEFAULT))), Map.of());
        Scenario.Result result = Scenario.stack(pool, Collections.nCopies(2, Request.parse("--gres=gpu:1 --mem=1G")));
        assertThat(result.forecasts())
                .extracting(forecast -> forecast.headline(NOW))
                .containsExactly("Starts on n1 IDX 0.", "Starts on n1 IDX 1, but is likely to fail. n1 IDX 1: lost.");
        assertThat(result.nodes().get(0).gpus().get(1).cardObstacle()).isPresent();
    }

    @Test
    void aProhibitedCardIsAFindingWhileTheNextJobCouldGetIt() {
        NodeScan scan = scan(ScanFault.NO_CARD, card(0, ComputeMode.DEFAULT), card(1, ComputeMode.PROHIBITED));
        assertThat(prohibited(idle(), scan))
                .singleElement()
                .extracting(Diagnosis::plan)
                .isEqualTo(Optional.of(GpuRequest.of(
                        List.of(GpuOrder.of("n1", List.of(1), GpuGoal.of(ComputeMode.DEFAULT))), BusyGpus.BLOCK)));
        assertThat(prohibited(cluster("IDLE+DRAIN", "gpu:a100:0(IDX:N/A)"), scan))
                .isEmpty();
        assertThat(prohibited(cluster("MIXED", "gpu:a100:1(IDX:1)"), scan)).isEmpty();
    }
}
