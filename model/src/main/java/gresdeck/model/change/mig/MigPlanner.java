package gresdeck.model.change.mig;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.config.AwaitFiles;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.gpu.SetMigLayout;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
import gresdeck.model.change.repair.VerifiedReturn;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Survey;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.FileEdit;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Ranges;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plans the next part of a MIG change from the cards and the files as they are, so any part can be tried again. */
record MigPlanner(PlanBuilder plan, Facts facts, List<MigNode> nodes, boolean isUndo) {
    /** Plans the rollout with made-up instance ids first, so that nothing is drained for a change that it would block. */
    void begin(Map<String, NodeScan> scans) {
        Plan rollout = new ConfigRequest(
                        edits(
                                scans,
                                (scan, card) -> IntStream.range(
                                                0, card.after().instances().size())
                                        .mapToObj(i -> new Card.Instance(
                                                i + 1,
                                                0,
                                                "",
                                                card.after().instances().get(i).profile(),
                                                Map.of()))
                                        .toList()),
                        ConfigRequest.FeatureTarget.BOTH,
                        true,
                        true)
                .plan(facts);
        rollout.blockers().forEach(blocker -> plan.block(blocker.kind(), blocker.message()));
        rollout.warnings().stream()
                .filter(warning -> !inCheckout() || warning.kind() != ConcernKind.JOBS)
                .forEach(plan::warn);
        if (inCheckout()) {
            plan.effect(
                    "The new lines go into the checkout. Gresdeck then says when to deploy it, and reconfigures once the files have arrived.");
        }
        rollout.reach().forEach(reach -> plan.effect("The rollout " + reach + "."));
        describeNewOrder(scans);
        nodes.stream()
                .filter(node -> !node.repair().returns())
                .forEach(node -> plan.warn(
                        ConcernKind.OTHERS_CHANGE,
                        node.name() + " is already " + node.repair().before().describe() + ", and stays so."));
        plan.effect("Gresdeck goes on without asking again. It stops DCGM and NVSM meanwhile, and resets a card"
                + " whose new mode stays pending. Where the node has systemd, a unit restores the layout at"
                + " boot.");

        drain(rollout.steps().stream()
                .flatMap(step -> step.fileEdit().stream())
                .map(FileEdit::change)
                .distinct()
                .flatMap(change -> Stream.concat(
                        Stream.of("@@ " + change.name() + ", as expected"),
                        change.diffLines().stream().filter(line -> line.matches("[+-].*"))))
                .toList());
    }

    private void describeNewOrder(Map<String, NodeScan> scans) {
        Map<String, NodeConfig> configs = facts.files().nodes();
        boolean isConfined = facts.files().main().constrainsDevices();
        NodesByText effects = new NodesByText();
        NodesByText warnings = new NodesByText();
        for (MigNode node : nodes) {
            NodeScan scan = requireNonNull(scans.get(node.name()));
            List<String> before =
                    node.listed().stream().map(MigNode.Listed::uuid).toList();
            List<String> after = node.orderAfter(scan, requireNonNull(configs.get(node.name())));
            List<String> moves = before.stream()
                    .distinct()
                    .filter(uuid -> !indices(before, uuid).equals(indices(after, uuid)))
                    .map(uuid -> Ranges.fold(indices(before, uuid)) + " → " + Ranges.fold(indices(after, uuid)))
                    .toList();
            if (!moves.isEmpty()) {
                effects.add(
                        node.name(),
                        "the cards get other IDX, which later commands must use: " + String.join("; ", moves) + ".");
            }
            List<Integer> misnumbered = IntStream.range(0, after.size())
                    .filter(index -> node.isWholeAfter(after.get(index))
                            && scan.card(after.get(index)).orElseThrow().index() != index)
                    .boxed()
                    .toList();
            if (!isConfined && !misnumbered.isEmpty()) {
                warnings.add(
                        node.name(),
                        "ConstrainDevices is off, so jobs on the whole cards at IDX " + Ranges.fold(misnumbered)
                                + " will be told the number of another card, or of none. Turn ConstrainDevices on first, or split the cards that nvidia-smi numbers last.");
            }
            if (node.cards().stream().anyMatch(card -> !card.after().isOff())) {
                effects.add(
                        node.name(),
                        "a request without a type, such as --gres=gpu:1, may get an instance in place of a card. Accounting and limits count each instance as one GPU.");
                if (!isConfined) {
                    warnings.add(
                            node.name(),
                            "ConstrainDevices is off, so a job may use another instance than the one allocated.");
                }
            }
        }
        effects.sentences().forEach(plan::effect);
        plan.warnAll(ConcernKind.CONFIG, warnings.sentences());
    }

    private static List<Integer> indices(List<String> order, String uuid) {
        return IntStream.range(0, order.size())
                .filter(index -> order.get(index).equals(uuid))
                .boxed()
                .toList();
    }

    void drain() {
        drain(List.of());
    }

    private void drain(List<String> expectedDiff) {
        Map<Node, ServiceState> goals = new LinkedHashMap<>();
        nodes.stream()
                .filter(node -> !found(node).isOutOfService())
                .forEach(node -> goals.put(
                        found(node),
                        ServiceState.IN_SERVICE.drained(node.repair().reason())));
        ServiceStatePlanner.moveBriefly(plan, facts, goals);
        plan.then(new MigProcedure(nodes, isUndo, MigProcedure.Next.REPARTITION, "", expectedDiff, inCheckout()));
    }

    Node found(MigNode node) {
        return facts.cluster().require(List.of(node.name())).get(0);
    }

    void end(MigProcedure.Next next, String problem) {
        plan.then(new MigProcedure(nodes, isUndo, next, problem, List.of(), inCheckout()));
    }

    private boolean inCheckout() {
        return facts.deployer() == Facts.Deployer.SITE_FROM_CHECKOUT;
    }

    /** Waits for the checkout to be deployed, and then brings it live. */
    void activateOnceDeployed() {
        if (AwaitFiles.hasArrived(
                facts.files().main(),
                facts.deployed(new Survey(facts.files().main().requestedNames(), List.of())))) {
            include(List.of(adoption()), MigProcedure.Next.VERIFY);
        } else {
            end(MigProcedure.Next.DEPLOY, "");
        }
    }

    private ConfigEdit adoption() {
        return new ConfigEdit.Adopt(nodes.stream().map(MigNode::name).toList());
    }

    /** For nodes that are all out of service. {@code isLive} says that the files have been rolled out since the cards last changed. */
    void goOn(boolean isUntouched, boolean isLive) {
        List<Node> found = nodes.stream().map(this::found).toList();
        if (!Occupancy.of(facts.cluster(), found).isEmpty()) {
            end(MigProcedure.Next.REPARTITION, "");
            return;
        }
        Map<String, NodeScan> scans = facts.scans(found);
        if (!isUntouched) {
            carryOut(scans, isLive);
            return;
        }
        List<MigNode> present = new ArrayList<>();
        for (MigNode node : nodes) {
            NodeScan scan = requireNonNull(scans.get(node.name()));
            NodeConfig config = facts.files().nodes().get(node.name());
            if (config == null) {
                end(MigProcedure.Next.REPARTITION, node.name() + " is no longer in slurm.conf.");
                return;
            }
            Optional<String> unknown = MigRequest.whyCardsAreUnknown(found(node), scan, config);
            if (unknown.isPresent()) {
                end(MigProcedure.Next.REPARTITION, node.name() + ": " + unknown.get());
                return;
            }
            if (node.cards().stream()
                    .anyMatch(change -> scan.card(change.uuid())
                            .filter(card -> change.before().isOn(card)
                                    || change.after().isOn(card)
                                    || (change.before().isOff() && card.migEnabled() && !node.wasWhole(card.uuid())))
                            .isEmpty())) {
                end(
                        MigProcedure.Next.REPARTITION,
                        node.name()
                                + ": someone has changed the card since the review. Undo this change, and set the layout anew.");
                return;
            }
            present.add(node.withListed(MigRequest.listed(found(node), scan, config)));
        }
        new MigPlanner(plan, facts, present, isUndo).carryOut(scans, isLive);
    }

    private void carryOut(Map<String, NodeScan> scans, boolean isLive) {
        record Saved(List<String> uuids, GpuGoal goal) {}
        Set<Saved> saved = facts.wanted().orders().stream()
                .map(order -> new Saved(order.uuids(), order.goal()))
                .collect(toSet());
        List<Step> changes = new ArrayList<>();
        for (MigNode node : nodes) {
            NodeScan scan = requireNonNull(scans.get(node.name()));
            if (!node.listed().stream()
                    .allMatch(listed -> scan.card(listed.uuid()).isPresent())) {
                end(
                        MigProcedure.Next.REPARTITION,
                        (node.name() + ": not every card answers. " + scan.problem()).strip());
                return;
            }
            for (MigNode.CardChange change : node.cards()) {
                Card card = scan.card(change.uuid()).orElseThrow();
                // A step that was cut short has left the layout unsaved, and perhaps without its boot unit.
                if (!change.after().isOn(card)
                        || saved.contains(new Saved(
                                        List.of(card.uuid()),
                                        new GpuGoal.Mig(change.after().isOff() ? change.before() : change.after())))
                                == change.after().isOff()) {
                    changes.add(new SetMigLayout(
                            node.name(), change.gpu(), card.uuid(), MigLayout.describe(card), change.after()));
                }
            }
        }
        if (!changes.isEmpty()) {
            // One card after the other, since each step stops and starts the node's monitors.
            changes.stream()
                    .collect(groupingBy(
                            step -> changes.stream()
                                    .filter(other -> nodeOf(other).equals(nodeOf(step)))
                                    .toList()
                                    .indexOf(step),
                            TreeMap::new,
                            toList()))
                    .values()
                    .forEach(steps -> plan.stage("Repartition", steps));
            end(MigProcedure.Next.ROLL_OUT, "");
        } else if (!isLive) {
            rollOut(scans);
        } else {
            verify();
        }
    }

    private static String nodeOf(Step step) {
        return step.onNode().orElseThrow().node();
    }

    private List<ConfigEdit> edits(
            Map<String, NodeScan> scans, BiFunction<NodeScan, MigNode.CardChange, List<Card.Instance>> instances) {
        Map<String, NodeConfig> configs = facts.files().nodes();
        return nodes.stream()
                .map(node -> {
                    NodeScan scan = requireNonNull(scans.get(node.name()));
                    return node.edit(
                            scan,
                            card -> instances.apply(scan, card),
                            Optional.ofNullable(configs.get(node.name()))
                                    .orElseThrow(
                                            () -> new BadInputException(node.name() + " is no longer in slurm.conf.")),
                            facts.cluster().config().versionOrNewest());
                })
                .toList();
    }

    /** The files may be written already, by a rollout that was cut short. */
    private void rollOut(Map<String, NodeScan> scans) {
        List<ConfigEdit> edits = new ArrayList<>(edits(
                scans, (scan, card) -> scan.card(card.uuid()).orElseThrow().instances()));
        edits.add(adoption());
        include(edits, inCheckout() ? MigProcedure.Next.DEPLOY : MigProcedure.Next.VERIFY);
    }

    private void include(List<ConfigEdit> edits, MigProcedure.Next next) {
        Plan rollout = new ConfigRequest(edits, ConfigRequest.FeatureTarget.BOTH, false, true).plan(facts);
        rollout.blockers().forEach(blocker -> plan.block(blocker.kind(), blocker.message()));

        rollout.warnings().stream()
                .filter(warning -> next != MigProcedure.Next.DEPLOY || warning.kind() != ConcernKind.JOBS)
                .forEach(plan::warn);
        rollout.stages().forEach(stage -> plan.stage(stage.name(), stage.steps()));
        end(next, "");
    }

    private void verify() {
        VerifiedReturn.plan(
                plan, facts, nodes.stream().map(MigNode::repair).toList(), ReturnTests.NONE, MigNode::isOwnDrain);
        end(MigProcedure.Next.NOTHING, "");
    }
}
