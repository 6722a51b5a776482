import gresdeck.connectors.history.HistoryStore;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.LedgerBuilder;
import gresdeck.model.usage.Run;
import gresdeck.model.usage.Sacct;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;

/** Prints the seconds of CPU time that the ledger of bb70fdf takes for the days that HistoryBenchmark has saved. It runs on that release's classes. */
final class ReleasedLedger {
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        Instant start = Instant.parse(arguments[1]);
        int days = Integer.parseInt(arguments[2]);
        HistoryStore store = new HistoryStore(folder.resolve("history"));
        LedgerBuilder ledger = new LedgerBuilder(Cluster.unknown(), Ledger.By.USER, start, start.plus(Duration.ofDays(days)));
        long nanos = 0;
        for (int day = 0; day < days; day++) {
            // That release asked sacct for fewer columns.
            String text = Files.readString(folder.resolve("day" + day))
                    .lines()
                    .map(line -> line.split("\\|"))
                    .map(cells -> String.join("|", cells[0], cells[1], cells[2], cells[3], cells[7], cells[8], cells[10], cells[12]))
                    .collect(Collectors.joining("\n"));
            Instant from = start.plus(Duration.ofDays(day));
            Instant until = from.plus(Duration.ofDays(1));
            long began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            List<Run> runs = Sacct.parse(text, ZoneOffset.UTC);
            ledger.add(runs, from, until, store.readings().of(runs, from, until));
            nanos += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - began;
        }
        System.out.println(nanos / 1e9);
    }
}
