package gresdeck.model.gpu;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.Device;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns what the hardware shows into edits of gres.conf and slurm.conf. */
public final class Detection {
    private static final Pattern MODEL = Pattern.compile(
            "(?<![a-z0-9])(?:(?:rtx|gtx|gt|rx)_)?[a-z]{0,3}\\d{1,5}[a-z]{0,2}(?:_(?:ti|xt|xtx))?(?![a-z0-9])");

    private Detection() {}

    /** Nodes with like hardware share an edit. Throws if a node could not be read or has no card. */
    public static List<ConfigEdit> edits(List<NodeScan> scans, Map<String, NodeConfig> configs, SlurmVersion version) {
        Map<List<ConfigEdit.Card>, List<String>> alike = new LinkedHashMap<>();
        NodesByText problems = new NodesByText();
        for (NodeScan scan : scans) {
            List<ConfigEdit.Card> cards = cards(scan, requireNonNull(configs.get(scan.node())), version);
            // A card that has fallen off the bus must not drop out of the config unnoticed.
            String problem = Stream.concat(
                            Stream.of(scan.problem()),
                            scan.slots().stream().map(Slot::problem).filter(text -> text.contains("nvidia-smi")))
                    .filter(text -> !text.isEmpty())
                    .findFirst()
                    .orElse("");
            if (!problem.isEmpty()) {
                problems.add(scan.node(), problem);
            } else if (!cards.isEmpty()) {
                alike.computeIfAbsent(cards, key -> new ArrayList<>()).add(scan.node());
            }
        }
        if (!problems.sentences().isEmpty() || alike.isEmpty()) {
            throw new BadInputException(
                    problems.sentences().isEmpty()
                            ? "Neither nvidia-smi, amd-smi nor rocm-smi shows a card there."
                            : String.join(" ", problems.sentences()));
        }
        return alike.entrySet().stream()
                .<ConfigEdit>map(group -> new ConfigEdit.SetCards(
                        group.getValue(),
                        group.getKey(),
                        group.getKey().stream().allMatch(card -> card.file().contains("renderD"))
                                ? List.of("amd_gpu_env")
                                : List.of()))
                .toList();
    }

    /** In the vendor's order, which is the one that jobs' device numbers mean, unless the files list them all already. */
    private static List<ConfigEdit.Card> cards(NodeScan scan, NodeConfig config, SlurmVersion version) {
        Map<String, String> typed = config.devices().stream()
                .filter(device -> !device.line().type().isEmpty())
                .collect(toMap(Device::file, device -> device.line().type(), (a, b) -> a));
        List<ConfigEdit.Card> cards = new ArrayList<>();
        for (Card card :
                scan.cards().stream().filter(one -> !one.file().isEmpty()).toList()) {
            String cores = cores(scan.sockets().getOrDefault(card.bus(), List.of()), config.capacity());
            if (!card.migEnabled()) {
                cards.add(
                        new ConfigEdit.Card(card.file(), typed.getOrDefault(card.file(), typeOf(card.name())), cores));
            }
            for (Card.Instance instance : card.instances()) {
                String file = version.atLeast(23, 2)
                        ? String.join(",", card.filesOf(instance))
                        : card.filesOf(instance).get(1);
                cards.add(new ConfigEdit.Card(
                        file,
                        instance.profile().isEmpty()
                                ? "mig"
                                : instance.profile().replace('+', '_'),
                        cores));
            }
        }
        List<String> listed = config.devices().stream().map(Device::file).toList();
        if (cards.stream().allMatch(card -> listed.contains(card.file()))) {
            cards.sort(Comparator.comparingInt(card -> listed.indexOf(card.file())));
        }
        return cards;
    }

    /** Current Slurm takes one socket or all, and all is the same as none. */
    private static String cores(List<Integer> sockets, Capacity size) {
        if (sockets.size() != 1 || size.sockets() < 2 || sockets.get(0) >= size.sockets()) {
            return "";
        }
        return Ranges.fold(
                IntStream.range(sockets.get(0) * size.coresPerSocket(), (sockets.get(0) + 1) * size.coresPerSocket())
                        .boxed()
                        .toList());
    }

    /** A short name that is part of the detected one, as AutoDetect needs it to be. */
    static String typeOf(String productName) {
        String name = Words.lower(productName).replaceAll(".*\\[|]", "").strip().replaceAll("[^\\w.-]+", "_");
        return MODEL.matcher(name)
                .results()
                .map(MatchResult::group)
                .filter(model -> Character.isLetter(model.charAt(0)))
                .findFirst()
                .orElse(name.matches("[a-z].*") ? name.replaceFirst("^nvidia_", "") : "unnamed");
    }
}
