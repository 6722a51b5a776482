package gresdeck.app.cli;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Boots one node for each case, and compares what became of it with what the check predicted. */
class CheckLabTest extends WithGresdeck {
    @OnBothSlurms
    void predictionsEqualWhatSlurmDoes(String version) throws IOException {
        List<List<String>> cases = Stream.of(
                        Files.readString(Checkout.testdata("config/cases.txt")).split("\n\n"))
                .skip(1)
                .map(text -> text.lines().toList())
                .toList();
        StringBuilder slurm = new StringBuilder(Lab.settings().replace("mps,shard", "mps,shard,bandwidth")
                + "NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=1\n");
        StringBuilder gres = new StringBuilder();
        StringBuilder hardware = new StringBuilder();
        for (List<String> lines : cases) {
            slurm.append("NodeName=" + lines.get(0) + " " + lines.get(1) + "\n");
            lines.stream().skip(2).forEach(line -> gres.append("NodeName=" + lines.get(0) + " " + line + "\n"));
            hardware.append(lines.get(0) + " 0=A 1=A 2=A 3=A\n");
        }
        Path cluster = Lab.write(
                home.resolve("cluster"), slurm + "PartitionName=all Nodes=ALL\n", gres.toString(), hardware.toString());
        Set<String> predicted =
                new TreeSet<>(cases.stream().map(lines -> lines.get(0)).toList());
        JsonMapper.shared()
                .readTree(gresdeck.run("check", "--json", "--from", cluster, "--slurm-version", version)
                        .out())
                .get("findings")
                .valueStream()
                .filter(finding -> finding.get("severity").asString().equals("error"))
                .forEach(finding -> finding.get("nodes").forEach(node -> predicted.remove(node.asString())));

        try (Lab lab = Lab.startBroken(version, cluster)) {
            Supplier<Set<String>> idle = () -> lab.on("head", "sinfo", "-hN", "-o", "%N %t")
                    .lines()
                    .filter(line -> line.endsWith(" idle"))
                    .map(line -> line.split(" ")[0])
                    .collect(toCollection(TreeSet::new));
            lab.await(
                    "every slurmd to register or exit",
                    () -> lab.on("head", "sinfo", "-hN", "-t", "unknown", "-o", "%N %t")
                            .lines()
                            .filter(line -> line.contains(" unk"))
                            .allMatch(line -> lab.slurmdGaveUp(line.split(" ")[0])));
            assertThat(idle.get())
                    .containsExactlyInAnyOrderElementsOf(predicted)
                    .hasSizeBetween(30, cases.size() - 30);
        }
    }

    @OnBothSlurms
    void exportedSnippetsBootALab(String version) throws IOException {
        Path source = Checkout.ROOT.resolve("dev/lab/cluster");
        String nodes = "gpu02,mixed01,mps01,shard01";
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings().replaceAll("GresTypes=.*\n", "")
                        + gresdeck.run("export", "slurm", nodes, "--from", source)
                                .succeeded()
                                .out() + "PartitionName=all Nodes=ALL Default=YES\n",
                gresdeck.run("export", "gres", nodes, "--from", source)
                        .succeeded()
                        .out(),
                Files.readString(source.resolve("hardware.txt")).replaceAll("(?m)^(gpu0[13]|mig01|cpu01).*\n", ""));
        try (Lab lab = Lab.start(version, cluster, Map.of())) {
            lab.runJob("alice", "--gres=gpu:mi200:2");
            assertThat(lab.showNode("gpu02")).contains("Gres=gpu:a100:4(S:0-1)", "RealMemory=256000");
        }
    }
}
