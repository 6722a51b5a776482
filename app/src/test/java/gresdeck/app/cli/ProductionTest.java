package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Answers from a snapshot of the production lab with its staged queue. */
class ProductionTest extends WithGresdeck {
    private static final Path SNAPSHOT = Checkout.testdata("production-24.11");

    private JsonNode place(Path snapshot, String options) {
        return gresdeck.run("place", "--json", "--from", snapshot, "--", options)
                .json();
    }

    /** A copy in which one file has a text replaced, or is left out if there is no replacement. */
    private Path changed(String name, String from, String to) throws IOException {
        Path copy = Files.createDirectory(home.resolve("copy"));
        try (Stream<Path> files = Files.list(SNAPSHOT)) {
            for (Path file :
                    files.filter(one -> to != null || !one.endsWith(name)).toList()) {
                String text = Files.readString(file);
                Files.writeString(
                        copy.resolve(file.getFileName()), file.endsWith(name) ? text.replaceFirst(from, to) : text);
            }
        }
        return copy;
    }

    @Test
    void everyWaitingJobGetsItsAnswer() {
        StagedQueue.assertAnswers(gresdeck, List.of("--from", SNAPSHOT.toString()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        --gres=gpu:1                                     | unknown | Name the user with --uid
        --gres=gpu:1 -q gold                             | refused | There is no QOS 'gold'
        --uid=zed                                        | refused | has no association
        --uid=carol -A vision                            | refused | no association with the account 'vision'
        --uid=dave -q high                               | refused | may not use QOS high
        --uid=dave -q course --gres=gpu:4                | refused | QOS course allows each job 2 GPUs
        --uid=alice --gres=gpu:h100:1                    | waits   | QOSMaxGRESPerUser
        --uid=61002 --gres=gpu:h100:1                    | waits   | QOSMaxGRESPerUser
        --uid=alice --gres=gpu:1                         | starts  | As user alice in account vision
        --uid=bob -A speech --gres=gpu:1                 | waits   | AssocGrpGRES
        --uid=bob -p debug --gres=gpu:4                  | waits   | QOSMaxGRESPerJob
        --uid=dave -q course --exclusive --gres=gpu:1 -t 10 | waits | QOSMaxGRESPerJob
--uid=dave -q course -N1-2 --gres=gpu:2 -t 10 | waits | QOSMaxGRESPerJob
--uid=bob -L solver:1 | waits | Licenses
        --uid=bob -L solver:3                            | refused | only 2 of the licence
        --uid=bob -d afterok:6                           | waits   | depends on job 6
        --uid=bob -d singleton                           | unknown | --dependency=singleton
        --uid=bob -b now+1hour                           | waits   | BeginTime
        --uid=bob -a 1-5000                              | refused | MaxArraySize
        --uid=bob --tmp=1G                               | refused | TmpDisk
        --uid=bob --cores-per-socket=64                  | refused | empty cluster
        --uid=bob --reservation=workshop                 | refused | Accounts=teaching
        --uid=dave --reservation=workshop -t 10          | waits   | Reservation
        --uid=bob --gres=gpu:1 : --gres=gpu:1            | unknown | heterogeneous
        --uid=bob --gres=gpu:1 -m plane=2                | unknown | --distribution
        --uid=bob --gpu-sharing-mode=x                   | unknown | SPANK
        --uid=bob -p train -N2 --gres=gpu:8 --switches=1 | waits   | 2 leaf switches
        """)
    void aRequestGetsItsOutcomeAndCause(String options, String outcome, String cause) {
        JsonNode answer = place(SNAPSHOT, options);
        assertThat(answer.get("outcome").asString()).as("%s", answer).isEqualTo(outcome);
        assertThat(answer.toString()).contains(cause);
    }

    @Test
    void besideAPluginsUnknownStandsTheAnswerWithoutIt() throws IOException {
        JsonNode answer = place(changed("config.txt", "(JobSubmitPlugins *= ).*", "$1lua"), "--uid=bob --gres=gpu:1");
        assertThat(answer.get("outcome").asString()).isEqualTo("unknown");
        assertThat(answer.get("withoutPlugins").get("nodes"))
                .isNotEmpty()
                .isEqualTo(place(SNAPSHOT, "--uid=bob --gres=gpu:1").get("nodes"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        topology.txt | | | switches are not known
config.txt | | | scontrol show config
reservations.txt | | | scontrol show reservation
        sacctmgr-show-qos.txt |                      |                        | has no sacctmgr-show-qos.txt
        sacctmgr-show-qos.txt | gres/gpu=16          | gres/gpu=many          | is not a TRES
        config.txt            | topology/tree        | topology/3d_torus      | topology/3d_torus
        config.txt            | (JobSubmitPlugins *= ).* | $1lua              | job_submit
        partitions.txt        | AllowGroups=ALL      | AllowGroups=staff      | AllowGroups=staff
        partitions.txt        | ExclusiveUser=NO     | ExclusiveUser=YES      | one user
        """)
    void whatIsUnreadOrUnmodelledMakesTheAnswerUnknown(String file, String from, String to, String cause)
            throws IOException {
        JsonNode answer = place(changed(file, from, to), "--uid=bob --gres=gpu:1");
        assertThat(answer.get("outcome").asString()).isEqualTo("unknown");
        assertThat(answer.get("nodes")).isEmpty();
        assertThat(answer.get("reason").asString()).contains(cause);
    }

    /** The right values are those of Slurm 24.11, with the same setting on the QOS. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
MaxWall=00:30:00 | -G1 | waits | QOSMaxWallDurationPerJobLimit
MaxSubmitPU=2 | -G1 --array=1-3 | refused | asks for 3 jobs
MaxSubmitPU=2 | -G1 --array=1-3:2 | starts | first task
GrpTRES=node=1 | -N1-2 --gres=gpu:1 | starts | QOS urgent
GrpTRES=node=1 | --gpus=12 | refused | empty cluster
GrpTRES=node=1 | -N2 -G2 | waits | QOSGrpNodeLimit
LimitFactor=2 GrpTRES=gres/gpu=1 | -G2 | unknown | LimitFactor
UsageFactor=3 GrpTRESRunMins=gres/gpu=100 | -G1 -t 50 | starts | QOS urgent
UsageFactor=3 GrpTRESRunMins=gres/gpu=100 | -G1 -t 120 | waits | QOSGrpGRESRunMinutes
""")
    void aSettingOfTheQosHasItsEffect(String settings, String options, String outcome, String cause)
            throws IOException {
        List<String> columns = List.of(Files.readAllLines(SNAPSHOT.resolve("sacctmgr-show-qos.txt"))
                .get(0)
                .split("\\|"));
        List<String> cells = new ArrayList<>(Collections.nCopies(columns.size(), ""));
        for (String setting : Words.items(("Name=urgent,Priority=1000," + settings).replace(' ', ','))) {
            cells.set(columns.indexOf(setting.split("=", 2)[0]), setting.split("=", 2)[1]);
        }
        JsonNode answer = place(
                changed("sacctmgr-show-qos.txt", "(?m)^urgent.*", String.join("|", cells)),
                "--uid=bob -q urgent " + options);
        assertThat(answer.get("outcome").asString()).as("%s", answer).isEqualTo(outcome);
        assertThat(answer.toString()).contains(cause);
    }

    @Test
    void copiesUseUpALimitAndEndedJobsFreeIt() {
        assertThat(gresdeck.run(
                                "place",
                                "--json",
                                "--from",
                                SNAPSHOT,
                                "--uid",
                                "carol",
                                "--ended",
                                "11",
                                "--copies",
                                "3",
                                "--",
                                "--gres=gpu:2")
                        .json()
                        .get("copies")
                        .valueStream()
                        .map(copy -> copy.get("reasonCode").asString()))
                .containsExactly("", "", "AssocGrpGRES");
    }

    @Test
    void limitsNameTheirUseAndWhomTheyHold() {
        assertThat(gresdeck.run("limits", "--from", SNAPSHOT).succeeded().out())
                .containsPattern("speech \\(account\\) +12 of 12 GPUs +GrpTRES of account speech +20 \\(carol\\)")
                .containsPattern("bob \\(user\\) +5 of 32 GPUs");
        assertThat(gresdeck.run("limits", "--from", Checkout.testdata("slurm-24.11"))
                        .failedWith(1))
                .contains("not known");
    }

    /** The nodes are those that sbatch --test-only named on Slurm 26.05. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"all|Starts on p1,t1", "other|Starts on p[1-2]", "fl|Starts on p[1-2]", "blk|Starts on t[1-2]"})
    void eachPartitionFollowsItsTopologyFromTheYaml(String partition, String answer) {
        assertThat(gresdeck.run(
                                "place",
                                "--from",
                                Checkout.testdata("topology-26.05"),
                                "--",
                                "-p",
                                partition,
                                "-N2",
                                "--gres=gpu:1")
                        .succeeded()
                        .out())
                .startsWith(answer);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "- topology: a\n\ttree:\n"})
    void aTopologyYamlThatCannotBeReadGivesNoPlacement(String yaml) throws IOException {
        Path snapshot = Files.createDirectory(home.resolve("snapshot"));
        try (Stream<Path> files = Files.list(Checkout.testdata("topology-26.05"))) {
            for (Path file : files.toList()) {
                Files.copy(file, snapshot.resolve(file.getFileName()));
            }
        }
        Files.writeString(snapshot.resolve("topology.yaml"), yaml);
        assertThat(gresdeck.run("place", "--from", snapshot, "--", "-p", "all", "-N2", "--gres=gpu:1")
                        .out())
                .startsWith("Unknown");
    }
}
