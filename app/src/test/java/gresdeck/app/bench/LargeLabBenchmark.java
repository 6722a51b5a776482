package gresdeck.app.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Start-up beside sview, and parsing beside scontrol, on a real slurmctld. Takes a scratch folder and Xvfb's screen file. */
final class LargeLabBenchmark {
    private LargeLabBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        String slurm = Lab.settings().replaceFirst("SchedulerParameters.*", "SlurmdTimeout=0") + """
            NodeName=real
            NodeName=n[0001-5000] NodeAddr=127.0.0.1 Sockets=2 CoresPerSocket=16 RealMemory=512000 Gres=gpu:a100:8 State=IDLE
            PartitionName=gpu Nodes=n[0001-5000] Default=YES DefMemPerCPU=4000
            """;
        try (Lab lab = Lab.startBroken(
                "22.05",
                Lab.write(
                        scratch.resolve("large"),
                        slurm,
                        "NodeName=n[0001-5000] Name=gpu Type=a100 File=/dev/nvidia[0-7]\n",
                        "real\n"))) {
            // Jobs can start only until Slurm has noticed that the nodes do not answer, which takes it some twenty
            // seconds.
            lab.on(
                    "head",
                    "sh",
                    "-c",
                    "cd /tmp; seq 400 | xargs -P4 -I{} salloc -Q --no-shell --immediate=5 -t 600 -N10 --gres=gpu:8");
            lab.on("head", "sh", "-c", "cd /tmp; seq 1600 | xargs -P4 -I{} sbatch -Q --hold --gres=gpu:2 --wrap true");
            assertThat(lab.on("head", "squeue", "-h", "-t", "running").lines()).hasSize(400);
            parsing(lab, scratch);
            starting(lab, scratch, Path.of(arguments[1]));
        }
    }

    private static void parsing(Lab lab, Path scratch) throws IOException {
        Path saved = Files.createDirectories(lab.folder.resolve("saved"));
        String print =
                "cd " + saved + "; start=$(date +%s%N); scontrol show config >config.txt; scontrol -a -d show job"
                        + " >jobs.txt; scontrol -a -d show node >nodes.txt; scontrol -a show partition"
                        + " >partitions.txt; echo $(($(date +%s%N) - start))";
        double printing = Figures.median(
                7, () -> Long.parseLong(lab.on("head", "sh", "-c", print).strip()) / 1e9);
        Files.writeString(
                saved.resolve("squeue.txt"), lab.on("head", "squeue", "-a", "-h", "-t", "all", "-o", "%A|%u|%N"));
        try (Session session =
                new AppServices(Map.of("HOME", scratch.toString()), null).open(SavedScontrol.of(saved))) {
            assertThat(session.reader().read().jobs()).hasSize(2000);
            IntStream.range(0, 15).forEach(warmUp -> session.reader().read());
            Figures.ratio(
                    "parse and join 5,000 nodes and 2,000 jobs, beside scontrol printing them",
                    Figures.median(15, () -> Figures.seconds(session.reader()::read)),
                    printing,
                    "s",
                    "target 0.5");
        }
    }

    private static void starting(Lab lab, Path scratch, Path screen) {
        ScreenWatch watch = new ScreenWatch(screen);
        List<String> ours = Stream.concat(
                        Stream.of(
                                "env",
                                "XDG_STATE_HOME=" + scratch,
                                "XDG_CONFIG_HOME=" + scratch,
                                Checkout.ROOT.resolve("gresdeck").toString()),
                        lab.admin().stream())
                .toList();
        List<String> theirs =
                List.of(lab.folder.resolve("cluster-ctl").toString(), "on", "head", "env", "HOME=" + scratch, "sview");
        // Untimed starts fill the disk cache, and leave the class-data archive.
        watch.secondsToSettle(theirs, "sview");
        watch.secondsToSettle(ours, "JavaFX Applicat");
        LockSupport.parkNanos(20_000_000_000L);
        Figures.ratio(
                "start to a settled map over SSH, beside sview on the head node",
                Figures.median(3, () -> watch.secondsToSettle(ours, "JavaFX Applicat")),
                Figures.median(3, () -> watch.secondsToSettle(theirs, "sview")),
                "s",
                "target 0.25");
    }
}
