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

/** Boots a node or a controller for each case, and compares what became of it with what the check predicted. */
class CheckLabTest extends WithGresdeck {
    private static final String SOUND = """
            ClusterName=cases
            SlurmctldHost=head
            SlurmctldPort=17000
            StateSaveLocation=FOLDER
            SlurmctldPidFile=FOLDER/pid
            SelectType=select/cons_tres
            SelectTypeParameters=CR_Core_Memory
            ProctrackType=proctrack/linuxproc
            GresTypes=gpu
            NodeName=DEFAULT State=FUTURE
            NodeName=n[1-4] Features=fast
            PartitionName=main Nodes=n[1-4] Default=YES
            """;
    /** After a failed Include, 22.05 keeps trying for a minute before it exits. */
    private static final String TRY_SLURMCTLD = """
            export SLURM_CONF=$1/slurm.conf
            (slurmctld -D </dev/null >"$1/log" 2>&1 & echo $! >"$1/child"; wait; touch "$1/ended") >/dev/null 2>&1 &
            for attempt in $(seq 1500); do
              if [ -e "$1/ended" ] || grep -qs '"Include" failed' "$1/log"; then break; fi
              if grep -qs 'Running as primary' "$1/log" && timeout 2 sinfo >/dev/null 2>&1; then echo answers; break; fi
              sleep 0.04
            done
            [ -e "$1/ended" ] || kill -9 "$(cat "$1/child")"
            wait
            """;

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
    void anErrorIsPredictedExactlyWhereSlurmctldDoesNotStart(String version) throws IOException {
        Lab lab = Lab.shared(version);
        List<String> cases = Files.readAllLines(Checkout.testdata("config/controller-cases.txt")).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
        Set<String> predicted = new TreeSet<>();
        Set<String> refused = new TreeSet<>();
        for (String added : cases) {
            Path folder = Files.createTempDirectory(lab.folder, "case");
            Files.writeString(Files.createDirectory(folder.resolve("extra")).resolve("a.conf"), "");
            Files.writeString(
                    folder.resolve("slurm.conf"),
                    SOUND.replace("FOLDER", folder.toString()) + added.replace(" ; ", "\n") + "\n");
            if (gresdeck.run("check", "--from", folder, "--slurm-version", version)
                            .status()
                    != 0) {
                predicted.add(added);
            }
            if (!lab.on("head", "sh", "-c", TRY_SLURMCTLD, "sh", folder.toString())
                    .contains("answers")) {
                refused.add(added);
            }
        }
        assertThat(cases)
                .filteredOn(added -> predicted.contains(added) != refused.contains(added))
                .isEmpty();
        assertThat(refused).hasSizeBetween(50, cases.size() - 50);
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
