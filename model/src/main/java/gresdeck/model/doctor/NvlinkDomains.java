package gresdeck.model.doctor;

import gresdeck.model.queue.Topology;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Compares the blocks of topology/block with the NVLink domains that the cards report. */
final class NvlinkDomains {
    private static final Rule RULE = Rule.BLOCK_SPANS_DOMAINS;
    private static final String FIX =
            "Give each NVLink domain one block in the topology, or check the cabling and the partitions of the NVLink switches.";

    private NvlinkDomains() {}

    static void check(RuleContext context) {
        context.partitions().stream()
                .flatMap(partition -> context.input.scheduler().topologyOf(partition).value().stream())
                .filter(topology -> topology.kind() == Topology.Kind.BLOCK)
                .distinct()
                .forEach(topology -> compare(
                                topology,
                                name -> context
                                        .cluster
                                        .node(name)
                                        .filter(node -> !node.gpus().isEmpty())
                                        .flatMap(node -> context.scanFor(RULE, node))
                                        .stream()
                                        .flatMap(scan -> scan.cards().stream())
                                        .map(card -> card.vitals().fabric().domain())
                                        .filter(domain -> !domain.isEmpty())
                                        .distinct()
                                        .toList())
                        .forEach(context::report));
    }

    static List<Diagnosis> compare(Topology topology, Function<String, List<String>> domainsOf) {
        List<Diagnosis> found = new ArrayList<>();
        Map<String, Map<String, List<String>>> blocksByDomain = new TreeMap<>();
        for (Topology.Switch block : topology.leaves()) {
            Map<String, List<String>> byDomain = new TreeMap<>();
            block.nodes()
                    .forEach(node -> domainsOf
                            .apply(node)
                            .forEach(domain -> byDomain.computeIfAbsent(domain, key -> new ArrayList<>())
                                    .add(node)));
            byDomain.forEach((domain, nodes) -> blocksByDomain
                    .computeIfAbsent(domain, key -> new TreeMap<>())
                    .put("block " + Words.printable(block.name()), nodes));
            if (byDomain.size() > 1) {
                found.add(finding(
                        "The block " + Words.printable(block.name()) + " spans " + byDomain.size()
                                + " NVLink domains. A job in it may get GPUs that cannot reach each other over NVLink.",
                        byDomain));
            }
        }
        blocksByDomain.values().stream()
                .filter(blocks -> blocks.size() > 1)
                .forEach(blocks -> found.add(finding(
                        "One NVLink domain is spread over " + Words.some(List.copyOf(blocks.keySet()), 4)
                                + ". Slurm does not know that these nodes belong together.",
                        blocks)));
        return found;
    }

    /** The nodes outside the largest group are the ones to look at. */
    private static Diagnosis finding(String message, Map<String, List<String>> groups) {
        List<String> odd = groups.values().stream()
                .sorted(Comparator.comparingInt(nodes -> -nodes.size()))
                .skip(1)
                .flatMap(List::stream)
                .distinct()
                .toList();
        return RULE.warning(odd, message, FIX)
                .withEvidence(groups.entrySet().stream()
                        .map(group -> Hostlist.fold(group.getValue()) + ": " + group.getKey())
                        .toList());
    }
}
