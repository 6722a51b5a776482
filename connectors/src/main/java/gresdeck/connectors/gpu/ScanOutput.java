package gresdeck.connectors.gpu;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.config.SlurmdListing;
import gresdeck.model.cluster.Capacity;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Interconnect;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.Port;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads what round.sh and scan.sh print. */
final class ScanOutput {
    private final Map<String, String> sections = new LinkedHashMap<>();

    ScanOutput(String text, String mark) {
        Stream.of(text.split("\n" + mark + " "))
                .skip(1)
                .map(section -> section.split("\n", 2))
                .forEach(parts -> sections.put(parts[0].strip(), parts.length > 1 ? parts[1] : ""));
    }

    boolean has(String section) {
        return sections.containsKey(section);
    }

    String get(String section) {
        return sections.getOrDefault(section, "");
    }

    private Stream<List<String>> rows(String section, int cells) {
        return get(section)
                .lines()
                .map(line -> List.of(line.strip().split("[ ,]+", cells)))
                .filter(row -> row.size() == cells);
    }

    NvidiaSmi.Report cards() {
        NvidiaSmi.Report nvidia = NvidiaSmi.read(get("nvidia"), get("list"));
        Map<String, String> files =
                rows("render", 3).collect(toMap(row -> Card.normalBus(row.get(0)), row -> row.get(1), (a, b) -> a));
        List<Card> amd = has("rocm")
                ? AmdSmi.fromRocmSmi(get("rocm"), files)
                : AmdSmi.fromAmdSmi(
                        Stream.of("list", "static", "metric", "process")
                                .map(part -> get("amd-" + part))
                                .toList(),
                        files);
        Map<String, List<String>> owners = rows("owners", 3).collect(toMap(row -> row.get(0), row -> row, (a, b) -> a));
        return new NvidiaSmi.Report(
                Stream.concat(
                                nvidia.cards().stream()
                                        .map(card -> has("links failed")
                                                ? card.with(card.vitals()
                                                        .withUnclear(List.of("'nvidia-smi nvlink -s' gave no answer.")))
                                                : card),
                                amd.stream())
                        .map(card -> card.with(card.processes().stream()
                                .map(process -> {
                                    List<String> owner = owners.get(Long.toString(process.pid()));
                                    return owner == null
                                            ? process
                                            : process.ownedBy(owner.get(2), (long) NvidiaSmi.number(owner.get(1))
                                                    .orElse(0));
                                })
                                .toList()))
                        .toList(),
                nvidia.failures());
    }

    /** Empty unless Slurm's sockets match the hardware's in number and size, as they do not with only CPUs= or with NUMA nodes as sockets. */
    Map<String, List<Integer>> sockets(List<Card> cards, Capacity size) {
        Map<String, List<String>> cpusBySocket = rows("cpus", 2)
                .filter(row -> row.stream().allMatch(Words::isDigits))
                .collect(groupingBy(
                        row -> row.get(1),
                        () -> new TreeMap<>(NaturalOrder.NAMES),
                        mapping(row -> row.get(0), toList())));
        List<List<String>> hardware = List.copyOf(cpusBySocket.values());
        if (hardware.size() != size.sockets()
                || hardware.stream().anyMatch(cpus -> cpus.size() != size.coresPerSocket() * size.threadsPerCore())) {
            return Map.of();
        }
        Map<Integer, List<Integer>> nvidia = NvidiaSmi.affinity(get("topology"));
        Map<String, String> amd =
                rows("render", 3).collect(toMap(row -> Card.normalBus(row.get(0)), row -> row.get(2), (a, b) -> a));
        Map<String, List<Integer>> sockets = new HashMap<>();
        for (Card card : cards) {
            List<Integer> near = card.vendor() == Card.Vendor.NVIDIA
                    ? nvidia.getOrDefault(card.index(), List.of())
                    : Ranges.parseLeading(amd.getOrDefault(card.bus(), ""));
            sockets.put(
                    card.bus(),
                    IntStream.range(0, hardware.size())
                            .filter(socket -> near.stream()
                                    .anyMatch(cpu -> hardware.get(socket).contains(cpu.toString())))
                            .boxed()
                            .toList());
        }
        return sockets;
    }

    boolean isAutoDetected() {
        return SlurmdListing.isAutoDetected(get("slurmd"));
    }

    Interconnect interconnect(List<Card> cards) {
        // In an NVLink rack of GB200 or later, Fabric Manager runs on the switches.
        boolean needsManager = has("manager")
                && (has("nvswitch")
                        || cards.stream().noneMatch(card -> card.name().matches(".*\\bGB\\d00.*")));
        Interconnect.FabricManager manager = get("manager").lines().anyMatch("active"::equals)
                ? Interconnect.FabricManager.RUNNING
                : Interconnect.FabricManager.STOPPED;
        return new Interconnect(
                needsManager ? manager : Interconnect.FabricManager.NOT_NEEDED,
                get("ports")
                        .lines()
                        .filter(line -> !line.isBlank())
                        .map(ScanOutput::port)
                        .toList());
    }

    /** From such as "mlx5_0/1|MT_0000000838|28.39.1002|4: ACTIVE|400 Gb/sec (4X NDR)|0". */
    private static Port port(String line) {
        String[] cells = (line + "|||||").split("\\|", -1);
        String state = cells[3].matches("\\d: [A-Z_]+") ? cells[3].substring(3) : "";
        long rate = state.startsWith("ACTIVE")
                ? Math.round(NvidiaSmi.number(cells[4]).orElse(0))
                : 0;
        return new Port(
                cells[0].replaceFirst("/1$", ""),
                cells[1],
                Words.printable(cells[2]),
                state.startsWith("ACTIVE") && rate == 0 ? "" : state,
                rate,
                (long) NvidiaSmi.number(cells[5]).orElse(-1),
                List.of());
    }

    /** Device files that a cgroup hides from this login. */
    List<String> hiddenFiles() {
        return get("hidden").lines().toList();
    }

    /** Whether an MPS daemon is running that only root can inspect. */
    boolean hidesDaemons() {
        return has("mps unreadable") || daemons(List.of()).stream().anyMatch(daemon -> !daemon.answers());
    }

    /** {@code cards} resolves the devices of a daemon started with indexes instead of UUIDs. */
    List<MpsDaemon> daemons(List<Card> cards) {
        List<MpsDaemon> daemons = new ArrayList<>();
        sections.forEach((header, body) -> {
            String[] cells = header.split(" ");
            if (cells.length == 6
                    && cells[0].equals("mps")
                    && !body.contains("Cannot find MPS control daemon")
                    && MpsSettings.isFolder(cells[1])) {
                OptionalDouble threads = NvidiaSmi.number(value(body, "threads"));
                String memory = value(body, "memory");
                List<Integer> clients = body.lines()
                        .filter(line -> line.matches("server \\d{1,6}"))
                        .map(line -> Integer.parseInt(line.substring(7)))
                        .toList();
                List<String> uuids = cells[3].equals("all")
                        ? List.of()
                        : Words.items(cells[3]).stream()
                                .map(device -> cards.stream()
                                        .filter(card -> card.vendor() == Card.Vendor.NVIDIA
                                                && (device.equals(Integer.toString(card.index()))
                                                        || (device.startsWith("GPU-")
                                                                && card.uuid().startsWith(device))))
                                        .map(Card::uuid)
                                        .findFirst()
                                        .orElse(device))
                                .toList();
                daemons.add(new MpsDaemon(
                        uuids,
                        new MpsSettings(
                                (int) Math.min(100, Math.round(threads.orElse(0))),
                                memory.matches("(?i)[1-9]\\d{0,6}[MG]B?") ? memory : "",
                                cells[4].equals("yes"),
                                cells[1],
                                MpsSettings.isFolder(cells[2]) ? cells[2] : ""),
                        clients.size(),
                        clients.stream().mapToInt(count -> count).sum(),
                        cells[5].equals("job"),
                        threads.isPresent()));
            }
        });
        return daemons;
    }

    private static String value(String body, String key) {
        return body.lines()
                .filter(line -> line.startsWith(key + " "))
                .map(line -> line.substring(key.length()).strip())
                .findFirst()
                .orElse("");
    }
}
