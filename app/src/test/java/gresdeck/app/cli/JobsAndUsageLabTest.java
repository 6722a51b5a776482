package gresdeck.app.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The production layout with real slurmdbd and real Prometheus, which scrapes a stand-in exporter. */
class JobsAndUsageLabTest extends WithGresdeck {
    private static final int PROMETHEUS_PORT = Lab.freePort();
    private static Lab lab;

    @BeforeAll
    static void startLab() {
        lab = Lab.start(
                "24.11",
                Checkout.ROOT.resolve("dev/lab/layouts/production"),
                Map.of(
                        "LAB_ACCOUNTING",
                        "1",
                        "LAB_WAIT",
                        "240",
                        "LAB_PROMETHEUS_PORT",
                        Integer.toString(PROMETHEUS_PORT)));
    }

    @AfterAll
    static void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    @AfterEach
    void emptyTheQueue() {
        lab.resetGpus();
        lab.sh("head", "squeue -h -o %A | xargs -r scancel");
        lab.await("an empty queue", () -> lab.on("head", "squeue", "-h").isBlank());
    }

    private Gresdeck.Result run(String line) {
        return gresdeck.run(List.of(line.split(" ")), lab.admin());
    }

    private static String squeue(String jobs, String format) {
        return lab.on("head", "squeue", "-hr", "-j", jobs, "-o", format)
                .lines()
                .sorted()
                .collect(joining(" "));
    }

    private static String now() {
        return Clock.systemUTC().instant().toString();
    }

    @Test
    void eachActionIsReadBackAndHitsOnlyWhatWasNamed() {
        String array = lab.submit("alice", "sleep 600", "--array=1-4", "--begin=now+1hour", "-t", "10");
        run("job hold " + array + "_[2-3] --yes").succeeded();
        // The others have no reason until the scheduler has looked at them.
        assertThat(squeue(array, "%K:%r").replace("None", "BeginTime"))
                .isEqualTo("1:BeginTime 2:JobHeldAdmin 3:JobHeldAdmin 4:BeginTime");
        run("undo --yes").succeeded();
        assertThat(squeue(array, "%r")).doesNotContain("Held");
        run("job cancel " + array + "_4 --yes").succeeded();
        run("job time-limit " + array + " +5m --yes").succeeded();
        assertThat(squeue(array, "%K:%l")).isEqualTo("1:15:00 2:15:00 3:15:00");

        String held = lab.submit("bob", "sleep 600", "--hold", "--begin=now+1hour", "-t", "10");
        run("job release " + held + " --yes").succeeded();
        run("undo --yes").succeeded();
        assertThat(squeue(held, "%r")).isEqualTo("JobHeldUser");

        String job = lab.runJob("alice", "--gres=gpu:2", "-t", "30");
        assertThat(run("job hold " + job + " --yes").failedWith(1)).contains("has started");
        run("job time-limit " + job + " 1:00:00 --yes").succeeded();
        String change = run("journal --json").json().at("/entries/0/id").asString();
        assertThat(run("job requeue " + job + " --yes").succeeded().out())
                .contains("alice loses 1 running job", "GPU-hours", "Cannot be undone");
        assertThat(run("undo " + change + " --yes").failedWith(1)).contains("has been requeued since");
        lab.await("the requeue", () -> lab.jobState(job).equals("PENDING"));
        run("job cancel " + job + " --yes").succeeded();
        assertThat(lab.jobState(job)).isEqualTo("CANCELLED");
        String failing = lab.submit("bob", "false", "-t", "1", "-J", "a|b");
        lab.await(
                "its record", () -> lab.on("head", "sacct", "-X", "-j", failing).contains("FAILED"));
        assertThat(run("finished a|b").succeeded().out()).containsPattern(failing + " +a\\|b +bob +FAILED");
        assertThat(gresdeck.run("finished", "", lab.admin()).succeeded().out())
                .contains("a|b")
                .doesNotContain("CANCELLED");
        assertThat(run("undo --yes").failedWith(1)).contains("cannot be undone");
        assertThat(run("job cancel 999999 --yes").failedWith(2)).contains("no job 999999");
    }

    @Test
    void aWholeArrayIsCancelledWithItsSplitAndItsRunningTasks() {
        String array = lab.submit("alice", "sleep 2", "--array=1-200%2", "-t", "5", "--hold");
        lab.submit("bob", "true", "--hold", "-t", "5");
        lab.on("head", "scontrol", "update", "JobId=" + array + "_150", "TimeLimit=6");
        run("job cancel " + array + "_150 --dry-run").succeeded();
        run("job release " + array + " --yes").succeeded();
        lab.await("a task", () -> squeue(array, "%T").contains("RUNNING"));
        run("job cancel " + array + " --yes").succeeded();
        assertThat(squeue(array, "%T")).doesNotContain("PENDING", "RUNNING");
    }

    @Test
    void componentsAreChangedOneByOneAndCancelledTogether() {
        String job = lab.submit("alice", "true", "--begin=now+1hour", "-t", "5", ":", "-t", "7");
        run("job time-limit " + job + " +10m --yes").succeeded();
        assertThat(squeue(job, "%l").split(" ")).containsExactlyInAnyOrder("15:00", "17:00");
        lab.on("head", "scontrol", "uhold", job + "+1");
        run("job hold " + job + " --yes").succeeded();
        assertThat(squeue(job, "%r")).isEqualTo("JobHeldAdmin JobHeldAdmin");
        run("undo --yes").succeeded();
        assertThat(squeue(job, "%i:%r")).contains("+1:JobHeldUser").doesNotContain("+0:JobHeld");
        assertThat(run("job cancel " + job + "+1 --yes").succeeded().out()).contains("all of its components");
    }

    @Test
    void theMapShowsAJobThatHasEndedAndAGapIsFilledFromSacct() {
        String job = lab.runJob("alice", "-w", "a01", "--gres=gpu:2", "-t", "10");
        lab.on("head", "sleep", "1");
        String unrecorded = now();
        lab.on("head", "sleep", "1");
        run("watch --for 6s").succeeded();
        String recorded = Clock.systemUTC().instant().minusSeconds(5).toString();
        lab.cancel(job);
        assertThat(Gresdeck.held(run("map --json --at " + recorded).json()))
                .isEqualTo(Map.of("a01", Map.of("0", List.of(job), "1", List.of(job))));
        Gresdeck.Result gap =
                run("map --at " + Instant.parse(unrecorded).minusMillis(1)).succeeded();
        assertThat(gap.out() + gap.err()).contains("On a01: job " + job + " (alice)");
        assertThat(run("map --json --at 1h").json().toString())
                .contains("\"unknown\"")
                .doesNotContain("\"use\":\"free\"");
    }

    @Test
    void theLedgerAgreesWithSacctAndTakesItsLoadFromPrometheus() {
        lab.await(
                "a scrape",
                () -> lab.sh("head", "curl -s 127.0.0.1:9090/api/v1/query?query=DCGM_FI_DEV_GPU_UTIL || :")
                        .contains("a03"));
        lab.sh("a03", "cd /run/lab-gpus; echo 50 >load.0; echo 50 >load.1");
        String since = Clock.systemUTC().instant().minusSeconds(1).toString();
        String single = lab.submit("alice", "sleep 20", "-w", "a03", "--gres=gpu:2", "-t", "5");
        String array = lab.submit("bob", "sleep 4", "--array=1-2", "-x", "a03", "--gres=gpu:1", "-t", "5");
        String parts = lab.submit(
                "bob", "sleep 4", "-x", "a03", "--gres=gpu:1", "-t", "5", ":", "-x", "a03", "--gres=gpu:2", "-t", "5");
        String again = lab.runJob("bob", "-x", "a03", "--gres=gpu:1", "-t", "5");
        lab.sh(
                "head",
                "sleep 2; scontrol requeue " + again + "; until squeue -hj " + again
                        + " -t PD | grep -q .; do sleep 1; done; scontrol update JobId=" + again + " StartTime=now");
        lab.await("the second run", () -> lab.jobState(again).equals("RUNNING"));
        lab.sh("head", "sleep 2; scancel " + again);
        String sacct =
                "sacct -XDnP -j " + String.join(",", single, array, parts, again) + " -o User,ElapsedRaw,AllocTRES,End";
        lab.await("every end in sacct", () -> !lab.sh("head", sacct).contains("Unknown"));
        Map<String, Double> seconds = lab.sh("head", sacct)
                .lines()
                .map(line -> line.split("\\|"))
                .collect(groupingBy(
                        cells -> cells[0],
                        Collectors.summingDouble(cells -> Double.parseDouble(cells[1])
                                * Double.parseDouble(cells[2].replaceFirst(".*gres/gpu=(\\d+).*", "$1")))));
        for (String url : List.of("http://127.0.0.1:" + PROMETHEUS_PORT, "ssh+http://127.0.0.1:9090")) {
            JsonNode rows = run("usage --json --since " + Instant.parse(since).plusSeconds(1) + " --prometheus " + url)
                    .json()
                    .get("rows");
            rows.forEach(row -> assertThat(row.get("gpuHours").asDouble() * 3600)
                    .isCloseTo(seconds.get(row.get("key").asString()), within(0.01)));
            assertThat(rows)
                    .hasSize(2)
                    .filteredOn(row -> row.get("key").asString().equals("alice"))
                    .singleElement()
                    .satisfies(alice -> assertThat(alice.get("usedGpuHours").asDouble()
                                    / alice.get("gpuHours").asDouble())
                            .isBetween(0.4, 0.501));
        }
        Gresdeck.Result without = run("usage --json --since " + since + " --prometheus ssh+http://127.0.0.1:9091");
        assertThat(without.json().at("/rows/0/usedGpuHours").isNull()).isTrue();
        assertThat(without.err()).contains("cannot be reached from the head node");
    }

    /** Stretches the lab's short past over two hours that are long over, and has slurmdbd add them up anew. Returns their start. */
    private static Instant moveThePastBack() {
        Instant base = Clock.systemUTC().instant().minusSeconds(6 * 3600).truncatedTo(ChronoUnit.HOURS);
        String stretch = Stream.of(
                        "job time_submit",
                        "job time_eligible",
                        "job time_start",
                        "job time_end",
                        "event time_start",
                        "event time_end")
                .map(column ->
                        "update lab_%1$s_table set %2$s = %3$d + (cast(%2$s as signed) - @first) * @scale where %2$s between @first and @now;"
                                .formatted(column.split(" ")[0], column.split(" ")[1], base.getEpochSecond()))
                .collect(joining());
        lab.on(
                "head",
                "mariadb",
                "slurm_acct_db",
                "-e",
                "select min(time_start), unix_timestamp() into @first, @now from lab_event_table; set @scale = 7200 div (@now - @first);"
                        + stretch);
        return base;
    }

    private static double sreport(String report, String row, int column, Instant from) {
        return lab.sh(
                        "head",
                        "TZ=UTC sreport -nP -t seconds -T gres/gpu cluster %s start=%s end=%s"
                                .formatted(report, inUtc(from), inUtc(from.plusSeconds(7200))))
                .lines()
                .filter(line -> line.startsWith(row))
                .mapToDouble(line -> Double.parseDouble(line.split("\\|")[column]) / 3600)
                .findFirst()
                .orElseThrow();
    }

    private static String inUtc(Instant time) {
        return time.toString().replace("Z", "");
    }

    @Test
    void hoursAndDowntimeEqualSreportsOrTheDifferenceIsStated() {
        String resized = lab.runJob("alice", "-N2", "-w", "a0[1-2]", "--gres=gpu:2", "-t", "5");
        String requeued = lab.runJob("bob", "-w", "h01", "--gres=gpu:3", "-t", "5");
        String runaway = lab.runJob("carol", "-w", "h02", "--gres=gpu:1", "-t", "5");
        lab.sh("head", """
scontrol update NodeName=h05 State=DOWN Reason='psu | left'; scontrol update NodeName=a06 State=DRAIN Reason=fan; sleep 2
scontrol update JobId=%1$s NodeList=a01; scontrol requeue %2$s; sleep 2
until squeue -hj %2$s -t PD | grep -q .; do sleep 1; done; scontrol update JobId=%2$s StartTime=now
scontrol update NodeName=h05,a06 State=RESUME
""".formatted(resized, requeued));
        lab.await("the second run", () -> lab.jobState(requeued).equals("RUNNING"));
        lab.sh("head", "sleep 2; scancel " + String.join(" ", resized, requeued, runaway));
        lab.await(
                "every end in slurmdbd",
                () -> !lab.sh("head", "sacct -aXDn -o End; sacctmgr -n show event nodes=h05,a06 format=End")
                        .contains("Unknown"));
        Instant from = moveThePastBack();
        lab.on(
                "head",
                "mariadb",
                "slurm_acct_db",
                "-e",
                "update lab_job_table set id_job = 999999, time_end = 0, state = 1 where id_job = " + runaway);
        lab.sh(
                "head",
                "TZ=UTC sacctmgr -i rollup %s %s; echo PrivateData=jobs,usage,users >>/etc/slurm/slurmdbd.conf; systemctl restart slurmdbd"
                        .formatted(inUtc(from), inUtc(from.plusSeconds(7200))));
        try {
            lab.await(
                    "slurmdbd",
                    () -> lab.sh("head", "sacctmgr show config || :").contains("jobs,usage,users"));
            List<String> usage = List.of(
                    "usage",
                    "--json",
                    "--since",
                    from.toString(),
                    "--until",
                    from.plusSeconds(7200).toString());

            JsonNode ours = gresdeck.run(usage, lab.admin()).json();

            double[] stated = Pattern.compile("sreport counts? ([\\d.]+) GPU-hours more")
                    .matcher(ours.get("notes").toString())
                    .results()
                    .mapToDouble(match -> Double.parseDouble(match.group(1)))
                    .toArray();
            assertThat(stated).hasSize(2);
            assertThat(ours.get("rows")
                                    .valueStream()
                                    .mapToDouble(row -> row.get("gpuHours").asDouble())
                                    .sum()
                            + DoubleStream.of(stated).sum())
                    .isCloseTo(sreport("AccountUtilizationByUser", "lab|root||", 5, from), within(0.06));
            assertThat(ours.get("lostGpuHours").asDouble())
                    .isPositive()
                    .isCloseTo(sreport("utilization", "lab|", 3, from), within(0.001));
            assertThat(ours.get("capacityGpuHours").asDouble())
                    .isCloseTo(sreport("utilization", "lab|", 7, from), within(0.001));
            assertThat(ours.get("outages").toString()).contains("psu | left");
            lab.on("head", "mariadb", "slurm_acct_db", "-e", "delete from lab_job_table where id_job = 999999");
            JsonNode kept = gresdeck.run(usage, lab.admin()).json().get("rows");
            lab.on("head", "mariadb", "slurm_acct_db", "-e", "delete from lab_job_table where id_job = " + requeued);
            assertThat(gresdeck.run(usage, lab.admin()).json().get("rows"))
                    .as("a period is not asked for twice")
                    .isEqualTo(kept);
            assertThat(gresdeck.run(usage, "--fresh", lab.admin()).json().get("rows"))
                    .isNotEqualTo(kept);
            assertThat(gresdeck.run(usage, "--fresh", lab.as("alice")).failedWith(1))
                    .contains("PrivateData");
        } finally {
            lab.sh(
                    "head",
                    "sed -i /^PrivateData/d /etc/slurm/slurmdbd.conf; systemctl restart slurmdbd; mariadb slurm_acct_db -e 'delete from lab_job_table where id_job = 999999'");
            lab.await(
                    "slurmdbd",
                    () -> lab.sh("head", "sacctmgr -n show cluster || :").contains("lab"));
        }
    }

    @Test
    void aNoticeIsSentOnceAndAgainWhenItClears() throws IOException {
        Path told = home.resolve("told");
        Supplier<String> watch = () -> gresdeck.run("watch", "--for", "8s", "--command", "cat >>" + told, lab.admin())
                .succeeded()
                .out();
        lab.sh("a01", "echo lost 1 >/run/lab-gpus/fault");
        lab.on("head", "scontrol", "update", "NodeName=a02", "State=DOWN", "Reason=$(id)");
        assertThat(watch.get()).contains("a01 IDX 1 needs a repair", "a02 is down: $(id)");
        assertThat(watch.get()).isEmpty();
        lab.resetGpus();
        lab.on("head", "scontrol", "update", "NodeName=a02", "State=RESUME");
        assertThat(watch.get()).isNotEmpty();
        assertThat(Files.readAllLines(told))
                .filteredOn(line -> line.matches(".* a0[12] .*"))
                .hasSize(4)
                .filteredOn(line -> line.contains("Cleared"))
                .hasSize(2);
    }

    @Test
    void adminsSeeEachOthersChangesAndCannotUndoThem(@TempDir Path otherHome) {
        List<String> shared = List.of("--shared-journal", "/home/labadmin/journal");
        gresdeck.run("note", "a04", "fan replaced", "--yes", shared, lab.admin())
                .succeeded();
        Gresdeck colleague = new Gresdeck(otherHome);
        JsonNode entry =
                colleague.run("journal", "--json", shared, lab.admin()).json().at("/entries/0");
        assertThat(entry.toString()).contains("Note on a04: fan replaced", "\"admin\":\"labadmin\"");
        assertThat(lab.sh("head", "find /home/labadmin/journal -perm /o+rwx")).isEmpty();
        assertThat(colleague
                        .run("undo", entry.get("id").asString(), "--yes", shared, lab.admin())
                        .failedWith(1))
                .contains("in the journal of labadmin");
        assertThat(colleague
                        .run("journal", "--shared-journal", "/root/closed", lab.admin())
                        .succeeded()
                        .err())
                .contains("not up to date");
    }
}
