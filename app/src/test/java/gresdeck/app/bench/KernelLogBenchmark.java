package gresdeck.app.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.kernel.KernelLog;
import gresdeck.model.kernel.LogTimes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.stream.IntStream;

/** Reads kernel logs in which every line is an Xid, which is the worst case. */
final class KernelLogBenchmark {
    private static final LogTimes TIMES = new LogTimes(ZoneOffset.UTC, Instant.EPOCH, Instant.EPOCH);

    private KernelLogBenchmark() {}

    public static void main(String[] arguments) {
        read(100_000);
        Figures.ratio(
                "read 1,000,000 Xid lines, beside 100,000",
                Figures.seconds(() -> read(1_000_000)),
                Figures.median(3, () -> Figures.seconds(() -> read(100_000))),
                "s",
                "target 12");
        Figures.ratio("and the memory that they keep", mebibytes(1_000_000), mebibytes(100_000), "MiB", "target 12");
    }

    private static KernelLog read(int lines) {
        return KernelLog.parse(
                IntStream.range(0, lines)
                        .mapToObj(line -> "[" + line + ".5] NVRM: Xid (PCI:0000:1" + line % 8 + ":00): 13, pid=" + line
                                + ", name=python, Graphics SM Warp Exception"),
                TIMES);
    }

    private static double mebibytes(int lines) {
        long before = used();
        KernelLog log = read(lines);
        long after = used();
        assertThat(log.events()).hasSize(lines);
        return (after - before) / 1048576.0;
    }

    private static long used() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
