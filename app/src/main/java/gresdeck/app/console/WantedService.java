package gresdeck.app.console;

import static java.util.Objects.requireNonNull;

import gresdeck.connectors.store.GpuStore;
import gresdeck.model.access.ClusterException;
import gresdeck.model.change.gpu.BootUnit;
import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Part;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Saves applied compute modes and MPS settings as one cluster's wanted settings. */
public final class WantedService {
    private final Supplier<GpuStore> store;
    private final String file;
    private final GpuWatch gpus;
    private final Supplier<Optional<JournalView>> shared;
    private volatile Optional<WantedSettings> last = Optional.empty();

    /** {@code file} is empty unless they are kept on the head node. */
    WantedService(Supplier<GpuStore> store, String file, GpuWatch gpus, Supplier<Optional<JournalView>> shared) {
        this.shared = shared;
        this.file = file;
        this.store = store;
        this.gpus = gpus;
    }

    /** The cached settings. */
    public WantedSettings last() {
        return last.orElse(WantedSettings.NONE);
    }

    public WantedSettings read() {
        last = Optional.of(gpus.isAvailable() ? withOtherAdmins(store.get().wanted()) : WantedSettings.NONE);
        gpus.notifyListener();
        return last();
    }

    /** What other admins have set is saved, so that it still counts while the shared journal cannot be read. */
    private WantedSettings withOtherAdmins(WantedSettings own) {
        Optional<JournalView> history = file.isEmpty() ? shared.get() : Optional.empty();
        UnaryOperator<WantedSettings> merge = settings -> history.map(journal -> TeamSettings.merge(
                        settings,
                        journal,
                        order -> gpus.latest(order.node())
                                .filter(order::isOrphanedIn)
                                .isPresent()))
                .orElse(settings);
        WantedSettings merged = merge.apply(own);
        if (!Set.copyOf(merged.orders()).equals(Set.copyOf(own.orders()))) {
            store.get().changeWanted(merge);
        }
        return merged;
    }

    /** Empty for saved output, and where the file cannot be read. */
    Optional<WantedSettings> ifKnown() {
        return gpus.isAvailable() ? last.or(() -> ClusterReader.ifPossible(this::read)) : Optional.empty();
    }

    Part.Settings forOtherDrivers(Set<String> nodes) {
        return new Part.Settings(
                file,
                read().orders().stream()
                        .filter(order -> nodes.contains(order.node()))
                        .toList());
    }

    /** Another admin's procedure reapplies that admin's settings, with what anyone has set since it began. */
    WantedSettings readFor(JournalEntry part, JournalView history) {
        JournalEntry first = history.firstPart(part);
        Part.Settings theirs = requireNonNull(first.part()).settings();
        if (theirs == null || history.isOwn(first) || (!file.isEmpty() && file.equals(theirs.file()))) {
            return read();
        }
        WantedSettings settings = new WantedSettings(theirs.orders());
        for (int i = history.entries().indexOf(first); i >= 0; i--) {
            JournalEntry later = history.entries().get(i);
            List<GpuOrder> done = orders(later.doneSteps());
            settings = done.isEmpty() ? settings : settings.with(done, order -> isKept(later, order), order -> false);
        }
        return settings;
    }

    /** Saves the MIG layouts that another copy of Gresdeck has set for this admin's procedure. */
    void noteArrived(JournalView history, JournalEntry entry) {
        List<GpuOrder> layouts = orders(entry.doneSteps()).stream()
                .filter(order -> order.goal() instanceof GpuGoal.Mig)
                .toList();
        if (entry.isPart() && !layouts.isEmpty() && history.isOwn(history.firstPart(entry))) {
            store.get().changeWanted(old -> old.with(layouts, order -> true, order -> false));
        }
    }

    static boolean isKept(JournalEntry entry, GpuOrder order) {
        return entry.undoes() == null || !(order.goal() instanceof GpuGoal.Value value && value.isDefault());
    }

    void update(ChangeRequest request, JournalEntry entry) {
        if (request instanceof Replay replay
                && replay.isUndo()
                && !replay.entry().isPart()) {
            remove(orders(replay.entry().steps()));
        } else if (request instanceof Replay finish && finish.entry().status() == JournalEntry.Status.INTERRUPTED) {
            save(finish.entry());
        }
        save(entry);
    }

    static List<GpuOrder> orders(List<Step> steps) {
        return steps.stream().flatMap(step -> step.wanted().stream()).toList();
    }

    /** Undoing to a default value removes the saved setting. */
    private void save(JournalEntry entry) {
        List<GpuOrder> done = orders(entry.doneSteps());
        if (done.isEmpty()) {
            return;
        }
        Map<String, NodeScan> scans = new HashMap<>();
        done.forEach(order -> gpus.latest(order.node()).ifPresent(scan -> scans.put(order.node(), scan)));
        done.forEach(order -> gpus.forget(order.node()));
        try {
            store.get()
                    .changeWanted(old -> old.with(
                            done,
                            order -> isKept(entry, order),
                            order -> scans.containsKey(order.node()) && order.isOrphanedIn(scans.get(order.node()))));
        } catch (ExplainedException e) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "The change was made (journal entry " + entry.id() + "), but the setting could not be saved. "
                            + e.getMessage(),
                    e);
        }
        read();
    }

    /** An undo removes its change's saved settings, even for GPUs that it skipped. */
    private void remove(List<GpuOrder> orders) {
        if (!Collections.disjoint(orders, last().orders())) {
            store.get()
                    .changeWanted(old -> new WantedSettings(old.orders().stream()
                            .filter(order -> !orders.contains(order))
                            .toList()));
            read();
        }
    }

    public GpuRequest reapply(Cluster cluster, Collection<String> nodes, BusyGpus busy) {
        return GpuRequest.reapplying(
                read().orders().stream()
                        .filter(order -> cluster.node(order.node()).isPresent()
                                && (nodes.isEmpty() || nodes.contains(order.node())))
                        .toList(),
                busy);
    }

    /** A systemd unit for each of the nodes that has wanted settings, by its path in an export. An empty list means all nodes. */
    public Map<String, String> bootUnits(Collection<String> nodes) {
        Map<String, String> units = new TreeMap<>();
        read().byNode().forEach((node, orders) -> {
            if (nodes.isEmpty() || nodes.contains(node)) {
                units.put(node + "/gresdeck-gpu-settings.service", BootUnit.text(node, orders));
            }
        });
        if (units.isEmpty()) {
            throw new BadInputException("No GPU settings are saved there yet. Set a compute mode or start MPS first.");
        }
        return units;
    }
}
