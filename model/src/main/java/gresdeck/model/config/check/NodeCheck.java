package gresdeck.model.config.check;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.CoreList;
import gresdeck.model.config.Device;
import gresdeck.model.config.GresLine;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Shares;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Predicts whether one node registers valid: its gres.conf lines against its line in slurm.conf. */
final class NodeCheck {
    private static final String INVALID = " The node will be invalid.";

    private final NodeConfig node;
    private final @Nullable List<String> gresTypes;
    private final SlurmVersion version;
    private final Findings found = new Findings();
    private final List<Device> devices;

    /** The GresTypes are null where there is no slurm.conf. */
    NodeCheck(NodeConfig node, @Nullable List<String> gresTypes, SlurmVersion version) {
        this.node = node;
        this.gresTypes = gresTypes;
        this.version = version;
        devices = node.devices();
    }

    List<Finding> run() {
        GresLineCheck.run(usableLines(), version, found);
        detectors();
        node.lineSetting("Gres").ifPresent(this::gresSetting);
        // slurmd has exited by now, and whatever follows would only echo that fault.
        if (found.hasError()) {
            return found.all;
        }
        if (isKnown("gpu")) {
            repeatedDevices();
            devices.stream().map(Device::line).distinct().forEach(line -> {
                cores(line);
                links(line);
            });
        }
        if (gresTypes != null && isWellFormed()) {
            for (String name : gresTypes) {
                if (name.equals("gpu")) {
                    gpus();
                } else if (name.equals("mps") || (name.equals("shard") && version.atLeast(22, 5))) {
                    shares(name);
                } else {
                    otherGres(name);
                }
            }
        }
        return found.all;
    }

    private boolean isKnown(String name) {
        return gresTypes == null || gresTypes.contains(name);
    }

    private List<GresItem> declared(String name) {
        return node.gres().stream()
                .filter(item -> item.name().equals(name) && item.count() > 0)
                .toList();
    }

    private long declaredCount(String name) {
        return GresItem.total(node.gres(), item -> item.name().equals(name));
    }

    private ConfigLine gresSettingLine() {
        return node.lineSetting("Gres").orElseThrow();
    }

    private List<GresLine> usableLines() {
        List<GresLine> usable = new ArrayList<>();
        for (GresLine line : node.gresLines().stream().map(GresLine::new).toList()) {
            if (line.name().isEmpty()) {
                if (line.source().opensWith("NodeName")
                        && line.source().find("AutoDetect").isEmpty()) {
                    found.warn(
                            line.source(), "name-missing", "The line has no Name, so it is dropped.", "Add Name=gpu.");
                }
            } else if (isKnown(line.name())) {
                usable.add(line);
            } else {
                GresLineCheck.run(List.of(line), version, found);
                notInGresTypes(line.source(), line.name());
            }
        }
        return usable;
    }

    private void notInGresTypes(ConfigLine line, String name) {
        found.warn(
                line,
                "not-in-gres-types",
                Words.quoted(name) + " is not in GresTypes, so Slurm drops it and no job can ask for it.",
                "Add it to GresTypes in slurm.conf, in the same letter case.");
    }

    private void detectors() {
        List<ConfigLine> own = node.gresLines().stream()
                .filter(line ->
                        line.opensWith("NodeName") && line.find("AutoDetect").isPresent())
                .toList();
        own.stream()
                .filter(line ->
                        !line.get("AutoDetect").equalsIgnoreCase(own.get(0).get("AutoDetect")))
                .findFirst()
                .ifPresent(line -> found.error(
                        line,
                        "autodetect-differs",
                        "The node has another AutoDetect at " + own.get(0).place() + ". slurmd exits.",
                        "Give a node one value."));
    }

    private void gresSetting(ConfigLine line) {
        if (!isWellFormed()) {
            found.warn(
                    line,
                    "gres-malformed",
                    Words.quoted(line.get("Gres")) + " is not a well-formed list, so Slurm may drop the node's GRES.",
                    "Write name[:type]:count, with commas between.");
        }
        for (String name : node.gres().stream().map(GresItem::name).distinct().toList()) {
            if (!isKnown(name)) {
                notInGresTypes(line, name);
            } else if (declared(name).stream().anyMatch(item -> item.type() == null)
                    && declared(name).stream().anyMatch(item -> item.type() != null)) {
                found.error(
                        line,
                        "typed-and-untyped",
                        "Gres lists " + Words.printable(name) + " both with and without a type. Slurm's daemons exit.",
                        "Give every one a type, or none.");
            }
        }
    }

    private boolean isWellFormed() {
        return Words.items(node.get("Gres")).stream()
                .allMatch(
                        item -> item.matches("[^:()]+(:[^:()]+)?(:no_consume)?(:\\d+[KMGTPkmgtp]?)?(\\(S:[^)]*\\))?"));
    }

    private void repeatedDevices() {
        Set<String> seen = new HashSet<>();
        devices.stream()
                .filter(device -> !device.line().isMultiple() && !seen.add(device.file()))
                .findFirst()
                .ifPresent(device -> found.error(
                        device.line().source(),
                        "file-twice",
                        Words.printable(device.file()) + " is listed twice. slurmd exits.",
                        "List each device once."));
    }

    private void gpus() {
        List<GresItem> declared = declared("gpu");
        List<GresLine> lines = node.records("gpu");
        if (!node.autoDetect().isEmpty() && !declared.isEmpty()) {
            found.all.add(Finding.at(
                    node.detectLine().orElseThrow(),
                    Finding.Severity.NOTE,
                    "autodetect",
                    "With AutoDetect, the GPUs' count, types and cores are unknown without the hardware.",
                    "Run 'slurmd -G' on the node to see them."));
            return;
        }
        Map<String, Long> byType = new LinkedHashMap<>();
        declared.forEach(item -> byType.merge(requireNonNullElse(item.type(), ""), item.count(), Long::sum));
        byType.forEach((type, count) -> {
            // Up to 22.05, each of a device's MultipleFiles counts as a GPU.
            long have = devices.stream()
                    .filter(device -> type.isEmpty() || device.line().type().equals(type))
                    .mapToLong(device -> device.line().isMultiple() && !version.atLeast(23, 2)
                            ? device.line().files().size()
                            : 1)
                    .sum();
            if (have < count) {
                tooFew(type, count, have, lines);
            }
        });
        if (found.hasError()) {
            return;
        }
        for (GresLine line : lines) {
            long dropped = line.devices().size()
                    - devices.stream()
                            .filter(device -> device.line().equals(line))
                            .count();
            if (dropped > 0 && (!declared.isEmpty() || line.source().opensWith("NodeName"))) {
                found.warn(
                        line.source(),
                        "gpus-dropped",
                        "slurm.conf does not list " + Words.count(dropped, "GPU") + " of this line, so Slurm leaves "
                                + (dropped == 1 ? "it" : "them") + " out.",
                        "Raise the count in Gres=, or remove the files.");
            } else if (!line.type().isEmpty() && byType.containsKey("")) {
                found.warn(
                        line.source(),
                        "type-dropped",
                        "Gres= in slurm.conf has no type, so Type=" + Words.printable(line.type())
                                + " is dropped and no job can ask for it.",
                        "Write the type in Gres= too.");
            }
            if (line.isMultiple() && !version.atLeast(23, 2)) {
                found.warn(
                        line.source(),
                        "multiple-miscounted",
                        "Slurm " + version + " miscounts the allocations of GPUs written with MultipleFiles.",
                        "Use AutoDetect=nvml, or one File for each instance.");
            }
        }
    }

    private void tooFew(String type, long count, long have, List<GresLine> lines) {
        String inSlurmConf = "slurm.conf gives the node "
                + Words.count(count, type.isEmpty() ? "GPU" : Words.printable(type) + " GPU");
        Optional<GresLine> fileless =
                lines.stream().filter(line -> line.files().isEmpty()).findFirst();
        List<String> types = lines.stream().map(GresLine::type).distinct().toList();
        if (fileless.isPresent()) {
            found.error(
                    fileless.get().source(),
                    "gpu-without-file",
                    "A GPU without File is dropped, but " + inSlurmConf + "." + INVALID,
                    "Add File, such as /dev/nvidia[0-" + (count - 1) + "].");
        } else if (!type.isEmpty() && !lines.isEmpty() && !types.contains(type)) {
            found.error(
                    lines.get(0).source(),
                    "type-differs",
                    inSlurmConf + ", but gres.conf has "
                            + (types.contains("") ? "no Type" : Words.printable(String.join(", ", types))) + "."
                            + INVALID,
                    "Spell the type the same in both files, letter case included.");
        } else {
            found.error(
                    lines.isEmpty() ? gresSettingLine() : lines.get(0).source(),
                    "too-few-gpus",
                    inSlurmConf + ", but gres.conf lists " + have + "." + INVALID,
                    "List the missing device files, or lower the count.");
        }
    }

    private void cores(GresLine line) {
        if (line.cores().isEmpty()) {
            return;
        }
        CoreList read = line.coreList();
        List<Integer> cores = read.cores();
        boolean strict = version.atLeast(24, 11);
        if (!read.readable()) {
            found.add(
                    line.source(),
                    strict,
                    "cores-malformed",
                    "Slurm cannot read the cores " + Words.quoted(line.cores()) + "."
                            + (strict ? INVALID : " It ignores them, and from 24.11 the node is invalid."),
                    "Write whole sockets, like 0-7. A step cannot be part of a list.");
            return;
        }
        if (!line.cores().matches("[\\[\\]\\d,-]+")
                || line.cores().matches("(.*[,\\[])?-.*|.*-([,\\]].*)?|.*-\\d+-.*|.*,,.*")
                || cores.isEmpty()) {
            found.warn(
                    line.source(),
                    "cores-malformed",
                    "Slurm reads the cores " + Words.quoted(line.cores()) + " as "
                            + (cores.isEmpty() ? "none" : Words.shortened(Ranges.fold(cores), 80)) + ".",
                    "Write a plain list, like 0-7.");
        }
        if (gresTypes == null) {
            return;
        }
        Capacity size = node.capacity();
        int perSocket = size.coresPerSocket();
        long all = (long) size.sockets() * perSocket;

        long sockets = cores.stream().map(core -> core / perSocket).distinct().count();
        String sizes = "The node has " + Words.count(size.sockets(), "socket") + " of " + Words.count(perSocket, "core")
                + ": the first is cores 0-" + (perSocket - 1) + ".";
        if (read.highest() >= all) {
            found.add(
                    line.source(),
                    strict,
                    "cores-beyond-node",
                    "Cores go past the node's last core, " + (all - 1) + "."
                            + (strict ? INVALID : " Slurm ignores them, and from 24.11 the node is invalid."),
                    "Count cores, not threads. " + sizes);
        } else if (cores.size() != sockets * perSocket) {
            found.add(
                    line.source(),
                    strict,
                    "cores-split-socket",
                    (line.cores().endsWith(",")
                                            && cores.get(0) == 0
                                            && !line.cores().startsWith("0")
                                    ? "The comma at the end adds core 0, so "
                                    : "")
                            + "Cores cover part of a socket."
                            + (strict ? INVALID : " Slurm goes by whole sockets, and from 24.11 the node is invalid."),
                    "Name whole sockets. " + sizes);
        } else if (sockets > 1 && sockets < size.sockets() && version.atLeast(25, 11)) {
            found.error(
                    line.source(),
                    "cores-several-sockets",
                    "Cores must be one socket or all of them." + INVALID,
                    "Name one socket. " + sizes);
        }
    }

    private void links(GresLine line) {
        if (line.links().isEmpty()) {
            return;
        }
        // Slurm passes over empty entries when it tests the list, but counts them against the GPUs.
        List<String> links = List.of(line.links().split(",", -1));
        List<String> numbers = Words.items(line.links());
        if (!numbers.stream()
                        .allMatch(link -> link.matches("-\\d{1,4}|\\+?\\d{1,4}")
                                && Integer.parseInt(link) >= -2
                                && Integer.parseInt(link) <= 1023)
                || Collections.frequency(numbers, "-1") != 1) {
            found.warn(
                    line.source(),
                    "links-malformed",
                    "Links is not a list of numbers with one -1, so it is dropped.",
                    "Give one number for each GPU, and -1 for the GPU itself.");
        } else if (links.size() > devices.size() && node.autoDetect().isEmpty()) {
            boolean fatal = (!line.cores().isEmpty() || declared("gpu").stream().anyMatch(gpu -> gpu.type() != null))
                    && version.atLeast(22, 5)
                    && gresTypes != null;
            found.add(
                    line.source(),
                    fatal,
                    "links-too-long",
                    "Links has " + links.size() + " entries for " + Words.count(devices.size(), "GPU")
                            + (numbers.size() < links.size() ? ", as empty ones count." : ".") + (fatal ? INVALID : ""),
                    "Give one number for each GPU.");
        } else if (numbers.size() < links.size()) {
            found.warn(
                    line.source(),
                    "links-malformed",
                    "Links has an empty entry, which Slurm counts as a GPU.",
                    "Give one number for each GPU.");
        } else if (line.devices().size() > 1) {
            found.warn(
                    line.source(),
                    "links-on-range",
                    "Links describes one GPU, but the line has several.",
                    "Give each GPU a line of its own.");
        }
    }

    private void shares(String name) {
        List<GresItem> declared = declared(name);
        List<GresLine> lines = node.records(name);
        long listed = lines.stream().mapToLong(GresLine::count).sum();
        if (declared.isEmpty()) {
            lines.stream()
                    .filter(line -> line.source().opensWith("NodeName"))
                    .forEach(line -> found.warn(
                            line.source(),
                            "shares-dropped",
                            "Gres= in slurm.conf lists no " + name + ", so this line is dropped.",
                            "Add " + name + ":" + listed + " to Gres=."));
            return;
        }
        ConfigLine faultyLine =
                lines.isEmpty() ? gresSettingLine() : lines.get(0).source();
        String inSlurmConf = "slurm.conf gives the node " + declaredCount(name) + " " + name + " shares";
        if (declared("gpu").isEmpty()) {
            found.error(
                    faultyLine,
                    "shares-without-gpu",
                    inSlurmConf + " but no GPU. slurmd exits.",
                    "List the GPUs in both files.");
            return;
        }
        if (!lines.isEmpty() && listed < declaredCount(name)) {
            found.error(
                    faultyLine,
                    "too-few-shares",
                    inSlurmConf + ", but gres.conf adds up to " + listed + ". slurmd exits.",
                    "Make the two agree. Count is the total of its line, not the number for each file.");
            return;
        }
        if (listed > declaredCount(name)) {
            found.warn(
                    faultyLine,
                    "shares-dropped",
                    inSlurmConf + ", so the rest of gres.conf's " + listed + " are dropped.",
                    "Make the two agree.");
        }
        if (!node.autoDetect().isEmpty() || found.hasError()) {
            return;
        }
        long[] perGpu = Shares.perGpu(node, name);
        for (GresItem item : declared) {
            long have = IntStream.range(0, perGpu.length)
                    .filter(i -> item.type() == null
                            || declared("gpu").get(0).type() == null
                            || devices.get(i).line().type().equals(item.type()))
                    .mapToLong(i -> perGpu[i])
                    .sum();
            if (have < item.count()) {
                found.error(
                        faultyLine,
                        "shares-unplaced",
                        "Only " + have + " of " + Words.printable(item.toString()) + " land on a matching GPU."
                                + INVALID,
                        "Name each GPU's file and type once, with a Count that its files divide evenly.");
            }
        }
        if (name.equals("shard") && !declared("mps").isEmpty()) {
            found.warn(
                    faultyLine,
                    "mps-and-shard",
                    "The node offers both mps and shard, which Slurm does not support on one GPU.",
                    "Keep one of them.");
        }
    }

    private void otherGres(String name) {
        long listed = node.records(name).stream().mapToLong(GresLine::count).sum();
        if (listed > 0 && listed < declaredCount(name)) {
            found.warn(
                    node.records(name).get(0).source(),
                    "counts-differ",
                    "slurm.conf gives the node " + declaredCount(name) + " of " + Words.printable(name)
                            + ", and gres.conf " + listed + ".",
                    "Make the two agree.");
        }
    }
}
