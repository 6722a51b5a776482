package gresdeck.connectors.gpu;

import gresdeck.connectors.GpuAccess;
import gresdeck.connectors.config.DaemonConfig;
import gresdeck.connectors.config.RemoteFiles;
import gresdeck.connectors.config.SlurmdListing;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.PrivateCopy;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.gpu.Vital;
import gresdeck.model.kernel.KernelLog;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Resources;
import gresdeck.model.text.Words;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the cards of a running cluster's nodes. */
public final class LiveGpus implements GpuAccess {
    /** Public for the benchmark that gives clush the same work. */
    public static final String SCRIPT =
            DaemonConfig.FUNCTIONS + PrivateCopy.FUNCTIONS + Resources.text(LiveGpus.class, "scan.sh");

    private static final Pattern NUMBERED_FILE = Pattern.compile("/dev/nvidia\\d+");

    /** Cached slurmd -G output, valid until slurmd restarts. */
    private record Listing(@Nullable Instant slurmdStart, List<SlurmdListing.Entry> gpus, Optional<ScanFault> fault) {}

    /** Links rarely change, and asking for them wakes every card once more. */
    private record Links(Instant until, Map<String, Map<Vital, Long>> byUuid) {}

    private static final Duration LINKS_LAST = Duration.ofMinutes(10);

    private final Hosts hosts;
    private final Clock clock;
    private final Supplier<String> programFolder;
    private final Map<String, Listing> listings = new ConcurrentHashMap<>();
    private final Map<String, GpuTools> tools = new ConcurrentHashMap<>();
    private final Map<String, KernelLogReader> logs = new ConcurrentHashMap<>();
    private final Map<String, Links> links = new ConcurrentHashMap<>();

    /** Each refusal may send mail to root, so sudo is not asked again. */
    private volatile boolean sudoRefusesLog;

    public LiveGpus(Hosts hosts, Supplier<String> programFolder, Clock clock) {
        this.clock = clock;
        this.hosts = hosts;
        this.programFolder = programFolder;
    }

    @Override
    public NodeScan scan(Cluster cluster, Node node, boolean thorough) {
        Instant now = clock.instant();
        try {
            Listing known = listings.get(node.name());
            boolean list = thorough
                    || known == null
                    || known.fault().isPresent()
                    || !Objects.equals(known.slurmdStart(), node.slurmdStart());
            KernelLogReader reader = logs.compute(
                    node.name(),
                    (name, old) -> thorough || old == null || !Objects.equals(old.slurmdStart, node.slurmdStart())
                            ? new KernelLogReader(node.slurmdStart())
                            : old);
            boolean asksLinks = list
                    || Optional.ofNullable(links.get(node.name()))
                            .filter(last -> last.until().isAfter(now))
                            .isEmpty();
            String parts = "cards" + (reader.needsRoot ? "" : " kernel") + (asksLinks ? " links" : "")
                    + (list ? " slurmd" : "") + (thorough ? " topology" : "");
            ScanOutput output =
                    run(cluster.config(), node.name(), parts, PrivateCopy.lineFor(node), reader.cursor(), false);
            KernelLog log = kernelLog(cluster.config(), node.name(), reader, output);
            if (output.has("hang")) {
                return NodeScan.failed(
                                node.name(),
                                now,
                                ScanFault.Kind.TOOL_HANGS,
                                "nvidia-smi hangs: it gave no answer in "
                                        + output.get("hang").strip() + " s.")
                        .with(log);
            }
            tools.put(node.name(), GpuTools.among(output.get("tools").lines().toList()));
            Listing listing = list || known == null ? listing(output, node) : known;
            listings.put(node.name(), listing);
            if (asksLinks) {
                links.put(node.name(), new Links(now.plus(LINKS_LAST), NvLinks.parse(output.get("links"))));
            }
            NvidiaSmi.Report report = output.cards()
                    .with(Optional.ofNullable(links.get(node.name()))
                            .map(Links::byUuid)
                            .orElse(Map.of()));
            if (report.cards().isEmpty()
                    && !report.failures().isEmpty()
                    && output.hiddenFiles().isEmpty()) {
                return NodeScan.failed(
                                node.name(), now, ScanFault.Kind.DRIVER_ERROR, String.join(" ", report.failures()))
                        .with(log);
            }
            List<ResolvedGpu> slots = IntStream.range(0, node.gpus().size())
                    .mapToObj(index -> listing.fault()
                            .map(fault -> ResolvedGpu.unresolved(index, List.of(), fault))
                            .orElseGet(
                                    () -> slot(index, listing.gpus().get(index).files(), report, output)))
                    .toList();
            return new NodeScan(
                            node.name(),
                            now,
                            slots,
                            report.cards(),
                            daemons(output, cluster.config(), node.name(), report.cards()),
                            thorough ? output.sockets(report.cards(), node.capacity()) : Map.of(),
                            Optional.empty())
                    .with(log);
        } catch (ExplainedException e) {
            return NodeScan.failed(node.name(), now, ScanFault.Kind.UNREACHABLE, e.getMessage());
        }
    }

    private KernelLog kernelLog(RunningConfig config, String node, KernelLogReader reader, ScanOutput output) {
        if (!reader.needsRoot
                && (!output.has("kernel denied") || !hosts.on(node).usesSudo() || sudoRefusesLog)) {
            return reader.add(output, clock.instant());
        }
        try {
            reader.needsRoot = true;
            return reader.add(run(config, node, "kernel", "", reader.cursor(), true), clock.instant());
        } catch (ClusterException e) {
            if (e.kind() == ClusterException.Kind.PERMISSION) {
                sudoRefusesLog = true;
                logs.remove(node);
            }
            return reader.withGap(e.getMessage());
        }
    }

    private static ResolvedGpu slot(int index, List<String> files, NvidiaSmi.Report report, ScanOutput output) {
        if (!Collections.disjoint(files, output.hiddenFiles())) {
            return ResolvedGpu.unresolved(index, files, ScanFault.HIDDEN);
        }
        boolean amd = files.get(0).contains("renderD");
        boolean hasTool = amd ? output.has("amd-list") || output.has("rocm") : output.has("nvidia");
        ScanFault ifMissing = files.stream().anyMatch(file -> file.contains("nvidia-cap"))
                ? new ScanFault(ScanFault.Kind.NO_CARD, "This MIG instance is missing.")
                : ScanFault.NO_CARD;
        if (!hasTool) {
            ifMissing = new ScanFault(
                    ScanFault.Kind.TOOL_MISSING,
                    amd ? "Neither amd-smi nor rocm-smi is installed." : "nvidia-smi is not installed.");
        } else if (!amd && !report.failures().isEmpty()) {
            ifMissing = new ScanFault(ScanFault.Kind.DRIVER_ERROR, String.join(" ", report.failures()));
        }
        return ResolvedGpu.resolve(index, files, report.cards(), ifMissing);
    }

    private ScanOutput run(
            RunningConfig config, String node, String parts, String dynamicLine, String cursor, boolean asRoot) {
        String mark = UUID.randomUUID().toString();
        Command command = Command.script(
                        SCRIPT,
                        mark,
                        node,
                        parts,
                        programFolder.get(),
                        DaemonConfig.pathOn(config, "SlurmdPidFile", node),
                        DaemonConfig.pathOn(config, "SlurmdSpoolDir", node),
                        config.get("SLURM_CONF"),
                        dynamicLine,
                        cursor)
                .within(Duration.ofSeconds(parts.contains("slurmd") ? 120 : 75));
        return new ScanOutput(
                hosts.on(node).run(asRoot ? command.asRoot() : command).text(), mark);
    }

    private List<MpsDaemon> daemons(ScanOutput output, RunningConfig config, String node, List<Card> cards) {
        try {
            return (output.hidesDaemons() && hosts.on(node).usesSudo() ? run(config, node, "", "", "", true) : output)
                    .daemons(cards);
        } catch (ClusterException e) {
            if (e.kind() != ClusterException.Kind.PERMISSION) {
                throw e;
            }
            return output.daemons(cards);
        }
    }

    /** slurmd -G reads the current files, so its list is used only if it is consistent with the running daemon. */
    private Listing listing(ScanOutput output, Node node) {
        List<SlurmdListing.Entry> gpus;
        try {
            gpus = listedGpus(output, node);
        } catch (ExplainedException e) {
            return new Listing(node.slurmdStart(), List.of(), idxUnknown(e.getMessage()));
        }
        List<String> files = gpus.stream()
                .map(gpu -> gpu.files().get(0))
                .filter(NUMBERED_FILE.asMatchPredicate())
                .toList();
        Instant start = node.slurmdStart();
        boolean editedSince =
                start != null && NvidiaSmi.number(output.get("written")).orElse(0) > start.getEpochSecond();
        Function<Stream<String>, List<String>> sorted =
                types -> types.map(Words::lower).sorted().toList();
        String problem = "";
        if (gpus.size() < node.gpus().size() && !output.hiddenFiles().isEmpty()) {
            return new Listing(start, gpus, Optional.of(ScanFault.HIDDEN));
        } else if (gpus.isEmpty() && !node.gpus().isEmpty()) {
            problem = "'slurmd -G' lists no GPU: " + SlurmdListing.errorSummary(output.get("slurmd"));
        } else if (gpus.size() != node.gpus().size()) {
            problem = "The files give slurmd " + Words.count(gpus.size(), "GPU") + " and Slurm runs with "
                    + node.gpus().size() + ", so IDX cannot be matched to cards.";
        } else if (node.gpus().stream().allMatch(gpu -> gpu.type() != null)
                && !sorted.apply(gpus.stream().map(SlurmdListing.Entry::type))
                        .equals(sorted.apply(node.gpus().stream().map(Gpu::typeLabel)))) {
            problem = "The files give slurmd other GPU types than Slurm runs with, so IDX cannot be matched to cards.";
        } else if (editedSince
                && !files.equals(files.stream().sorted(NaturalOrder.NAMES).toList())) {
            problem = "gres.conf lists the devices out of order and was edited after slurmd started, so IDX"
                    + " cannot be matched to cards. Restart slurmd first.";
        }
        return new Listing(start, gpus, problem.isEmpty() ? Optional.empty() : idxUnknown(problem));
    }

    private static Optional<ScanFault> idxUnknown(String message) {
        return Optional.of(new ScanFault(ScanFault.Kind.IDX_UNKNOWN, message));
    }

    private List<SlurmdListing.Entry> listedGpus(ScanOutput output, Node node) {
        if (output.has("doubt")) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    Words.printable(output.get("doubt").strip()));
        }
        if (output.get("slurmd").startsWith("gresdeck: cannot read")) {
            Shell shell = hosts.on(node.name());
            return SlurmdListing.of(
                    shell,
                    new RemoteFiles(shell).readSet(output.get("conf").strip()),
                    programFolder.get(),
                    node.name(),
                    PrivateCopy.lineFor(node));
        }
        if (output.has("slurmd failed")) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "'slurmd -G' failed: " + SlurmdListing.errorSummary(output.get("slurmd")));
        }
        return SlurmdListing.parse(output.get("slurmd"));
    }

    /** As the node's last scan found them. */
    public GpuTools toolsOn(String node) {
        return tools.getOrDefault(node, GpuTools.BY_NAME);
    }

    public List<MpsSettings> mpsDaemons(RunningConfig config, String node) {
        return daemons(run(config, node, "", "", "", false), config, node, List.of()).stream()
                .map(MpsDaemon::settings)
                .toList();
    }
}
