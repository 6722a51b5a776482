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
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.PrivateCopy;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.Interconnect;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.gpu.Vital;
import gresdeck.model.kernel.KernelLog;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Resources;
import gresdeck.model.text.Words;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads the cards of a running cluster's nodes. */
public final class LiveGpus implements GpuAccess {
    private static final String ROUND = Resources.text(LiveGpus.class, "round.sh");
    private static final String FULL =
            DaemonConfig.FUNCTIONS + PrivateCopy.FUNCTIONS + ROUND + Resources.text(LiveGpus.class, "scan.sh");

    /** The short query shows neither links nor processes, so a routine round gets the full report this often. */
    private static final Duration FULL_REPORT_LASTS = Duration.ofMinutes(15);

    /** Links rarely change, and asking for them wakes every card twice more. */
    private static final Duration LINKS_LAST = Duration.ofMinutes(10);

    private record Links(Instant until, Map<String, Map<Vital, Long>> byUuid) {}

    /** What was so at a node's last full report. While it stays so, that report holds. */
    private record Unchanged(Instant until, List<String> cards, InSlurm inSlurm, int logRevision) {}

    private record InSlurm(Optional<Instant> slurmdStart, boolean isOutOfService, List<List<Long>> jobsByGpu) {}

    private final Hosts hosts;
    private final Clock clock;
    private final Supplier<String> programFolder;
    private final ShortQuery query = new ShortQuery();
    private final Map<String, NodeListing> listings = new ConcurrentHashMap<>();
    private final Map<String, GpuTools> tools = new ConcurrentHashMap<>();
    private final Map<String, String> drivers = new ConcurrentHashMap<>();
    private final Map<String, KernelLogReader> logs = new ConcurrentHashMap<>();
    private final Map<String, Links> links = new ConcurrentHashMap<>();
    private final Map<String, Unchanged> unchanged = new ConcurrentHashMap<>();
    private final Set<String> hanging = ConcurrentHashMap.newKeySet();

    /** Each refusal may send mail to root, so sudo is not asked again. */
    private volatile boolean sudoRefusesLog;

    public LiveGpus(Hosts hosts, Supplier<String> programFolder, Clock clock) {
        this.clock = clock;
        this.hosts = hosts;
        this.programFolder = programFolder;
    }

    @Override
    public NodeScan refresh(Cluster cluster, Node node, NodeScan previous) {
        Instant now = clock.instant();
        Unchanged last = unchanged.get(node.name());
        KernelLogReader reader = logs.get(node.name());
        if (last == null
                || reader == null
                || !previous.problem().isEmpty()
                || last.until().isBefore(now)
                || !last.inSlurm().equals(inSlurm(node))) {
            return scan(cluster, node, false);
        }
        try {
            boolean hasManager = previous.interconnect().manager() != Interconnect.FabricManager.NOT_NEEDED;
            ScanOutput output = round(
                    node.name(),
                    "query" + (reader.needsRoot ? "" : " kernel") + (hasManager ? " manager" : ""),
                    reader,
                    false);
            KernelLog log = kernelLog(node.name(), reader, output);
            if (output.has("hang")) {
                return hung(node, now, output).with(log);
            }
            Optional<ShortQuery.Reply> reply = query.read(driverOn(node.name()), output.get("query"))
                    .filter(found -> found.state().equals(last.cards()) && reader.revision() == last.logRevision());
            if (reply.isEmpty()) {
                links.remove(node.name());
                return scan(cluster, node, false);
            }
            List<Card> cards = previous.cards().stream()
                    .map(card -> card.withReadings(reply.get().readingsByUuid().getOrDefault(card.uuid(), Map.of())))
                    .toList();
            List<ResolvedGpu> gpus = previous.gpus().stream()
                    .map(resolved -> ResolvedGpu.resolve(
                            resolved.index(),
                            resolved.files(),
                            cards,
                            resolved.fault().orElse(ScanFault.NO_CARD)))
                    .toList();
            return previous.withCards(now, gpus, cards).with(log).with(output.interconnect(cards), List.of());
        } catch (ExplainedException e) {
            return unreached(node, now, e);
        }
    }

    /** A job that starts or ends changes the processes on the cards. */
    private static InSlurm inSlurm(Node node) {
        return new InSlurm(
                Optional.ofNullable(node.slurmdStart()),
                node.isOutOfService(),
                node.gpus().stream()
                        .map(gpu -> gpu.holders().stream()
                                .map(holder -> holder.job().id())
                                .toList())
                        .toList());
    }

    @Override
    public NodeScan scan(Cluster cluster, Node node, boolean thorough) {
        Instant now = clock.instant();
        unchanged.remove(node.name());
        try {
            return fullScan(cluster.config(), node, thorough, now);
        } catch (ExplainedException e) {
            return unreached(node, now, e);
        }
    }

    private NodeScan fullScan(RunningConfig config, Node node, boolean thorough, Instant now) {
        String name = node.name();
        Optional<NodeListing> known =
                Optional.ofNullable(listings.get(name)).filter(listing -> !thorough && listing.holdsFor(node));
        KernelLogReader reader = logs.compute(
                name,
                (key, old) -> thorough || old == null || !Objects.equals(old.slurmdStart, node.slurmdStart())
                        ? new KernelLogReader(node.slurmdStart())
                        : old);
        Optional<Links> knownLinks = Optional.ofNullable(links.get(name))
                .filter(last -> known.isPresent() && last.until().isAfter(now));
        String parts = "cards query"
                + (reader.needsRoot ? "" : " kernel")
                + (knownLinks.isEmpty() ? " links" : "")
                + (known.isEmpty() ? " slurmd" : "")
                + (hanging.contains(name) ? " careful" : "")
                + (thorough ? " topology" : "");
        ScanOutput output = full(config, name, parts, PrivateCopy.lineFor(node), reader.cursor(), false);
        KernelLog log = kernelLog(name, reader, output);
        if (output.has("hang")) {
            return hung(node, now, output).with(log);
        }
        hanging.remove(name);
        tools.put(name, GpuTools.among(output.get("tools").lines().toList()));
        NodeListing listing = known.orElseGet(() -> listing(output, node));
        listings.put(name, listing);
        Links ofCards = knownLinks.orElseGet(() -> new Links(now.plus(LINKS_LAST), NvLinks.parse(output.get("links"))));
        NvidiaSmi.Report report = output.cards().with(ofCards.byUuid());
        if (report.cards().isEmpty()
                && !report.failures().isEmpty()
                && output.hiddenFiles().isEmpty()) {
            return NodeScan.failed(name, now, ScanFault.Kind.DRIVER_ERROR, String.join(" ", report.failures()))
                    .with(log)
                    .with(output.interconnect(List.of()), List.of());
        }
        report.cards().stream()
                .findFirst()
                .ifPresent(card -> drivers.put(name, card.vitals().driver()));
        Optional<ShortQuery.Reply> reply = query.read(driverOn(name), output.get("query"));
        // Links come up again without a line in the log, so they are read again while a fault shows.
        if (report.cards().stream()
                .allMatch(card -> card.vitals().unclear().isEmpty()
                        && !card.vitals().fabric().isDown())) {
            links.put(name, ofCards);
            reply.filter(unused -> listing.fault().isEmpty()
                            && report.cards().stream().allMatch(card -> card.vendor() == Card.Vendor.NVIDIA))
                    .ifPresent(found -> unchanged.put(
                            name,
                            new Unchanged(
                                    now.plus(FULL_REPORT_LASTS), found.state(), inSlurm(node), reader.revision())));
        } else {
            links.remove(name);
        }
        return new NodeScan(
                        name,
                        now,
                        listing.gpus(node, report, output),
                        report.cards(),
                        daemons(output, config, name, report.cards()),
                        thorough ? output.sockets(report.cards(), node.capacity()) : Map.of(),
                        Optional.empty())
                .with(log)
                .with(listing.table())
                .with(output.interconnect(report.cards()), List.of())
                // A lost card keeps its number, and AutoDetect lists whole cards in that order.
                .withCardsAt((index, card) -> output.isAutoDetected()
                        && report.cards().size() + report.failures().size()
                                == node.gpus().size()
                        && card.index() == index);
    }

    private NodeScan hung(Node node, Instant now, ScanOutput output) {
        hanging.add(node.name());
        return NodeScan.failed(
                        node.name(),
                        now,
                        ScanFault.Kind.TOOL_HANGS,
                        "nvidia-smi hangs: it gave no answer in "
                                + output.get("hang").strip() + " s.")
                .with(output.interconnect(List.of()), List.of());
    }

    private static NodeScan unreached(Node node, Instant now, ExplainedException cause) {
        ScanFault.Kind kind = ScanFault.Kind.UNREACHABLE;
        if (cause instanceof ClusterException known && known.kind() == ClusterException.Kind.LOGIN) {
            kind = ScanFault.Kind.LOGIN_REFUSED;
        } else if (cause instanceof ClusterException known && known.kind() == ClusterException.Kind.HOST_KEY) {
            kind = ScanFault.Kind.HOST_KEY;
        }
        return NodeScan.failed(node.name(), now, kind, cause.getMessage());
    }

    private String driverOn(String node) {
        return drivers.getOrDefault(node, "");
    }

    private KernelLog kernelLog(String node, KernelLogReader reader, ScanOutput output) {
        if (!reader.needsRoot
                && (!output.has("kernel denied") || !hosts.on(node).usesSudo() || sudoRefusesLog)) {
            return reader.add(output, clock.instant());
        }
        try {
            reader.needsRoot = true;
            return reader.add(round(node, "kernel", reader, true), clock.instant());
        } catch (ClusterException e) {
            if (e.kind() == ClusterException.Kind.PERMISSION) {
                sudoRefusesLog = true;
                logs.remove(node);
            }
            return reader.withGap(e.getMessage());
        }
    }

    private ScanOutput round(String node, String parts, KernelLogReader reader, boolean asRoot) {
        return run(node, ROUND, List.of(parts, reader.cursor(), query.fields(driverOn(node))), asRoot);
    }

    private ScanOutput full(
            RunningConfig config, String node, String parts, String dynamicLine, String cursor, boolean asRoot) {
        return run(
                node,
                FULL,
                List.of(
                        parts,
                        cursor,
                        query.fields(driverOn(node)),
                        node,
                        programFolder.get(),
                        DaemonConfig.pathOn(config, "SlurmdPidFile", node),
                        DaemonConfig.pathOn(config, "SlurmdSpoolDir", node),
                        config.get("SLURM_CONF"),
                        dynamicLine),
                asRoot);
    }

    private ScanOutput run(String node, String script, List<String> parameters, boolean asRoot) {
        String mark = UUID.randomUUID().toString();
        Command command = Command.script(
                        script,
                        Stream.concat(Stream.of(mark), parameters.stream()).toArray(String[]::new))
                .within(Duration.ofMinutes(2));
        return new ScanOutput(
                hosts.on(node).run(asRoot ? command.asRoot() : command).text(), mark);
    }

    private List<MpsDaemon> daemons(ScanOutput output, RunningConfig config, String node, List<Card> cards) {
        try {
            return (output.hidesDaemons() && hosts.on(node).usesSudo() ? full(config, node, "", "", "", true) : output)
                    .daemons(cards);
        } catch (ClusterException e) {
            if (e.kind() != ClusterException.Kind.PERMISSION) {
                throw e;
            }
            return output.daemons(cards);
        }
    }

    private NodeListing listing(ScanOutput output, Node node) {
        if (output.has("doubt")) {
            return NodeListing.failed(node, Words.printable(output.get("doubt").strip()));
        }
        if (output.get("slurmd").startsWith("gresdeck: cannot read")) {
            try {
                Shell shell = hosts.on(node.name());
                ConfigSet files =
                        new RemoteFiles(shell).readSet(output.get("conf").strip(), List.of());
                return NodeListing.of(
                        node,
                        SlurmdListing.of(shell, files, programFolder.get(), node.name(), PrivateCopy.lineFor(node)),
                        output);
            } catch (ExplainedException e) {
                return NodeListing.failed(node, e.getMessage());
            }
        }
        return output.has("slurmd failed")
                ? NodeListing.failed(node, "'slurmd -G' failed: " + SlurmdListing.errorSummary(output.get("slurmd")))
                : NodeListing.of(node, SlurmdListing.parse(output.get("slurmd")), output);
    }

    /** As the node's last scan found them. */
    public GpuTools toolsOn(String node) {
        return tools.getOrDefault(node, GpuTools.BY_NAME);
    }

    public List<MpsSettings> mpsDaemons(RunningConfig config, String node) {
        return daemons(full(config, node, "", "", "", false), config, node, List.of()).stream()
                .map(MpsDaemon::settings)
                .toList();
    }
}
