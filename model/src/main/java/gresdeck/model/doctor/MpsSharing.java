package gresdeck.model.doctor;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.JobScripts;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.place.Allocator;
import gresdeck.model.place.JobRequest;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.WaitExplanation;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** MPS jobs that queue beside idle GPUs, take turns, or run without a daemon. */
final class MpsSharing {
    private static final int MAX_JOBS_TRIED = 50;

    private MpsSharing() {}

    static void check(RuleContext context) {
        List<Node> nodes = context.gpuNodes.stream()
                .filter(node -> node.gres().sharing().equals(Optional.of("mps")))
                .toList();
        if (nodes.isEmpty() || !context.hasJobsFor(Rule.MPS_ONE_GPU)) {
            return;
        }
        checkOneGpuLimit(context, nodes);
        for (Node node :
                nodes.stream().filter(one -> one.count(Gpu.Use.SHARED) > 0).toList()) {
            context.scanFor(Rule.MPS_NOT_RUNNING, node).ifPresent(scan -> checkDaemonRuns(context, node, scan));
            if (users(node.gpus()).size() > 1) {
                context.scanFor(Rule.MPS_USERS_TAKE_TURNS, node)
                        .ifPresent(
                                scan -> scan.daemons().forEach(daemon -> checkMultiUser(context, node, scan, daemon)));
            }
        }
    }

    private static List<String> holders(List<Gpu> gpus) {
        return gpus.stream()
                .map(gpu -> "IDX " + gpu.index() + ": " + gpu.holderSummary() + ".")
                .toList();
    }

    private static List<String> users(List<Gpu> gpus) {
        return gpus.stream()
                .filter(gpu -> gpu.use() == Gpu.Use.SHARED)
                .flatMap(gpu -> gpu.holders().stream())
                .map(holder -> holder.job().user())
                .distinct()
                .toList();
    }

    /** Finds waiting jobs that cannot start now, but could if MPS could share every GPU of a node. */
    private static void checkOneGpuLimit(RuleContext context, List<Node> nodes) {
        List<Job> waiting = context.cluster.jobs().stream()
                .filter(job -> job.isPending() && WaitExplanation.isAboutResources(job))
                .filter(job -> job.requestedGres().stream()
                        .anyMatch(item -> item.name().equals("mps")))
                .limit(MAX_JOBS_TRIED)
                .toList();
        Set<String> limited = nodes.stream()
                .filter(node -> node.count(Gpu.Use.SHARED) == 1 && node.count(Gpu.Use.FREE) > 0)
                .map(Node::name)
                .collect(toSet());
        if (waiting.isEmpty() || limited.isEmpty()) {
            return;
        }
        Pool current = Pool.of(context.cluster, context.configs);
        Pool allSharing = Pool.sharingEveryGpu(context.cluster, context.configs);
        Map<String, List<Job>> wouldStart = new LinkedHashMap<>();
        for (Job job : waiting) {
            try {
                Request request = JobRequest.of(job);
                List<Allocation> places = Allocator.place(current, request).starts()
                        ? List.of()
                        : Allocator.place(allSharing, request).allocations();
                allSharing = allSharing.withAllocations(places);
                places.stream()
                        .map(Allocation::node)
                        .filter(limited::contains)
                        .forEach(node -> wouldStart
                                .computeIfAbsent(node, key -> new ArrayList<>())
                                .add(job));
            } catch (BadInputException unreadable) {
                context.cannotCheck(
                        Rule.MPS_ONE_GPU, List.of(), "The request of job " + job.label() + " could not be read.");
            }
        }
        wouldStart.forEach(
                (name, jobs) -> reportOneGpu(context, context.cluster.node(name).orElseThrow(), jobs));
    }

    private static void reportOneGpu(RuleContext context, Node node, List<Job> jobs) {
        String name = node.name();
        int perGpu = (int) Math.min(1_000_000, Math.max(1, node.gpus().get(0).sharesTotal()));
        ConfigEdit edit = new ConfigEdit.Share(List.of(name), ConfigEdit.Sharing.MPS, perGpu, true);
        boolean hasAllSharing = context.version.atLeast(22, 5);
        boolean sameSharesOnEach =
                node.gpus().stream().map(Gpu::sharesTotal).distinct().count() == 1;
        String message = "MPS jobs wait while " + name + " has " + Words.count(node.count(Gpu.Use.FREE), "idle GPU")
                + ": Slurm shares only one GPU of a node by MPS at a time.";
        String advice = hasAllSharing
                ? "Put Flags=all_sharing on every mps line of the node, or use shards."
                : "Upgrade to Slurm 22.05 or later, which has Flags=all_sharing and shards.";
        context.report(Rule.MPS_ONE_GPU
                .warning(List.of(name), message, advice)
                .affecting(RuleContext.freeGpus(List.of(node)))
                .withEvidence(List.of(
                        "With all_sharing, the allocator starts " + new Occupancy(jobs, false).names() + " there now."))
                .fixedBy(hasAllSharing && sameSharesOnEach ? List.of(edit) : List.of())
                .withSnippet(hasAllSharing ? "# gres.conf\nNodeName=" + name + " Name=mps ... Flags=all_sharing" : ""));
    }

    private static void checkDaemonRuns(RuleContext context, Node node, NodeScan scan) {
        List<Gpu> withoutDaemon = node.gpus().stream()
                .filter(gpu -> gpu.use() == Gpu.Use.SHARED
                        && scan.gpu(gpu.index()).isNvidia()
                        && scan.daemonOf(scan.gpu(gpu.index())).isEmpty())
                .filter(gpu -> gpu.holders().stream()
                        .map(holder -> holder.job().timing().start())
                        .anyMatch(start -> start != null && start.isBefore(scan.at())))
                .toList();
        if (withoutDaemon.isEmpty()) {
            return;
        }
        boolean installed = context.files()
                .filter(files -> files.setting("Prolog").endsWith(requireNonNull(ConfigSet.SCRIPTS.get("Prolog"))))
                .isPresent();
        String message = "MPS jobs run on " + node.name()
                + " with no MPS daemon. Slurm starts none, so they share the card with no limit, and nothing"
                + " tells them.";
        String advice = installed
                ? "The job scripts are installed, and serve the jobs that have started since. If these did,"
                        + " slurmd's log has the cause."
                : "Install the job scripts, which start a daemon for MPS jobs and tell each where it is."
                        + " Running jobs stay without.";
        context.report(Rule.MPS_NOT_RUNNING
                .warning(List.of(node.name()), message, advice)
                .affecting(RuleContext.gpus(List.of(node), withoutDaemon::contains))
                .withEvidence(holders(withoutDaemon))
                .fixedBy(
                        installed
                                ? List.of()
                                : List.of(new ConfigEdit.InstallScripts(List.of(node.name()), JobScripts.USUAL))));
    }

    private static void checkMultiUser(RuleContext context, Node node, NodeScan scan, MpsDaemon daemon) {
        List<Integer> served = scan.gpusOf(daemon);
        List<Gpu> gpus = node.gpus().stream()
                .filter(gpu -> served.contains(gpu.index()) && gpu.use() == Gpu.Use.SHARED)
                .toList();
        if (daemon.settings().multiUser() || users(gpus).size() < 2) {
            return;
        }
        GpuOrder restart = GpuOrder.of(
                node.name(),
                served,
                new GpuGoal.Mps(GpuGoal.Mps.Verb.SET, new MpsSettings(0, "", true, "", ""), false));
        String message = Words.some(users(gpus), 5) + " share one MPS daemon on " + node.name()
                + ", which serves one user at a time. The others' jobs count as running, but stand still.";
        String advice = (daemon.startedByJob()
                        ? "Install the job scripts with multi-user mode"
                        : "Restart the daemon in multi-user mode")
                + ", which has no isolation between users. Or have jobs use --exclusive=user, or shards.";
        context.report(Rule.MPS_USERS_TAKE_TURNS
                .warning(List.of(node.name()), message, advice)
                .affecting(RuleContext.gpus(List.of(node), gpus::contains))
                .withEvidence(holders(gpus))
                .fixedBy(Optional.of(GpuRequest.of(List.of(restart), BusyGpus.BLOCK))
                        .filter(request -> !daemon.startedByJob()))
                .withSnippet(daemon.startedByJob() ? "gresdeck install-prolog " + node.name() + " --multi-user" : ""));
    }
}
