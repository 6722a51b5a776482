package gresdeck.model.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuProcess;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.join.ClusterAssembler;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.setting.WantedSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starts from a healthy cluster, and spoils one thing at a time. */
class DoctorTest {
    private static final Instant NOW = Instant.parse("2026-03-01T08:00:00Z");

    private String slurm = """
        SelectType=select/cons_tres
        TaskPlugin=task/cgroup
        LaunchParameters=use_interactive_step
        GresTypes=gpu
        NodeName=n1 CPUs=16 RealMemory=64000 Gres=gpu:a100:2
        PartitionName=p Nodes=n1 Default=YES DefMemPerCPU=1000
        """;
    private String gres = "NodeName=n1 Name=gpu Type=a100 File=/dev/nvidia[0-1]\n";
    private String cgroup = "ConstrainDevices=yes\n";
    private String version = "24.11.5";
    private UnaryOperator<Node> change = node -> node;
    private List<Job> jobs = List.of();
    private List<GpuProcess> processes = List.of();
    private List<LimitOwner> limits = List.of();
    private boolean scanned = true;
    private String minJobAge = "300 sec";

    private Report examine() {
        ConfigSet files = ConfigSet.of(
                "",
                ConfigFile.of("slurm.conf", slurm),
                ConfigFile.of("gres.conf", gres),
                ConfigFile.of("cgroup.conf", cgroup));
        Cluster cluster = ClusterAssembler.assemble(
                ConfiguredCluster.completed(
                        new Cluster.Context(
                                NOW,
                                new RunningConfig(Map.of("SLURM_VERSION", version, "MinJobAge", minJobAge)),
                                List.of(),
                                List.of(),
                                true),
                        files),
                ConfiguredCluster.of(files, NOW).nodes().stream()
                        .map(node -> change.apply(node.withState(NodeState.parse("IDLE"), null)))
                        .toList(),
                jobs);
        List<Card> cards = IntStream.range(0, 2)
                .mapToObj(i -> new Card(
                        Card.Vendor.NVIDIA,
                        i,
                        "GPU-" + i,
                        "",
                        "A100",
                        "/dev/nvidia" + i,
                        Map.of(ComputeMode.SETTING_ID, "DEFAULT"),
                        Map.of(Metric.LOAD, 50.0),
                        i == 0 ? processes : List.of(),
                        false,
                        List.of(),
                        false,
                        Vitals.UNKNOWN))
                .toList();
        NodeScan scan = new NodeScan(
                "n1",
                NOW.minusSeconds(5),
                cards.stream()
                        .map(card -> ResolvedGpu.resolve(card.index(), List.of(card.file()), cards, ScanFault.NO_CARD))
                        .toList(),
                cards,
                List.of(),
                Map.of(),
                Optional.empty());
        Deployment deployment = Deployment.local(files);
        return Doctor.examine(new DoctorInput(
                cluster,
                new DoctorInput.Config(
                        Optional.of(deployment), ConfigCheck.run(deployment, SlurmVersion.NEWEST), "", false),
                new DoctorInput.Cards(
                        scanned ? Map.of("n1", scan) : Map.of(),
                        new ReadingHistory(Map.of()),
                        Optional.of(WantedSettings.NONE),
                        DoctorInput.Cards.USUAL_IDLE),
                Optional.of(limits)));
    }

    private List<String> rules() {
        return examine().findings().stream()
                .map(found -> found.finding().rule())
                .toList();
    }

    private void run(String name, int cpus, long mebibytes) {
        List<GresItem> held = GresText.parse("gpu:a100:1(IDX:0)");
        jobs = List.of(new Job(
                7,
                "7",
                name,
                new Job.Owner("alice", ""),
                "p",
                "RUNNING",
                "",
                new Job.Timing(null, NOW.minusSeconds(600), null, null),
                "n1",
                List.of(new Allocation("n1", "0-" + (cpus - 1), mebibytes, held)),
                Map.of(),
                Job.Evidence.EXACT));
        change = node -> node.withState(NodeState.parse("MIXED"), null)
                .withLoad(cpus, mebibytes, new NodeGres(node.gres().configured(), held, null));
    }

    @Test
    void aHealthyClusterHasNoFindingAndNoGap() {
        run("train", 8, 50_000);
        processes = List.of(new GpuProcess(1, "python", 9, false, -1, "alice", 7));
        assertThat(examine().findings()).isEmpty();
        assertThat(examine().unchecked()).isEmpty();
    }

    @Test
    void withoutReadingsTheRulesThatNeedThemSaySo() {
        scanned = false;
        assertThat(rules()).isEmpty();
        assertThat(examine().unchecked())
                .singleElement()
                .extracting(Report.Unchecked::rules)
                .isEqualTo(List.of("stray-process", "unhealthy-gpu", "prohibited-gpu"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        DefMemPerCPU=1000     | MaxTime=60                                | no-default-memory
        DefMemPerCPU=1000     | DefMemPerCPU=1000 OverSubscribe=exclusive | no-default-memory
        DefMemPerCPU=1000     | DefMemPerNode=64000                       | no-default-memory
        DefMemPerCPU=1000     | MaxMemPerCPU=64000                        | no-default-memory
        DefMemPerCPU=1000     | DefMemPerGPU=9000                         |
        DefMemPerCPU=1000     | MaxMemPerCPU=4000                         |
        DefMemPerCPU=1000     | ;DefMemPerGPU=9000                        |
        DefMemPerCPU=1000     | ;SelectTypeParameters=CR_Core             |
        task/cgroup           | task/affinity                             | devices-not-constrained
        use_interactive_step  | test_exec                                 | salloc-unconfined
        gpu:a100:2            | gpu:a100:3                                | too-few-gpus
        """)
    void judgesSettings(String from, String to, String rule) {
        slurm = slurm.replace(from, to.replace(';', '\n'));
        assertThat(rules()).isEqualTo(Stream.ofNullable(rule).toList());
    }

    @ParameterizedTest
    @CsvSource({"20.11.7, 1", "20.11.8, 0", "20.02.9, 1"})
    void flagsVersionsWhoseInteractiveStepGetsNoVariables(String running, int findings) {
        version = running;
        assertThat(Collections.frequency(rules(), "salloc-unconfined")).isEqualTo(findings);
    }

    @Test
    void aNodeWithoutRealMemoryDoesNotSetTheDefault() {
        slurm = slurm.replace("Nodes=n1", "Nodes=ALL").replace("DefMemPerCPU=1000", "") + "NodeName=login CPUs=8\n";
        assertThat(examine().findings())
                .singleElement()
                .extracting(Diagnosis::snippet)
                .asString()
                .endsWith("DefMemPerGPU=32000");
    }

    @Test
    void devicesOutOfOrderMatterOnlyWithoutConstrainDevices() {
        scanned = false;
        gres = gres.replace("[0-1]", "[1-2]");
        assertThat(rules()).isEmpty();
        cgroup = "ConstrainCores=yes\n";
        assertThat(rules()).containsExactly("index-mismatch", "devices-not-constrained");
    }

    @ParameterizedTest
    @CsvSource({
        "/usr/lib/xorg/Xorg, root, false",
        "nvidia-cuda-mps-server, bob, false",
        "/usr/bin/nv-hostengine, root, false",
        "python, alice, false",
        "python, bob, true"
    })
    void servicesAndAHoldersOwnProcessesAreNoStrays(String name, String user, boolean stray) {
        run("train", 1, 1000);
        processes = List.of(new GpuProcess(1, name, 9, false, -1, user, 0));
        assertThat(rules().contains("stray-process")).isEqualTo(stray);
    }

    @ParameterizedTest
    @CsvSource({"IDLE+DRAIN, 2, false", "IDLE+DRAIN, 4, true", "MIXED+DRAIN, 4, false"})
    void anEmptyNodeIsForgottenAfterThreeDays(String state, int days, boolean forgotten) {
        change = node ->
                node.withState(NodeState.parse(state), new Reason("fan", "root", NOW.minus(Duration.ofDays(days))));
        assertThat(rules().contains("forgotten-drain")).isEqualTo(forgotten);
    }

    @Test
    void aZeroLimitIsATrapOnlyBesideALimitForAType() {
        slurm += "AccountingStorageEnforce=limits\n";
        limits = List.of(account("office", "gres/gpu=0"));
        assertThat(rules()).isEmpty();
        limits = List.of(account("ml", "gres/gpu:a100=2,gres/gpu=0"));
        assertThat(rules()).containsExactly("gpu-limit-zero");
        slurm = slurm.replace("Enforce=limits", "Enforce=associations,qos");
        assertThat(rules()).as("real Slurm enforces no limit with only qos").isEmpty();
    }

    @Test
    void mutingHidesOneFindingAndUsersTextStaysTextInMarkdown() {
        run("train", 16, 64_000);
        processes = List.of(new GpuProcess(1, "![x](y) <b>", 9, false, -1, "bob", 0));
        Report report = examine().muting(Set.of("stranded-by-cpus n1", "stranded-by-memory n2"));
        assertThat(report.summary()).isEqualTo("2 warnings · 2 GPUs affected");
        assertThat(MarkdownReport.of(report, "c"))
                .contains("1 muted", "`stranded-by-memory`", "!\\[x\\](y) \\<b\\>")
                .doesNotContain("stranded-by-cpus");
    }

    private static Association account(String name, String grpTres) {
        return new Association(
                name,
                "",
                "",
                List.of(),
                "",
                Tres.parse(grpTres).entrySet().stream()
                        .map(tres -> new Limit(LimitKind.GRP_TRES, tres.getKey(), tres.getValue()))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({"300 sec, true", "0 sec, true", "2 sec, false"})
    void theProcessOfAForgottenJobIsAStrayOnlyIfTheJobCannotJustHaveEnded(String kept, boolean stray) {
        minJobAge = kept;
        processes = List.of(new GpuProcess(1, "python", 9, false, -1, "alice", 77));
        assertThat(rules().contains("stray-process")).isEqualTo(stray);
        assertThat(examine().unchecked().stream().anyMatch(gap -> gap.rules().contains("stray-process")))
                .isEqualTo(!stray);
    }
}
