package gresdeck.model.doctor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.gpu.GpuGoal;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.JobScripts;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.place.Allocator;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.SubmitOptions;
import gresdeck.model.place.Waiting;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** MPS jobs that queue beside idle GPUs, take turns, or run without a daemon. */
final class MpsSharing {
    private static final int MOST_JOBS_TRIED = 50;

    private MpsSharing() {}

    static void check(Exam exam) {
        List<Node> nodes = exam.gpuNodes.stream()
                .filter(node -> node.gres().sharing().equals(Optional.of("mps")))
                .toList();
        if (nodes.isEmpty() || !exam.hasJobsFor(Rule.MPS_ONE_GPU)) {
            return;
        }
        oneGpu(exam, nodes);
        for (Node node :
                nodes.stream().filter(one -> one.count(Gpu.Use.SHARED) > 0).toList()) {
            exam.scanFor(Rule.MPS_NOT_RUNNING, node).ifPresent(scan -> notRunning(exam, node, scan));
            if (users(node.gpus()).size() > 1) {
                exam.scanFor(Rule.MPS_USERS_TAKE_TURNS, node)
                        .ifPresent(scan -> scan.daemons().forEach(daemon -> turns(exam, node, scan, daemon)));
            }
        }
    }

    private static List<Job> sharers(List<Gpu> gpus) {
        return gpus.stream()
                .filter(gpu -> gpu.use() == Gpu.Use.SHARED)
                .flatMap(gpu -> gpu.holders().stream())
                .map(Gpu.Holder::job)
                .distinct()
                .toList();
    }

    private static List<String> users(List<Gpu> gpus) {
        return sharers(gpus).stream().map(Job::user).distinct().toList();
    }

    /** Places the waiting jobs as things are, and as if every GPU could be shared. */
    private static void oneGpu(Exam exam, List<Node> nodes) {
        List<Job> waiting = exam.cluster.jobs().stream()
                .filter(job -> job.isPending() && job.gpuRequest().contains("mps") && Waiting.isAboutResources(job))
                .limit(MOST_JOBS_TRIED)
                .toList();
        Set<String> limited = nodes.stream()
                .filter(node -> node.count(Gpu.Use.SHARED) == 1 && node.count(Gpu.Use.FREE) > 0)
                .map(Node::name)
                .collect(toSet());
        if (waiting.isEmpty() || limited.isEmpty()) {
            return;
        }
        Pool asItIs = Pool.of(exam.cluster, exam.configs);
        Pool lifted = Pool.sharingEveryGpu(exam.cluster, exam.configs);
        Map<String, List<Job>> wouldStart = new LinkedHashMap<>();
        for (Job job : waiting) {
            try {
                Request request = new Request(SubmitOptions.of(job));
                List<Allocation> places = Allocator.place(asItIs, request).starts()
                        ? List.of()
                        : Allocator.place(lifted, request).allocations();
                lifted = lifted.taking(places);
                places.stream()
                        .map(Allocation::node)
                        .filter(limited::contains)
                        .forEach(node -> wouldStart
                                .computeIfAbsent(node, key -> new ArrayList<>())
                                .add(job));
            } catch (BadInputException unreadable) {
                exam.cannotCheck(
                        Rule.MPS_ONE_GPU, List.of(), "The request of job " + job.label() + " could not be read.");
            }
        }
        wouldStart.forEach((name, jobs) -> {
            Node node = exam.cluster.node(name).orElseThrow();
            boolean canLift = exam.version.atLeast(22, 5);
            boolean even = node.gpus().stream().map(Gpu::sharesTotal).distinct().count() == 1;
            exam.report(Diagnosis.of(
                            Rule.MPS_ONE_GPU,
                            Finding.Severity.WARNING,
                            List.of(name),
                            "MPS jobs wait while " + name + " has " + Words.count(node.count(Gpu.Use.FREE), "idle GPU")
                                    + ": Slurm shares only one GPU of a node by MPS at a time.",
                            canLift
                                    ? "Put Flags=all_sharing on every mps line of the node, or use shards."
                                    : "Upgrade to Slurm 22.05 or later, which has Flags=all_sharing and shards.")
                    .costing(Exam.gpus(List.of(node), gpu -> gpu.use() == Gpu.Use.FREE))
                    .shownBy(List.of("With all_sharing, the allocator starts " + new Occupancy(jobs, false).names()
                            + " there now."))
                    .mendedBy(
                            canLift && even
                                    ? List.of(new ConfigEdit.Share(
                                            List.of(name),
                                            ConfigEdit.Sharing.MPS,
                                            (int) Math.min(
                                                    1_000_000,
                                                    Math.max(
                                                            1,
                                                            node.gpus().get(0).sharesTotal())),
                                            true))
                                    : List.of())
                    .byHand(canLift ? "# gres.conf\nNodeName=" + name + " Name=mps ... Flags=all_sharing" : ""));
        });
    }

    private static void notRunning(Exam exam, Node node, NodeScan scan) {
        List<Gpu> without = node.gpus().stream()
                .filter(gpu -> gpu.use() == Gpu.Use.SHARED
                        && scan.slot(gpu.index()).isNvidia()
                        && scan.daemonOf(scan.slot(gpu.index())).isEmpty())
                .filter(gpu -> gpu.holders().stream()
                        .anyMatch(holder -> requireNonNullElse(
                                        holder.job().timing().start(), Instant.MAX)
                                .isBefore(scan.at())))
                .toList();
        if (without.isEmpty()) {
            return;
        }
        boolean installed = exam.files()
                .filter(files -> files.setting("Prolog").endsWith(requireNonNull(ConfigSet.SCRIPTS.get("Prolog"))))
                .isPresent();
        exam.report(Diagnosis.of(
                        Rule.MPS_NOT_RUNNING,
                        Finding.Severity.WARNING,
                        List.of(node.name()),
                        "MPS jobs run on " + node.name()
                                + " with no MPS daemon. Slurm starts none, so they share the card with no limit, and nothing tells them.",
                        installed
                                ? "The job scripts are installed, and serve the jobs that have started since. If these did, slurmd's log has the cause."
                                : "Install the job scripts, which start a daemon for MPS jobs and tell each where it is. Running jobs stay without.")
                .costing(Exam.gpus(List.of(node), without::contains))
                .shownBy(without.stream()
                        .map(gpu -> "IDX " + gpu.index() + ": " + gpu.holderSummary() + ".")
                        .toList())
                .mendedBy(
                        installed
                                ? List.of()
                                : List.of(new ConfigEdit.InstallScripts(List.of(node.name()), JobScripts.USUAL))));
    }

    private static void turns(Exam exam, Node node, NodeScan scan, MpsDaemon daemon) {
        List<Integer> served = scan.gpusOf(daemon);
        List<Gpu> gpus = node.gpus().stream()
                .filter(gpu -> served.contains(gpu.index()) && gpu.use() == Gpu.Use.SHARED)
                .toList();
        if (daemon.settings().multiUser() || users(gpus).size() < 2) {
            return;
        }
        GpuOrder restart = GpuOrder.of(
                node.name(), served, GpuGoal.mps(GpuGoal.Kind.MPS_SET, new MpsSettings(0, "", true, "", ""), false));
        exam.report(Diagnosis.of(
                        Rule.MPS_USERS_TAKE_TURNS,
                        Finding.Severity.WARNING,
                        List.of(node.name()),
                        Words.some(users(gpus), 5) + " share one MPS daemon on " + node.name()
                                + ", which serves one user at a time. The others' jobs count as running, but stand still.",
                        (daemon.startedByJob()
                                        ? "Install the job scripts with multi-user mode"
                                        : "Restart the daemon in multi-user mode")
                                + ", which has no isolation between users. Or have jobs use --exclusive=user, or shards.")
                .costing(Exam.gpus(List.of(node), gpus::contains))
                .shownBy(gpus.stream()
                        .map(gpu -> "IDX " + gpu.index() + ": " + gpu.holderSummary() + ".")
                        .toList())
                .mendedBy(Optional.of(Wish.SetGpus.of(List.of(restart), Wish.SetGpus.Busy.BLOCK))
                        .filter(wish -> !daemon.startedByJob()))
                .byHand(daemon.startedByJob() ? "gresdeck install-prolog " + node.name() + " --multi-user" : ""));
    }
}
