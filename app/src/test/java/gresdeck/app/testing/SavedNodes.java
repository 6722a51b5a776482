package gresdeck.app.testing;

import gresdeck.model.access.Profile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A folder of saved scontrol output that a test rewrites between readings. Each node has two a100. */
public final class SavedNodes {
    public final Path folder;
    private final Map<String, String> records = new TreeMap<>();

    public SavedNodes(Path home) {
        folder = home.resolve("saved");
    }

    /** A MIXED node has a hidden job on IDX 0. Further fields may follow the state. */
    public SavedNodes node(String name, String state, String partitions) {
        boolean busy = state.startsWith("MIXED");
        records.put(name, """
            NodeName=%s CoresPerSocket=8
               CPUAlloc=%d CPUTot=8
               Gres=gpu:a100:2
               GresUsed=gpu:a100:%s
               RealMemory=64000 AllocMem=0 Sockets=1
               State=%s ThreadsPerCore=1 Weight=1
               Partitions=%s

            """.formatted(name, busy ? 1 : 0, busy ? "1(IDX:0)" : "0(IDX:N/A)", state, partitions));
        return write("nodes.txt", String.join("", records.values()));
    }

    public SavedNodes node(String name, String state) {
        return node(name, state, "p");
    }

    /** The states of the partitions p, which is the default, and q. */
    public SavedNodes partitions(String p, String q) {
        return write(
                "partitions.txt",
                "PartitionName=p Default=YES State=" + p + "\n\nPartitionName=q Default=NO State=" + q + "\n");
    }

    /** A maintenance reservation named fw, of one hour. */
    public SavedNodes reservation(String nodes, Duration fromNow) {
        DateTimeFormatter format =
                DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss").withZone(ZoneId.systemDefault());
        Instant start = Instant.now().plus(fromNow);
        return write(
                "reservations.txt",
                "ReservationName=fw StartTime=" + format.format(start) + " EndTime="
                        + format.format(start.plusSeconds(3600)) + "\n   Nodes=" + nodes + " Flags=MAINT,SPEC_NODES\n");
    }

    /** No job is visible. */
    public SavedNodes noJobs(String privateData) {
        return write("jobs.txt", "No jobs in the system\n")
                .write(
                        "config.txt",
                        "Configuration data as of 2026-01-05T10:00:00\nPrivateData             = " + privateData
                                + "\nSLURM_VERSION           = 22.05.8\n");
    }

    public Profile profile() {
        return Profile.files(List.of(folder));
    }

    public SavedNodes write(String name, String text) {
        try {
            Files.writeString(Files.createDirectories(folder).resolve(name), text);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
