package gresdeck.app.console;

import gresdeck.connectors.store.GpuStore;
import gresdeck.model.access.ClusterException;
import gresdeck.model.change.gpu.BootUnit;
import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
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
import java.util.TreeMap;
import java.util.function.Supplier;

/** Saves applied compute modes and MPS settings as one cluster's wanted settings. */
public final class WantedService {
    private final Supplier<GpuStore> store;
    private final GpuWatch gpus;
    private volatile Optional<WantedSettings> last = Optional.empty();

    WantedService(Supplier<GpuStore> store, GpuWatch gpus) {
        this.store = store;
        this.gpus = gpus;
    }

    /** The cached settings. */
    public WantedSettings last() {
        return last.orElse(WantedSettings.NONE);
    }

    public WantedSettings read() {
        last = Optional.of(gpus.isAvailable() ? store.get().wanted() : WantedSettings.NONE);
        gpus.notifyListener();
        return last();
    }

    /** Empty for saved output, and where the file cannot be read. */
    Optional<WantedSettings> ifKnown() {
        return gpus.isAvailable() ? last.or(() -> ClusterReader.ifPossible(this::read)) : Optional.empty();
    }

    void update(ChangeRequest request, JournalEntry entry) {
        if (request instanceof Replay replay
                && replay.isUndo()
                && !replay.kind().runsInParts()) {
            remove(orders(replay.entry().steps()));
        } else if (request instanceof Replay finish && finish.entry().status() == JournalEntry.Status.INTERRUPTED) {
            save(finish.entry());
        }
        save(entry);
    }

    private static List<GpuOrder> orders(List<Step> steps) {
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
                            order -> entry.undoes() == null || !order.goal().isDefaultValue(),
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
