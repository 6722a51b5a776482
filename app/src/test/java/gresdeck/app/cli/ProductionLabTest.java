package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.text.Hostlist;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Predictions against real slurmctld and slurmdbd. The tests share one lab, and the later ones change it. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ProductionLabTest extends WithGresdeck {
    private static Lab lab;

    @BeforeAll
    static void startLab() {
        lab = Lab.startProduction();
    }

    @AfterAll
    static void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    private JsonNode place(String user, String options) {
        return gresdeck.run("place", "--json", "--no-scan", "--uid", user, lab.admin(), "--", options)
                .json();
    }

    private String field(String job, String format) {
        return lab.on("head", "squeue", "-h", "-j", job, "-o", format).strip();
    }

    @Test
    @Order(0)
    void aRenameThatEscapesALimitIsBlockedAndNamesIt() {
        List<String> rename = List.of("retype", "h[04,08]", "h100", "h100_nvl", "--wait", "--dry-run");

        assertThat(gresdeck.run(rename, lab.admin()).failedWith(1))
                .contains(
                        "gres/gpu:h100=24 of QOS normal",
                        "+AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:h100,gres/gpu:h100_nvl",
                        "--override");
        assertThat(gresdeck.run(rename, "--override", lab.admin()).succeeded().out())
                .containsPattern("Warning: .*of QOS normal");
    }

    @ParameterizedTest
    @Order(0)
    @CsvSource(delimiter = '|', textBlock = """
,gres/gpu:h100                     | ''                             | Without gres/gpu:h100 in AccountingStorageTRES
AccountingStorageTRES=.*           | ''                             | Without gres/gpu,gres/gpu:a100
AccountingStorageEnforce=.*        | AccountingStorageEnforce=qos   | With the new AccountingStorageEnforce
""")
    void aFolderThatTurnsLimitsOffIsBlockedAndNamesThem(String old, String fresh, String cause) throws IOException {
        Path conf = lab.copyConfig(home.resolve("wanted")).resolve("slurm.conf");
        Files.writeString(conf, Files.readString(conf).replaceAll(old, fresh));

        assertThat(gresdeck.run("apply", conf.getParent(), "--dry-run", lab.admin())
                        .failedWith(1))
                .containsPattern("Blocked: " + cause + ".*gres/gpu:h100=24 of QOS normal");
    }

    @Test
    @Order(1)
    void everyWaitingJobGetsItsAnswerLiveAndFromASnapshot() {
        StagedQueue.assertAnswers(gresdeck, lab.admin());
        gresdeck.run("snapshot", home.resolve("saved"), lab.admin()).succeeded();
        StagedQueue.assertAnswers(
                gresdeck, List.of("--from", home.resolve("saved").toString()));
    }

    @ParameterizedTest
    @Order(2)
    @CsvSource({
        "user-h100-limit, alice",
        "qos-group-limit, bob",
        "run-minutes-limit, dave",
        "partition-qos-size, bob",
        "maintenance, bob",
        "one-switch, bob",
        "priority, bob"
    })
    void adviceToStartNowIsTrue(String name, String user) {
        JsonNode why =
                gresdeck.run("why", "--json", StagedQueue.id(name), lab.admin()).json();
        String[] change =
                why.get("change").asString().replaceFirst(", whose.*", "").split(" ");
        assertThat(change).as("%s", why).hasSize(2);
        String option = change[1];
        Stream<String> kept = Stream.of(why.get("request").asString().split(" "))
                .filter(word -> !word.startsWith("--uid") && !word.startsWith(option.split("=")[0] + "="));
        lab.cancel(lab.runJob(
                user,
                Stream.concat(kept, Stream.of(option).filter(word -> !change[0].equals("drop")))
                        .toArray(String[]::new)));
        lab.await(
                "the nodes to be free",
                () -> lab.on("head", "squeue", "-h", "-t", "completing").isBlank());
    }

    @Test
    @Order(3)
    void aJobThatWouldDelayAPlannedOneWaitsForPriority() {
        String options = "-p train --gres=gpu:8 -t 1-0 --nice=500";
        assertThat(place("bob", options).get("reasonCode").asString()).isEqualTo("Priority");
        String job = lab.submit("bob", "exec sleep 999", options.split(" "));
        lab.await("backfill to plan it", () -> !field(job, "%S").equals("N/A"));
        assertThat(field(job, "%T %r")).isEqualTo("PENDING Priority");
        lab.cancel(job);
    }

    @Test
    @Order(4)
    void theJobThatItPreemptsIsNamed() {
        String options = "-q urgent -p train -N3 --gres=gpu:8 -t 60";
        JsonNode predicted = place("bob", options);
        String job = lab.runJob("bob", options.split(" "));
        assertThat(predicted.get("preempts").valueStream().map(JsonNode::asString))
                .containsExactly("8");
        assertThat(lab.runsUndisturbed("8")).isFalse();
        assertThat(predicted
                        .get("nodes")
                        .valueStream()
                        .map(node -> node.get("name").asString()))
                .containsExactlyElementsOf(Hostlist.expand(field(job, "%N")));
    }

    @Test
    @Order(5)
    void withoutSlurmdbdTheLimitsAreUnknownAndTheRestWorks() {
        lab.on("head", "systemctl", "stop", "slurmdbd");
        try {
            assertThat(place("bob", "--gres=gpu:1").get("outcome").asString()).isEqualTo("unknown");
            assertThat(gresdeck.run("limits", lab.admin()).failedWith(1)).contains("not known");
            assertThat(gresdeck.run("why", StagedQueue.id("account-limit"), lab.admin())
                            .succeeded()
                            .out())
                    .contains("not known", "AssocGrpGRES");
            assertThat(gresdeck.run("why", StagedQueue.id("dependency"), lab.admin())
                            .succeeded()
                            .out())
                    .contains("Job 6");
            gresdeck.run("snapshot", home.resolve("saved"), lab.admin()).succeeded();
        } finally {
            lab.on("head", "systemctl", "start", "slurmdbd");
        }
    }

    @Test
    @Order(6)
    void privateDataHidesTheLimitsFromAllButRoot() {
        lab.sh("head", "echo PrivateData=usage,users,accounts >>/etc/slurm/slurm.conf; scontrol reconfigure");
        lab.await(
                "slurmdbd and the new setting",
                () -> lab.sh("head", "sacctmgr -n show cluster && scontrol show config || :")
                        .contains("accounts,usage,users"));
        assertThat(gresdeck.run("limits", lab.as("alice")).failedWith(1)).contains("PrivateData=");
        assertThat(gresdeck.run("limits", lab.admin()).succeeded().out()).contains("speech (account)");
        gresdeck.run("map", lab.as("alice")).succeeded();
    }
}
