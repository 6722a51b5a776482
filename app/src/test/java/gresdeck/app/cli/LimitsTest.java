package gresdeck.app.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Programs;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Input past the stated limits is refused with its cause, in a heap of 64 MiB. */
class LimitsTest extends WithGresdeck {
    static final class WithHome {
        private WithHome() {}

        public static void main(String[] arguments) {
            System.exit(Cli.run(
                    new Terminal(System.in, System.out, System.err, Map.of("HOME", arguments[0])),
                    profile -> {},
                    Arrays.copyOfRange(arguments, 1, arguments.length)));
        }
    }

    private String refused(int status, Object... arguments) {
        return Programs.java(
                        WithHome.class,
                        List.of("-Xmx64m"),
                        Stream.concat(Stream.of(home), Stream.of(arguments)).toArray())
                .failedWith(status);
    }

    @Test
    void hostlists() throws IOException {
        assertThat(refused(2, "drain", "n[1-999999999]", "--reason", "x", "--demo"))
                .contains("more than 262144 hosts");
        assertThat(refused(2, "drain", "n".repeat(900) + "[1-200000]", "--reason", "x", "--demo"))
                .contains("too many long names");
        Files.writeString(
                home.resolve("slurm.conf"),
                IntStream.range(0, 5000)
                        .mapToObj(rack -> "NodeName=r" + rack + "n[1-60000]\n")
                        .collect(joining()));
        assertThat(refused(2, "check", "--from", home)).contains("more than 262144 nodes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ">&2"})
    void anEndlessReply(String stream) throws IOException {
        Files.writeString(home.resolve("scontrol"), "#!/bin/sh\nexec yes " + stream + "\n")
                .toFile()
                .setExecutable(true);
        assertThat(refused(1, "map", "--local", "--slurm-bin", home)).contains("the reply is longer than");
    }

    @Test
    void anEndlessFileDeepIncludesAndDeepJson() throws IOException {
        assertThat(refused(2, "map", "--from", "/dev/zero")).contains("the most that Gresdeck reads");
        assertThat(refused(
                        2,
                        "map",
                        "--from",
                        Files.writeString(home.resolve("jobs.json"), "{\"jobs\":" + "[".repeat(100_000))))
                .contains("nesting depth");
        Path folder = Files.createDirectory(home.resolve("deep"));
        for (int depth = 0; depth < 200; depth++) {
            Files.writeString(
                    folder.resolve(depth == 0 ? "slurm.conf" : depth + ".conf"), "Include " + (depth + 1) + ".conf\n");
        }
        assertThat(refused(1, "check", "--from", folder)).contains("nested more than 32 deep");
    }

    @Test
    void inputThatOnlyTheHeapBounds() throws IOException {
        Path jobs = Files.writeString(
                home.resolve("jobs.txt"),
                IntStream.rangeClosed(1, 200)
                        .mapToObj(id -> "JobId=" + id
                                + " UserId=a(1) JobState=RUNNING Nodes=n[1-200000] GRES=gpu:1(IDX:0) WorkDir=/\n\n")
                        .collect(joining()));
        assertThat(refused(2, "map", "--from", jobs)).contains("of memory that Gresdeck may use");
    }
}
