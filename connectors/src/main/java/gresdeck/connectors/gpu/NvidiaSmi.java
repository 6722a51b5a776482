package gresdeck.connectors.gpu;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardFact;
import gresdeck.model.gpu.GpuProcess;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.setting.GpuSettings;
import gresdeck.model.text.PastedText;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads the output of nvidia-smi. */
final class NvidiaSmi {
    /** {@code failures} are errors printed instead of one GPU or all GPUs. */
    record Report(List<Card> cards, List<String> failures) {
        Report with(Map<String, Map<Vital, Long>> byUuid) {
            return new Report(
                    cards.stream()
                            .map(card -> card.with(card.vitals().with(byUuid.getOrDefault(card.uuid(), Map.of()))))
                            .toList(),
                    failures);
        }
    }

    /** One line of {@code -L}, with the MIG lines below it as profile and UUID. */
    record Listed(int index, String uuid, List<List<String>> instances) {}

    private static final Pattern PROCESS_NAME =
            Pattern.compile("(?s)(?<=<process_name>).*?(?=</process_name>\\s*<used_memory>)");
    private static final Pattern FAILURE = Pattern.compile(
            "(?m)^\\s*((?:Unable to determine the device handle|Problem with GPU|No devices were found|Failed to initialize NVML|NVIDIA-SMI has"
                    + " failed|NVIDIA-SMI couldn't find)[^<\\n]*)");
    private static final Pattern LISTED =
            Pattern.compile("(?m)^\\s*(?:GPU (\\d{1,4}): .*|MIG (\\S+) +Device +\\d+: )\\(UUID: ([\\w/-]+)\\)");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,15}(\\.\\d+)?");

    static final String MALFORMED = "nvidia-smi: its report of a card is cut off or malformed.";

    private static final Pattern DRIVER = Pattern.compile("<driver_version>([\\w.]+)<");
    private static final Pattern CUDA = Pattern.compile("<cuda_version>([\\d.]+)<");
    private static final Pattern HEALTH_SECTION = Pattern.compile(
            "serial|vbios_version|gpu_recovery_action|(gpu_)?reset_status|ecc_errors|retired_pages|remapped_rows|clocks_(event|throttle)_reasons|pci|fabric");

    private NvidiaSmi() {}

    /** Parses {@code -q -x} and {@code -L}, each GPU separately, so a lost or truncated one affects no other. */
    static Report read(String xml, String list) {
        // Users choose their process names, and nvidia-smi does not escape them.
        String safe = PROCESS_NAME
                .matcher(xml)
                .replaceAll(name -> Matcher.quoteReplacement(Words.printable(name.group())
                        .replaceAll("&(?!(amp|lt|gt|quot|apos);)", "&amp;")
                        .replace("<", "&lt;")));
        List<String> failures = new ArrayList<>(FAILURE.matcher(safe + "\n" + list)
                .results()
                .map(line -> "nvidia-smi: "
                        + Words.printable(
                                line.group(1).strip().replaceAll(" +", " ").replaceFirst("\\.?$", ".")))
                .distinct()
                .toList());
        List<Listed> listed = list(list);
        List<Card> cards = new ArrayList<>();
        DocumentBuilder parser = parser();
        String driver = DRIVER.matcher(safe)
                .results()
                .map(match -> match.group(1))
                .findFirst()
                .orElse("");
        String cuda = CUDA.matcher(safe)
                .results()
                .map(match -> match.group(1))
                .findFirst()
                .orElse("");
        for (int start = safe.indexOf("<gpu id="), end; start >= 0; start = safe.indexOf("<gpu id=", start + 1)) {
            end = safe.indexOf("</gpu>", start);
            try {
                Element gpu = parser.parse(new InputSource(
                                new StringReader(safe.substring(start, end < 0 ? safe.length() : end + 6))))
                        .getDocumentElement();
                Card card = card(gpu, cards.size(), listed, driver, cuda);
                if ((card.uuid() + text(gpu, "fb_memory_usage", "total") + text(gpu, "temperature", "gpu_temp"))
                        .contains("lost")) {
                    failures.add("nvidia-smi: GPU " + card.bus() + " is lost.");
                } else if (listed.isEmpty()
                        || listed.stream().anyMatch(one -> one.uuid().equals(card.uuid()))) {
                    cards.add(card);
                }
            } catch (SAXException | IOException e) {
                failures.add(MALFORMED);
            }
        }
        return new Report(cards, failures);
    }

    private static DocumentBuilder parser() {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            DocumentBuilder builder = factory.newDocumentBuilder();
            builder.setErrorHandler(new DefaultHandler());
            return builder;
        } catch (ParserConfigurationException e) {
            throw new IllegalStateException(e);
        }
    }

    static List<Listed> list(String text) {
        List<Listed> cards = new ArrayList<>();
        LISTED.matcher(text).results().forEach(line -> {
            if (line.group(1) != null) {
                cards.add(new Listed(Integer.parseInt(line.group(1)), line.group(3), new ArrayList<>()));
            } else if (!cards.isEmpty()) {
                cards.get(cards.size() - 1).instances().add(List.of(line.group(2), line.group(3)));
            }
        });
        return cards;
    }

    private static Card card(Element gpu, int position, List<Listed> list, String driver, String cuda) {
        String uuid = text(gpu, "uuid");
        Optional<Listed> listed =
                list.stream().filter(one -> one.uuid().equals(uuid)).findFirst();
        Map<Metric, Double> metrics = memory(gpu);
        put(metrics, Metric.LOAD, text(gpu, "utilization", "gpu_util"));
        put(metrics, Metric.TEMPERATURE, text(gpu, "temperature", "gpu_temp"));
        for (String section : List.of("gpu_power_readings", "power_readings")) {
            Stream.of("instant_power_draw", "power_draw", "average_power_draw")
                    .forEach(name -> put(metrics, Metric.POWER, text(gpu, section, name)));
            Stream.of("current_power_limit", "power_limit")
                    .forEach(name -> put(metrics, Metric.POWER_LIMIT, text(gpu, section, name)));
        }
        put(metrics, Metric.ECC_ERRORS, text(gpu, "ecc_errors", "volatile", "double_bit", "total"));
        find(gpu, "ecc_errors", "volatile")
                .flatMap(NvidiaSmi::children)
                .filter(count -> count.getTagName().contains("uncorrectable"))
                .forEach(count -> number(count.getTextContent())
                        .ifPresent(errors -> metrics.merge(Metric.ECC_ERRORS, errors, Double::sum)));
        boolean persistenceOff = text(gpu, "persistence_mode").equals("Disabled");
        if (persistenceOff) {
            // The count resets with each client, so zero means nothing.
            metrics.remove(Metric.ECC_ERRORS, 0.0);
        }
        List<Card.Instance> instances = new ArrayList<>();
        find(gpu, "mig_devices", "mig_device").forEach(device -> {
            int index = whole(text(device, "index"));
            List<String> named = listed.filter(
                            one -> index >= 0 && index < one.instances().size())
                    .map(one -> one.instances().get(index))
                    .orElse(List.of("", ""));
            instances.add(new Card.Instance(
                    whole(text(device, "gpu_instance_id")),
                    whole(text(device, "compute_instance_id")),
                    named.get(1),
                    named.get(0),
                    memory(device)));
        });
        List<GpuProcess> processes = find(gpu, "processes", "process_info")
                .map(process -> new GpuProcess(
                        whole(text(process, "pid")),
                        text(process, "process_name"),
                        Math.max(0, whole(text(process, "used_memory"))),
                        text(process, "type").equals("G"),
                        whole(text(process, "gpu_instance_id")),
                        "",
                        0))
                .toList();
        String minor = text(gpu, "minor_number");
        return new Card(
                Card.Vendor.NVIDIA,
                listed.map(Listed::index).orElse(position),
                uuid.matches("GPU-[\\w-]+|.*lost.*") ? uuid : "",
                Card.normalBus(gpu.getAttribute("id")),
                text(gpu, "product_name"),
                minor.matches("\\d{1,4}") ? "/dev/nvidia" + minor : "",
                settings(gpu),
                metrics,
                processes,
                text(gpu, "mig_mode", "current_mig").equals("Enabled"),
                instances,
                persistenceOff,
                vitals(gpu, driver),
                facts(gpu, cuda));
    }

    private static Vitals vitals(Element gpu, String driver) {
        Map<String, String> byPath = new HashMap<>(Map.of("driver_version", driver));
        children(gpu)
                .filter(section -> HEALTH_SECTION.matcher(section.getTagName()).matches())
                .forEach(section -> flatten(section, section.getTagName(), byPath));
        return Vitals.of(byPath);
    }

    private static void flatten(Element element, String path, Map<String, String> byPath) {
        List<Element> parts = children(element).toList();
        if (parts.isEmpty()) {
            byPath.put(path, element.getTextContent().strip());
        } else if (path.length() < 200) {
            parts.forEach(part -> flatten(part, path + "/" + part.getTagName(), byPath));
        }
    }

    private static Map<String, String> settings(Element gpu) {
        Map<String, String> values = new HashMap<>();
        GpuSettings.ALL.forEach(setting -> setting.xmlPaths().stream()
                .flatMap(path -> setting.parse(text(gpu, path.split("/"))).stream())
                .findFirst()
                .ifPresent(value -> values.put(setting.id(), value)));
        return Map.copyOf(values);
    }

    private static Map<CardFact, String> facts(Element gpu, String cuda) {
        Map<CardFact, String> facts = new EnumMap<>(CardFact.class);
        for (CardFact fact : CardFact.values()) {
            Stream.concat(
                            fact.xmlPaths().stream().map(path -> text(gpu, path.split("/"))),
                            Stream.of(cuda).filter(text -> fact == CardFact.CUDA))
                    .filter(text -> text.matches("\\d[\\d.]{0,9}( W)?|Enabled|Disabled"))
                    .findFirst()
                    .ifPresent(text -> facts.put(fact, text));
        }
        return facts;
    }

    private static Map<Metric, Double> memory(Element parent) {
        Map<Metric, Double> metrics = new EnumMap<>(Metric.class);
        put(metrics, Metric.MEMORY_USED, text(parent, "fb_memory_usage", "used"));
        put(metrics, Metric.MEMORY_TOTAL, text(parent, "fb_memory_usage", "total"));
        return metrics;
    }

    /** The first value that is a number wins. */
    static void put(Map<Metric, Double> metrics, Metric metric, String text) {
        number(text).ifPresent(value -> metrics.putIfAbsent(metric, value));
    }

    static OptionalDouble number(String text) {
        Matcher match = NUMBER.matcher(text.strip());
        return match.lookingAt() ? OptionalDouble.of(Double.parseDouble(match.group())) : OptionalDouble.empty();
    }

    private static int whole(String text) {
        return (int) number(text).orElse(-1);
    }

    private static Stream<Element> children(Element parent) {
        return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNextSibling)
                .filter(Element.class::isInstance)
                .map(Element.class::cast);
    }

    private static Stream<Element> find(Element root, String... path) {
        Stream<Element> found = Stream.of(root);
        for (String name : path) {
            found = found.flatMap(NvidiaSmi::children)
                    .filter(child -> child.getTagName().equals(name));
        }
        return found;
    }

    private static String text(Element root, String... path) {
        return find(root, path)
                .findFirst()
                .map(found -> found.getTextContent().strip())
                .orElse("");
    }

    /** From {@code topo -m}: the CPUs near each card, by its index. */
    static Map<Integer, List<Integer>> affinity(String topology) {
        Map<Integer, List<Integer>> cpus = new TreeMap<>();
        for (String line : PastedText.clean(topology).lines().toList()) {
            List<String> cells = List.of(line.strip().split("\\s+"));
            if (cells.get(0).matches("GPU\\d{1,4}") && cells.contains("X")) {
                cells.stream()
                        .filter(cell -> cell.matches("\\d[\\d,-]*"))
                        .findFirst()
                        .ifPresent(list ->
                                cpus.put(Integer.parseInt(cells.get(0).substring(3)), Ranges.parseLeading(list)));
            }
        }
        return cpus;
    }
}
