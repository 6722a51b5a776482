package gresdeck.app.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Lab;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Hostlist;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Reads every GPU of 32 lab nodes through the head node, beside clush. Takes a scratch folder. */
final class ScanBenchmark {
    private static final String NODES = "g[01-32]";
    private static final int COUNT = 32;
    private static final int CARDS = 4;
    private static final int OTHER_KNOWN_HOSTS = 5000;

    /** It does no work of its own, so the figures show what SSH, the script and the reading cost. */
    private static final String STAND_IN = """
            #!/bin/sh
            case $1 in -q) exec cat /run/lab-gpus/report ;; --query-gpu=*) exec cat /run/lab-gpus/query ;; esac
            """;

    private ScanBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        Path cluster = Lab.write(
                scratch.resolve("scan"),
                Lab.settings() + "NodeName=" + NODES + " CPUs=4 Gres=gpu:h200:4\nPartitionName=gpu Nodes=ALL\n",
                "NodeName=" + NODES + " Name=gpu Type=h200 File=/dev/nvidia[0-3]\n",
                Hostlist.expand(NODES).stream()
                        .map(node -> node + " 0=H200 1=H200 2=H200 3=H200\n")
                        .collect(joining()));
        try (Lab lab = Lab.start("22.05", cluster, Map.of())) {
            printRecordedOutput(lab);
            DoubleSupplier clush = () -> Figures.seconds(() -> assertThat(lab.run(List.of(
                                    "clush",
                                    "-S",
                                    "-n",
                                    "-w",
                                    NODES,
                                    "-o",
                                    "-F " + lab.sshConfig(),
                                    "nvidia-smi -q -x"))
                            .split("<minor_number>"))
                    .hasSize(COUNT * CARDS + 1));
            measure(lab, scratch, clush, "");
            addKnownHosts(lab.folder.resolve("known_hosts"));
            measure(lab, scratch, clush, ", 5,000 hashed hosts in known_hosts");
        }
    }

    private record Run(double clush, double first, double routine) {}

    private static void measure(Lab lab, Path scratch, DoubleSupplier clush, String remark) throws IOException {
        for (boolean systemSsh : List.of(false, true)) {
            List<Run> runs = new ArrayList<>();
            for (int i = 0; i < 5; i++) {
                runs.add(run(
                        lab.over(systemSsh).profile(),
                        Files.createTempDirectory(scratch, "home"),
                        clush.getAsDouble()));
            }
            ToDoubleFunction<ToDoubleFunction<Run>> median =
                    part -> runs.stream().mapToDouble(part).sorted().toArray()[runs.size() / 2];
            double theirs = median.applyAsDouble(Run::clush);
            double first = median.applyAsDouble(Run::first);
            double routine = median.applyAsDouble(Run::routine);
            Figures.ratio(
                    "32 nodes with " + (systemSsh ? "the system's ssh" : "the built-in client") + remark
                            + ", first contact, beside clush",
                    first,
                    theirs,
                    "s",
                    "target 1.0");
            Figures.ratio("  a routine round", routine, theirs, "s", "target 0.33");
            System.out.printf(
                    Locale.ROOT,
                    "  a node costs %.0f ms at first and %.0f ms after that%n",
                    first * 1000 / COUNT,
                    routine * 1000 / COUNT);
        }
    }

    /** With new connections and no stored state. */
    private static Run run(Profile profile, Path home, double clush) {
        try (Session session = new AppServices(Map.of("HOME", home.toString()), null).open(profile)) {
            Cluster read = session.reader().read();
            DoubleSupplier round =
                    () -> Figures.seconds(() -> session.gpus().refresh(read, Hostlist.expand(NODES), () -> true));
            Run run = new Run(clush, round.getAsDouble(), Figures.median(3, round));
            assertThat(read.nodes())
                    .allSatisfy(node -> assertThat(session.gpus()
                                    .latest(node.name())
                                    .orElseThrow()
                                    .cards())
                            .hasSize(CARDS));
            return run;
        }
    }

    /** Gives each node the report of a real H200, four times over. */
    private static void printRecordedOutput(Lab lab) throws IOException {
        String recorded = Files.readString(Checkout.testdata("h200/idle.xml"));
        String card = recorded.substring(recorded.indexOf("<gpu "), recorded.indexOf("</nvidia_smi_log>"));
        for (String node : Hostlist.expand(NODES)) {
            StringBuilder cards = new StringBuilder();
            StringBuilder query = new StringBuilder();
            for (int minor = 0; minor < CARDS; minor++) {
                String id = "000" + node.substring(1) + "00" + minor;
                cards.append(card.replace("11111111", id)
                        .replace("1650000000000", "16500" + id)
                        .replace("00:06.0", "1" + minor + ":00.0")
                        .replace("<minor_number>0", "<minor_number>" + minor));
                query.append(
                        "GPU-" + id
                                + "-2222-3333-4444-555555555555, 0, 0, 33, 75.2, 580.178.04, Default, Enabled, 700.00, Disabled, 0, [N/A], No, No, None, Not Active, Not Active, [N/A], [N/A], [N/A]\n");
            }
            Path state = lab.folder.resolve("hosts/" + node + "/gpus");
            Files.writeString(
                    state.resolve("report"),
                    recorded.replace(card, cards).replace("<attached_gpus>1", "<attached_gpus>" + CARDS));
            Files.writeString(state.resolve("query"), query);
        }
        Files.writeString(lab.folder.resolve("bin/nvidia-smi"), STAND_IN);
        Files.writeString(
                lab.folder.resolve("bin/dmesg"),
                "#!/bin/sh\necho '[ 9.100000] NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64  580.178.04'\n");
        for (String inPython : List.of("nvidia-cuda-mps-control", "amd-smi")) {
            Files.delete(lab.folder.resolve("bin/" + inPython));
        }
    }

    private static void addKnownHosts(Path file) throws IOException {
        String known = Files.readString(file);
        String key = known.lines().findFirst().orElseThrow().split(" ", 2)[1];
        Random random = new Random(1);
        Supplier<String> hash = () -> {
            byte[] bytes = new byte[20];
            random.nextBytes(bytes);
            return Base64.getEncoder().encodeToString(bytes);
        };
        Files.writeString(
                file,
                Stream.generate(() -> "|1|" + hash.get() + "|" + hash.get() + " " + key + "\n")
                                .limit(OTHER_KNOWN_HOSTS)
                                .collect(joining())
                        + known);
    }
}
