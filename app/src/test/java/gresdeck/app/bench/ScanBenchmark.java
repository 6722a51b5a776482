package gresdeck.app.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Lab;
import gresdeck.connectors.gpu.LiveGpus;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Hostlist;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;

/** Reads every GPU of 32 lab nodes through the head node, beside clush running the same script. Takes a scratch folder. */
final class ScanBenchmark {
    private static final String NODES = "g[01-32]";

    private ScanBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        Path cluster = Lab.write(
                scratch.resolve("scan"),
                Lab.settings() + "NodeName=" + NODES + " CPUs=4 Gres=gpu:a100:4\nPartitionName=gpu Nodes=ALL\n",
                "NodeName=" + NODES + " Name=gpu Type=a100 File=/dev/nvidia[0-3]\n",
                Hostlist.expand(NODES).stream()
                        .map(node -> node + " 0=A100 1=A100 2=A100 3=A100\n")
                        .collect(joining()));
        Path script = Files.writeString(scratch.resolve("scan.sh"), LiveGpus.SCRIPT);
        try (Lab lab = Lab.start("22.05", cluster, Map.of())) {
            ToDoubleFunction<String> clush = command -> Figures.seconds(() -> assertThat(lab.run(List.of(
                            "sh",
                            "-c",
                            "clush -S -w '" + NODES + "' -o '-F " + lab.sshConfig() + "' '" + command + "' <"
                                    + script)))
                    .doesNotContain("mark doubt", "mark slurmd failed")
                    .satisfies(
                            output -> assertThat(output.split("<minor_number>")).hasSize(129)));
            ToDoubleFunction<String> same = parts -> clush.applyAsDouble("sh -s mark $(uname -n) \"" + parts
                    + "\" /usr/bin/ /var/spool/slurmd.pid /var/spool/slurmd /etc/slurm/slurm.conf");
            double bare = clush.applyAsDouble("nvidia-smi -q -x");
            double first = same.applyAsDouble("cards kernel links slurmd");
            double later = Figures.median(3, () -> same.applyAsDouble("cards kernel"));
            Figures.ratio(
                    "the later scan's script with the kernel log, beside without",
                    later,
                    Figures.median(3, () -> same.applyAsDouble("cards")),
                    "s",
                    "target 1.25");
            for (boolean systemSsh : List.of(false, true)) {
                try (Session session = new AppServices(Map.of("HOME", scratch.toString()), null)
                        .open(lab.over(systemSsh).profile())) {
                    Cluster read = session.reader().read();
                    DoubleSupplier scan =
                            () -> Figures.seconds(() -> session.gpus().scanAll(read, false, () -> true));
                    String client = systemSsh ? "the system's ssh" : "the built-in client";
                    Figures.ratio(
                            "read 32 nodes with " + client + ", first contact, beside clush",
                            scan.getAsDouble(),
                            first,
                            "s",
                            "target 1.0");
                    Figures.ratio("and after that", Figures.median(3, scan), later, "s", "target 0.33");
                    assertThat(read.nodes())
                            .allSatisfy(node -> assertThat(session.gpus()
                                            .latest(node.name())
                                            .orElseThrow()
                                            .cards())
                                    .hasSize(4));
                }
            }
            System.out.printf(
                    Locale.ROOT,
                    "clush with a bare 'nvidia-smi -q -x', which tells no IDX, job or MPS state: %.2f s%n",
                    bare);
        }
    }
}
