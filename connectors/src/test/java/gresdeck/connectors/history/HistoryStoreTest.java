package gresdeck.connectors.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import gresdeck.connectors.demo.DemoCluster;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.plan.JournalView;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.text.Period;
import gresdeck.model.usage.GpuState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryStoreTest {
    private static final Instant START = Instant.parse("2026-03-02T09:00:00Z");
    private static final Duration MAX_PAUSE = Duration.ofMinutes(3);
    private static final Cluster DEMO =
            new DemoCluster(new JournalView(List.of(), List.of()), Clock.fixed(START, ZoneOffset.UTC)).read();

    @TempDir
    Path folder;

    private static Cluster at(long minute, boolean withJobs) {
        return new Cluster(
                new Cluster.Context(START.plusSeconds(60 * minute), RunningConfig.UNKNOWN, List.of(), List.of(), true),
                withJobs
                        ? DEMO.nodes()
                        : DEMO.nodes().stream()
                                .skip(1)
                                .map(node -> node.withGpus(node.gpus().stream()
                                        .map(gpu -> gpu.withUse(Gpu.Use.FREE, List.of(), 0))
                                        .toList()))
                                .toList(),
                withJobs ? DEMO.jobs() : List.of(),
                List.of());
    }

    private static String map(Cluster cluster) {
        return AllocationExport.csv(cluster.nodes())
                + cluster.nodes().stream()
                        .map(node -> node.state() + " " + node.reason())
                        .toList();
    }

    @Test
    void aRewindGivesWhatWasReadAlsoWithTwoRecorders() {
        HistoryStore store = new HistoryStore(folder);
        StateWriter window = store.newWriter();
        window.add(List.of(at(0, true)), MAX_PAUSE);
        store.newWriter().add(List.of(at(1, false)), MAX_PAUSE);
        window.add(List.of(at(2, true), at(3, true), at(30, true)), MAX_PAUSE);
        assertThat(store.states().at(START.plusSeconds(70)).map(HistoryStoreTest::map))
                .contains(map(at(1, false)));
        assertThat(store.states().at(START.plusSeconds(170)).map(HistoryStoreTest::map))
                .contains(map(DEMO));
        assertThat(store.states().at(START.plusSeconds(600))).as("a gap").isEmpty();
        assertThat(store.states().frames(DEMO.nodes().get(1).name(), new Period(START, START.plusSeconds(3600))))
                .as("only changes")
                .hasSize(3);
        assertThat(store.states().hours(store.states().spans()).get(GpuState.HELD))
                .isCloseTo(GpuState.count(DEMO).get(GpuState.HELD) * 2 / 60.0, within(1e-9));
    }

    @Test
    void theBoundDropsTheOldestAndKeepsTheRestWhole() {
        HistoryStore store = new HistoryStore(folder);
        store.newWriter()
                .add(
                        IntStream.rangeClosed(0, 600)
                                .mapToObj(minute -> at(minute, minute % 2 == 0))
                                .toList(),
                        MAX_PAUSE);
        long bound = store.bytes() / 2;
        store.tidy(START.plusSeconds(36_000), bound);
        assertThat(store.bytes()).isLessThanOrEqualTo(bound);
        assertThat(store.states().at(START.plusSeconds(60))).isEmpty();
        assertThat(store.states().at(START.plusSeconds(598 * 60)).map(HistoryStoreTest::map))
                .contains(map(DEMO));
    }

    @Test
    void olderReadingsAreImportedOnceAndThinnedWhenOld() {
        HistoryStore store = new HistoryStore(folder);
        List<ReadingHistory.Sample> samples = IntStream.range(0, 12)
                .mapToObj(i -> new ReadingHistory.Sample(START.getEpochSecond() + 600L * i, List.of(i, -1, 30, 60)))
                .toList();
        assertThat(store.readings()
                        .recent(() -> Map.of("n/0", samples, "n/1", samples))
                        .of("n", 1))
                .isEqualTo(samples);
        store.tidy(START.plus(Duration.ofDays(3)), Long.MAX_VALUE);
        assertThat(store.readings().recent(() -> Map.of("n/1", samples)).of("n", 1))
                .containsExactly(samples.get(0), samples.get(6));
    }

    @Test
    void aDamagedOrNewerFileIsLeftAsItIs() throws IOException {
        HistoryStore store = new HistoryStore(folder);
        store.newWriter().add(List.of(at(0, true)), MAX_PAUSE);
        byte[] newer = Files.readAllBytes(folder.resolve("history.db"));
        // The format number is at offset 60 of SQLite's header.
        newer[63] = 9;
        for (byte[] content : List.of(newer, "not a database".repeat(99).getBytes(UTF_8))) {
            Files.write(folder.resolve("history.db"), content);
            assertThatThrownBy(() -> store.newWriter().add(List.of(at(1, true)), MAX_PAUSE))
                    .hasMessageContaining("left as it is");
            assertThat(folder.resolve("history.db")).hasBinaryContent(content);
        }
    }
}
