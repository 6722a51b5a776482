package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.Released;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.access.Profile;
import gresdeck.model.catalog.Catalog;
import gresdeck.model.plan.JournalEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** What the second release stored still opens, and its waiting changes carry on. */
class SecondReleaseTest extends WithGresdeck {
    private static final Released RELEASE = Released.SECOND;

    @Test
    void theJournalAndTheProfileReadAsTheyDid() throws IOException {
        RELEASE.copyInto(home, Released.PORT);
        AppServices services = new AppServices(gresdeck.environment, null);
        assertThat(services.history().entries().stream().map(JournalEntry::kind).distinct())
                .hasSize(9)
                .isSubsetOf(Catalog.CHANGE_KINDS);
        // The release claimed an agreement that it had not checked, and gave times in ISO 8601.
        Released.assertHolds(
                gresdeck.run("journal", "--json").json(),
                JsonMapper.shared()
                        .readTree(RELEASE.json("journal")
                                .toString()
                                .replace("Slurm and the cards agree", "the change is complete")
                                .replaceAll("( from [\\d-]{10})T(\\d\\d:\\d\\d):00Z", "$1 $2")));
        assertThat(services.profile("lab").site())
                .extracting(Profile.Site::journalFolder, Profile.Site::prometheus, Profile.Site::historyMiB)
                .containsExactly("/srv/gresdeck", "http://127.0.0.1:9090", 200);
    }

    @Test
    void theClustersFilesOpenAndTheWaitingChangesCarryOn() throws IOException {
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Files.readString(RELEASE.file("snapshot/slurm.conf")),
                Files.readString(RELEASE.file("snapshot/gres.conf")),
                Files.readString(Checkout.ROOT.resolve("dev/lab/cluster/hardware.txt")));
        try (Lab lab = Lab.start("24.11", cluster, Map.of())) {
            RELEASE.copyInto(home, lab.port);
            lab.sh("head", """
                    scontrol update NodeName=gpu01 State=DRAIN Reason='driver 580'
                    scontrol update NodeName=gpu02 State=DRAIN Reason='GPU IDX 3: Xid 48: double-bit ECC error'
                    scontrol update NodeName=gpu03 State=DRAIN Reason='gresdeck: MIG change'
                    """);
            lab.sh("gpu02", "echo 'ecc 3' >/run/lab-gpus/fault");

            assertThat(Gresdeck.held(gresdeck.run("map", "--at", "2026-12-31T13:25:20Z", "--json", lab.admin())
                            .json()))
                    .containsOnlyKeys("gpu01", "gpu02", "gpu03");
            assertThat(gresdeck.run("card", "gpu02:3", "--json", lab.admin())
                            .json()
                            .get("events")
                            .toString())
                    .contains("[200.5] NVRM: Xid (PCI:0000:37:00): 48");
            Released.assertHolds(
                    gresdeck.run("campaigns", "--json", lab.admin()).json(), RELEASE.json("campaigns"));
            assertThat(Released.fields(
                            gresdeck.run("inventory", "--json", lab.admin()).json()))
                    .containsAll(Released.fields(RELEASE.json("inventory")));
            assertThat(gresdeck.run("watch", "--for", "4s", lab.admin())
                            .succeeded()
                            .out())
                    .contains("Cleared: cpu01 is no longer drained and empty.")
                    .doesNotContain("gpu02 IDX 3");
            gresdeck.run("reapply", "shard01", "--yes", lab.admin()).succeeded();
            assertThat(lab.modes("shard01")).isEqualTo("DE");
            assertThat(lab.sh("shard01", "cat /run/lab-gpus/power.*")).isEqualTo("300300");

            for (String waiting : List.of("85bcd0ea", "5d37d10c", "26a4ff60")) {
                gresdeck.run("finish", waiting, "--wait", "--yes", lab.admin()).succeeded();
            }
            assertThat(lab.on("head", "sinfo", "-h", "-t", "drain,down")).doesNotContain("gpu0");
            assertThat(gresdeck.run("campaigns", "--output", lab.admin()).out()).contains("updated gpu01");
            gresdeck.run("verify", "gpu[01-03]", lab.admin()).succeeded();
            assertThat(lab.showNode("gpu03")).contains("gpu:3g.40gb:2");
        }
    }
}
