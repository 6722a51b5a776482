package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.slurm.LiveCluster;
import gresdeck.connectors.store.Folders;
import gresdeck.connectors.store.Journal;
import gresdeck.model.access.Profile;
import gresdeck.model.change.gpu.SetMigLayout;
import gresdeck.model.change.job.JobAction;
import gresdeck.model.change.job.JobActionRequest;
import gresdeck.model.change.mig.MigRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Replay;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An admin's machine whose clock is five minutes off. */
class WrongClockLabTest extends WithGresdeck {
    private static Session open(Profile profile, Gresdeck copy, int minutesAhead) {
        Clock clock = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(minutesAhead));
        Folders folders = Folders.of(copy.environment);
        ClusterSource source = new LiveCluster(Hosts.overSsh(profile, null, copy.environment), profile, clock);
        return new Session(
                profile, source, new Journal(folders, clock), folders, new Timing(clock, Threads::pause), Map.of());
    }

    private static JournalEntry run(Session session, ChangeRequest request) {
        Review review = session.changes().review(request);
        return ((Outcome.Ran) session.changes().run(review, new RunControl(entry -> {}))).entry();
    }

    @Test
    void anotherAdminCarriesOnFromTheLatestEntry(@TempDir Path scratch) {
        Path cluster = Lab.write(
                scratch.resolve("cluster"),
                Lab.settings() + "NodeName=g1 CPUs=4 Gres=gpu:big:1\nPartitionName=gpu Nodes=ALL Default=YES\n",
                "NodeName=g1 Name=gpu Type=big File=/dev/nvidia0\n",
                "g1 0=A100-SXM4-80GB\n");
        try (Lab lab = Lab.start("24.11", cluster, Map.of())) {
            Profile shared = lab.profile()
                    .with(
                            lab.profile().rights(),
                            new Profile.Site(false, "", "", "", "/home/labadmin/team", "", 0, true));
            try (Session fast = open(shared, gresdeck, 5);
                    Session slow = open(shared, new Gresdeck(scratch.resolve("other")), -5)) {
                JournalEntry drain = run(fast, new MigRequest(Map.of("g1", List.of()), List.of("7g.80gb")));
                JournalEntry split = run(slow, Replay.finish(drain));

                assertThat(slow.changes().history().entries())
                        .extracting(JournalEntry::id)
                        .containsExactly(split.id(), drain.id());
                assertThat(drain.started()).isBefore(Instant.now().plusSeconds(60));
                assertThat(split.steps(SetMigLayout.class)).hasSize(1);
                assertThat(run(slow, Replay.finish(split)).steps())
                        .noneMatch(SetMigLayout.class::isInstance)
                        .anyMatch(step -> step.fileEdit().isPresent());
            }
        }
    }

    @Test
    void aTimeLimitGoesBySlurmsClock() {
        Lab lab = Lab.shared("24.11");
        String job = lab.runJob("alice", "-t", "60");
        try (Session session = open(lab.profile(), gresdeck, -5)) {
            JobActionRequest oneMinute = new JobActionRequest(JobAction.TIME_LIMIT, job, "1");

            lab.await(
                    "half a minute",
                    () -> lab.on("head", "squeue", "-h", "-j", job, "-o", "%M")
                            .strip()
                            .matches("0:(3[2-9]|[45]\\d)|[1-9].*"));

            assertThat(session.changes().review(oneMinute).plan().blockers())
                    .anyMatch(blocker -> blocker.message().contains("Slurm would end it"));
        }
    }
}
