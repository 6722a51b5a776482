package gresdeck.model.doctor;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.GpuProcess;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Processes on GPUs that their job does not hold, or with no job at all. */
final class StrayProcesses {
    private static final Pattern SERVICE = Pattern.compile(
            "(.*/)?(X|Xorg|Xwayland|Xvnc|gnome-shell|kwin_\\w+|gdm\\S*|sddm\\S*|nvidia-(cuda-mps-\\w+|smi|persistenced|powerd|imex)|nv-(hostengine|fabricmanager)|dcgm(i|-exporter)|nvidia_gpu_exporter|nvtop|nvitop|gpustat|telegraf|netdata|rdcd|amd-smi|rocm-smi|amd-metrics-exporter)("
                    + " .*)?");

    /** A scan that is older than this says nothing of a job that slurmctld no longer lists. */
    private static final long LONGEST_GAP_SECONDS = 120;

    private StrayProcesses() {}

    static void check(RuleContext context) {
        for (Node node : context.gpuNodes) {
            context.scanFor(Rule.STRAY_PROCESS, node).ifPresent(scan -> check(context, node, scan));
        }
    }

    private static void check(RuleContext context, Node node, NodeScan scan) {
        SortedMap<Integer, List<GpuProcess>> strays = new TreeMap<>();
        for (Gpu gpu : node.gpus()) {
            for (GpuProcess process : scan.gpu(gpu.index()).processes()) {
                if (process.graphicsOnly() || SERVICE.matcher(process.name()).matches()) {
                    continue;
                }
                if (gpu.hasHiddenHolder() || gpu.use() == Gpu.Use.UNKNOWN) {
                    context.cannotCheck(Rule.STRAY_PROCESS, node, "This login cannot see who holds the GPUs.");
                } else if (mayHaveEndedUnseen(context, process, scan.at())) {
                    context.cannotCheck(
                            Rule.STRAY_PROCESS,
                            node,
                            "A job that had a process there is gone, and MinJobAge is too short to tell when it ended.");
                } else if (isStray(context, process, gpu, scan.at())) {
                    strays.computeIfAbsent(gpu.index(), key -> new ArrayList<>())
                            .add(process);
                }
            }
        }
        if (strays.isEmpty()) {
            return;
        }
        List<GpuProcess> all = strays.values().stream().flatMap(List::stream).toList();
        List<String> users = all.stream().map(GpuProcess::describe).distinct().toList();
        List<String> evidence = new ArrayList<>();
        strays.forEach((index, processes) -> {
            String gpu = "IDX " + index + " (" + node.gpus().get(index).holderSummary() + "): ";
            processes.forEach(process -> evidence.add(gpu + process.describe() + " has "
                    + Words.memory(process.memoryMiB())
                    + (process.job() == 0 ? ", and belongs to no job." : ", and its job does not hold that GPU.")));
        });
        String message = node.name() + " IDX " + Ranges.fold(strays.keySet()) + " is used by "
                + Words.some(users, 4)
                + ", to which Slurm has not given it. The next job would have to share this GPU.";
        String advice =
                "Ask the owner, then end the process. ConstrainDevices and pam_slurm_adopt keep it from happening.";
        context.report(Rule.STRAY_PROCESS
                .warning(List.of(node.name()), message, advice)
                .affecting(Map.of(node.name(), List.copyOf(strays.keySet())))
                .withEvidence(evidence.stream().limit(20).toList())
                .withSnippet("# on " + node.name() + "; look before you end anything\nps -o pid,user,lstart,args -p "
                        + all.stream()
                                .map(process -> Long.toString(process.pid()))
                                .distinct()
                                .collect(joining(","))));
    }

    /** slurmctld forgets a job MinJobAge after its end, and never if that is 0. */
    private static boolean mayHaveEndedUnseen(RuleContext context, GpuProcess process, Instant seen) {
        long kept = GresText.count(context.settings().get("MinJobAge").replaceFirst(" sec$", ""))
                .orElse(0);
        long since = Duration.between(seen, context.cluster.readAt()).toSeconds();
        return process.job() != 0
                && context.cluster.job(process.job()).isEmpty()
                && kept > 0
                && since >= kept
                && since < LONGEST_GAP_SECONDS;
    }

    /** Cards and jobs are read at different times, so a job that started or ended in between is not reported. */
    private static boolean isStray(RuleContext context, GpuProcess process, Gpu gpu, Instant seen) {
        Cluster cluster = context.cluster;
        if (process.job() == 0) {
            // A detached process cannot be traced to its job, so it is matched by user.
            boolean mayBelongToJob = process.user().isEmpty()
                    ? gpu.inUse()
                    : gpu.holders().stream()
                            .anyMatch(holder -> holder.job().user().equals(process.user()));
            return !mayBelongToJob;
        }
        Optional<Job> job = cluster.job(process.job());
        if (job.isEmpty()) {
            return !seen.isAfter(cluster.readAt())
                    && seen.plusSeconds(LONGEST_GAP_SECONDS).isAfter(cluster.readAt())
                    && !context.settings().lists("PrivateData", "jobs");
        }
        if (job.get().isOnNodes()) {
            return !job.get().state().equals("COMPLETING")
                    && gpu.holders().stream().noneMatch(holder -> holder.job().id() == process.job());
        }
        Instant end = job.get().timing().end();
        return !job.get().isPending() && end != null && end.plusSeconds(60).isBefore(seen);
    }
}
