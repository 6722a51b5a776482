package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothClients;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/** Breaks connections and daemons under a running session. */
class FaultLabTest extends WithGresdeck {
    /** The head node's end of the admin's connections. */
    private static final String SESSIONS = "'^sshd(-session)?: labadmin'";

    private final BlockingQueue<Object> events = new LinkedBlockingQueue<>();
    private Lab lab;
    private Session session;

    /** scontrol is wrapped: it logs each call, and runs the test's fault once, after the call that it is set for. */
    private void open(boolean systemSsh) throws IOException {
        lab = Lab.start("22.05").over(systemSsh);
        Path folder = Files.createDirectory(lab.folder.resolve("wrapped"));
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        Files.writeString(folder.resolve("scontrol"), """
            #!/bin/sh
            cd "${0%/*}"; umask 0
            echo "$*" >>calls
            /usr/bin/scontrol "$@" || exit
            if [ -e trigger ] && echo "$*" | grep -qf trigger; then rm trigger; sudo sh fault; fi
            """).toFile().setExecutable(true, false);
        Files.createSymbolicLink(folder.resolve("squeue"), Path.of("/usr/bin/squeue"));
        Profile usual = lab.profile();
        session = new AppServices(gresdeck.environment, null)
                .open(new Profile(
                                "lab",
                                usual.kind(),
                                usual.host(),
                                usual.sshConfig(),
                                List.of(),
                                folder.toString(),
                                5,
                                usual.rights())
                        .withSystemSsh(systemSsh));
    }

    private void after(String call, String fault) throws IOException {
        Files.writeString(lab.folder.resolve("wrapped/fault"), fault);
        Files.writeString(lab.folder.resolve("wrapped/trigger"), call);
    }

    private RefreshLoop refreshing() {
        RefreshLoop loop = new RefreshLoop(session, new RefreshLoop.Listener() {
            @Override
            public void read(Cluster cluster) {
                events.add(cluster);
            }

            @Override
            public void failed(Throwable failure, Instant nextTry) {
                events.add(failure);
            }
        });
        loop.start();
        return loop;
    }

    private <T> T next(Class<T> kind) throws InterruptedException {
        for (int i = 0; i < 20; i++) {
            Object event = events.poll(3, TimeUnit.MINUTES);
            assertThat(event).as("the loop has gone quiet").isNotNull();
            if (kind.isInstance(event)) {
                return kind.cast(event);
            }
        }
        return Assertions.fail("No " + kind.getSimpleName() + " came.");
    }

    @AfterEach
    void closeAll() {
        if (session != null) {
            session.close();
            lab.close();
        }
    }

    @OnBothClients
    void refreshesComeBackAfterADropAStoppedControllerAndASleep(boolean systemSsh)
            throws IOException, InterruptedException {
        open(systemSsh);
        try (RefreshLoop loop = refreshing()) {
            next(Cluster.class);
            after("show job", "pkill -9 -f " + SESSIONS);
            loop.refreshNow();
            assertThat(next(ClusterException.class).kind()).isEqualTo(ClusterException.Kind.NETWORK);
            assertThat(next(Cluster.class).nodes()).hasSize(8);

            lab.on("head", "systemctl", "stop", "slurmctld");
            assertThat(next(ClusterException.class)).hasMessageContaining("slurmctld does not answer");
            lab.on("head", "systemctl", "start", "slurmctld");
            next(Cluster.class);

            // After a sleep, the other end of the connection is silent, and was never closed.
            lab.on(
                    "head",
                    "sh",
                    "-c",
                    "pkill -STOP -f " + SESSIONS + "; scontrol update NodeName=gpu01 State=DRAIN Reason=overnight");
            Instant woken = Instant.now();
            Cluster fresh = next(Cluster.class);
            while (!fresh.node("gpu01").orElseThrow().state().isDrained()) {
                assertThat(fresh.readAt()).isBefore(woken);
                fresh = next(Cluster.class);
            }
        }
    }

    @OnBothClients
    void aChangeWhoseReplyIsLostIsReadBackAndNotRepeated(boolean systemSsh) throws IOException {
        open(systemSsh);
        Review review = session.changes()
                .review(
                        new DrainRequest(List.of("gpu01"), "once", DrainRequest.ExistingReason.APPEND),
                        session.reader().read());
        after("update", "pkill -9 -f " + SESSIONS);

        Outcome.Ran ran = (Outcome.Ran) session.changes().run(review, new RunControl(entry -> {}));

        assertThat(lab.folder.resolve("wrapped/trigger")).doesNotExist();
        assertThat(ran.entry().status()).isEqualTo(JournalEntry.Status.DONE);
        assertThat(Files.readAllLines(lab.folder.resolve("wrapped/calls")))
                .filteredOn(call -> call.startsWith("update"))
                .hasSize(1);
    }

    @Test
    void aRestartWhoseReplyIsLostIsMarkedAsNotKnown() throws IOException {
        open(false);
        Path once = lab.folder.resolve("wrapped/once");
        Profile profile = session.profile();
        String restart = "systemctl restart {daemon}; ! mkdir " + once + " || pkill -9 -f " + SESSIONS;
        try (Session dropping = new AppServices(gresdeck.environment, null)
                .open(profile.with(
                        profile.rights(), new Profile.Site(false, "true && " + restart, "", "", "", "", 0, false)))) {
            ChangeRequest rename = new ConfigRequest(
                    List.of(new ConfigEdit.Rename(List.of("gpu01"), "a100", "big")),
                    ConfigRequest.FeatureTarget.BOTH,
                    false);
            Outcome.Ran ran = (Outcome.Ran) dropping.changes()
                    .run(dropping.changes().review(rename, dropping.reader().read()), new RunControl(entry -> {}));
            assertThat(ran.entry().lines())
                    .filteredOn(line -> line.stage().equals("Restart the controller"))
                    .singleElement()
                    .satisfies(line -> assertThat(line.detail()).startsWith("The outcome is not known"));
            assertThat(ran.report().orElseThrow().undone()).isTrue();
        }
    }

    @OnBothClients
    void aStalledNodeFailsAloneAndIsReachedAgainLater(boolean systemSsh) throws IOException {
        open(systemSsh);
        Cluster cluster = session.reader().read();
        Supplier<List<Boolean>> readable =
                () -> session.gpus().examine(cluster, cluster.require(List.of("gpu01", "gpu02"))).values().stream()
                        .map(scan -> scan.problem().isEmpty())
                        .toList();
        assertThat(readable.get()).containsExactly(true, true);

        lab.on("gpu02", "sh", "-c", "pkill -STOP --ns $$ --nslist net sshd");
        assertThat(readable.get()).containsExactly(true, false);
        assertThat(session.gpus().latest("gpu02").orElseThrow().problem())
                .contains("gpu02")
                .doesNotContain("(it port");

        lab.on("gpu02", "sh", "-c", "pkill -CONT --ns $$ --nslist net sshd");
        assertThat(readable.get()).containsExactly(true, true);
    }

    @Test
    void anotherAdminsDrainAndEditSurviveARollout() throws IOException {
        open(false);
        ChangeRequest rename = new ConfigRequest(
                List.of(new ConfigEdit.Rename(List.of("gpu01", "gpu02"), "a100", "ampere")),
                ConfigRequest.FeatureTarget.BOTH,
                false);
        Review first = session.changes().review(rename, session.reader().read());
        after("State=DRAIN", "echo '# theirs' >>/etc/slurm/gres.conf");
        Outcome.Ran refused = (Outcome.Ran) session.changes().run(first, new RunControl(entry -> {}));
        assertThat(refused.entry().lines().toString()).contains("changed by someone else");
        assertThat(lab.configText()).contains("# theirs").doesNotContain("gpu:ampere", "Type=ampere");

        Review second = session.changes().review(rename, session.reader().read());
        after("reconfigure", "/usr/bin/scontrol update NodeName=gpu02 State=DRAIN Reason='smoke'");
        Outcome.Ran ran = (Outcome.Ran) session.changes().run(second, new RunControl(entry -> {}));
        assertThat(ran.entry().lines().toString()).contains("Someone else has drained gpu02");
        assertThat(lab.showNode("gpu02")).contains("DRAIN", "Reason=smoke", "gpu:ampere:4");
        assertThat(lab.showNode("gpu01")).doesNotContain("DRAIN");
    }
}
