package gresdeck.app.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.connectors.history.HistoryStore;
import gresdeck.connectors.history.StateWriter;
import gresdeck.model.access.Profile;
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
import gresdeck.model.text.Period;
import gresdeck.model.usage.JobRecords;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.Sacct;
import gresdeck.model.usage.UsageBuilder;
import gresdeck.model.usage.Waits;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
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
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Thirty days of 1,000 nodes with a million jobs: the size of the record, a rewind, and the ledger. Takes a scratch folder and the release's class path. */
final class HistoryBenchmark {
    private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");
    private static final int DAYS = 30;

    /** Each node has three jobs, and one of them is replaced at every reading: 1,080,000 jobs and as many changes of a node. */
    private static final Duration BETWEEN_READINGS = Duration.ofMinutes(40);

    private HistoryBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        Profile profile = SavedScontrol.multiplied(scratch.resolve("live"), 1000);
        Path config = scratch.resolve("live/config.txt");
        Files.writeString(config, Files.readString(config).replaceFirst("(AccountingStorageTRES *= ).*", "$1gres/gpu"));
        try (Session session = new AppServices(Map.of("HOME", scratch.toString()), null).open(profile)) {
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
            if (arguments.length > 1) {
                besideTheRelease(live, store, scratch, arguments[1]);
            }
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

    private static String sacct(Cluster live, int day) {
        return Sacct.FIELDS.replace(',', '|') + "\n"
                + IntStream.range(day * 36 - 2, day * 36 + 36)
                        .boxed()
                        .flatMap(reading -> IntStream.range(0, 1000)
                                .mapToObj(node -> job(
                                        reading,
                                        node,
                                        Math.floorMod(reading, 3),
                                        live.nodes().get(node).name())))
                        .map(job -> {
                            UnaryOperator<String> bare = time -> time.replace("Z", "");
                            String eligible = bare.apply(job.timing()
                                    .start()
                                    .minusSeconds(job.id() * 7919 % 5000)
                                    .toString());
                            String tres = "billing=8,cpu=8,gres/gpu=2,mem=64G,node=1";
                            return String.join(
                                    "|",
                                    job.label(),
                                    job.label(),
                                    job.user(),
                                    job.owner().account(),
                                    live.nodes().get(0).partitions().get(0),
                                    eligible,
                                    eligible,
                                    bare.apply(job.timing().start().toString()),
                                    bare.apply(job.timing().end().toString()),
                                    "COMPLETED",
                                    job.nodeList(),
                                    tres,
                                    tres + "\n");
                        })
                        .collect(joining());
    }

    private static void besideTheRelease(Cluster live, HistoryStore store, Path scratch, String releasedClasses)
            throws IOException {
        for (int day = 0; day < DAYS; day++) {
            Files.writeString(scratch.resolve("day" + day), sacct(live, day));
        }
        Process released = new ProcessBuilder(Stream.of(
                                List.of(Gresdeck.java().get(0)),
                                ManagementFactory.getRuntimeMXBean().getInputArguments(),
                                List.of(
                                        "-cp",
                                        releasedClasses,
                                        Checkout.ROOT
                                                .resolve("dev/ReleasedLedger.java")
                                                .toString(),
                                        scratch.toString(),
                                        START.toString(),
                                        Integer.toString(DAYS)))
                        .flatMap(List::stream)
                        .toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        double theirs = Double.parseDouble(new String(released.getInputStream().readAllBytes(), UTF_8).strip());
        Figures.ratio(
                "usage and waits of 1,080,000 jobs in a heap of "
                        + (Runtime.getRuntime().maxMemory() >> 20) + " MiB, beside the released ledger",
                account(live, store, scratch),
                theirs,
                "s",
                "target 0.5");
    }

    /** Times the parsing of sacct's text, the loads and the sums, but not the reading of that text. */
    private static double account(Cluster live, HistoryStore store, Path scratch) throws IOException {
        UsageBuilder account = new UsageBuilder(
                live,
                new Period(START, START.plus(Duration.ofDays(DAYS))),
                new UsageBuilder.Wanted(Set.of(Ledger.By.USER), Set.of(Waits.By.USER), ""));
        double seconds = 0;
        for (int day = 0; day < DAYS; day++) {
            Period window = new Period(START.plus(Duration.ofDays(day)), START.plus(Duration.ofDays(day + 1)));
            String text = Files.readString(scratch.resolve("day" + day));
            seconds += cpuSeconds(() -> {
                JobRecords records = Sacct.parse(text, ZoneOffset.UTC, Sacct.Purpose.HOURS);
                account.add(
                        window,
                        records,
                        Optional.of(List.of()),
                        store.readings().of(records.runs(), window.from(), window.until()));
            });
        }
        return seconds
                + cpuSeconds(() -> {
                    PeriodUsage usage = account.build(Map.of(), Duration.ZERO);
                    assertThat(usage.ledger(Ledger.By.USER).gpuHours()).isCloseTo(6000.0 * 24 * DAYS, within(1.0));
                    assertThat(usage.waits(Waits.By.USER).total().started()).isEqualTo(1_080_000);
                    assertThat(usage.waits(Waits.By.USER).hasSplit()).isTrue();
                });
    }

    private static double cpuSeconds(Runnable work) {
        long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        work.run();
        return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before) / 1e9;
    }
}
