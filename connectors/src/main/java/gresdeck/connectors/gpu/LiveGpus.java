package gresdeck.connectors.gpu;

import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.GpuAccess;
import gresdeck.connectors.config.DaemonConfig;
import gresdeck.connectors.config.RemoteFiles;
import gresdeck.connectors.config.SlurmdListing;
import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.PrivateCopy;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Slot;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Resources;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and sets the cards of a running cluster's nodes. */
public final class LiveGpus implements GpuAccess {
    private static final String SCRIPT =
            DaemonConfig.FUNCTIONS + PrivateCopy.FUNCTIONS + Resources.text(LiveGpus.class, "scan.sh");
    private static final Pattern NUMBERED_FILE = Pattern.compile("/dev/nvidia\\d+");

    /** What slurmd listed, which holds until it restarts. */
    private record Listing(@Nullable Instant slurmdStart, List<SlurmdListing.Entry> gpus, String problem) {}

    private final Hosts hosts;
    private final Supplier<String> programFolder;
    private final Map<String, Listing> listings = new ConcurrentHashMap<>();
    private final Map<String, GpuCommands.Tools> tools = new ConcurrentHashMap<>();

    public LiveGpus(Hosts hosts, Supplier<String> programFolder) {
        this.hosts = hosts;
        this.programFolder = programFolder;
    }

    @Override
    public NodeScan scan(Cluster cluster, Node node, boolean thorough) {
        Instant now = Instant.now();
        try {
            Listing known = listings.get(node.name());
            boolean list = thorough
                    || known == null
                    || !known.problem().isEmpty()
                    || !Objects.equals(known.slurmdStart(), node.slurmdStart());
            ScanOutput output = run(
                    cluster.config(),
                    node.name(),
                    "cards" + (list ? " slurmd" : "") + (thorough ? " topology" : ""),
                    PrivateCopy.lineFor(node),
                    false);
            if (output.has("hang")) {
                return NodeScan.failed(
                        node.name(),
                        now,
                        "nvidia-smi hangs: it gave no answer in "
                                + output.get("hang").strip() + " s. Look for Xid errors in the node's kernel log.");
            }
            tools.put(
                    node.name(),
                    GpuCommands.Tools.among(output.get("tools").lines().toList()));
            Listing listing = list || known == null ? listing(output, node) : known;
            listings.put(node.name(), listing);
            NvidiaSmi.Report report = output.cards();
            if (report.cards().isEmpty()
                    && !report.failures().isEmpty()
                    && output.hiddenFiles().isEmpty()) {
                return NodeScan.failed(node.name(), now, String.join(" ", report.failures()));
            }
            List<Slot> slots = IntStream.range(0, node.gpus().size())
                    .mapToObj(index -> listing.problem().isEmpty()
                            ? slot(index, listing.gpus().get(index).files(), report, output)
                            : Slot.unresolved(index, List.of(), listing.problem()))
                    .toList();
            return new NodeScan(
                    node.name(),
                    now,
                    slots,
                    report.cards(),
                    daemons(output, cluster.config(), node.name(), report.cards()),
                    thorough ? output.sockets(report.cards(), node.capacity()) : Map.of(),
                    "");
        } catch (ExplainedException e) {
            return NodeScan.failed(node.name(), now, e.getMessage());
        }
    }

    private static Slot slot(int index, List<String> files, NvidiaSmi.Report report, ScanOutput output) {
        if (!Collections.disjoint(files, output.hiddenFiles())) {
            return Slot.unresolved(index, files, Slot.HIDDEN);
        }
        boolean amd = files.get(0).contains("renderD");
        boolean hasTool = amd ? output.has("amd-list") || output.has("rocm") : output.has("nvidia");
        return Slot.resolve(
                index,
                files,
                report.cards(),
                hasTool
                        ? amd ? List.of() : report.failures()
                        : List.of(amd ? "Neither amd-smi nor rocm-smi is installed." : "nvidia-smi is not installed."));
    }

    private ScanOutput run(RunningConfig config, String node, String parts, String dynamicLine, boolean asRoot) {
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
                        dynamicLine)
                .within(Duration.ofSeconds(parts.contains("slurmd") ? 120 : 75));
        return new ScanOutput(
                hosts.on(node).run(asRoot ? command.asRoot() : command).text(), mark);
    }

    private List<MpsDaemon> daemons(ScanOutput output, RunningConfig config, String node, List<Card> cards) {
        try {
            return (output.hidesDaemons() && hosts.on(node).usesSudo() ? run(config, node, "", "", true) : output)
                    .daemons(cards);
        } catch (ClusterException e) {
            if (e.kind() != ClusterException.Kind.PERMISSION) {
                throw e;
            }
            return output.daemons(cards);
        }
    }

    /** slurmd -G shows the files as they are now. It stands for the running daemon only if nothing speaks against that. */
    private Listing listing(ScanOutput output, Node node) {
        List<SlurmdListing.Entry> gpus;
        try {
            gpus = listedGpus(output, node);
        } catch (ExplainedException e) {
            return new Listing(node.slurmdStart(), List.of(), e.getMessage());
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
            problem = Slot.HIDDEN;
        } else if (gpus.isEmpty() && !node.gpus().isEmpty()) {
            problem = "'slurmd -G' lists no GPU: " + SlurmdListing.complaint(output.get("slurmd"));
        } else if (gpus.size() != node.gpus().size()) {
            problem = "The files give slurmd " + Words.count(gpus.size(), "GPU") + " and Slurm runs with "
                    + node.gpus().size() + ", so IDX cannot be matched to cards.";
        } else if (node.gpus().stream().allMatch(gpu -> gpu.type() != null)
                && !sorted.apply(gpus.stream().map(SlurmdListing.Entry::type))
                        .equals(sorted.apply(node.gpus().stream().map(Gpu::typeLabel)))) {
            problem = "The files give slurmd other GPU types than Slurm runs with, so IDX cannot be matched to cards.";
        } else if (editedSince
                && !files.equals(files.stream().sorted(NaturalOrder.NAMES).toList())) {
            problem =
                    "gres.conf lists the devices out of order and was edited after slurmd started, so IDX cannot be matched to cards. Restart slurmd first.";
        }
        return new Listing(start, gpus, problem);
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
                    "'slurmd -G' failed: " + SlurmdListing.complaint(output.get("slurmd")));
        }
        return SlurmdListing.parse(output.get("slurmd"));
    }

    public List<String> commands(Step.OnGpus step) {
        String node = step.order(false).node();
        return GpuCommands.of(step, tools.getOrDefault(node, GpuCommands.Tools.BY_NAME)).stream()
                .map(command -> "[" + node + "] " + hosts.head().display(command))
                .toList();
    }

    public void perform(Step.OnGpus step) {
        if (step instanceof Step.Unreached unreached) {
            throw new ClusterException(ClusterException.Kind.COMMAND, unreached.cause());
        }
        String node = step.order(false).node();
        Shell shell = hosts.on(node);
        for (Command command : GpuCommands.of(step, tools.getOrDefault(node, GpuCommands.Tools.BY_NAME))) {
            Output output = shell.run(command);
            if (output.status() == 124) {
                throw new ClusterException(
                        ClusterException.Kind.COMMAND,
                        "The MPS daemon did not finish within 15 s. After a quit, it ends once its clients have.");
            }
            if (!output.ok()) {
                boolean denied = output.complaint().matches("(?i).*(permission|not permitted).*") && !shell.usesSudo();
                throw new ClusterException(
                        ClusterException.Kind.COMMAND,
                        denied
                                ? "This needs root on the node. Turn on sudo (--sudo)."
                                : output.complaint().replaceFirst("\\.?$", "."));
            }
        }
    }

    public Optional<ReadBack.Verdict> readBack(Step.OnGpus step, RunningConfig config) {
        if (step instanceof Step.SetComputeMode change) {
            Optional<ComputeMode> now = ComputeMode.named(hosts.on(change.node())
                    .require(Command.of(
                            "timeout",
                            "-k",
                            "2",
                            "20",
                            tools.getOrDefault(change.node(), GpuCommands.Tools.BY_NAME)
                                    .nvidiaSmi(),
                            "-i",
                            change.uuid(),
                            "--query-gpu=compute_mode",
                            "--format=csv,noheader"))
                    .text());
            return Optional.of(ReadBack.Verdict.of(
                    now.equals(Optional.of(change.after()))
                            ? ""
                            : "It reads back as " + now.map(ComputeMode::label).orElse("unknown") + ".",
                    now.equals(Optional.of(change.before()))));
        }
        if (step instanceof Step.SetMps change) {
            Set<String> pipes = Stream.of(change.before(), change.after())
                    .filter(Objects::nonNull)
                    .map(MpsSettings::pipeFolder)
                    .collect(toSet());
            Optional<MpsSettings> now =
                    daemons(run(config, change.node(), "", "", false), config, change.node(), List.of()).stream()
                            .map(MpsDaemon::settings)
                            .filter(found -> pipes.contains(found.pipeFolder()))
                            .findFirst();
            Predicate<@Nullable MpsSettings> is = settings -> settings == null
                    ? now.isEmpty()
                    : now.filter(settings::sameAs).isPresent();
            return Optional.of(ReadBack.Verdict.of(
                    is.test(change.after())
                            ? ""
                            : now.map(found -> "The daemon reads back as " + found.describe() + ".")
                                    .orElse("No daemon answers."),
                    is.test(change.before())));
        }
        return Optional.empty();
    }
}
