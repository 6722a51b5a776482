package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files and words that were cut short or mistyped are refused with what to mend. */
class FaultyFilesTest extends WithGresdeck {
    private static final Path LAB = Checkout.ROOT.resolve("dev/lab/cluster");
    private static final String PROFILES = """
            {
              "format": 1,
              "profiles": [{
                "name": "prod",
                "kind": "SSH",
                "host": "head",
                "rights": {"readOnly": true}
              }]
            }
            """;

    private static String labConf() throws IOException {
        return Files.readString(LAB.resolve("slurm.conf"));
    }

    private Path config(String slurmConf) throws IOException {
        Path folder = Files.createDirectories(home.resolve("config"));
        Files.writeString(folder.resolve("slurm.conf"), slurmConf);
        Files.writeString(folder.resolve("gres.conf"), Files.readString(LAB.resolve("gres.conf")));
        return folder;
    }

    private void assertRefusedOnlyFor(String cause, Path folder) {
        assertThat(gresdeck.run("check", "--from", folder).failedWith(1)).contains(cause, ": 1 error.");
        assertThat(gresdeck.run("export", "slurm", "--from", folder).failedWith(2))
                .contains(cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n\n", "# Managed by Ansible\n"})
    void anEmptySlurmConfIsAnError(String text) throws IOException {
        assertRefusedOnlyFor("slurm.conf: The file holds no setting", config(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# A comment\n"})
    void bareCarriageReturnsAreNamedWhateverComesFirst(String start) throws IOException {
        assertRefusedOnlyFor("carriage return", config((start + labConf()).replace('\n', '\r')));
    }

    /** The statuses are what slurmctld did with such files. */
    @ParameterizedTest
    @CsvSource({
        "ClusterName, 24.11, 1, no ClusterName",
        "SlurmctldHost, 24.11, 1, no SlurmctldHost",
        "PartitionName, 22.05, 1, No partition",
        "PartitionName, 24.11, 0, No partition",
        "(Node|Partition)Name, 22.05, 1, No node",
        "(Node|Partition)Name, 24.11, 0, No node",
        "(?!NodeName|GresTypes), 24.11, 0, a part of slurm.conf"
    })
    void whatSlurmConfLacksIsNamed(String removed, String version, int status, String cause) throws IOException {
        Path folder = config(labConf().replaceAll("(?m)^" + removed + ".*\n", ""));
        assertThat(gresdeck.run("check", "--from", folder, "--slurm-version", version)
                        .failedWith(status))
                .contains(cause);
    }

    @Test
    void requiredKeysMayBeIncludedOrHaveTheirOldName() throws IOException {
        Path folder = config(labConf().replace("SlurmctldHost=head", "Include host.conf"));
        Files.writeString(folder.resolve("host.conf"), "ControlMachine=head\n");
        gresdeck.run("check", "--from", folder, "--slurm-version", "24.11").succeeded();
    }

    @Test
    void aSlurmConfWithoutNodesIsNotExported() throws IOException {
        assertThat(gresdeck.run("export", "slurm", "--from", config(labConf().split("NodeName")[0]))
                        .failedWith(2))
                .contains("defines no node");
    }

    @Test
    void quotesAroundAWholeNodeLineAreNamed() throws IOException {
        assertThat(gresdeck.run("check", "--from", config(labConf() + "NodeName=\"n1 CPUs=4\"\n"))
                        .failedWith(1))
                .contains("Remove the quotes");
    }

    @ParameterizedTest
    @CsvSource({"-x, first character", "+x, first character", "a&b, Use letters"})
    void aBadFeatureIsRefusedForItsOwnFault(String feature, String advice) {
        assertThat(gresdeck.run("features", "h01", "--add=" + feature, "--to", "running", "--demo")
                        .failedWith(2))
                .contains(advice);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true}       | true},           | line 7: remove the comma before the closing }
            "prod",     | "prod"           | line 4: a comma is missing
            "head"      | 'head'           | line 6: use straight double quotes
            "head"      | "C:\\Users"      | line 6: write each backslash twice
            "head",     | "head", // main  | line 6: remove the comment
            "head",     | "a", "host": "b",| line 6: a field is given twice
            true        | True             | line 7: check the commas, quotes and brackets in '"rights"
            "SSH"       | "telnet"         | line 5: "kind" must be one of "SSH", "LOCAL", "FILES", "DEMO", not "telnet"
            true        | "yes"            | line 7: "readOnly" must be true or false
            "name"      | "title"          | line 3: a profile has no name
            "profiles"  | "clusters"       | line 1: the file lacks "profiles"
            1           | "1"              | line 2: it needs a format number
            "readOnly"  | "read_only"      | line 7: "read_only" would be ignored; write "readOnly" in "rights"
            "host"      | "sudo"           | line 6: "sudo" would be ignored; write "sudo" in "rights"
            """)
    void aFaultInTheProfilesIsNamedWithItsLine(String right, String wrong, String message) throws IOException {
        saveProfiles(PROFILES.replace(right, wrong));
        assertThat(gresdeck.run("profile", "list").failedWith(1))
                .contains("profiles.json", message)
                .doesNotContain("gresdeck.model", "java.", "`");
    }

    @Test
    void aFieldOfTheAdminsOwnIsIgnored() throws IOException {
        saveProfiles(PROFILES.replace("\"host\"", "\"note\": \"ours\", \"host\""));
        assertThat(gresdeck.run("profile", "list").succeeded().out()).contains("read-only");
    }

    private void saveProfiles(String text) throws IOException {
        Files.writeString(
                Files.createDirectories(home.resolve(".config/gresdeck")).resolve("profiles.json"), text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
25.05 | gpu[01-03]   | gpu[01-03]                            | 0 | nothing wrong
25.05 | gpu[01-03]   | gpx[01-03]                            | 0 | No block has gpu[01-03]
25.05 | nodes:       | node:                                 | 0 | unknown key 'node'
25.05 | topology: t, | topology: t, flat: true,              | 1 | block and flat
25.05 | }]}}         | }]}}, {topology: t, flat: true}       | 1 | defined twice
25.05 | Default=YES  | Default=YES Topology=u                | 1 | no topology 'u'
25.05 | Gres=gpu:2   | Gres=gpu:2 Topology=u:b1              | 1 | no topology 'u'
24.11 | gpu[01-03]   | gpu[01-03]                            | 0 | does not read topology.yaml
24.11 | MpiDefault   | TopologyPlugin=topology/block # Other | 1 | needs a topology.conf
""")
    void theFaultsOfTopologyYamlAreNamed(String version, String right, String wrong, int status, String cause)
            throws IOException {
        String conf = Lab.settings() + "NodeName=gpu[01-03] Gres=gpu:2\nPartitionName=gpu Nodes=ALL Default=YES\n";
        Path folder = config(right.startsWith("gpu") ? conf : conf.replace(right, wrong));
        Files.writeString(folder.resolve("gres.conf"), "Name=gpu File=/dev/nvidia[0-1]\n");
        Files.writeString(
                folder.resolve("topology.yaml"),
                "[{topology: t, block: {blocks: [{block: b1, nodes: 'gpu[01-03]'}]}}]".replace(right, wrong));

        Gresdeck.Result result = gresdeck.run("check", "--from", folder, "--slurm-version", version);

        assertThat(result.out()).contains(cause);
        assertThat(result.status()).as(result.out()).isEqualTo(status);
    }

    @Test
    void aTopologyPluginWithoutItsFileIsNoAllClear() throws IOException {
        assertThat(gresdeck.run("check", "--from", config(labConf() + "TopologyPlugin=topology/tree\n"))
                        .out())
                .contains("no topology.conf here")
                .doesNotContain("nothing wrong");
    }
}
