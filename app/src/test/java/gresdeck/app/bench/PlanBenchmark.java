package gresdeck.app.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.model.access.Command;
import gresdeck.model.change.campaign.CampaignOptions;
import gresdeck.model.change.campaign.CampaignRequest;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.change.reservation.ReservationRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.RemoveNodes;
import gresdeck.model.config.edit.WantedFiles;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.setting.WantedSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plans and checks over 10,000 nodes beside 1,000. Takes a scratch folder. */
final class PlanBenchmark {
    private PlanBenchmark() {}

    /** The config is made from the reading, and the cards are not asked. */
    private record SavedFacts(Cluster cluster, Deployment files) implements Facts {
        @Override
        public <T> Answer<T> get(Query<T> query) {
            return Answer.unknown("not saved");
        }

        @Override
        public Map<String, NodeScan> scans(List<Node> nodes) {
            return Map.of();
        }

        @Override
        public WantedSettings wanted() {
            return WantedSettings.NONE;
        }

        @Override
        public Answer<String> ask(String node, Function<GpuTools, Command> command) {
            return Answer.unknown("not saved");
        }

        @Override
        public JournalView history() {
            return new JournalView(List.of(), List.of());
        }

        @Override
        public Optional<StoppedController> stoppedController(List<String> nodes) {
            return Optional.empty();
        }

        @Override
        public Optional<String> signature() {
            return Optional.empty();
        }
    }

    private static Facts facts(Path scratch, int count) throws IOException {
        try (Session session = new AppServices(Map.of("HOME", scratch.toString()), null)
                .open(SavedScontrol.multiplied(scratch.resolve("plan" + count), count))) {
            Cluster cluster = session.reader().read();
            Function<String, String> lines = rest -> cluster.nodes().stream()
                    .map(node -> "NodeName=" + node.name() + " " + rest + "\n")
                    .collect(joining());
            ConfigSet files = ConfigSet.of(
                    "/etc/slurm",
                    ConfigFile.of(
                            "slurm.conf",
                            "ClusterName=x\nSlurmctldHost=head\nSelectType=select/cons_tres\nGresTypes=gpu\n"
                                    + lines.apply("CPUs=64 Gres=gpu:a100:8") + "PartitionName=p Nodes=ALL\n"),
                    ConfigFile.of("gres.conf", lines.apply("Name=gpu Type=a100 File=/dev/nvidia[0-7]")));
            Map<String, String> shared = Map.of(".", "head", "slurm.conf", "head", "gres.conf", "head");
            List<Deployment.Host> hosts = Stream.concat(Stream.of("head"), Node.names(cluster.nodes()).stream())
                    .map(host -> new Deployment.Host(
                            host, files, host.equals("head") ? Map.of() : shared, false, null, Map.of()))
                    .toList();
            return new SavedFacts(
                    cluster, new Deployment(hosts, List.of("head"), Map.of(), Deployment.LastRead.UNKNOWN));
        }
    }

    public static void main(String[] arguments) throws IOException {
        Facts small = facts(Path.of(arguments[0]), 1000);
        Facts large = facts(Path.of(arguments[0]), 10_000);
        Map<String, Function<List<String>, ChangeRequest>> requests = new LinkedHashMap<>();
        requests.put(
                "a campaign",
                nodes -> new CampaignRequest("id", nodes, "driver", 20, "true\n", false, 0, CampaignOptions.NONE));
        requests.put("a drain", nodes -> new DrainRequest(nodes, "fan", DrainRequest.ExistingReason.APPEND));
        requests.put("a reservation", nodes -> new ReservationRequest("fw", nodes, null, 60, null));
        requests.put(
                "a new feature",
                nodes -> ConfigRequest.of(List.of(new ConfigEdit.Features(nodes, List.of("new"), List.of()))));
        requests.put("a rename", nodes -> ConfigRequest.of(List.of(new ConfigEdit.Rename(nodes, "a100", "big"))));
        requests.put(
                "the retiring of every tenth node",
                nodes -> ConfigRequest.of(List.of(new RemoveNodes(IntStream.range(0, nodes.size() / 10)
                        .mapToObj(i -> nodes.get(i * 10))
                        .toList()))));
        compare("plan a folder with another Weight on every node", small, large, facts -> {
            ConfigSet deployed = facts.files().main();
            ConfigFile slurm = deployed.part(ConfigSet.SLURM).orElseThrow();
            ConfigSet wanted = ConfigSet.of("", slurm.with(slurm.text().replace("CPUs=64", "CPUs=64 Weight=7")));
            assertThat(ConfigRequest.of(WantedFiles.edits(
                                    deployed, wanted, new ConfigEdit.AdoptAll("folder"), true, SlurmVersion.NEWEST))
                            .plan(facts)
                            .rows())
                    .isNotEmpty();
        });
        requests.forEach((name, request) -> compare(
                "plan " + name,
                small,
                large,
                facts -> assertThat(request.apply(Node.names(facts.cluster().nodes()))
                                .plan(facts)
                                .isEmpty())
                        .isFalse()));
        compare("check the config", small, large, facts -> ConfigCheck.run(facts.files(), SlurmVersion.NEWEST));
    }

    private static void compare(String what, Facts small, Facts large, Consumer<Facts> work) {
        IntStream.range(0, 3).forEach(warmUp -> work.accept(small));
        Figures.ratio(
                what + " for 10,000 nodes beside 1,000",
                Figures.median(3, () -> Figures.seconds(() -> work.accept(large))),
                Figures.median(7, () -> Figures.seconds(() -> work.accept(small))),
                "s",
                "target 12");
    }
}
