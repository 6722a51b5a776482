package gresdeck.connectors.gpu;

import gresdeck.connectors.config.SlurmdListing;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code slurmd -G} has listed on one node. It holds until slurmd restarts.
 *
 * @param fault why the list cannot be that of the running slurmd; empty if it can
 */
record NodeListing(@Nullable Instant slurmdStart, IdxTable table, Optional<ScanFault> fault) {
    private static final Pattern NUMBERED_FILE = Pattern.compile("/dev/nvidia\\d+");

    static NodeListing failed(Node node, String message) {
        return new NodeListing(
                node.slurmdStart(), IdxTable.UNREAD, Optional.of(new ScanFault(ScanFault.Kind.IDX_UNKNOWN, message)));
    }

    /** slurmd -G reads the present files and hardware, so its list is used only if it fits the running daemon. */
    static NodeListing of(Node node, IdxTable table, ScanOutput output) {
        List<IdxTable.Entry> gpus = table.entries();
        List<String> files = gpus.stream()
                .map(gpu -> gpu.files().get(0))
                .filter(NUMBERED_FILE.asMatchPredicate())
                .toList();
        Instant start = node.slurmdStart();
        boolean editedSince =
                start != null && NvidiaSmi.number(output.get("written")).orElse(0) > start.getEpochSecond();
        Function<Stream<String>, List<String>> sorted =
                types -> types.map(Words::lower).sorted().toList();
        if (gpus.size() < node.gpus().size() && !output.hiddenFiles().isEmpty()) {
            return new NodeListing(start, IdxTable.UNREAD, Optional.of(ScanFault.HIDDEN));
        } else if (gpus.isEmpty() && !node.gpus().isEmpty()) {
            return failed(node, "'slurmd -G' lists no GPU: " + SlurmdListing.errorSummary(output.get("slurmd")));
        } else if (gpus.size() != node.gpus().size()) {
            return failed(
                    node,
                    "The files give slurmd " + Words.count(gpus.size(), "GPU") + " and Slurm runs with "
                            + node.gpus().size() + ", so IDX cannot be matched to cards.");
        } else if (node.gpus().stream().allMatch(gpu -> gpu.type() != null)
                && !sorted.apply(gpus.stream().map(IdxTable.Entry::type))
                        .equals(sorted.apply(node.gpus().stream().map(Gpu::typeLabel)))) {
            return failed(
                    node,
                    "The files give slurmd other GPU types than Slurm runs with, so IDX cannot be matched to cards.");
        } else if (editedSince
                && !table.isDetected()
                && !files.equals(files.stream().sorted(NaturalOrder.NAMES).toList())) {
            return failed(
                    node,
                    "gres.conf lists the devices out of order and was edited after slurmd started, so IDX cannot be matched to cards. Restart slurmd first.");
        }
        return new NodeListing(start, table, Optional.empty());
    }

    boolean holdsFor(Node node) {
        return fault.isEmpty()
                && Objects.equals(slurmdStart, node.slurmdStart())
                && table.entries().size() == node.gpus().size();
    }

    List<ResolvedGpu> gpus(Node node, NvidiaSmi.Report report, ScanOutput output) {
        Optional<ScanFault> ofAll =
                fault.map(unlisted -> tooFew(node, report, output).orElse(unlisted));
        return IntStream.range(0, node.gpus().size())
                .mapToObj(index -> ofAll.map(why -> ResolvedGpu.unresolved(index, List.of(), why))
                        .orElseGet(() -> gpu(index, table.entries().get(index).files(), report, output)))
                .toList();
    }

    /** Under AutoDetect, slurmd -G lists only what is there now. So a short list is a loss if the driver's is short too. */
    private static Optional<ScanFault> tooFew(Node node, NvidiaSmi.Report report, ScanOutput output) {
        int shown = report.cards().stream()
                .mapToInt(card -> card.migEnabled() ? card.instances().size() : 1)
                .sum();
        boolean hasTool = output.has("nvidia") || output.has("amd-list") || output.has("rocm");
        if (!hasTool || !output.hiddenFiles().isEmpty() || shown >= node.gpus().size()) {
            return Optional.empty();
        }
        long instances =
                node.gpus().stream().filter(gpu -> gpu.migProfile().isPresent()).count();
        boolean lacksInstances = report.failures().isEmpty()
                && report.cards().stream()
                                .mapToLong(card -> card.instances().size())
                                .sum()
                        < instances;
        return Optional.of(new ScanFault(
                lacksInstances ? ScanFault.Kind.TOO_FEW_INSTANCES : ScanFault.Kind.TOO_FEW,
                ("The driver shows " + shown + " of the "
                                + Words.count(node.gpus().size(), "GPU") + " that Slurm runs with, so "
                                + (lacksInstances ? "MIG instances are" : "a card is") + " missing. "
                                + String.join(" ", report.failures()))
                        .strip()));
    }

    private static ResolvedGpu gpu(int index, List<String> files, NvidiaSmi.Report report, ScanOutput output) {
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
}
