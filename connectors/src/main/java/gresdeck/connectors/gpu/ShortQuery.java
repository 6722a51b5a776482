package gresdeck.connectors.gpu;

import static java.util.stream.Collectors.joining;

import gresdeck.model.gpu.Metric;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The one call of {@code nvidia-smi --query-gpu} in a routine round. It brings the readings, and shows whether anything else has changed. */
final class ShortQuery {
    private static final List<Metric> READINGS =
            List.of(Metric.LOAD, Metric.MEMORY_USED, Metric.TEMPERATURE, Metric.POWER);
    private static final List<String> FIRST_FIELDS =
            List.of("uuid", "utilization.gpu", "memory.used", "temperature.gpu", "power.draw");

    /** A change in any of these calls for the full report. The old spelling of the throttle reasons suits every driver. */
    private static final List<String> WATCHED = List.of(
            "driver_version",
            "compute_mode",
            "persistence_mode",
            "power.limit",
            "mig.mode.current",
            "ecc.errors.uncorrected.volatile.total",
            "retired_pages.pending",
            "remapped_rows.pending",
            "remapped_rows.failure",
            "gpu_recovery_action",
            "clocks_throttle_reasons.hw_slowdown",
            "clocks_throttle_reasons.sw_thermal_slowdown",
            "fabric.state",
            "fabric.status",
            "fabric.health.summary");

    private static final Pattern UNKNOWN_FIELD = Pattern.compile("Field \"([\\w.]+)\" is not a valid field");

    /** An idle card shows a few MiB as used. */
    private static final double IN_USE_MIB = 64;

    /** By driver version. One unknown field fails the whole query. */
    private final Map<String, Set<String>> unknownFields = new ConcurrentHashMap<>();

    /** @param state all that should stay the same from one round to the next */
    record Reply(Map<String, Map<Metric, Double>> readingsByUuid, List<String> state) {}

    String fields(String driver) {
        Set<String> unknown = unknownFields.getOrDefault(driver, Set.of());
        return Stream.concat(FIRST_FIELDS.stream(), WATCHED.stream().filter(field -> !unknown.contains(field)))
                .collect(joining(","));
    }

    /** Empty unless every line is a card's. A field that the driver refuses is not asked for again. */
    Optional<Reply> read(String driver, String text) {
        Matcher unknown = UNKNOWN_FIELD.matcher(text);
        if (unknown.find()) {
            unknownFields
                    .computeIfAbsent(driver, key -> ConcurrentHashMap.newKeySet())
                    .add(unknown.group(1));
        }
        Map<String, Map<Metric, Double>> readings = new HashMap<>();
        List<String> state = new ArrayList<>();
        for (String line : text.strip().lines().toList()) {
            String[] cells = line.split(", ", FIRST_FIELDS.size() + 1);
            if (cells.length <= FIRST_FIELDS.size()
                    || !cells[0].startsWith("GPU-")
                    || line.matches("(?i).*(lost|reset]|error]).*")) {
                return Optional.empty();
            }
            Map<Metric, Double> metrics = new EnumMap<>(Metric.class);
            for (int i = 0; i < READINGS.size(); i++) {
                NvidiaSmi.put(metrics, READINGS.get(i), cells[i + 1]);
            }
            readings.put(cells[0], metrics);
            state.add(cells[0]
                    + (metrics.getOrDefault(Metric.MEMORY_USED, 0.0) >= IN_USE_MIB ? " used " : " idle ")
                    + cells[FIRST_FIELDS.size()]);
        }
        return state.isEmpty() ? Optional.empty() : Optional.of(new Reply(readings, state));
    }
}
