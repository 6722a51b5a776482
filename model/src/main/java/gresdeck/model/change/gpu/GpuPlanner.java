package gresdeck.model.change.gpu;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardUsers;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuProcess;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Step;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.GpuSetting;
import gresdeck.model.setting.GpuSettings;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Plans GPU settings and MPS from what the nodes show now. A node that cannot be read fails alone. */
final class GpuPlanner {
    final PlanBuilder plan;
    final Cluster cluster;
    final WantedSettings wanted;
    final List<Step> stops = new ArrayList<>();
    final List<Step> steps = new ArrayList<>();
    final GpusByText warnings = new GpusByText();
    final GpusByText refused = new GpusByText();
    private final Facts facts;
    private final BusyGpus busy;
    private final GpusByText occupied = new GpusByText();
    private final GpusByText inapplicable = new GpusByText();
    private boolean anyApplies;

    /** The cards on which this plan turns persistence mode on, before it sets anything else. */
    private final Set<String> madePersistent = new HashSet<>();

    private final List<Step> persistence = new ArrayList<>();
    private final List<Step> layouts = new ArrayList<>();

    GpuPlanner(PlanBuilder plan, Facts facts, BusyGpus busy) {
        this.plan = plan;
        this.facts = facts;
        this.busy = busy;
        cluster = facts.cluster();
        wanted = facts.wanted();
    }

    /** An order that no longer fits its node's scan is left out. */
    void add(List<GpuOrder> orders, BiPredicate<GpuOrder, NodeScan> stillFits) {
        List<Node> nodes = cluster.require(orders.stream().map(GpuOrder::node).toList());
        orders.stream().filter(order -> order.uuids().isEmpty()).forEach(this::requireGpus);
        Map<String, NodeScan> scans = facts.scans(nodes.stream()
                .filter(node -> node.isAwake() && !node.gpus().isEmpty())
                .toList());
        for (GpuOrder order : orders.stream()
                .sorted(Comparator.comparing(one -> !one.goal().setting().equals(GpuSettings.PERSISTENCE)))
                .toList()) {
            Node node = cluster.node(order.node()).orElseThrow();
            NodeScan scan = scans.get(node.name());
            List<Integer> all = node.gpus().stream().map(Gpu::index).toList();
            if (scan == null) {
                inapplicable.add(node.name(), all, all.isEmpty() ? "no GPUs." : "down or powered down, so left alone.");
            } else if (!scan.problem().isEmpty()) {
                fail(order, order.gpus().isEmpty() ? all : order.gpus(), scan.problem());
            } else if (!stillFits.test(order, scan)) {
                inapplicable.add(node.name(), order.gpus(), "changed since. Left alone.");
            } else if (order.isOrphanedIn(scan)) {
                inapplicable.add(
                        node.name(),
                        order.gpus(),
                        "the card that the setting was saved for is no longer in the node. Set the new card yourself.");
            } else if (order.goal() instanceof GpuGoal.Mig mig) {
                restoreLayout(node, scan, order, mig.layout());
            } else {
                onNode(node, scan, order, gpusOf(order, scan, all));
            }
        }
        plan.blockAll(ConcernKind.CARD, refused.sentences());
        occupied.sentences().forEach(sentence -> {
            switch (busy) {
                case BLOCK ->
                    plan.block(
                            ConcernKind.JOBS,
                            sentence + " Wait, leave those GPUs out, or override.",
                            Remedy.SKIP_BUSY,
                            Remedy.OVERRIDE);
                case SKIP -> plan.warn(ConcernKind.JOBS, sentence + " Left out.");
                case OVERRIDE ->
                    plan.warn(
                            ConcernKind.JOBS,
                            sentence + " Overridden: that work may fail, and what the job scripts have set for"
                                    + " a job goes back when it ends.");
            }
        });
        plan.blockOrWarnAll(!anyApplies, ConcernKind.CARD, inapplicable.sentences());
        plan.warnAll(ConcernKind.CARD, warnings.sentences());
        plan.stage("Stop MPS", stops);
        plan.stage("Set persistence mode", persistence);
        plan.stage("Restore MIG instances", layouts);
        plan.stage("Set GPUs", steps);
    }

    private void requireGpus(GpuOrder order) {
        int count = cluster.node(order.node()).orElseThrow().gpus().size();
        order.gpus().stream().filter(index -> index >= count).findFirst().ifPresent(index -> {
            throw new BadInputException(
                    order.node() + " has no IDX " + index + ": it has " + Words.count(count, "GPU") + ".");
        });
    }

    void fail(GpuOrder order, List<Integer> gpus, String cause) {
        anyApplies = true;
        steps.add(new Unreached(new GpuOrder(order.node(), gpus, order.uuids(), order.goal()), cause));
        warnings.add(order.node(), gpus, "cannot be set, and will be reported as failed. " + cause);
    }

    /** Slurm's files describe the wanted layout already, so only the card changes. */
    private void restoreLayout(Node node, NodeScan scan, GpuOrder order, MigLayout layout) {
        Optional<Card> card = scan.card(order.uuids().get(0));
        anyApplies = true;
        if (card.isEmpty()) {
            fail(order, order.gpus(), "The card is no longer in the node.");
        } else if (!layout.isOn(card.get())) {
            // An IDX whose instance is missing leads to no card.
            List<ResolvedGpu> resolvedGpus = scan.gpus().stream()
                    .filter(resolved -> resolved.card() == null
                            || resolved.cardUuid().equals(card.get().uuid()))
                    .toList();
            if (mayTouch(node, scan, resolvedGpus, 0)) {
                layouts.add(new SetMigLayout(
                        node.name(), order.gpus().get(0), card.get().uuid(), MigLayout.describe(card.get()), layout));
            }
        }
    }

    /** A saved setting goes to its card's UUID, also while no IDX leads there, as before a reboot's MIG instances are restored. */
    private static List<ResolvedGpu> gpusOf(GpuOrder order, NodeScan scan, List<Integer> all) {
        if (order.uuids().isEmpty()) {
            return (order.gpus().isEmpty() ? all : order.gpus())
                    .stream().map(scan::gpu).toList();
        }
        List<ResolvedGpu> resolvedGpus = new ArrayList<>();
        for (int i = 0; i < order.uuids().size(); i++) {
            String uuid = order.uuids().get(i);
            int saved = order.gpus().get(i);
            resolvedGpus.add(scan.gpus().stream()
                    .filter(resolved ->
                            resolved.uuid().equals(uuid) || resolved.cardUuid().equals(uuid))
                    .findFirst()
                    .or(() -> scan.card(uuid)
                            .map(card -> new ResolvedGpu(saved, List.of(card.file()), card, null, Optional.empty())))
                    .orElse(ResolvedGpu.unresolved(
                            saved,
                            List.of(),
                            scan.gpu(saved)
                                    .fault()
                                    .orElse(new ScanFault(
                                            ScanFault.Kind.NO_CARD, "The card " + uuid + " does not answer.")))));
        }
        return resolvedGpus;
    }

    private void onNode(Node node, NodeScan scan, GpuOrder order, List<ResolvedGpu> resolvedGpus) {
        GpuGoal goal = order.goal();
        List<ResolvedGpu> usable = new ArrayList<>();
        for (ResolvedGpu resolved : resolvedGpus) {
            Card card = resolved.card();
            List<Integer> index = List.of(resolved.index());
            if (card == null ? resolved.file().contains("renderD") : !resolved.isNvidia()) {
                inapplicable.add(
                        node.name(),
                        index,
                        goal instanceof GpuGoal.Mps || goal.setting().equals(ComputeMode.SETTING_ID)
                                ? "AMD cards have neither compute modes nor MPS. Share them with shards."
                                : "Gresdeck sets this only on NVIDIA cards.");
            } else if (goal instanceof GpuGoal.Value value
                    && !value.definition().appliesInMigMode()
                    && (resolved.file().contains("nvidia-cap") || (card != null && card.migEnabled()))) {
                inapplicable.add(
                        node.name(),
                        index,
                        "a " + Words.lower(value.definition().label()) + " cannot be set on a card in MIG mode.");
            } else if (scan.hasLostCard() && card != null) {
                fail(
                        order,
                        index,
                        "While another card of the node is lost, nvidia-smi finds none by its UUID. Repair the node first.");
            } else if (card == null || resolved.uuid().isEmpty()) {
                fail(order, index, card == null ? resolved.problem() : "Its UUID is not known.");
            } else if (goal instanceof GpuGoal.Mps
                    || usable.stream().noneMatch(other -> other.cardUuid().equals(card.uuid()))) {
                usable.add(resolved);
            }
        }
        anyApplies |= !usable.isEmpty();
        if (goal instanceof GpuGoal.Value value) {
            usable.forEach(resolved -> set(node, scan, resolved, value, order));
        } else if (goal instanceof GpuGoal.Mps mps) {
            new MpsPlanner(this).add(node, scan, usable, mps);
        }
    }

    private void set(Node node, NodeScan scan, ResolvedGpu gpu, GpuGoal.Value goal, GpuOrder order) {
        GpuSetting setting = goal.definition();
        Card card = requireNonNull(gpu.card());
        String value = setting.resolve(card, goal.value());
        List<Integer> index = List.of(gpu.index());
        Optional<String> current = gpu.setting(setting.id());
        if (current.isEmpty()) {
            inapplicable.add(node.name(), index, "the card does not report a " + Words.lower(setting.label()) + ".");
            return;
        }
        Optional<String> outOfRange = setting.outOfRange(card, value);
        if (outOfRange.isPresent() && order.uuids().isEmpty()) {
            throw new BadInputException(GpusByText.places(Map.of(node.name(), index)) + ": " + outOfRange.get());
        }
        SetGpuValue step = new SetGpuValue(
                setting.id(),
                node.name(),
                gpu.index(),
                card.uuid(),
                current.get(),
                value,
                setting.defaultOf(card).orElse(null));
        Optional<String> blocker =
                outOfRange.or(() -> setting.blocker(card, value).filter(text -> !madePersistent.contains(card.uuid())));
        if (current.get().equals(value)) {
            // A default is saved only to replace another wanted value.
            if (!(step.order().goal() instanceof GpuGoal.Value saved && saved.isDefault())
                    || wanted.orders().stream()
                            .anyMatch(old -> old.goal().setting().equals(setting.id())
                                    && old.uuids().contains(card.uuid()))) {
                saveAsWanted(step);
            }
        } else if (blocker.isPresent()) {
            refused.add(node.name(), index, blocker.get());
        } else if (!setting.disturbsJobs() || mayTouch(node, scan, scan.onSameCard(gpu), 0)) {
            boolean persists = setting.id().equals(GpuSettings.PERSISTENCE) && !setting.isDefault(value);
            (persists ? persistence : steps).add(step);
            if (persists) {
                madePersistent.add(card.uuid());
            }
            if (gpu.instance() != null) {
                warnings.add(
                        node.name(),
                        index,
                        "this is a MIG instance, so the setting holds for all instances of its card.");
            }
            setting.warning(node, value).ifPresent(text -> warnings.add(node.name(), index, text));
        }
    }

    /** For a value that the GPUs have already. */
    void saveAsWanted(GpuStep step) {
        if (!wanted.orders().contains(step.order())) {
            steps.add(step);
        }
    }

    /** Notes who uses the GPUs. False if they are to be left out for that. */
    boolean mayTouch(Node node, NodeScan scan, List<ResolvedGpu> resolvedGpus, int mpsClients) {
        boolean free = true;
        for (ResolvedGpu resolved : resolvedGpus) {
            List<String> users = new ArrayList<>(CardUsers.jobs(cluster.config(), node, scan, resolved.index()));
            if (users.isEmpty()) {
                resolved.processes().stream()
                        .filter(GpuProcess::isWork)
                        .map(GpuProcess::describe)
                        .forEach(users::add);
            }
            if (users.isEmpty() && mpsClients > 0) {
                users.add("MPS clients");
            }
            if (!users.isEmpty()) {
                occupied.add(node.name(), List.of(resolved.index()), "in use by " + Words.some(users, 6) + ".");
            }
            if (users.isEmpty()
                    && CardUsers.numbersAreUncertain(cluster.config(), scan)
                    && !Occupancy.ofGpus(cluster, List.of(node.name())).isEmpty()) {
                warnings.add(
                        node.name(),
                        List.of(resolved.index()),
                        "the node has unlike cards and devices are not constrained, so a job that holds"
                                + " another card may still open this one.");
            }
            free &= users.isEmpty();
        }
        return free || busy != BusyGpus.SKIP;
    }
}
