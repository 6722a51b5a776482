package gresdeck.model.doctor;

import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.GpusByText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compute modes and MPS daemons that differ from the wanted settings, as after a reboot. */
final class SettingsDrift {
    private SettingsDrift() {}

    static void check(RuleContext context) {
        Optional<WantedSettings> wanted = context.input.cards().wanted();
        if (wanted.isEmpty()) {
            context.cannotCheck(Rule.SETTINGS_DRIFT, List.of(), "The wanted GPU settings are not at hand.");
            return;
        }
        Map<String, List<Integer>> gpus = new LinkedHashMap<>();
        List<GpuOrder> toReapply = new ArrayList<>();
        GpusByText evidence = new GpusByText();
        wanted.get().byNode().forEach((name, orders) -> {
            Optional<NodeScan> scan =
                    context.cluster.node(name).flatMap(node -> context.scanFor(Rule.SETTINGS_DRIFT, node));
            for (ResolvedGpu gpu : scan.map(NodeScan::gpus).orElse(List.of())) {
                List<String> differences = differences(context, orders, scan.orElseThrow(), gpu);
                differences.forEach(text -> evidence.add(name, List.of(gpu.index()), text));
                if (!differences.isEmpty()) {
                    gpus.computeIfAbsent(name, key -> new ArrayList<>()).add(gpu.index());
                }
            }
            if (gpus.containsKey(name)) {
                toReapply.addAll(orders);
            }
        });
        if (!gpus.isEmpty()) {
            String message = "Compute modes or MPS are not as they were set. A reboot resets both.";
            String advice = "Restore the saved settings. To keep them after a reboot, export the systemd units in"
                    + " GPU settings.";
            context.report(Rule.SETTINGS_DRIFT
                    .warning(List.copyOf(gpus.keySet()), message, advice)
                    .affecting(gpus)
                    .withEvidence(evidence.sentences())
                    .fixedBy(Optional.of(GpuRequest.reapplying(toReapply, BusyGpus.BLOCK))));
        }
    }

    private static List<String> differences(
            RuleContext context, List<GpuOrder> orders, NodeScan scan, ResolvedGpu gpu) {
        boolean setByJob = mayBeSetByJob(context, scan.node(), gpu.index());
        return WantedSettings.drift(orders, scan, gpu).stream()
                .filter(drift -> !setByJob || !drift.setting().equals(ComputeMode.SETTING_ID))
                .map(drift -> "wanted " + (drift.setting().equals(GpuGoal.MPS) ? "MPS at " : "") + drift.wanted()
                        + ", but it is " + drift.actual() + ".")
                .toList();
    }

    /** The Prolog sets the mode that a job's constraints ask for, until that job ends. */
    private static boolean mayBeSetByJob(RuleContext context, String node, int index) {
        boolean hasProlog =
                !(context.settings().get("Prolog") + context.settings().get("Prolog[0]")).isEmpty();
        List<Gpu> gpus = context.cluster.node(node).orElseThrow().gpus();
        return hasProlog
                && index < gpus.size()
                && gpus.get(index).holders().stream()
                        .anyMatch(holder -> holder.job().request().containsKey("Features"));
    }
}
