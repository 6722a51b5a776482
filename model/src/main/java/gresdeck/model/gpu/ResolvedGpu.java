package gresdeck.model.gpu;

import gresdeck.model.cluster.SlurmVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * One IDX, followed through its device file to its card.
 *
 * @param fault why there is no card; empty if there is one
 */
public record ResolvedGpu(
        int index,
        List<String> files,
        @Nullable Card card,
        Card.@Nullable Instance instance,
        Optional<ScanFault> fault) {

    public static ResolvedGpu unresolved(int index, List<String> files, ScanFault fault) {
        return new ResolvedGpu(index, files, null, null, Optional.of(fault));
    }

    /** Empty if there is no fault. */
    public String problem() {
        return fault.map(ScanFault::message).orElse("");
    }

    public boolean has(ScanFault.Kind kind) {
        return fault.filter(found -> found.kind() == kind).isPresent();
    }

    public boolean callsForDrain() {
        return fault.filter(ScanFault::callsForDrain).isPresent();
    }

    /** Finds the card for some device files. If there is none, the result has the given fault. */
    public static ResolvedGpu resolve(int index, List<String> files, List<Card> cards, ScanFault ifMissing) {
        boolean mig = files.stream().anyMatch(file -> file.contains("nvidia-cap"));
        List<ResolvedGpu> matches = new ArrayList<>();
        for (Card card : cards) {
            if (!mig && files.contains(card.file())) {
                matches.add(new ResolvedGpu(index, files, card, null, Optional.empty()));
            }
            card.instances().stream()
                    .filter(instance -> mig
                            && !card.file().isEmpty()
                            && card.filesOf(instance).containsAll(files))
                    .forEach(instance -> matches.add(new ResolvedGpu(index, files, card, instance, Optional.empty())));
        }
        if (matches.size() == 1) {
            return matches.get(0);
        }
        return unresolved(
                index,
                files,
                matches.isEmpty()
                        ? ifMissing
                        : new ScanFault(ScanFault.Kind.IDX_UNKNOWN, "Several cards claim this device file."));
    }

    public String uuid() {
        return instance != null ? instance.uuid() : card != null ? card.uuid() : "";
    }

    /** The same for all MIG instances of a card. */
    public String cardUuid() {
        return card == null ? "" : card.uuid();
    }

    /** The file that tells it apart. */
    public String file() {
        return files.isEmpty() ? "" : files.get(files.size() > 1 && files.get(1).contains("nvidia-cap") ? 1 : 0);
    }

    /** A MIG instance has its own memory, and its card's temperature and power. */
    public OptionalDouble metric(Metric metric) {
        Double value = instance != null && (metric == Metric.MEMORY_USED || metric == Metric.MEMORY_TOTAL)
                ? instance.metrics().get(metric)
                : card == null ? null : card.metrics().get(metric);
        return value == null ? OptionalDouble.empty() : OptionalDouble.of(value);
    }

    public String text(Metric metric) {
        return metric(metric).stream().mapToObj(metric::format).findFirst().orElse("");
    }

    public List<GpuProcess> processes() {
        return card == null
                ? List.of()
                : card.processes().stream()
                        .filter(process -> instance == null || process.instance() == instance.gpuInstance())
                        .toList();
    }

    /** Empty where the card does not report that setting. A MIG instance has those of its card, but no compute mode. */
    public Optional<String> setting(String id) {
        return Optional.ofNullable(card)
                .filter(found -> instance == null || !id.equals(ComputeMode.SETTING_ID))
                .map(found -> found.settings().get(id));
    }

    public Optional<ComputeMode> mode() {
        return setting(ComputeMode.SETTING_ID).map(ComputeMode::valueOf);
    }

    /** The device number that a job on this IDX is given, where devices are not constrained. */
    public String numberTold(SlurmVersion version) {
        return version.atLeast(21, 8) || !isNvidia() ? Integer.toString(index) : file().replaceAll(".*\\D", "");
    }

    public boolean isNvidia() {
        return card != null && card.vendor() == Card.Vendor.NVIDIA;
    }
}
