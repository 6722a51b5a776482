package gresdeck.app.bench;

import gresdeck.app.testing.Checkout;
import gresdeck.model.access.Profile;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A scontrol that prints saved text, so that the program reads it by the path that it reads a live cluster by. */
public final class SavedScontrol {
    private SavedScontrol() {}

    /** The folder has nodes.txt, jobs.txt, partitions.txt, config.txt and squeue.txt. */
    static Profile of(Path folder) throws IOException {
        Files.writeString(
                        folder.resolve("scontrol"),
                        "#!/bin/sh\ncd \"${0%/*}\"\nfor last; do :; done\ncase $last in config) cat"
                                + " config.txt ;; reservation) ;; *) cat \"$last\"s.txt ;; esac\n")
                .toFile()
                .setExecutable(true);
        Files.writeString(folder.resolve("squeue"), "#!/bin/sh\ncat \"${0%/*}/squeue.txt\"\n")
                .toFile()
                .setExecutable(true);
        return new Profile(
                "replay", Profile.Kind.LOCAL, "", "", List.of(), folder.toString(), 3600, Profile.Rights.PLAIN);
    }

    /** Recorded records, multiplied: eight GPUs and five jobs a node, of which three run. */
    public static Profile multiplied(Path folder, int nodes) throws IOException {
        Path recorded = Checkout.testdata("slurm-26.05");
        String node = record(recorded.resolve("nodes.txt"), "NodeName=gpu01")
                .replace("gpu:a100:4", "gpu:a100:8")
                .replace("3(IDX:0,2-3)", "6(IDX:0-5)")
                .replace("CPUAlloc=2", "CPUAlloc=3");
        String running = record(recorded.resolve("jobs.txt"), "JobId=1 ")
                .replace("COMPLETED", "RUNNING")
                .replace("gpu:a100:4", "gpu:a100:2")
                .replace("gpu:4", "gpu:2");
        String waiting = record(recorded.resolve("jobs.txt"), "JobState=PENDING");
        Files.createDirectories(folder);
        try (Writer nodeText = Files.newBufferedWriter(folder.resolve("nodes.txt"));
                Writer jobText = Files.newBufferedWriter(folder.resolve("jobs.txt"));
                Writer roster = Files.newBufferedWriter(folder.resolve("squeue.txt"))) {
            for (int i = 0; i < nodes; i++) {
                String name = String.format(Locale.ROOT, "gpu%05d", i);
                String type = List.of("a100", "h100", "l40s", "v100").get(i * 4 / nodes);
                nodeText.write(node.replace("gpu01", name)
                        .replace("a100", type)
                        .replace("Partitions=gpu", "Partitions=p" + i * 8 / nodes)
                        .replace("State=MIXED", i % 97 == 0 ? "State=MIXED+DRAIN" : "State=MIXED"));
                for (int gpu = 0; gpu < 5; gpu++) {
                    int id = i * 5 + gpu + 1;
                    String user = "user" + id * 7919L % 300;
                    String job = gpu < 3
                            ? running.replace("gpu01", name)
                                    .replace(
                                            "CPU_IDs=0 Mem=2000 GRES=",
                                            "CPU_IDs=" + gpu + " Mem=2000 GRES=gpu:a100:2(IDX:" + 2 * gpu + "-"
                                                    + (2 * gpu + 1) + ")")
                                    .replace("a100", type)
                            : waiting;
                    jobText.write(job.replaceFirst("JobId=\\d+ JobName=\\S+", "JobId=" + id + " JobName=train-" + id)
                            .replaceFirst("UserId=\\w+", "UserId=" + user));
                    roster.write(id + "|" + user + "|" + (gpu < 3 ? name : "") + "\n");
                }
            }
        }
        for (String name : List.of("config.txt", "partitions.txt")) {
            Files.copy(recorded.resolve(name), folder.resolve(name), StandardCopyOption.REPLACE_EXISTING);
        }
        return of(folder);
    }

    private static String record(Path file, String having) throws IOException {
        return Stream.of(Files.readString(file).split("\n\n"))
                        .filter(text -> text.contains(having))
                        .findFirst()
                        .orElseThrow()
                + "\n\n";
    }
}
