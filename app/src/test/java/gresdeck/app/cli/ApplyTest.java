package gresdeck.app.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What 'apply' makes of a folder, against the demo's files. */
class ApplyTest extends WithGresdeck {
    private Path folder;
    private String slurm;

    @BeforeEach
    void copyTheFiles() throws IOException {
        folder = home.resolve("wanted");
        gresdeck.run("snapshot", folder, "--demo").succeeded();
        slurm = Files.readString(folder.resolve("slurm.conf"));
    }

    private Gresdeck.Result review(String text) throws IOException {
        Files.writeString(folder.resolve("slurm.conf"), text);
        return gresdeck.run("apply", folder, "--demo", "--dry-run");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PartitionName=x Nodes=a01 MaxTme=3  | no key 'MaxTme'
            NodeName=a01                        | a01 is defined already, at slurm.conf:11
            just some words                     | Syntax error
            Include more.conf                   | 'more.conf' does not exist
            NodeName={{ item }}                 | Give a folder with the rendered files
            """)
    void aFaultIsRefusedWithItsLine(String line, String cause) throws IOException {
        assertThat(review(slurm + line + "\n").failedWith(2))
                .contains("slurm.conf:" + (slurm.lines().count() + 1), cause);
    }

    @Test
    void anEmptyFolderAndOneOfTemplatesAreRefused() throws IOException {
        Path other = Files.createDirectory(home.resolve("other"));
        assertThat(gresdeck.run("apply", other, "--demo", "--yes").failedWith(2))
                .contains("holds no slurm.conf");
        Files.writeString(other.resolve("slurm.conf.j2"), "");
        assertThat(gresdeck.run("apply", other, "--demo", "--yes").failedWith(2))
                .contains("slurm.conf.j2 is a template");
    }

    @Test
    void aFileFromAnotherEditorReadsLikeACleanOne() throws IOException {
        String edited = slurm + "KillWait=5\n";
        String clean = review(edited).succeeded().out();

        assertThat(clean).contains("KillWait not set → 5", "Needs a reconfigure");
        assertThat(review("\ufeff" + edited.replace("\n", "\r\n")).succeeded().out())
                .isEqualTo(clean);
        Files.writeString(folder.resolve("slurm.conf"), edited, UTF_16);
        assertThat(gresdeck.run("apply", folder, "--demo", "--dry-run")
                        .succeeded()
                        .out())
                .isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 | X11Parameters=home_xauthority   | does not know what X11Parameters does
            1 | StateSaveLocation=/elsewhere    | by hand
            1 | ProctrackType=proctrack/cgroup  | Needs a drain of all nodes
            1 | DownNodes=h01                   | This change of h01 could kill
            1 | MaxJobCount=3                   | more than the new MaxJobCount
            2 | JobCompPass=secret              | password
            """)
    void eachSettingSaysWhatItTakes(int status, String line, String said) throws IOException {
        assertThat(review(slurm + line + "\n").failedWith(status))
                .contains(said)
                .doesNotContain("secret");
    }

    @Test
    void newPreemptionOfARunningJobIsBlocked() throws IOException {
        String preempting = slurm.replace("PartitionName=train ", "PartitionName=train PriorityTier=9 ")
                        .replace("Nodes=h[01-15]\n", "Nodes=h[01-15],a[01-08]\n")
                + "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\n";

        assertThat(review(preempting).failedWith(1)).contains("Waiting jobs could then preempt");
    }

    @Test
    void lessMemoryIsPlayedOnTheQueue() throws IOException {
        assertThat(review(slurm + "MaxMemPerNode=100\n").out())
                .containsPattern("could not start at all.*MaxMemPerNode");
        assertThat(review(slurm.replaceAll("RealMemory=\\d+", "RealMemory=100")).out())
                .containsPattern("job 4841 .* could not start at all");
    }

    @Test
    void aDeletedPartitionThatIsAnotherOnesAlternateIsNamed() throws IOException {
        review(slurm + "PartitionName=spare Nodes=a01\nPartitionName=old Nodes=a01 Alternate=spare\n");
        gresdeck.run("apply", folder, "--demo", "--yes").succeeded();
        assertThat(gresdeck.run("partition", "delete", "spare", "--demo", "--dry-run")
                        .out())
                .contains("old still names spare as its Alternate");
    }

    @Test
    void aPartitionsQosMustExistAndMustNotKillItsRunningJobs() throws IOException {
        Path saved = Checkout.unpacked("waiting-jobs.tar.xz", home).resolve("arrays");
        Files.writeString(
                saved.resolve("sacctmgr-show-qos.txt"),
                "short|0||cluster||1.000000||||||||||cpu=1||||||||||\n",
                StandardOpenOption.APPEND);
        UnaryOperator<String> setQos =
                qos -> gresdeck.run("partition", "set", "batch", "QOS=" + qos, "--from", saved, "--dry-run")
                        .out();
        assertThat(setQos.apply("shrt")).contains("which does not exist", "Did you mean short?");
        assertThat(setQos.apply("short")).doesNotContain("kills");

        Path config = saved.resolve("config.txt");
        Files.writeString(config, Files.readString(config).replace(",safe", ""));
        assertThat(setQos.apply("short"))
                .contains("of QOS short would then apply to job 3_1 (bob), and Slurm kills it");
        assertThat(setQos.apply("normal")).doesNotContain("kills");

        Path files = saved.resolve("slurm.conf");
        Files.writeString(
                files, Files.readString(files).replace("PartitionName=batch ", "PartitionName=batch QOS=short "));
        assertThat(gresdeck.run("partition", "set", "debug", "MaxTime=30", "--from", saved, "--dry-run")
                        .out())
                .as("an edit that someone has left in the files")
                .contains("Slurm kills it");
    }

    @Test
    void aLicenceThatAReservationHasCannotBeRemoved() throws IOException {
        Path saved = Checkout.unpacked("waiting-jobs.tar.xz", home).resolve("reserved-licence");
        Path wanted = Files.createDirectory(home.resolve("licences"));
        Files.writeString(
                wanted.resolve("slurm.conf"),
                Files.readString(saved.resolve("slurm.conf")).replace("Licenses=solver:2", ""));
        assertThat(gresdeck.run("apply", wanted, "--from", saved, "--dry-run").out())
                .contains("The reservation lic would lose its licences");
    }

    @Test
    void theSameFilesAreNothingToDo() throws IOException {
        assertThat(review(slurm).succeeded().out()).contains("Nothing to do");
    }

    @Test
    void aPatchThatWouldEndJobsIsAnErrorAndASnippetNamesTheOldLines() {
        assertThat(gresdeck.run("partition", "delete", "train", "--patch", "--demo")
                        .failedWith(1))
                .contains("Slurm would end job");
        assertThat(gresdeck.run("export", "slurm", "a[01-02]", "--demo")
                        .succeeded()
                        .err())
                .contains("in slurm.conf:11, leave only NodeName=a[03-08]");
    }

    @Test
    void partitionsAreListedAsTheyAreChanged() {
        gresdeck.run("partition", "create", "debug", "Nodes=a07", "maxtime=30", "--demo", "--yes")
                .succeeded();
        gresdeck.run("partition", "set", "debug", "Nodes+=a06", "--demo", "--yes")
                .succeeded();

        assertThat(gresdeck.run("partition", "list", "debug", "--json", "--demo")
                        .json()
                        .at("/partitions/0")
                        .toString())
                .contains("\"nodes\":[\"a06\",\"a07\"]", "\"gpus\":8");
    }
}
