package gresdeck.connectors.gpu;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.GpuProcess;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the JSON of amd-smi and of the older rocm-smi. Their keys vary by version, so each is looked for in several spellings. */
final class AmdSmi {
    private static final Pattern START = Pattern.compile("(?m)^\\s*(\\{|\\[\\s*[{\\]])");
    private static final double BYTES_PER_MIB = 1 << 20;

    private AmdSmi() {}

    static JsonNode json(String text) {
        Matcher start = START.matcher(text);
        try {
            return start.find()
                    ? JsonMapper.builder()
                            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                            .build()
                            .readTree(text.substring(start.start()))
                    : MissingNode.getInstance();
        } catch (JacksonException cutOff) {
            return MissingNode.getInstance();
        }
    }

    /** Parses the output of list, static, metric or process. {@code files} maps PCI addresses to render nodes. */
    static List<Card> fromAmdSmi(List<String> outputs, Map<String, String> files) {
        Map<Integer, ObjectNode> gpus = new TreeMap<>();
        for (String output : outputs) {
            JsonNode json = json(output);
            (json.has("gpu_data") ? json.get("gpu_data") : json)
                    .valueStream()
                    .filter(gpu -> gpu.path("gpu").isInt())
                    .forEach(gpu -> gpus.computeIfAbsent(
                                    gpu.get("gpu").intValue(),
                                    index -> JsonMapper.shared().createObjectNode())
                            .setAll((ObjectNode) gpu));
        }
        List<Card> cards = new ArrayList<>();
        gpus.forEach((index, gpu) -> {
            Map<Metric, Double> metrics = new EnumMap<>(Metric.class);
            Map.of(
                            Metric.LOAD,
                            "/usage/gfx_activity",
                            Metric.MEMORY_USED,
                            "/mem_usage/used_vram",
                            Metric.MEMORY_TOTAL,
                            "/mem_usage/total_vram /vram/size",
                            Metric.TEMPERATURE,
                            "/temperature/edge /temperature/hotspot",
                            Metric.POWER,
                            "/power/socket_power /power/average_socket_power",
                            Metric.POWER_LIMIT,
                            "/limit/socket_power /limit/max_power /limit/ppt0/socket_power_limit /limit/ppt0/max_power_limit",
                            Metric.ECC_ERRORS,
                            "/ecc/total_uncorrectable_count")
                    .forEach((metric, places) -> Stream.of(places.split(" "))
                            .forEach(place -> NvidiaSmi.put(metrics, metric, value(gpu.at(place)))));
            String bus = Card.normalBus(value(gpu.has("bdf") ? gpu.get("bdf") : gpu.at("/bus/bdf")));
            String render = value(gpu.path("render"));
            List<GpuProcess> processes = gpu.path("process_list")
                    .valueStream()
                    .map(entry -> entry.path("process_info"))
                    .filter(process -> process.path("pid").isIntegralNumber())
                    .map(process -> new GpuProcess(
                            process.get("pid").longValue(),
                            value(process.path("name")),
                            (long) (NvidiaSmi.number(value(process.at("/memory_usage/vram_mem")))
                                            .orElse(0)
                                    / BYTES_PER_MIB),
                            false,
                            -1,
                            "",
                            0))
                    .toList();
            cards.add(new Card(
                    Card.Vendor.AMD,
                    index,
                    value(gpu.path("uuid")),
                    bus,
                    value(gpu.at("/asic/market_name")),
                    render.matches("renderD\\d+") ? "/dev/dri/" + render : files.getOrDefault(bus, ""),
                    Map.of(),
                    metrics,
                    processes,
                    false,
                    List.of(),
                    false,
                    vitals(gpu)));
        });
        return cards;
    }

    private static Vitals vitals(JsonNode gpu) {
        Map<Vital, Long> values = new EnumMap<>(Vital.class);
        Map.of(Vital.PCIE_WIDTH, "/pcie/width", Vital.ECC_UNCORRECTED, "/ecc/total_uncorrectable_count")
                .forEach((vital, place) ->
                        NvidiaSmi.number(value(gpu.at(place))).ifPresent(number -> values.put(vital, (long) number)));
        return Vitals.of(Map.of(
                        "serial",
                        value(gpu.at("/board/product_serial")),
                        "vbios_version",
                        value(gpu.at(gpu.has("ifwi") ? "/ifwi/version" : "/vbios/version")),
                        "driver_version",
                        value(gpu.at("/driver/version"))))
                .with(values);
    }

    private static String value(JsonNode json) {
        JsonNode plain = json.isObject() ? json.path("value") : json;
        return plain.isValueNode() && !plain.asString("").equals("N/A") ? plain.asString("") : "";
    }

    /** rocm-smi does not say which card a process is on, so processes are given only where there is one card. */
    static List<Card> fromRocmSmi(String output, Map<String, String> files) {
        JsonNode json = json(output);
        List<Map.Entry<String, JsonNode>> entries = json.properties().stream()
                .filter(entry -> entry.getKey().matches("card\\d{1,4}"))
                .toList();
        List<GpuProcess> processes = json.path("system").properties().stream()
                .filter(entry -> entries.size() == 1 && entry.getKey().matches("PID\\d{1,9}"))
                .map(entry -> new GpuProcess(
                        Long.parseLong(entry.getKey().substring(3)),
                        value(entry.getValue()).split(",", 2)[0],
                        0,
                        false,
                        -1,
                        "",
                        0))
                .toList();
        List<Card> cards = new ArrayList<>();
        for (Map.Entry<String, JsonNode> entry : entries) {
            Map<String, String> fields = new HashMap<>();
            entry.getValue()
                    .properties()
                    .forEach(field -> fields.put(Words.lower(field.getKey()), value(field.getValue())));
            Map<Metric, Double> metrics = new EnumMap<>(Metric.class);
            Map.of(
                            Metric.LOAD,
                            "gpu use (%)|dcu use (%)",
                            Metric.TEMPERATURE,
                            "temperature (sensor edge) (c)|temperature (sensor junction) (c)",
                            Metric.POWER,
                            "average graphics package power (w)|current socket graphics package power (w)",
                            Metric.POWER_LIMIT,
                            "max graphics package power (w)",
                            Metric.MEMORY_USED,
                            "vram total used memory (b)|vram total used memory (mib)",
                            Metric.MEMORY_TOTAL,
                            "vram total memory (b)|vram total memory (mib)")
                    .forEach((metric, keys) -> Stream.of(keys.split("\\|"))
                            .forEach(key -> NvidiaSmi.number(fields.getOrDefault(key, ""))
                                    .ifPresent(number -> metrics.putIfAbsent(
                                            metric, key.endsWith("(b)") ? number / BYTES_PER_MIB : number))));
            String bus = Card.normalBus(fields.getOrDefault("pci bus", ""));
            cards.add(new Card(
                    Card.Vendor.AMD,
                    Integer.parseInt(entry.getKey().substring(4)),
                    fields.getOrDefault("unique id", ""),
                    bus,
                    fields.getOrDefault("card series", ""),
                    files.getOrDefault(bus, ""),
                    Map.of(),
                    metrics,
                    processes,
                    false,
                    List.of(),
                    false,
                    Vitals.UNKNOWN));
        }
        return cards;
    }
}
