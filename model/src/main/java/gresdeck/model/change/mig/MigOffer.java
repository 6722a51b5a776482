package gresdeck.model.change.mig;

import static java.util.Objects.requireNonNull;

import gresdeck.model.access.Command;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.MigProfile;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.plan.Facts;
import gresdeck.model.text.BadInputException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The profiles of one model of card. There are none if it has no MIG.
 *
 * @param isListed whether a card has listed them. If not, they are from NVIDIA's guide
 */
public record MigOffer(String model, List<MigProfile> profiles, boolean isListed) {
    /** Some drivers list profiles only while MIG is on, so such a card of that model is asked first. */
    static MigOffer of(Facts facts, Collection<NodeScan> scans, String model) {
        List<MigProfile> listed = scans.stream()
                .flatMap(scan -> scan.cards().stream()
                        .filter(card -> card.name().equals(model))
                        .map(card -> Map.entry(scan.node(), card)))
                .max(Comparator.comparing(place -> place.getValue().migEnabled()))
                .flatMap(place -> facts.ask(
                                place.getKey(),
                                tools -> Command.script(
                                                "timeout 30 \"$1\" mig -i \"$2\" -lgip; timeout 30 \"$1\" mig"
                                                        + " -i \"$2\" -lgipp; :",
                                                tools.nvidiaSmi(),
                                                place.getValue().uuid())
                                        .asRoot())
                        .value())
                .map(MigProfile::parse)
                .orElse(List.of());
        return new MigOffer(model, listed.isEmpty() ? MigProfile.documentedFor(model) : listed, !listed.isEmpty());
    }

    /** For the first of these GPUs whose card has MIG. No IDX means all. */
    public static MigOffer first(Facts facts, String node, List<Integer> gpus) {
        NodeScan scan = requireNonNull(
                facts.scans(facts.cluster().require(List.of(node))).get(node));
        return cards(scan, gpus).stream()
                .map(Card::name)
                .distinct()
                .map(model -> of(facts, List.of(scan), model))
                .filter(offer -> !offer.profiles().isEmpty())
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        scan.problem().isEmpty() ? "None of these cards lists a MIG profile." : scan.problem()));
    }

    /** The NVIDIA cards at these IDX, each once. */
    static List<Card> cards(NodeScan scan, List<Integer> gpus) {
        return scan.gpus().stream()
                .filter(gpu -> gpu.isNvidia() && (gpus.isEmpty() || gpus.contains(gpu.index())))
                .map(ResolvedGpu::cardUuid)
                .distinct()
                .flatMap(uuid -> scan.card(uuid).stream())
                .toList();
    }
}
