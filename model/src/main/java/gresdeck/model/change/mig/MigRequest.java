package gresdeck.model.change.mig;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.repair.Repair;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Device;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Detection;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Gives cards a MIG layout, and Slurm the GPUs that result.
 *
 * @param gpus by node, any IDX of each card to change; empty for all cards that have MIG
 * @param profiles empty to turn MIG off
 */
public record MigRequest(Map<String, List<Integer>> gpus, List<String> profiles) implements ChangeRequest {
    private static final String REASON = "gresdeck: MIG change";

    @Override
    public Plan plan(Facts facts) {
        Cluster cluster = facts.cluster();
        PlanBuilder plan = new PlanBuilder(
                (profiles.isEmpty() ? "Turn MIG off on " : "Set the MIG layout of ") + GpusByText.places(gpus));
        List<Node> nodes = cluster.require(gpus.keySet());
        Map<String, NodeScan> scans = facts.scans(nodes);
        Map<String, NodeConfig> configs = facts.files().nodes();
        JournalView history = facts.history();

        Map<String, MigOffer> offers = new HashMap<>();
        List<MigNode> changed = new ArrayList<>();
        for (Node node : nodes) {
            NodeScan scan = requireNonNull(scans.get(node.name()));
            String objection = objection(node, scan, Optional.ofNullable(configs.get(node.name())));
            if (!objection.isEmpty()) {
                plan.block(ConcernKind.CARD, node.name() + ": " + objection);
                continue;
            }
            List<MigNode.Listed> listed = listed(node, scan, requireNonNull(configs.get(node.name())));
            List<MigNode.CardChange> cards = cards(
                    plan,
                    scan,
                    model -> offers.computeIfAbsent(model, key -> MigOffer.of(facts, scans.values(), key)),
                    card -> wholeType(card, scan, listed, history));
            ServiceState before = ServiceState.of(node);
            if (!cards.isEmpty()) {
                changed.add(new MigNode(
                        new Repair(
                                node.name(), REASON, before, !node.isOutOfService(), List.of(), node.bootTime(), false),
                        cards,
                        listed));
            }
        }
        if (!changed.isEmpty() && !plan.build().isBlocked()) {
            new MigPlanner(plan, facts, changed, false).begin(scans);
        }
        return plan.build();
    }

    private static Stream<MigNode> nodesIn(JournalEntry entry) {
        return entry.procedure(MigProcedure.class).stream().flatMap(change -> change.nodes().stream());
    }

    private String objection(Node node, NodeScan scan, Optional<NodeConfig> config) {
        gpus.getOrDefault(node.name(), List.of()).stream()
                .filter(index -> index >= node.gpus().size())
                .findFirst()
                .ifPresent(index -> {
                    throw new BadInputException(node.name() + " has no IDX " + index + ": it has "
                            + Words.count(node.gpus().size(), "GPU") + ".");
                });
        if (config.isEmpty()) {
            return "it is not in slurm.conf.";
        }
        if (!profiles.isEmpty() && !config.get().autoDetect().matches("|nvml|full")) {
            return "AutoDetect=" + config.get().autoDetect()
                    + " does not see MIG instances. Use AutoDetect=nvml, or none.";
        }
        return whyCardsAreUnknown(node, scan, config.get()).orElse("");
    }

    /** The new config is written from the GPUs that Slurm shows, so a card that is missing there would be dropped. */
    static Optional<String> whyCardsAreUnknown(Node node, NodeScan scan, NodeConfig config) {
        long configured = GresItem.total(config.gres(), GresItem::isGpu);
        return node.gpus().stream()
                .map(gpu -> scan.gpu(gpu.index()))
                .filter(resolved -> resolved.card() == null)
                .findFirst()
                .map(resolved -> "IDX " + resolved.index() + " leads to no card. " + resolved.problem())
                .or(() -> Optional.of(
                                "Slurm runs with " + Words.count(node.gpus().size(), "GPU") + " and slurm.conf has "
                                        + configured + ", so the cards are not all known.")
                        .filter(cause -> node.gpus().size() < configured));
    }

    private List<MigNode.CardChange> cards(
            PlanBuilder plan, NodeScan scan, Function<String, MigOffer> offers, Function<Card, String> wholeType) {
        List<Integer> chosen = gpus.getOrDefault(scan.node(), List.of());
        List<Card> all = MigOffer.cards(scan, chosen);
        if (chosen.isEmpty()) {
            scan.cards().stream()
                    .filter(card -> card.migEnabled() && !all.contains(card))
                    .forEach(card -> plan.warn(
                            ConcernKind.CARD,
                            scan.node() + ": the card " + Words.printable(card.uuid())
                                    + " has MIG on and is not among Slurm's GPUs. It is left alone."));
        }
        List<Card> able = all.stream()
                .filter(card -> profiles.isEmpty()
                        || !offers.apply(card.name()).profiles().isEmpty())
                .toList();
        if (!profiles.isEmpty() && (able.isEmpty() || able.size() < all.size())) {
            plan.blockOrWarnAll(
                    able.isEmpty() || !chosen.isEmpty(),
                    ConcernKind.CARD,
                    List.of(scan.node() + ": no MIG profile is listed for "
                            + (all.isEmpty()
                                    ? "these cards"
                                    : all.stream()
                                            .filter(card -> !able.contains(card))
                                            .map(card -> Words.printable(card.name()))
                                            .distinct()
                                            .collect(joining(", ")))
                            + "."));
        }
        List<MigNode.CardChange> changes = new ArrayList<>();
        for (Card card : able) {
            MigLayout after = profiles.isEmpty()
                    ? MigLayout.OFF
                    : MigLayout.of(profiles, offers.apply(card.name()).profiles());
            if (!after.isOn(card)) {
                if (!after.isOff() && !offers.apply(card.name()).isListed()) {
                    plan.warn(
                            ConcernKind.CARD,
                            "The " + Words.printable(card.name())
                                    + " has listed no profiles, as some drivers do not while MIG is off. The"
                                    + " layout was checked against NVIDIA's MIG guide.");
                }
                int index = scan.gpus().stream()
                        .filter(resolved -> resolved.cardUuid().equals(card.uuid()))
                        .findFirst()
                        .orElseThrow()
                        .index();
                changes.add(new MigNode.CardChange(
                        index,
                        card.uuid(),
                        wholeType.apply(card),
                        card.migEnabled() ? present(plan, card, offers.apply(card.name())) : MigLayout.OFF,
                        after));
                plan.effect(scan.node() + " IDX " + index + ": " + MigLayout.describe(card) + " → " + after.describe()
                        + ".");
            }
        }
        return changes;
    }

    private static MigLayout present(PlanBuilder plan, Card card, MigOffer offer) {
        try {
            if (MigLayout.profilesOn(card).size() < card.instances().size()) {
                plan.warn(
                        ConcernKind.CARD,
                        "A GPU instance is split into compute instances. An undo would not split it again.");
            }
            return MigLayout.of(MigLayout.profilesOn(card), offer.profiles());
        } catch (BadInputException e) {
            plan.warn(
                    ConcernKind.CARD,
                    "The present layout, " + MigLayout.describe(card)
                            + ", is not made of the card's profiles, so an undo would turn MIG off.");
            return MigLayout.OFF;
        }
    }

    static List<MigNode.Listed> listed(Node node, NodeScan scan, NodeConfig config) {
        return node.gpus().stream()
                .map(gpu -> {
                    ResolvedGpu resolved = scan.gpu(gpu.index());
                    Optional<Device> device = config.devices().stream()
                            .filter(one -> Words.items(one.file()).contains(resolved.file()))
                            .findFirst();
                    return new MigNode.Listed(
                            resolved.cardUuid(),
                            resolved.instance() == null,
                            new ConfigEdit.Card(
                                    device.map(Device::file).orElse(resolved.file()),
                                    gpu.type() == null
                                            ? Detection.typeOf(requireNonNull(resolved.card())
                                                    .name())
                                            : typeOf(scan, gpu),
                                    device.map(one -> one.line().cores()).orElse("")));
                })
                .toList();
    }

    static String typeOf(NodeScan scan, Gpu gpu) {
        return gpu.type() != null
                        && gpu.index() < scan.table().entries().size()
                        && scan.table().isDetected()
                ? scan.table().entries().get(gpu.index()).type()
                : gpu.typeLabel();
    }

    /** The type that the card has or had, or else that of a like card in the node. */
    private static String wholeType(Card card, NodeScan scan, List<MigNode.Listed> listed, JournalView history) {
        return Stream.concat(
                        Stream.concat(
                                        listed.stream(),
                                        history.entries().stream()
                                                .flatMap(MigRequest::nodesIn)
                                                .flatMap(node -> node.listed().stream()))
                                .filter(one -> one.uuid().equals(card.uuid())),
                        listed.stream()
                                .filter(one -> scan.card(one.uuid())
                                        .filter(other -> other.name().equals(card.name()))
                                        .isPresent()))
                .filter(MigNode.Listed::isWhole)
                .map(one -> one.line().type())
                .findFirst()
                .orElse(Detection.typeOf(card.name()));
    }

    @Override
    public ChangeKind kind() {
        return new MigChange();
    }
}
