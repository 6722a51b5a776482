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
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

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
    static boolean isOwnDrain(Repair drain, Node node) {
        return drain.holds(node) || RolloutDrain.isOn(node);
    }

    /** With its GPUs as they are listed now. Others may have split or retyped a card while the change waited. */
    MigNode withListed(List<Listed> now) {
        return new MigNode(
                repair,
                cards.stream()
                        .map(card -> new CardChange(
                                card.gpu(),
                                card.uuid(),
                                now.stream()
                                        .filter(one -> one.uuid().equals(card.uuid()) && one.isWhole())
                                        .map(one -> one.line().type())
                                        .findFirst()
                                        .orElse(card.wholeType()),
                                card.before(),
                                card.after()))
                        .toList(),
                now);
    }

    /** gres.conf's present lines for a card that the change leaves alone. Under AutoDetect it may have none. */
    private static List<ConfigEdit.Card> presentLines(Card card, List<ConfigEdit.Card> listed, NodeConfig config) {
        List<ConfigEdit.Card> now = config.devices().stream()
                .filter(device -> Words.items(device.file()).contains(card.file()))
                .map(device -> new ConfigEdit.Card(
                        device.file(), device.line().type(), device.line().cores()))
                .toList();
        return now.isEmpty()
                        || !config.autoDetect().isEmpty()
                        || now.stream().anyMatch(line -> line.type().isEmpty())
                ? listed
                : now;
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
                                                    typeOf(card, instance, config),
                                                    old.get(0).cores())));
                                },
                                () -> lines.addAll(presentLines(scan.card(uuid).orElseThrow(), old, config))));
        return config.autoDetect().isEmpty()
                ? new ConfigEdit.SetCards(List.of(name()), lines, config.gpuFlags())
                : new ConfigEdit.SetDetected(
                        List.of(name()),
                        lines.stream().map(ConfigEdit.Card::type).toList(),
                        changedFiles);
    }

    /** A name that the site gives the profile already is kept. */
    private String typeOf(Card card, Card.Instance instance, NodeConfig config) {
        Stream<String> types = listed.stream().map(one -> one.line().type());
        if (config.autoDetect().isEmpty()) {
            String profile = instance.profile().replace('+', '_');
            return types.filter(type -> type.endsWith("_" + profile))
                    .findFirst()
                    .orElse(profile);
        }
        // Under AutoDetect a type must be part of the detected name, and the longest such type gets the instance.
        String profile = instance.profile().replaceFirst("\\+.*", "");
        String detected = Words.lower(card.name()).replaceFirst("-.*", "").replace(' ', '_') + "_" + profile;
        List<String> fitting =
                types.filter(type -> detected.contains(Words.lower(type))).toList();
        int longestOther = fitting.stream()
                .filter(type -> !type.endsWith(profile))
                .mapToInt(String::length)
                .max()
                .orElse(0);
        return Stream.concat(fitting.stream().filter(type -> type.endsWith(profile)), Stream.of(profile))
                .filter(type -> type.length() > longestOther)
                .findFirst()
                .orElse(detected);
    }

    /** The UUID of the card behind each IDX after the change. Slurm groups GPUs by type, and under AutoDetect puts whole cards first. */
    List<String> orderAfter(NodeScan scan, NodeConfig config) {
        record Offered(String uuid, boolean isWhole, String type) {}
        List<Offered> offered = new ArrayList<>();
        for (String uuid : listed.stream().map(Listed::uuid).distinct().toList()) {
            Optional<CardChange> change =
                    cards.stream().filter(card -> card.uuid().equals(uuid)).findFirst();
            if (change.isEmpty()) {
                listed.stream()
                        .filter(one -> one.uuid().equals(uuid))
                        .forEach(one -> offered.add(
                                new Offered(uuid, one.isWhole(), one.line().type())));
            } else if (change.get().after().isOff()) {
                offered.add(new Offered(uuid, true, change.get().wholeType()));
            } else {
                change.get()
                        .after()
                        .instances()
                        .forEach(instance -> offered.add(new Offered(uuid, false, instance.profile())));
            }
        }
        List<String> types = offered.stream().map(Offered::type).toList();
        offered.sort(
                config.autoDetect().isEmpty()
                        ? Comparator.comparingInt(resolved -> types.indexOf(resolved.type()))
                        : Comparator.<Offered, Boolean>comparing(one -> !one.isWhole())
                                .thenComparing(resolved ->
                                        scan.card(resolved.uuid()).orElseThrow().bus()));
        return offered.stream().map(Offered::uuid).toList();
    }

    /** Whether the card is offered whole after the change. */
    boolean isWholeAfter(String uuid) {
        return cards.stream()
                .filter(card -> card.uuid().equals(uuid))
                .map(card -> card.after().isOff())
                .findFirst()
                .orElseGet(() -> wasWhole(uuid));
    }

    boolean wasWhole(String uuid) {
        return listed.stream().anyMatch(one -> one.uuid().equals(uuid) && one.isWhole());
    }
}
