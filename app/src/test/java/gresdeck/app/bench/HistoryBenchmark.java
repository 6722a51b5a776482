package gresdeck.app.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.connectors.history.HistoryStore;
import gresdeck.connectors.history.StateWriter;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.LedgerBuilder;
import gresdeck.model.usage.Run;
import gresdeck.model.usage.Sacct;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/** Thirty days of 1,000 nodes with a million jobs: the size of the record, a rewind, and the ledger. Takes a scratch folder. */
final class HistoryBenchmark {
    private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");
    private static final int DAYS = 30;

    /** Each node has three jobs, and one of them is replaced at every reading: 1,080,000 jobs and as many changes of a node. */
    private static final Duration BETWEEN_READINGS = Duration.ofMinutes(40);

    private HistoryBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        try (Session session = new AppServices(Map.of("HOME", scratch.toString()), null)
                .open(SavedScontrol.multiplied(scratch.resolve("live"), 1000))) {
            Cluster live = session.reader().read();
            HistoryStore store = new HistoryStore(scratch.resolve("history"));
            record(store, live);
            System.out.printf(Locale.ROOT, "30 days of 1,000 nodes take %d MiB (target 1,024)%n", store.bytes() >> 20);
            Random random = new Random(1);
            Figures.ratio(
                    "a rewind beside a refresh",
                    Figures.median(
                            21,
                            () -> Figures.seconds(() -> assertThat(store.states()
                                            .at(START.plusSeconds(random.nextInt(29 * 86_400)))
                                            .orElseThrow()
                                            .jobs())
                                    .hasSize(3000))),
                    Figures.median(21, () -> Figures.seconds(session.reader()::read)),
                    "s",
                    "target 1");
            ledger(live, store, 10);
            Figures.ratio(
                    "the ledger of 1,080,000 jobs beside a tenth, in a heap of "
                            + (Runtime.getRuntime().maxMemory() >> 20) + " MiB",
                    ledger(live, store, DAYS),
                    ledger(live, store, DAYS / 10),
                    "s",
                    "target 12");
        }
    }

    private static Job job(int reading, int node, int resolved, String name) {
        int started = reading - Math.floorMod(reading - resolved, 3);
        long id = (started + 3) * 1000L + node;
        Instant start = START.plus(BETWEEN_READINGS.multipliedBy(started));
        return new Job(
                id,
                Long.toString(id),
                "train-model-" + id,
                new Job.Owner("user" + id % 300, "account" + id % 40),
                "gpu",
                "RUNNING",
                "",
                new Job.Timing(start, start, start.plus(BETWEEN_READINGS.multipliedBy(3)), Duration.ofHours(2)),
                name,
                List.of(),
                Map.of(),
                Job.Evidence.EXACT);
    }

    /** The cards of every node are read every ten minutes in the last two days, and half as often before that, which leaves as many rows after thinning. */
    private static void record(HistoryStore store, Cluster live) {
        StateWriter writer = store.newWriter();
        for (int reading = 0; reading < DAYS * 36; reading++) {
            Instant at = START.plus(BETWEEN_READINGS.multipliedBy(reading));
            List<Job> jobs = new ArrayList<>();
            List<Node> nodes = new ArrayList<>();
            for (Node node : live.nodes()) {
                for (int resolved = 0; resolved < 3; resolved++) {
                    jobs.add(job(reading, nodes.size(), resolved, node.name()));
                }
                nodes.add(node.withGpus(node.gpus().stream()
                        .map(gpu -> gpu.index() >= 6
                                ? gpu
                                : gpu.withUse(
                                        Gpu.Use.WHOLE,
                                        List.of(new Gpu.Holder(jobs.get(jobs.size() - 1 - gpu.index() / 2), 0)),
                                        0))
                        .toList()));
            }
            Cluster cluster = new Cluster(
                    new Cluster.Context(at, RunningConfig.UNKNOWN, List.of(), List.of(), true), nodes, jobs, List.of());
            writer.add(List.of(cluster), BETWEEN_READINGS);
            for (int scan = 0; scan < (reading < (DAYS - 2) * 36 ? 2 : 4); scan++) {
                Instant scanned = at.plusSeconds(600L * scan);
                store.readings()
                        .add(
                                cluster,
                                nodes.stream().map(node -> scan(node, scanned)).toList());
            }
            if (reading % 36 == 35) {
                store.tidy(at, 1L << 40);
            }
        }
    }

    private static NodeScan scan(Node node, Instant at) {
        Card card = new Card(
                Card.Vendor.NVIDIA,
                0,
                "",
                "",
                "",
                "",
                Map.of(),
                Map.of(
                        Metric.LOAD,
                        (double) Math.floorMod(node.name().hashCode(), 100),
                        Metric.MEMORY_USED,
                        61_000.0,
                        Metric.TEMPERATURE,
                        70.0,
                        Metric.POWER,
                        310.0),
                List.of(),
                false,
                List.of(),
                false,
                Vitals.UNKNOWN);
        return new NodeScan(
                node.name(),
                at,
                node.gpus().stream()
                        .map(gpu -> new ResolvedGpu(gpu.index(), List.of(), card, null, Optional.empty()))
                        .toList(),
                List.of(),
                List.of(),
                Map.of(),
                Optional.empty());
    }

    /** Times the parsing of sacct's text, the loads and the sums, but not the making of that text. */
    private static double ledger(Cluster live, HistoryStore store, int days) {
        LedgerBuilder ledger = new LedgerBuilder(live, Ledger.By.USER, START, START.plus(Duration.ofDays(days)));
        double seconds = 0;
        for (int day = 0; day < days; day++) {
            Instant from = START.plus(Duration.ofDays(day));
            Instant until = from.plus(Duration.ofDays(1));
            String text = Sacct.FIELDS.replace(',', '|') + "\n"
                    + IntStream.range(day * 36 - 2, day * 36 + 36)
                            .boxed()
                            .flatMap(reading -> IntStream.range(0, 1000)
                                    .mapToObj(node -> job(
                                            reading,
                                            node,
                                            Math.floorMod(reading, 3),
                                            live.nodes().get(node).name())))
                            .map(job -> String.join(
                                    "|",
                                    job.label(),
                                    job.label(),
                                    job.user(),
                                    job.owner().account(),
                                    job.timing().start().toString().replace("Z", ""),
                                    job.timing().end().toString().replace("Z", ""),
                                    job.nodeList(),
                                    "billing=8,cpu=8,gres/gpu=2,mem=64G,node=1\n"))
                            .collect(joining());
            seconds += Figures.seconds(() -> {
                List<Run> runs = Sacct.parse(text, ZoneOffset.UTC);
                ledger.add(runs, from, until, store.readings().of(runs, from, until));
            });
        }
        assertThat(ledger.build(Map.of(), Duration.ZERO).gpuHours()).isCloseTo(6000.0 * 24 * days, within(1.0));
        return seconds;
    }
}
