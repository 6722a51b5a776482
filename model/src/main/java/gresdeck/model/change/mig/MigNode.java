package gresdeck.model.change.mig;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.repair.Repair;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Detection;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.NodeScan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;

/**
 * One node of a MIG change.
 *
 * @param repair the drain that holds it
 * @param listed its GPUs in IDX order before the change
 */
public record MigNode(Repair repair, List<CardChange> cards, List<Listed> listed) {
    /** {@code wholeType} is the card's type in Slurm while MIG is off. */
    public record CardChange(int gpu, String uuid, String wholeType, MigLayout before, MigLayout after) {}

    public record Listed(String uuid, boolean isWhole, ConfigEdit.Card line) {}

    String name() {
        return repair.node();
    }

    MigNode reversed() {
        return new MigNode(
                repair,
                cards.stream()
                        .map(card ->
                                new CardChange(card.gpu(), card.uuid(), card.wholeType(), card.after(), card.before()))
                        .toList(),
                listed);
    }

    /** slurmctld may write its own reason over the drain's when the number of GPUs changes. */
    boolean isOwnDrain(Node node) {
        return repair.returns() && (repair.holds(node) || RolloutDrain.isOn(node));
    }

    /** The edit that makes the files list the cards with these instances. Other cards keep their type and Cores. */
    ConfigEdit edit(
            NodeScan scan,
            Function<CardChange, List<Card.Instance>> instances,
            NodeConfig config,
            SlurmVersion version) {
        List<ConfigEdit.Card> lines = new ArrayList<>();
        List<String> changedFiles = new ArrayList<>();
        listed.stream()
                .collect(groupingBy(Listed::uuid, LinkedHashMap::new, mapping(Listed::line, toList())))
                .forEach((uuid, old) -> cards.stream()
                        .filter(change -> change.uuid().equals(uuid))
                        .findFirst()
                        .ifPresentOrElse(
                                change -> {
                                    Card card = scan.card(uuid).orElseThrow();
                                    changedFiles.add(card.file());
                                    if (change.after().isOff()) {
                                        lines.add(new ConfigEdit.Card(
                                                card.file(),
                                                change.wholeType(),
                                                old.get(0).cores()));
                                    }
                                    instances
                                            .apply(change)
                                            .forEach(instance -> lines.add(new ConfigEdit.Card(
                                                    Detection.fileOf(card, instance, version),
                                                    typeOf(instance, config),
                                                    old.get(0).cores())));
                                },
                                () -> lines.addAll(old)));
        return config.autoDetect().isEmpty()
                ? new ConfigEdit.SetCards(List.of(name()), lines, config.gpuFlags())
                : new ConfigEdit.SetDetected(
                        List.of(name()),
                        lines.stream().map(ConfigEdit.Card::type).toList(),
                        changedFiles);
    }

    /** A name that the site gives the profile already is kept. Under AutoDetect, a type must be part of the detected name. */
    private String typeOf(Card.Instance instance, NodeConfig config) {
        String profile = config.autoDetect().isEmpty()
                ? instance.profile().replace('+', '_')
                : instance.profile().replaceFirst("\\+.*", "");
        return listed.stream()
                .map(one -> one.line().type())
                .filter(type -> type.endsWith("_" + profile))
                .findFirst()
                .orElse(profile);
    }
}
