package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Arrays, licences, segments and odd time limits, on snapshots of Slurm 24.11. */
class WaitingJobOptionsTest extends WithGresdeck {
    private Path snapshot(String name) throws IOException {
        return Checkout.unpacked("waiting-jobs.tar.xz", home).resolve(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
unlimited        | schedule                                       | \\n126 +alice +never .*above the partition's
unlimited        | why 127                                        | The job has no time limit
time-min         | job set 138 Partition=debug --dry-run          | job 138 .* could not start at all
time-min         | schedule                                       | \\n143 +dave +now
time-min         | schedule                                       | \\n144 +alice +now
time-min         | why 140                                        | never starts.*MaxWall
reserved-licence | why 53                                         | (?s)2 of 2 are reserved.* starts at 05:39
unlimited        | why 129                                        | (?s)licsoon starts in 29 min.* starts at 06:16
segments         | schedule                                       | \\n16 +bob +unknown .*--segment
arrays           | why 3_3                                        | starts at 03:04
arrays           | why 3_5                                        | starts at 03:34
arrays           | job set 3_5 QOS=high --dry-run                 | job 3_5 .* 30 min earlier
arrays           | schedule --ended 3_[1,2]                       | \\n3_.3-6%2. +bob +now
arrays           | schedule --limit account/root:GrpTRES=gres/gpu=0 | \\n4_1 +bob +unknown
""")
    void aWaitingJobIsAnsweredByItsOwnOptions(String name, String command, String answer) throws IOException {
        assertThat(gresdeck.run(List.of(command.split(" ")), "--from", snapshot(name))
                        .out())
                .containsPattern(answer);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        unlimited        | --uid=alice -L solver:1 -t 20                           | Starts
        unlimited        | --uid=alice -L solver:1 -t 40                           | Waits
        time-min         | --uid=alice -q mins --gres=gpu:1 -t 5-0 --time-min=60   | Starts
        time-min         | --uid=alice -q mins --gres=gpu:1 -t 5-0 --time-min=101  | Waits
        segments         | -N8 --segment=8                                         | Refused
        segments         | -N2 --segment=5                                         | Refused
        """)
    void aRequestGetsSlurmsOutcome(String name, String options, String outcome) throws IOException {
        assertThat(gresdeck.run("place", "--from", snapshot(name), "--", options)
                        .out())
                .startsWith(outcome);
    }

    @Test
    void denyOnLimitCountsTheWholeTimeLimitInSpiteOfTimeMin() throws IOException {
        Path snapshot = snapshot("time-min");
        Path qos = snapshot.resolve("sacctmgr-show-qos.txt");
        Files.writeString(qos, Files.readString(qos).replace("mins|0||cluster||", "mins|0||cluster|DenyOnLimit|"));
        assertThat(gresdeck.run(
                                "place",
                                "--from",
                                snapshot,
                                "--",
                                "--uid=alice -q mins --gres=gpu:1 -t 5-0 --time-min=60")
                        .out())
                .startsWith("Refused");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        Features=(null)    ; Features=gone|hopper ; now
        Features=(null)    ; Features=gone&hopper ; never
        ExcNodeList=(null) ; ExcNodeList=retired1 ; now
        """)
    void aJobInTheQueueNeedsOnlyWhatItCannotDoWithout(String unset, String field, String start) throws IOException {
        Path snapshot = snapshot("time-min");
        Files.delete(snapshot.resolve("jobs.json"));
        Path jobs = snapshot.resolve("jobs.txt");
        Files.writeString(jobs, Files.readString(jobs).replace(unset, field));
        assertThat(gresdeck.run("schedule", "--from", snapshot).out()).containsPattern("\n143 +dave +" + start);
    }

    @Test
    void aTaskThatDoesNotExistOrSharesItsRecordIsRefused() throws IOException {
        Path arrays = snapshot("arrays");
        assertThat(gresdeck.run("why", "3_99", "--from", arrays).failedWith(2)).contains("no job 3_99");
        assertThat(gresdeck.run("schedule", "--ended", "3_5", "--from", arrays).failedWith(2))
                .contains("3_[3-6%2]", "together");
    }
}
