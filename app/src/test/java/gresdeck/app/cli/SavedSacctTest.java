package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Shapes of saved sacct output in which jobs can be lost or counted twice. */
class SavedSacctTest extends WithGresdeck {
    private static final String TWO_HOURS = "2026-12-01T01:00:00|2026-12-01T03:00:00|gres/gpu=2";

    private Path save(String text) throws IOException {
        return Files.writeString(Files.createTempFile(home, "sacct", ".txt"), text);
    }

    private String usage(String text) throws IOException {
        return gresdeck.run("usage", "--from", save(text)).succeeded().out();
    }

    @Test
    void aBeginTimeInTheFutureDoesNotLengthenThePeriod() throws IOException {
        Path saved = save("""
JobID|User|Submit|Eligible|Start|End|AllocTRES
1|alice|2026-12-01T00:00:00|2026-12-01T00:00:00|2026-12-01T01:00:00|Unknown|gres/gpu=2
2|bob|2026-12-01T00:00:00|2026-12-30T00:00:00|Unknown|Unknown|
3|carol|2026-12-01T08:00:00|2026-12-01T08:00:00|Unknown|Unknown|
""");
        assertThat(gresdeck.run("usage", "--from", saved).out()).startsWith("14.0 GPU-hours");
        assertThat(gresdeck.run("waits", "--from", saved).out())
                .contains("to 2026-12-01T08:00")
                .doesNotContain("bob");
    }

    @Test
    void periodsThatSacctHasTruncatedGiveTheFirstStart() throws IOException {
        String head = "JobID|User|Eligible|Start|End|AllocTRES\n";
        Path first = save(head + "1|alice|2026-12-01T00:00:00|2026-12-01T00:10:00|2026-12-02T00:00:00|gres/gpu=2\n");
        Path second = save(head + "1|alice|2026-12-01T00:00:00|2026-12-02T00:00:00|2026-12-02T05:00:00|gres/gpu=2\n");
        assertThat(gresdeck.run("waits", "--from", first, "--from", second).out())
                .containsPattern("alice +1 +10 min");
    }

    @Test
    void aJobThatWasCancelledBeforeItsBeginTimeDidNotWait() throws IOException {
        assertThat(gresdeck.run("waits", "--from", save("""
JobID|User|Eligible|Start|End|AllocTRES
1|alice|2026-12-01T00:00:00|None|2026-12-01T05:00:00|
2|bob|2026-12-01T03:00:00|None|2026-12-01T01:00:00|
""")).out())
                .contains("alice")
                .doesNotContain("bob");
    }

    @Test
    void aTimeMayNameItsZoneAndAPeriodThatMissesTheJobsSaysSo() throws IOException {
        Path saved = save("JobID|Start|End|AllocTRES\n1|2026-12-01T06:30:00+0530|2026-12-01T03:00:00Z|gres/gpu=2");
        assertThat(gresdeck.run("usage", "--from", saved).out()).startsWith("4.0 GPU-hours");
        assertThat(gresdeck.run("usage", "--from", saved, "--since", "2026-11-01", "--until", "2026-11-02")
                        .err())
                .contains("lie outside the period");
    }

    @Test
    void cutIdsKeepTasksApartAndStepsOut() throws IOException {
        String row = "%-12s %6s %19s %19s %10s%n";
        String head = row.formatted("JobID", "User", "Start", "End", "AllocTRES")
                + row.formatted("-".repeat(12), "-".repeat(6), "-".repeat(19), "-".repeat(19), "-".repeat(10));
        String task = row.formatted((Object[]) ("12345678_10+|alice|" + TWO_HOURS).split("\\|", -1));
        String step = task.replace("alice", "     ");
        assertThat(usage(head + task + step + task + step))
                .startsWith("8.0 GPU-hours")
                .doesNotContain("unknown");
        assertThat(gresdeck.run("usage", "--from", save(head.replace("User", " QOS") + task + step))
                        .failedWith(2))
                .contains("JobID%30");
    }

    @Test
    void jobsOfTwoClustersMayShareAnId() throws IOException {
        assertThat(usage("Cluster|JobID|Start|End|AllocTRES\neast|1|" + TWO_HOURS + "\nwest|1|" + TWO_HOURS))
                .startsWith("8.0 GPU-hours");
        String head = "JobID|User|Start|End|AllocTRES\n";
        Path east = save(head + "1|alice|" + TWO_HOURS);
        assertThat(gresdeck.run("usage", "--from", east, "--from", east, "--from", save(head + "1|bob|" + TWO_HOURS))
                        .out())
                .startsWith("8.0 GPU-hours");
    }

    @Test
    void elapsedStandsForAMissingEndExceptWhileSuspended() throws IOException {
        assertThat(usage("""
JobID|User|State|Start|Elapsed|AllocTRES
1|alice|SUSPENDED|2026-12-01T01:00:00|01:00:00|gres/gpu=2
2|bob|COMPLETED|2026-12-01T01:00:00|10:00:00|gres/gpu=1
""")).containsPattern("alice +20.0").containsPattern("bob +10.0");
    }

    @Test
    void eachLineMayEndInATab() throws IOException {
        assertThat(usage(("JobID|Start|End|AllocTRES|\n1|" + TWO_HOURS + "|\n").replace('|', '\t')))
                .startsWith("4.0 GPU-hours");
    }

    @Test
    void aFilterThatTheOutputCannotAnswerIsRefused() throws IOException {
        assertThat(gresdeck.run(
                                "usage",
                                "--filter",
                                "feature:hopper",
                                "--from",
                                save("JobID|Start|End|AllocTRES\n1|" + TWO_HOURS))
                        .failedWith(2))
                .contains("cannot be filtered by 'feature:hopper'");
    }
}
