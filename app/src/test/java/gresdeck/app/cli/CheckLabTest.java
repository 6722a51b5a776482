package gresdeck.app.cli;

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
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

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
    /** Prints "answers" or "refuses", or neither if it took too long. After a failed Include, 22.05 retries for a minute. */
    private static final String TRY_SLURMCTLD = """
            export SLURM_CONF=$1/slurm.conf
            (slurmctld -D </dev/null >"$1/log" 2>&1 & echo $! >"$1/child"; wait; touch "$1/ended") >/dev/null 2>&1 &
            for attempt in $(seq 3000); do
              if [ -e "$1/ended" ] || grep -qs '"Include" failed' "$1/log"; then echo refuses; break; fi
              if grep -qs 'Running as primary' "$1/log" && [ -n "$(ss -Hltn sport 17000)" ] && timeout 2 sinfo >/dev/null 2>&1; then
                echo answers; break
              fi
              sleep 0.02
            done
            [ -e "$1/ended" ] || kill -9 "$(cat "$1/child")"
            wait
            """;

    /** A line of a file of cases, with the rule that must fire where Slurm refuses the case. */
    private record Case(String text, String rule) {
        static Case of(String line) {
            String[] parts = line.split(" => ");
            return new Case(parts[0], parts.length > 1 ? parts[1] : "no rule is expected");
        }
    }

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
        Map<String, Set<String>> refused = new TreeMap<>();
        for (List<String> lines : cases) {
            Case node = Case.of(lines.get(0));
            refused.put(node.text(), Set.of(node.rule()));
            slurm.append("NodeName=" + node.text() + " " + lines.get(1) + "\n");
            lines.stream().skip(2).forEach(line -> gres.append("NodeName=" + node.text() + " " + line + "\n"));
            hardware.append(node.text() + " 0=A 1=A 2=A 3=A\n");
        }
        Path cluster = Lab.write(
                home.resolve("cluster"), slurm + "PartitionName=all Nodes=ALL\n", gres.toString(), hardware.toString());
        Map<String, Set<String>> predicted = new TreeMap<>();
        for (JsonNode error : gresdeck.run("check", "--json", "--from", cluster, "--slurm-version", version)
                .errors()) {
            error.get("nodes")
                    .forEach(node -> predicted
                            .computeIfAbsent(node.asString(), name -> new TreeSet<>())
                            .add(error.get("rule").asString()));
        }

        try (Lab lab = Lab.startBroken(version, cluster)) {

            lab.await(
                    "every slurmd to register or exit",
                    () -> lab.on("head", "sinfo", "-hN", "-t", "unknown", "-o", "%N %t")
                            .lines()
                            .filter(line -> line.contains(" unk"))
                            .allMatch(line -> lab.slurmdGaveUp(line.split(" ")[0])));
            lab.on("head", "sinfo", "-hN", "-o", "%N %t")
                    .lines()
                    .filter(line -> line.endsWith(" idle"))
                    .forEach(line -> refused.remove(line.split(" ")[0]));
            assertThat(predicted).containsExactlyInAnyOrderEntriesOf(refused).hasSizeBetween(30, cases.size() - 30);
        }
    }

    @OnBothSlurms
    void anErrorIsPredictedExactlyWhereSlurmctldDoesNotStart(String version) throws IOException {
        Lab lab = Lab.shared(version);
        List<Case> cases = Files.readAllLines(Checkout.testdata("config/controller-cases.txt")).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(Case::of)
                .toList();
        Map<String, List<String>> predicted = new TreeMap<>();
        Map<String, List<String>> refused = new TreeMap<>();
        for (Case added : cases) {
            Path folder = Files.createTempDirectory(lab.folder, "case");
            Files.writeString(Files.createDirectory(folder.resolve("extra")).resolve("a.conf"), "");
            Files.writeString(
                    folder.resolve("slurm.conf"),
                    SOUND.replace("FOLDER", folder.toString()) + added.text().replace(" ; ", "\n") + "\n");
            List<String> fired = gresdeck.run("check", "--json", "--from", folder, "--slurm-version", version)
                    .errorRules();
            if (!fired.isEmpty()) {
                predicted.put(added.text(), fired);
            }
            String outcome = lab.on("head", "sh", "-c", TRY_SLURMCTLD, "sh", folder.toString());
            assertThat(outcome).as(added.text()).containsAnyOf("answers", "refuses");
            if (outcome.contains("refuses")) {
                refused.put(added.text(), List.of(added.rule()));
            }
        }
        assertThat(predicted).containsExactlyInAnyOrderEntriesOf(refused).hasSizeBetween(50, cases.size() - 50);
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
