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
 * @param problem why there is no card; empty if there is one
 */
public record Slot(
        int index, List<String> files, @Nullable Card card, Card.@Nullable Instance instance, String problem) {
    public static final String NO_CARD = "No card answers for this device file.";

    public static final String HIDDEN =
            "A device cgroup hides this card from the login, as pam_slurm_adopt does when you have a job on the node. Log in as a user whom that module lets through without a job.";

    public static Slot unresolved(int index, List<String> files, String problem) {
        return new Slot(index, files, null, null, problem);
    }

    /** The cards' failures explain a device that no card answers for. */
    public static Slot resolve(int index, List<String> files, List<Card> cards, List<String> failures) {
        boolean mig = files.stream().anyMatch(file -> file.contains("nvidia-cap"));
        List<Slot> matches = new ArrayList<>();
        for (Card card : cards) {
            if (!mig && files.contains(card.file())) {
                matches.add(new Slot(index, files, card, null, ""));
            }
            card.instances().stream()
                    .filter(instance -> mig
                            && !card.file().isEmpty()
                            && card.filesOf(instance).containsAll(files))
                    .forEach(instance -> matches.add(new Slot(index, files, card, instance, "")));
        }
        if (matches.size() == 1) {
            return matches.get(0);
        }
        return unresolved(
                index,
                files,
                matches.size() > 1
                        ? "Several cards claim this device file."
                        : failures.isEmpty() ? NO_CARD : String.join(" ", failures));
    }

    public String uuid() {
        return instance != null ? instance.uuid() : card != null ? card.uuid() : "";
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

    public Optional<ComputeMode> mode() {
        return Optional.ofNullable(card).filter(found -> instance == null).map(Card::mode);
    }

    /** The device number that a job on this IDX is given, where devices are not constrained. */
    public String numberTold(SlurmVersion version) {
        return version.atLeast(21, 8) || !isNvidia() ? Integer.toString(index) : file().replaceAll(".*\\D", "");
    }

    public boolean isNvidia() {
        return card != null && card.vendor() == Card.Vendor.NVIDIA;
    }
}
