package gresdeck.model.place;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The GPU variables that a job would see on its first node. */
public final class JobEnvironment {
    public enum Place {
        PROLOG,
        BATCH_SCRIPT,
        SRUN_STEP,
        SALLOC_SHELL
    }

    public static final List<String> VARIABLES = List.of(
            "CUDA_VISIBLE_DEVICES",
            "ROCR_VISIBLE_DEVICES",
            "SLURM_JOB_GPUS",
            "SLURM_STEP_GPUS",
            "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE");

    private final Cluster cluster;
    private final Node node;
    private final Optional<NodeConfig> config;
    private final Allocation allocation;
    private final SlurmVersion version;
    private final List<Request.Demand> demands;

    public JobEnvironment(Cluster cluster, Map<String, NodeConfig> configs, Request request, Allocation allocation) {
        demands = request.demands;
        this.cluster = cluster;
        this.allocation = allocation;
        node = cluster.node(allocation.node()).orElseThrow();
        config = Optional.ofNullable(configs.get(node.name()));
        version = cluster.config().versionOrNewest();
    }

    /** A variable that is not set is missing. The step is one that takes all of the job's GPUs there. */
    public Map<String, String> in(Place asked, boolean constrainDevices) {
        // With an interactive step, salloc's shell runs on the node and is set up as a batch script is.
        Place place = asked == Place.SALLOC_SHELL
                        && cluster.config().lists("LaunchParameters", "use_interactive_step")
                        && version.setsUpInteractiveSteps()
                ? Place.BATCH_SCRIPT
                : asked;
        Map<String, String> values = new LinkedHashMap<>();
        List<Integer> gpus = place == Place.PROLOG
                ? gpusSeenByProlog()
                : List.copyOf(allocation.claims().keySet());
        if (place == Place.SALLOC_SHELL || gpus.isEmpty()) {
            return values;
        }
        boolean mps = allocation.gres().stream().anyMatch(item -> item.name().equals("mps"));
        if (mps) {
            long shares = allocation.claims().getOrDefault(gpus.get(0), 0L);
            long total = Math.max(1, node.gpus().get(gpus.get(0)).sharesTotal());
            values.put("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", Long.toString(Math.max(1, 100 * shares / total)));
        }
        if (place != Place.PROLOG && isClearedByLaterPlugin()) {
            return values;
        }
        String numbers = gpus.stream().map(this::number).collect(joining(","));
        String visible = namesByUuid(gpus, place)
                ? gpus.stream().map(gpu -> "UUID of IDX " + gpu).collect(joining(","))
                : constrainDevices && place != Place.PROLOG
                        ? IntStream.range(0, gpus.size())
                                .mapToObj(Integer::toString)
                                .collect(joining(","))
                        : numbers;
        if (sets("nvidia_gpu_env", "nvml|nvidia")) {
            values.put("CUDA_VISIBLE_DEVICES", visible);
        }
        if (!mps && sets("amd_gpu_env", "rsmi") && version.atLeast(21, 8)) {
            values.put("ROCR_VISIBLE_DEVICES", visible);
        }
        if (place != Place.PROLOG || version.atLeast(21, 8)) {
            values.put(place == Place.SRUN_STEP ? "SLURM_STEP_GPUS" : "SLURM_JOB_GPUS", numbers);
        }
        return values;
    }

    /** Of a job that names several types, the Prolog learns only the last. */
    private List<Integer> gpusSeenByProlog() {
        String last = demands.size() > 1 ? demands.get(demands.size() - 1).type() : null;
        return allocation.claims().keySet().stream()
                .filter(gpu -> last == null || last.equals(node.gpus().get(gpu).type()))
                .toList();
    }

    /** With both mps and shard in GresTypes, the later one clears the variables of the other's jobs. */
    private boolean isClearedByLaterPlugin() {
        List<String> types = Words.items(cluster.config().get("GresTypes"));
        return allocation.gres().stream()
                .anyMatch(item -> item.name().equals("mps") && types.indexOf("shard") > types.indexOf("mps"));
    }

    private String number(int gpu) {
        return config.map(NodeConfig::devices)
                .filter(devices -> !version.atLeast(21, 8) && gpu < devices.size())
                .map(devices -> devices.get(gpu).file().replaceAll(".*\\D", ""))
                .orElse(Integer.toString(gpu));
    }

    private List<String> flags() {
        return config.map(NodeConfig::gpuFlags).orElse(List.of());
    }

    private boolean sets(String flag, String detectors) {
        String detector = config.map(NodeConfig::autoDetect).orElse("");
        return flags().stream().anyMatch(one -> one.endsWith("_env"))
                ? flags().contains(flag)
                : detector.isEmpty() || detector.matches(detectors + "|full");
    }

    private boolean namesByUuid(List<Integer> gpus, Place place) {
        boolean detected = config.map(NodeConfig::autoDetect).orElse("").matches("nvml|nvidia|full");
        return detected
                && (node.gpus().get(gpus.get(0)).migProfile().isPresent()
                        || (place == Place.PROLOG && version.atLeast(25, 11))
                        || flags().contains("env_uuid"));
    }
}
