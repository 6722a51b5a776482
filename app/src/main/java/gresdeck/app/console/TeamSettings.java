package gresdeck.app.console;

import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.change.mig.MigProcedure;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.WantedSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Brings one admin's saved GPU settings up to date from a shared journal, where the latest setting of anyone counts. */
final class TeamSettings {
    private record Slot(String setting, String uuid) {}

    private TeamSettings() {}

    static WantedSettings merge(WantedSettings own, JournalView history, Predicate<GpuOrder> isOrphaned) {
        Set<Slot> settled = new HashSet<>();
        List<GpuOrder> latest = new ArrayList<>();
        Set<GpuOrder> kept = new HashSet<>();
        Set<GpuOrder> withdrawn = new HashSet<>();
        for (JournalEntry entry : history.entries()) {
            for (GpuOrder order : decisions(entry, history)) {
                List<Slot> slots = order.uuids().stream()
                        .map(uuid -> new Slot(order.goal().setting(), uuid))
                        .toList();
                if (!Collections.disjoint(settled, slots)) {
                    continue;
                }
                if (!entry.isPart() && history.isUndone(entry)) {
                    withdrawn.add(order);
                    continue;
                }
                settled.addAll(slots);
                if (!history.isOwn(entry)) {
                    latest.add(order);
                    if (WantedService.isKept(entry, order) && !isOrphaned.test(order)) {
                        kept.add(order);
                    }
                }
            }
        }
        Collections.reverse(latest);
        return new WantedSettings(own.orders().stream()
                        .filter(order -> !withdrawn.contains(order))
                        .toList())
                .with(latest, kept::contains, isOrphaned);
    }

    /** A setting that was only applied again, by itself or in a procedure, is nobody's decision. */
    private static List<GpuOrder> decisions(JournalEntry entry, JournalView history) {
        List<GpuOrder> done = WantedService.orders(entry.doneSteps());
        if (entry.isPart()) {
            boolean changesMig = entry.procedure(MigProcedure.class).isPresent();
            return done.stream()
                    .filter(order -> changesMig && order.goal() instanceof GpuGoal.Mig)
                    .toList();
        }
        return done.isEmpty()
                        || (history.withFinishes(entry).request() instanceof GpuRequest first && first.reapplies())
                ? List.of()
                : done;
    }
}
