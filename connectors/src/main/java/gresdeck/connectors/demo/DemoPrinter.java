package gresdeck.connectors.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Reason;
import gresdeck.model.text.Ranges;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints the demo as scontrol output, for snapshots. */
final class DemoPrinter {
    private DemoPrinter() {}

    static Map<String, byte[]> files(Cluster cluster) {
        return Map.of(
                "nodes.txt",
                        cluster.nodes().stream()
                                .map(DemoPrinter::node)
                                .collect(joining())
                                .getBytes(UTF_8),
                "jobs.txt",
                        cluster.jobs().stream()
                                .map(DemoPrinter::job)
                                .collect(joining())
                                .getBytes(UTF_8));
    }

    private static String node(Node node) {
        Capacity size = node.capacity();
        Reason reason = node.reason();
        return """
                NodeName=%s CoresPerSocket=%s
                   CPUAlloc=%s CPUTot=%s
                   AvailableFeatures=%s
                   Gres=%s
                   GresUsed=%s
                   RealMemory=%s AllocMem=%s Sockets=%s
                   State=%s ThreadsPerCore=%s Weight=%s
                   Partitions=%s
                %s
                """.formatted(
                node.name(),
                size.coresPerSocket(),
                node.allocatedCpus(),
                size.cpus(),
                String.join(",", node.features()),
                gres(node.gres().configured()),
                gres(requireNonNullElse(node.gres().used(), List.of())),
                size.memoryMiB(),
                node.allocatedMiB(),
                size.sockets(),
                node.state(),
                size.threadsPerCore(),
                node.weight(),
                String.join(",", node.partitions()),
                reason == null
                        ? ""
                        : "   Reason=" + reason.text() + " [" + reason.user() + "@" + time(reason.time()) + "]\n");
    }

    private static String job(Job job) {
        Duration limit = requireNonNullElse(job.timing().limit(), Duration.ZERO);
        String details = job.allocations().stream()
                .map(on -> "     Nodes=" + on.node() + " CPU_IDs=" + on.cpuIds() + " Mem=" + on.memoryMiB() + " GRES="
                        + gres(on.gres()) + "\n")
                .collect(joining());
        return String.format(
                Locale.ROOT,
                """
                JobId=%d JobName=%s
                   UserId=%s(1000) GroupId=users(100)
                   Priority=1 Account=%s
                   JobState=%s Reason=%s
                   TimeLimit=%d-%02d:%02d:00
                   SubmitTime=%s StartTime=%s EndTime=%s
                   Partition=%s
                   NodeList=%s
                   NumNodes=%s
                %s   MinCPUsNode=1
                   WorkDir=/home
                   TresPerNode=%s

                """,
                job.id(),
                job.name(),
                job.user(),
                job.owner().account(),
                job.state(),
                job.reason().isEmpty() ? "None" : job.reason(),
                limit.toDays(),
                limit.toHoursPart(),
                limit.toMinutesPart(),
                time(job.timing().submitted()),
                time(job.timing().start()),
                time(job.timing().end()),
                job.partition(),
                job.nodeList(),
                job.request().get("NumNodes"),
                details,
                job.request().get("TresPerNode"));
    }

    private static String gres(List<GresItem> items) {
        return items.stream()
                .map(item -> {
                    List<Integer> indices = item.indices();
                    if (indices != null) {
                        return item + "(IDX:" + (indices.isEmpty() ? "N/A" : Ranges.fold(indices)) + ")";
                    }
                    return item.shares().isEmpty()
                            ? item.toString()
                            : item.shares().stream()
                                    .map(share -> share.used() + "/" + share.total())
                                    .collect(joining(",", item + "(", ")"));
                })
                .collect(joining(","));
    }

    private static String time(@Nullable Instant time) {
        return time == null
                ? "Unknown"
                : time.truncatedTo(ChronoUnit.SECONDS).toString().replace("Z", "");
    }
}
