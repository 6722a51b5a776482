package gresdeck.model.doctor;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.GresLine;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Detection;
import gresdeck.model.config.edit.VendorTable;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Nodes with NVIDIA and AMD cards, where Slurm gives both vendors' variables the same numbers. */
final class MixedVendors {
    private MixedVendors() {}

    static void check(RuleContext context) {
        if (context.files().isEmpty()) {
            context.cannotCheck(
                    Rule.MIXED_VENDORS, List.of(), context.input.config().whyMissing());
            return;
        }
        ConfigSet files = context.files().get();
        VendorTable table = VendorTable.inUse(files);
        boolean ownScript = !files.setting("TaskProlog").isEmpty() && !VendorTable.isNamedBy(files);
        for (Node node : context.gpuNodes) {
            NodeConfig config = context.configs.get(node.name());
            if (config == null || !isMixed(config)) {
                continue;
            }
            List<String> faults = faults(config);
            if (faults.isEmpty() && ownScript) {
                context.cannotCheck(
                        Rule.MIXED_VENDORS,
                        node,
                        "Whether the site's own TaskProlog numbers each vendor's cards is not known.");
            } else if (!faults.isEmpty() || !table.covers(node.name(), config)) {
                report(context, node, config, faults);
            }
        }
    }

    private static boolean isMixed(NodeConfig config) {
        Stream<Card.Vendor> listed = config.records("gpu").stream()
                .flatMap(line -> line.files().stream())
                .flatMap(file -> Card.Vendor.ofFile(file).stream());
        Stream<Card.Vendor> detected =
                detectors(config).map(word -> word.equals("rsmi") ? Card.Vendor.AMD : Card.Vendor.NVIDIA);
        return Stream.concat(listed, detected).distinct().count() > 1;
    }

    /** A node's own AutoDetect lines replace the general one. */
    private static Stream<String> detectors(NodeConfig config) {
        boolean own =
                config.detectLine().filter(line -> line.opensWith("NodeName")).isPresent();
        return config.gresLines().stream()
                .filter(line -> line.opensWith(own ? "NodeName" : "AutoDetect"))
                .flatMap(line -> Words.items(Words.lower(line.get("AutoDetect"))).stream())
                .filter(word -> word.matches("nvml|nvidia|rsmi"))
                .distinct();
    }

    private static List<String> faults(NodeConfig config) {
        List<String> faults = new ArrayList<>();
        if (detectors(config).count() > 1) {
            faults.add("A node has one AutoDetect, and this one is given "
                    + detectors(config).collect(joining(" and ")) + ".");
        }
        if (config.records("gpu").stream().map(GresLine::envFlags).distinct().count() > 1) {
            faults.add("Its GPU lines differ in their env Flags, on which slurmd exits.");
        }
        return faults;
    }

    private static void report(RuleContext context, Node node, NodeConfig config, List<String> faults) {
        Optional<NodeScan> scan =
                context.recentScan(node).filter(read -> read.problem().isEmpty());
        List<String> seen = scan.stream()
                .flatMap(read -> read.cards().stream())
                .map(Card::file)
                .filter(file -> !file.isEmpty())
                .toList();
        List<String> listed = config.deviceFiles();
        List<ConfigEdit> edits = new ArrayList<>();
        if (listed.size() < node.gpus().size() && seen.size() == node.gpus().size()) {
            edits.add(Detection.allCards(scan.orElseThrow(), config, context.version));
        }
        boolean canFix = context.version.atLeast(21, 8)
                && (!edits.isEmpty() || listed.size() == node.gpus().size())
                && listed.stream().allMatch(file -> Card.Vendor.ofFile(file).isPresent());
        edits.add(new ConfigEdit.MixVendors(
                List.of(node.name()), seen.containsAll(listed) || !edits.isEmpty() ? seen : List.of()));
        boolean constrained = context.constrainsDevices().orElse(false);
        List<String> evidence = new ArrayList<>(faults);
        IntStream.range(0, listed.size())
                .filter(index -> listed.get(index).contains("renderD") && !constrained)
                .findFirst()
                .ifPresent(index -> evidence.add("IDX " + index + " is the first AMD card, " + listed.get(index)
                        + ". Its job is told " + index + " in both ROCR_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES."));
        Finding.Severity otherwise = constrained ? Finding.Severity.NOTE : Finding.Severity.WARNING;
        Predicate<Gpu> isAmd =
                gpu -> gpu.index() < listed.size() && listed.get(gpu.index()).contains("renderD");
        String message = node.name()
                + " has NVIDIA and AMD cards, and Slurm puts the same numbers into each vendor's variable. "
                + (constrained
                        ? "A job that gets cards of both is told numbers that do not exist."
                        : "Jobs use the wrong card, or find none.");
        String advice = "List every card with AutoDetect off and the same env Flags, and add a TaskProlog that"
                + " gives each vendor its own numbers."
                + (canFix
                        ? ""
                        : " Gresdeck writes that for whole cards, from Slurm 21.08, once gres.conf"
                                + " lists them or the node has been scanned.");
        context.report(Diagnosis.of(
                        Rule.MIXED_VENDORS,
                        faults.isEmpty() ? otherwise : Finding.Severity.ERROR,
                        List.of(node.name()),
                        message,
                        advice)
                .affecting(
                        RuleContext.gpus(List.of(node), gpu -> !faults.isEmpty() || (!constrained && isAmd.test(gpu))))
                .withEvidence(evidence)
                .fixedBy(canFix ? edits : List.of()));
    }
}
