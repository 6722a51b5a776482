package gresdeck.model.config.edit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.ConfigMeaning;
import gresdeck.model.config.check.Difference;
import gresdeck.model.text.BadInputException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineEditsTest {
    private static final String SLURM = """
            ClusterName=x
            SlurmctldHost=head
            TopologyPlugin=topology/tree
            AccountingStorageTRES=gres/gpu,gres/gpu:a100
            SuspendExcNodes=g[1-3]:2,c1
            NodeName=DEFAULT CPUs=4
            NodeName=g[1-3] NodeAddr=10.0.0.[5-7] Gres=gpu:a100:2  # rack 1
            NodeName=c1 Features=ib
            NodeSet=fast Nodes=g[2-3]
            DownNodes=g3 Reason=fan
            PartitionName=gpu Nodes=g1,fast Default=YES TRESBillingWeights="CPU=1,GRES/gpu:a100=8"
            PartitionName=all Nodes=ALL
            """;
    private static final String GRES = "NodeName=g[1-3] Name=gpu Type=a100 File=/dev/nvidia[0-1]\n";
    private static final String TOPOLOGY =
            "SwitchName=s1 Nodes=g[1-2],c1\nSwitchName=s2 Nodes=g3\nSwitchName=top Switches=s[1-2]\n";

    private static ConfigSet files(String slurm, ConfigFile topology) {
        return ConfigSet.of(
                "/etc/slurm", ConfigFile.of("slurm.conf", slurm), ConfigFile.of("gres.conf", GRES), topology);
    }

    private static ConfigSet files(String slurm) {
        return files(slurm, ConfigFile.of("topology.conf", TOPOLOGY));
    }

    private static ConfigSet edited(ConfigSet files, ConfigEdit... edits) {
        return ConfigEditor.apply(Deployment.local(files), List.of(edits)).main();
    }

    private static String text(ConfigSet files) {
        return files.files().stream().map(ConfigFile::text).collect(joining());
    }

    private static List<String> differences(String from, String to) {
        return ConfigMeaning.of(files(from)).differencesTo(ConfigMeaning.of(files(to))).stream()
                .map(Difference::sentence)
                .toList();
    }

    @Test
    void aRetiredNodeLeavesEveryLineAndTheOthersKeepTheirAddresses() {
        assertThat(text(edited(files(SLURM), new RemoveNodes(List.of("g1", "g3")))))
                .contains(
                        "NodeName=g2 NodeAddr=10.0.0.6 Gres=gpu:a100:2  # rack 1",
                        "SuspendExcNodes=g2:2,c1",
                        "NodeSet=fast Nodes=g2\n",
                        "PartitionName=gpu Nodes=fast ",
                        "NodeName=g2 Name=gpu",
                        "SwitchName=s1 Nodes=g2,c1\nSwitchName=top Switches=s1\n")
                .doesNotContain("DownNodes");
    }

    @Test
    void aLikeNodeSharesAllButItsAddress() {
        ConfigSet grown = edited(files(SLURM), new AddNodes(List.of("g4"), "g2", Map.of(), List.of(), "s2"));

        assertThat(text(grown))
                .contains(
                        "# rack 1\nNodeName=g4 Gres=gpu:a100:2\n",
                        "NodeName=g[1-4] Name=gpu",
                        "NodeSet=fast Nodes=g[2-4]",
                        "SwitchName=s2 Nodes=g[3-4]");
        assertThat(text(edited(grown, new RemoveNodes(List.of("g4"))))).isEqualTo(text(files(SLURM)));
    }

    @Test
    void topologyYamlFollowsInItsUsualFormAndIsRefusedInAnother() {
        String yaml = "- topology: racks\n  block:\n    blocks:\n      - block: b1\n        nodes: g[1-3]  # rack 1\n";
        ConfigSet files = files(SLURM, ConfigFile.of("topology.yaml", yaml));
        ConfigSet flow = files(
                SLURM,
                ConfigFile.of(
                        "topology.yaml", "- {topology: racks, block: {blocks: [{block: b1, nodes: 'g[1-3]'}]}}\n"));

        assertThat(text(edited(
                        files,
                        new AddNodes(List.of("g4"), "g1", Map.of(), List.of(), ""),
                        new RemoveNodes(List.of("g1")))))
                .contains("nodes: g[2-4]  # rack 1\n");
        assertThatThrownBy(() -> edited(flow, new RemoveNodes(List.of("g1")))).hasMessageContaining("topology.yaml");
    }

    @Test
    void aRenameCarriesTheTrackedTypeAndItsWeight() {
        assertThat(text(edited(files(SLURM), new ConfigEdit.Rename(List.of("g1"), "a100", "big"))))
                .contains("TRES=gres/gpu,gres/gpu:a100,gres/gpu:big\n", "\"CPU=1,GRES/gpu:a100=8,gres/gpu:big=8\"");
        assertThat(text(edited(files(SLURM), new ConfigEdit.Rename(List.of("g1", "g2", "g3"), "a100", "big"))))
                .contains("TRES=gres/gpu,gres/gpu:big\n", "\"CPU=1,gres/gpu:big=8\"");
    }

    @Test
    void aNodeCannotLeaveAPartitionThatHasItThroughAllOrANodeSet() {
        assertThatThrownBy(() -> edited(files(SLURM), new MoveNodes(List.of("g2"), "gpu", MoveNodes.Mode.REMOVE)))
                .hasMessageContaining("slurm.conf:11", "through a NodeSet");
        assertThatThrownBy(() -> edited(files(SLURM), new MoveNodes(List.of("c1"), "gpu", MoveNodes.Mode.MOVE)))
                .hasMessageContaining("Nodes=ALL");
    }

    @Test
    void thereIsOneDefaultPartition() {
        assertThat(text(edited(
                        files(SLURM), new EditPartition(EditPartition.Verb.SET, "all", Map.of("default", "yes")))))
                .contains("Nodes=ALL Default=yes")
                .containsOnlyOnce("Default=");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "MaxTime=1 Nodes=ALL",
                "MaxTime=1\nProlog=/x",
                "MaxTime=1#",
                "MaxTime=\"1",
                "MaxTime=1\\",
                "MaxTme=1",
                "MaxTime"
            })
    void aPartitionsSettingStaysOneSetting(String word) {
        assertThatThrownBy(() -> EditPartition.of(EditPartition.Verb.SET, "gpu", List.of(word)))
                .isInstanceOf(BadInputException.class);
    }

    @Test
    void onlyMeaningMakesADifference() {
        String respelled = SLURM.replace("NodeName=DEFAULT CPUs=4\n", "# none\n")
                .replace("Gres=gpu", "cpus=4   Gres=gpu")
                .replace("Features=ib", "CPUs=4 Feature=ib Weight=1")
                .replace("Nodes=ALL", "Nodes=c1,g[1-3] MaxTime=INFINITE");

        assertThat(differences(SLURM, respelled)).isEmpty();
        assertThat(differences(
                        SLURM,
                        SLURM.replace("10.0.0.[5-7]", "10.0.0.[5,6,9]")
                                .replace("Nodes=g[2-3]", "Nodes=g2,c1")
                                .replace("DownNodes=g3 Reason=fan", "KillWait=5")))
                .containsExactly(
                        "g3: NodeAddr 10.0.0.7 → 10.0.0.9",
                        "g3: State DOWN → not set",
                        "Partition gpu: gains c1, loses g3",
                        "slurm.conf: KillWait not set → 5");
    }

    @Test
    void typingKeepsTheBytesOfOtherLinesAndNoPasswordIsHeld() {
        ConfigFile file = ConfigFile.of("slurm.conf", "# caf\udce9\r\nJobCompPass=secret\r\nKillWait=1\r\n");
        ConfigSet files = ConfigSet.of("", file);
        String shown = ReplaceText.shownText(file);

        ReplaceText edit = ReplaceText.typed(files, file, shown.replace("KillWait", "MinJobAge=9\nKillWait"));

        assertThat(shown + edit).doesNotContain("secret");
        assertThat(text(edit.applyTo(files, files)))
                .isEqualTo("# caf\udce9\r\nJobCompPass=secret\r\nMinJobAge=9\r\nKillWait=1\r\n");
        assertThatThrownBy(() -> ReplaceText.typed(files, file, shown.replace("withheld", "other")))
                .hasMessageContaining("password");
    }
}
