package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.Released;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.gpu.ReadingHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Puts a lab into the state in which the first release left it, and goes on from that release's stored files. */
class ReleasedJournalLabTest extends WithGresdeck {
    private static final String MPS_CARD = "GPU-5348e4bb-9541-d0ef-ff51-d073a57b333e";

    @Test
    void undoAndFinishPlanTheSameCommandsAndTheClustersFilesOpen() throws IOException {
        Path snapshot = Released.FIRST.file("snapshot");
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Files.readString(snapshot.resolve("slurm.conf")),
                Files.readString(snapshot.resolve("gres.conf")),
                Files.readString(Checkout.ROOT.resolve("dev/lab/cluster/hardware.txt")));
        try (Lab lab = Lab.start("22.05", cluster, Map.of())) {
            Released.FIRST.copyInto(home, lab.port);
            restoreState(lab);
            try (Stream<Path> plans = Files.list(Released.FIRST.file("plans"))) {
                assertThat(plans.toList()).hasSize(26).allSatisfy(file -> {
                    String released = Files.readString(file);
                    Gresdeck.Result now = gresdeck.run(
                            List.of(file.getFileName()
                                    .toString()
                                    .replace(".txt", "")
                                    .split("-")),
                            "--dry-run",
                            lab.admin());
                    assertThat(changingCommands(now.out())).as(now.out()).isEqualTo(changingCommands(released));
                    assertThat(released).as(now.out()).endsWith("exit " + now.status() + "\n");
                });
            }
            assertThat(Released.fields(
                            gresdeck.run("gpus", "gpu02", "--json", lab.admin()).json()))
                    .containsAll(Released.fields(Released.FIRST.json("gpus")));
            assertThat(gresdeck.run("doctor", "--json", lab.admin()).out())
                    .containsPattern("\"muted\":\\[.*index-mismatch");
            try (Session session = new AppServices(gresdeck.environment, null).open(lab.profile())) {
                Cluster read = session.reader().read();
                session.gpus().examine(read, read.require(List.of("gpu02")));
                assertThat(session.gpus().samples("gpu02", 0).get(0))
                        .isEqualTo(new ReadingHistory.Sample(1798517166, List.of(0, 0, 34, 61)));
            }

            lab.resetGpus();
            gresdeck.run("reapply", "--yes", lab.admin()).succeeded();
            assertThat(lab.modes("gpu02")).isEqualTo("EDDP");
            assertThat(lab.daemons("gpu02")).singleElement().asString().contains(MPS_CARD);
            gresdeck.run("finish", "ea6bb2b2", "--yes", lab.admin()).succeeded();
            assertThat(lab.showNode("mps01")).contains("gpu:v100s:3").doesNotContain("DRAIN");
        }
    }

    private void restoreState(Lab lab) {
        lab.on("head", "sh", "-ec", """
            scontrol update NodeName=cpu01 State=DRAIN Reason="$(printf '"L\\303\\274fter 3 "defekt""')"
            scontrol update NodeName=gpu01,mps01 State=DRAIN Reason='gresdeck: GPU config change'
            scontrol update NodeName=shard01 AvailableFeatures=nvme ActiveFeatures=nvme
            """);
        lab.on("gpu02", "sh", "-c", "cd /run/lab-gpus; printf Exclusive_Process >mode.0; printf Prohibited >mode.3");
        new Gresdeck(home.resolve("other"))
                .run("mps", "start", "gpu02", "--gpus", "1", "--threads", "50", "--memory", "4G", "--yes", lab.admin())
                .succeeded();
    }

    /** A later release may check more, so the commands of checks are left out. */
    private static List<String> changingCommands(String plan) {
        List<String> commands = new ArrayList<>();
        boolean inCheck = false;
        for (String line : plan.lines().toList()) {
            if (line.matches("  \\S.*")) {
                inCheck = line.matches("  (Make sure|Test the new files|Have (slurm|Slurm)).*");
            } else if (line.startsWith("    $ ") && !inCheck) {
                commands.add(line);
            }
        }
        return commands;
    }
}
