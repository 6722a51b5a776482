package gresdeck.connectors.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.change.gpu.SetGpuValue;
import gresdeck.model.change.gpu.SetMps;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Device;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardFact;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuProcess;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.plan.Step;
import gresdeck.model.setting.GpuSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The demo's GPUs, with simulated readings based on its jobs. */
final class DemoGpus {
    private final Map<String, Map<String, String>> settingsByUuid = new HashMap<>();
    private final Map<String, Map<List<String>, MpsSettings>> daemons = new HashMap<>();

    Optional<Runnable> simulation(Step step) {
        if (step instanceof SetGpuValue set) {
            return Optional.of(() -> settingsOf(set.uuid()).put(set.setting(), set.after()));
        } else if (step instanceof SetMps set) {
            return Optional.of(() -> daemons.computeIfAbsent(set.node(), node -> new HashMap<>())
                    .compute(set.uuids(), (uuids, old) -> set.after()));
        }
        return Optional.empty();
    }

    private Map<String, String> settingsOf(String uuid) {
        return settingsByUuid.computeIfAbsent(
                uuid,
                key -> new HashMap<>(Map.of(
                        ComputeMode.SETTING_ID,
                        ComputeMode.DEFAULT.name(),
                        GpuSettings.POWER_LIMIT,
                        "400",
                        GpuSettings.PERSISTENCE,
                        "on")));
    }

    NodeScan scan(Node node, NodeConfig config, Instant now) {
        List<Device> devices = config.devices();
        List<ResolvedGpu> gpus = new ArrayList<>();
        for (Gpu gpu : node.gpus().stream().limit(devices.size()).toList()) {
            String file = devices.get(gpu.index()).file();
            String uuid =
                    UUID.nameUUIDFromBytes((node.name() + file).getBytes(UTF_8)).toString();
            boolean amd = file.contains("renderD");
            boolean mig = file.contains("cap");
            double phase = Math.sin(now.getEpochSecond() / 40.0 + Math.floorMod(uuid.hashCode(), 7));
            double load = gpu.inUse()
                    ? Math.min(
                            100,
                            20
                                    + Math.floorMod(
                                            gpu.holders().stream()
                                                    .mapToLong(holder ->
                                                            holder.job().id() * 37)
                                                    .sum(),
                                            85)
                                    + 8 * phase)
                    : 0;
            Map<Metric, Double> metrics = Map.of(
                    Metric.LOAD,
                    load,
                    Metric.MEMORY_USED,
                    load * 700,
                    Metric.MEMORY_TOTAL,
                    81920.0,
                    Metric.TEMPERATURE,
                    33 + load * 0.47 + phase,
                    Metric.POWER,
                    60 + load * 3.3,
                    Metric.POWER_LIMIT,
                    Double.parseDouble(settingsOf("GPU-" + uuid).getOrDefault(GpuSettings.POWER_LIMIT, "")),
                    Metric.ECC_ERRORS,
                    0.0);
            List<GpuProcess> processes = gpu.holders().stream()
                    .map(holder -> new GpuProcess(
                            20_000 + holder.job().id(),
                            "python",
                            Math.round(load * 700 / gpu.holders().size()),
                            false,
                            mig ? gpu.index() : -1,
                            holder.job().user(),
                            holder.job().id()))
                    .toList();
            Card.Instance instance =
                    mig ? new Card.Instance(gpu.index(), 0, "MIG-" + uuid, gpu.typeLabel(), metrics) : null;
            Card card = new Card(
                    amd ? Card.Vendor.AMD : Card.Vendor.NVIDIA,
                    mig ? 0 : gpu.index(),
                    amd ? uuid : "GPU-" + uuid,
                    DemoFaults.bus(gpu.index()),
                    (amd ? "AMD " : "NVIDIA ")
                            + gpu.typeLabel().toUpperCase(Locale.ROOT).replaceFirst("^[AH]100$", "$0 80GB"),
                    mig ? "" : file,
                    amd ? Map.of() : Map.copyOf(settingsOf("GPU-" + uuid)),
                    metrics,
                    processes,
                    mig,
                    List.of(),
                    false,
                    new Vitals(
                            Long.toString(1_650_000_000_000L + Integer.toUnsignedLong(uuid.hashCode())),
                            "96.00.74.00.01",
                            node.name().matches("h1[1-3]") ? "570.172.08" : "580.95.05",
                            "None",
                            amd
                                    ? Map.of()
                                    : Map.of(
                                            Vital.ECC_UNCORRECTED,
                                            0L,
                                            Vital.REMAP_PENDING,
                                            0L,
                                            Vital.REMAP_FAILED,
                                            0L,
                                            Vital.SRAM_THRESHOLD_EXCEEDED,
                                            0L,
                                            Vital.PCIE_WIDTH,
                                            16L)),
                    amd
                            ? Map.of()
                            : Map.of(
                                    CardFact.CUDA,
                                    node.name().matches("h1[1-3]") ? "12.8" : "13.0",
                                    CardFact.ECC_MODE,
                                    "Enabled",
                                    CardFact.MIN_POWER_LIMIT,
                                    "100 W",
                                    CardFact.MAX_POWER_LIMIT,
                                    "400 W",
                                    CardFact.DEFAULT_POWER_LIMIT,
                                    "400 W"));
            gpus.add(new ResolvedGpu(gpu.index(), List.of(file), card, instance, Optional.empty()));
        }
        List<Card> cards =
                gpus.stream().map(resolved -> requireNonNull(resolved.card())).toList();
        return new NodeScan(
                node.name(),
                now,
                gpus,
                cards,
                daemons.getOrDefault(node.name(), Map.of()).entrySet().stream()
                        .map(daemon -> new MpsDaemon(daemon.getKey(), daemon.getValue(), 0, 0, false, true))
                        .toList(),
                cards.stream().collect(toMap(Card::bus, card -> List.of(card.index() * 2 / cards.size()))),
                Optional.empty());
    }
}
