package gresdeck.model.gpu;

import gresdeck.model.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A physical GPU as its vendor's tool shows it. Texts are empty, and metrics missing, where the tool does not say.
 *
 * @param index the vendor's number for it, which is not its IDX
 * @param settings the value of each GPU setting that the card reports, by its id
 * @param persistenceOff whether the driver forgets the card's mode and error counts when its last client exits
 */
public record Card(
        Vendor vendor,
        int index,
        String uuid,
        String bus,
        String name,
        String file,
        Map<String, String> settings,
        Map<Metric, Double> metrics,
        List<GpuProcess> processes,
        boolean migEnabled,
        List<Instance> instances,
        boolean persistenceOff,
        Vitals vitals,
        Map<CardFact, String> facts) {
    public Card(
            Vendor vendor,
            int index,
            String uuid,
            String bus,
            String name,
            String file,
            Map<String, String> settings,
            Map<Metric, Double> metrics,
            List<GpuProcess> processes,
            boolean migEnabled,
            List<Instance> instances,
            boolean persistenceOff,
            Vitals vitals) {
        this(
                vendor,
                index,
                uuid,
                bus,
                name,
                file,
                settings,
                metrics,
                processes,
                migEnabled,
                instances,
                persistenceOff,
                vitals,
                Map.of());
    }

    public enum Vendor {
        NVIDIA,
        AMD;

        /** Empty for anything but a whole card's device file. */
        public static Optional<Vendor> ofFile(String file) {
            return Optional.ofNullable(
                    file.matches("/dev/nvidia\\d+") ? NVIDIA : file.matches("/dev/dri/renderD\\d+") ? AMD : null);
        }
    }

    /** A MIG instance. */
    public record Instance(
            int gpuInstance, int computeInstance, String uuid, String profile, Map<Metric, Double> metrics) {}

    /** The driver gives each card 135 capability files, after 3 of its own: 9 for each of 15 GPU instances. */
    private static final int CAPS_PER_CARD = 135;

    /** The files that an instance is configured by: the card's, its GPU instance's, and its compute instance's. */
    public List<String> filesOf(Instance instance) {
        int cap = 3 + Integer.parseInt("0" + file.replaceAll("\\D", "")) * CAPS_PER_CARD + instance.gpuInstance() * 9;
        return List.of(
                file,
                "/dev/nvidia-caps/nvidia-cap" + cap,
                "/dev/nvidia-caps/nvidia-cap" + (cap + 1 + instance.computeInstance()));
    }

    public Card with(List<GpuProcess> newProcesses) {
        return copy(metrics, newProcesses, vitals);
    }

    public Card with(Vitals newVitals) {
        return copy(metrics, processes, newVitals);
    }

    /** These replace the readings that it has of the same kinds. */
    public Card withReadings(Map<Metric, Double> newer) {
        Map<Metric, Double> all = new HashMap<>(metrics);
        all.putAll(newer);
        return copy(all, processes, vitals);
    }

    private Card copy(Map<Metric, Double> metrics, List<GpuProcess> processes, Vitals vitals) {
        return new Card(
                vendor,
                index,
                uuid,
                bus,
                name,
                file,
                settings,
                metrics,
                processes,
                migEnabled,
                instances,
                persistenceOff,
                vitals,
                facts);
    }

    /** PCI addresses are printed with domains of different widths, and in either case. */
    public static String normalBus(String bus) {
        return Words.lower(bus.strip()).replaceFirst("^0000(?=\\p{XDigit}{4}:)", "");
    }

    public Optional<String> fact(CardFact fact) {
        return Optional.ofNullable(facts.get(fact));
    }
}
