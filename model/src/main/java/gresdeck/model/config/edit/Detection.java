package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Device;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns what the hardware shows into edits of gres.conf and slurm.conf. */
public final class Detection {
    private static final Pattern MODEL = Pattern.compile(
            "(?<![a-z0-9])(?:(?:rtx|gtx|gt|rx)_)?[a-z]{0,3}\\d{1,5}[a-z]{0,2}(?:_(?:ti|xt|xtx))?(?![a-z0-9])");

    /** The edits that would change something, and what the admin should know of the rest. */
    public record Result(List<ConfigEdit> edits, List<String> notes) {}

    /** The files list a card that the node does not show. Detecting again with {@code dropMissing} would go through. */
    public static final class MissingCardsException extends BadInputException {
        private static final long serialVersionUID = 1;

        MissingCardsException(List<String> nodes) {
            super(String.join(" ", nodes) + " Look for a fault with nvidia-smi and dmesg.");
        }
    }

    private Detection() {}

    /**
     * Nodes with like hardware share an edit. Throws if a node could not be read, or has no card.
     *
     * @param dropMissing whether a configured card that the node does not show may leave the files
     */
    public static Result of(List<NodeScan> scans, Draft draft, boolean dropMissing) {
        Map<String, NodeConfig> configs = draft.after().nodes();
        Map<List<ConfigEdit.Card>, List<String>> nodesByCards = new LinkedHashMap<>();
        NodesByText problems = new NodesByText();
        NodesByText notes = new NodesByText();
        NodesByText missing = new NodesByText();
        for (NodeScan scan : scans) {
            NodeConfig config = requireNonNull(configs.get(scan.node()));
            List<ConfigEdit.Card> cards = cards(scan, config, draft.version());
            Optional<String> absent = dropMissing ? Optional.empty() : whyIncomplete(scan, config, cards.size());
            if (scan.hidesCards() || !scan.problem().isEmpty()) {
                problems.add(scan.node(), scan.hidesCards() ? ScanFault.HIDDEN.message() : scan.problem());
            } else if (absent.isPresent()) {
                missing.add(scan.node(), absent.get());
            } else if (!cards.isEmpty()) {
                nodesByCards.computeIfAbsent(cards, key -> new ArrayList<>()).add(scan.node());
                if (scan.sockets().isEmpty()) {
                    notes.add(
                            scan.node(),
                            "Cores was not detected, as Slurm's sockets differ from lscpu's in number or"
                                    + " size. 'slurmd -C' prints the hardware's.");
                }
            }
        }
        if (problems.sentences().isEmpty() && !missing.sentences().isEmpty()) {
            throw new MissingCardsException(missing.sentences());
        }
        if (!problems.sentences().isEmpty() || nodesByCards.isEmpty()) {
            throw new BadInputException(
                    problems.sentences().isEmpty()
                            ? "Neither nvidia-smi, amd-smi nor rocm-smi shows a card there."
                            : String.join(" ", problems.sentences()));
        }
        return withoutMatching(nodesByCards, draft, notes.sentences());
    }

    /** The edit that lists every card that one node shows. */
    public static ConfigEdit allCards(NodeScan scan, NodeConfig config, SlurmVersion version) {
        return edit(List.of(scan.node()), cards(scan, config, version));
    }

    private static Result withoutMatching(
            Map<List<ConfigEdit.Card>, List<String>> nodesByCards, Draft draft, List<String> remarks) {
        List<ConfigEdit> all = nodesByCards.entrySet().stream()
                .map(group -> edit(group.getValue(), group.getKey()))
                .toList();
        Set<String> changing =
                Set.copyOf(Draft.of(draft.after(), all, draft.version()).gpuNodes());
        List<ConfigEdit> edits = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        nodesByCards.forEach((cards, nodes) -> {
            List<String> differing = nodes.stream().filter(changing::contains).toList();
            List<String> matching =
                    nodes.stream().filter(node -> !changing.contains(node)).toList();
            if (!differing.isEmpty()) {
                edits.add(edit(differing, cards));
            }
            if (!matching.isEmpty()) {
                notes.add("The files match the " + Words.count(cards.size(), "GPU") + " found on "
                        + Hostlist.fold(matching) + ".");
            }
        });
        notes.addAll(remarks);
        return new Result(edits, notes);
    }

    /** A card gets the type that the cluster has for its model already, if one is part of its name. */
    public static List<ConfigEdit.Card> ofNewNode(
            NodeScan scan, NodeConfig config, ConfigSet files, SlurmVersion version) {
        List<String> known = files.nodes().values().stream()
                .distinct()
                .flatMap(other -> other.gres().stream())
                .filter(GresItem::isGpu)
                .flatMap(item -> Stream.ofNullable(item.type()))
                .distinct()
                .sorted(Comparator.comparing(String::length).reversed())
                .toList();
        return cards(scan, config, version).stream()
                .map(card -> scan.cards().stream()
                        .filter(whole -> whole.file().equals(card.file()))
                        .flatMap(whole -> known.stream()
                                .filter(type -> Words.lower(whole.name())
                                        .replace(' ', '_')
                                        .matches(".*(?<![a-z0-9])" + Pattern.quote(Words.lower(type))
                                                + "(?![a-z0-9]).*")))
                        .findFirst()
                        .map(type -> new ConfigEdit.Card(card.file(), type, card.cores()))
                        .orElse(card))
                .toList();
    }

    public static ConfigEdit edit(List<String> nodes, List<ConfigEdit.Card> cards) {
        boolean allAmd = cards.stream().allMatch(card -> card.file().contains("renderD"));
        return new ConfigEdit.SetCards(nodes, cards, allAmd ? List.of("amd_gpu_env") : List.of());
    }

    /** A card that has fallen off the bus must not drop out of the config unnoticed. */
    private static Optional<String> whyIncomplete(NodeScan scan, NodeConfig config, int found) {
        List<String> missing = config.deviceFiles().stream()
                .filter(file -> Card.Vendor.ofFile(file).isPresent()
                        && scan.cards().stream().noneMatch(card -> card.file().equals(file)))
                .toList();
        long configured = GresItem.total(config.gres(), GresItem::isGpu);
        if (missing.isEmpty() && found >= configured) {
            return Optional.empty();
        }
        return Optional.of((missing.isEmpty()
                        ? "it shows " + found + " of " + Words.count(configured, "configured GPU")
                        : "no card answers for " + Hostlist.fold(missing))
                + "."
                + scan.gpus().stream()
                        .map(ResolvedGpu::problem)
                        .filter(text -> !text.isEmpty())
                        .findFirst()
                        .map(" "::concat)
                        .orElse(""));
    }

    /** In the vendor's order, which is the one that jobs' device numbers mean, unless the files list them all already. */
    private static List<ConfigEdit.Card> cards(NodeScan scan, NodeConfig config, SlurmVersion version) {
        Map<String, String> typed = config.devices().stream()
                .filter(device -> !device.line().type().isEmpty())
                .collect(toMap(Device::file, device -> device.line().type(), (a, b) -> a));
        List<ConfigEdit.Card> cards = new ArrayList<>();
        for (Card card :
                scan.cards().stream().filter(one -> !one.file().isEmpty()).toList()) {
            String cores = scan.sockets().isEmpty()
                    ? writtenCores(config, card)
                    : cores(scan.sockets().getOrDefault(card.bus(), List.of()), config.capacity());
            if (!card.migEnabled()) {
                cards.add(new ConfigEdit.Card(
                        card.file(),
                        typed.getOrDefault(
                                card.file(),
                                detectedType(scan, List.of(card.file())).orElse(typeOf(card.name()))),
                        cores));
            }
            for (Card.Instance instance : card.instances()) {
                String file = fileOf(card, instance, version);
                cards.add(new ConfigEdit.Card(
                        file,
                        typed.getOrDefault(
                                file,
                                detectedType(scan, card.filesOf(instance))
                                        .orElse(
                                                instance.profile().isEmpty()
                                                        ? "mig"
                                                        : instance.profile().replace('+', '_'))),
                        cores));
            }
        }
        List<String> listed = config.deviceFiles();
        if (cards.stream().allMatch(card -> listed.contains(card.file()))) {
            cards.sort(Comparator.comparingInt(card -> listed.indexOf(card.file())));
        }
        return cards;
    }

    /** The type that slurmd gives the device under AutoDetect. Users' scripts name it, so it is kept. */
    private static Optional<String> detectedType(NodeScan scan, List<String> files) {
        return scan.table().entries().stream()
                .filter(entry -> scan.table().isDetected()
                        && entry.files().equals(files)
                        && entry.type().matches("[A-Za-z0-9][\\w.-]*"))
                .map(IdxTable.Entry::type)
                .findFirst();
    }

    /** Before 23.02, Slurm miscounts MultipleFiles. */
    public static String fileOf(Card card, Card.Instance instance, SlurmVersion version) {
        return version.atLeast(23, 2)
                ? String.join(",", card.filesOf(instance))
                : card.filesOf(instance).get(1);
    }

    private static String writtenCores(NodeConfig config, Card card) {
        return config.devices().stream()
                .filter(device -> device.file().equals(card.file())
                        || card.instances().stream()
                                .anyMatch(instance -> card.filesOf(instance).containsAll(Words.items(device.file()))))
                .map(device -> device.line().cores())
                .findFirst()
                .orElse("");
    }

    /** Current Slurm takes one socket or all, and all is the same as none. */
    private static String cores(List<Integer> sockets, Capacity size) {
        if (sockets.size() != 1 || size.sockets() < 2 || sockets.get(0) >= size.sockets()) {
            return "";
        }
        int first = sockets.get(0) * size.coresPerSocket();
        return Ranges.fold(
                IntStream.range(first, first + size.coresPerSocket()).boxed().toList());
    }

    /** A short name that is part of the detected one, as AutoDetect needs it to be. */
    public static String typeOf(String productName) {
        String name = Words.lower(productName).replaceAll(".*\\[|]", "").strip().replaceAll("[^\\w.-]+", "_");
        return MODEL.matcher(name)
                .results()
                .map(MatchResult::group)
                .filter(model -> Character.isLetter(model.charAt(0)))
                .findFirst()
                .orElse(name.matches("[a-z].*") ? name.replaceFirst("^nvidia_", "") : "unnamed");
    }
}
