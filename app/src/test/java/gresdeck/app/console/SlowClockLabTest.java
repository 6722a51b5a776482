package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.slurm.LiveCluster;
import gresdeck.connectors.store.Folders;
import gresdeck.connectors.store.Journal;
import gresdeck.model.change.job.JobAction;
import gresdeck.model.change.job.JobActionRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SlowClockLabTest extends WithGresdeck {
    @Test
    void aTimeLimitGoesBySlurmsClock() {
        Lab lab = Lab.shared("24.11");
        String job = lab.runJob("alice", "-t", "60");
        Clock slow = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(-5));
        Folders folders = Folders.of(gresdeck.environment);
        ClusterSource source =
                new LiveCluster(Hosts.overSsh(lab.profile(), null, gresdeck.environment), lab.profile(), slow);
        try (Session session = new Session(
                lab.profile(),
                source,
                new Journal(folders, slow),
                folders,
                new Timing(slow, Threads::pause),
                Map.of())) {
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
