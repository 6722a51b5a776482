package gresdeck.app.ui;

import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Registers the actions that select, copy and export. Exports take the selection, or else whatever the filter shows. */
final class SelectionActions {
    private SelectionActions() {}

    static void register(Workspace workspace) {
        Actions actions = workspace.actions;
        BooleanSupplier hasCluster = () -> workspace.cluster().isPresent();
        actions.add(
                "select-all",
                "Selection",
                "Select all nodes that the filter shows",
                "Shortcut+A",
                hasCluster,
                () -> workspace.selection.set(Selection.of(
                        workspace.filteredNodes().stream().map(Node::name).toList())));
        actions.add(
                "copy-hostlist",
                "Selection",
                "Copy as a hostlist",
                "Shortcut+C",
                () -> !workspace.selection.get().nodes().isEmpty(),
                () -> {
                    String hostlist = Hostlist.fold(workspace.selection.get().nodes());
                    workspace.copy(hostlist, Words.shortened(hostlist, 60));
                });
        actions.add(
                "copy-gpu-lines",
                "Selection",
                "Copy allocations as host,gpu,gpu lines",
                "Shortcut+Shift+C",
                hasCluster,
                () -> {
                    String lines = gpuLines(workspace);
                    workspace.copy(lines, Words.count(lines.lines().count(), "host,gpu,gpu line"));
                });
        actions.add(
                "export-gpu-lines",
                "Selection",
                "Export allocations as host,gpu,gpu lines…",
                "",
                hasCluster,
                () -> workspace.saveAs("gpus.txt", gpuLines(workspace)));
        actions.add(
                "copy-csv",
                "Selection",
                "Copy allocations as CSV",
                "",
                hasCluster,
                () -> workspace.copy(AllocationExport.csv(scope(workspace)), "the allocations as CSV"));
        actions.add(
                "export-csv",
                "Selection",
                "Export allocations as CSV…",
                "Shortcut+E",
                hasCluster,
                () -> workspace.saveAs("allocations.csv", AllocationExport.csv(scope(workspace))));
    }

    private static List<Node> scope(Workspace workspace) {
        return workspace.selection.get().nodes().isEmpty() ? workspace.filteredNodes() : workspace.selectedNodes();
    }

    /** With a job selected, only that job's GPUs. */
    private static String gpuLines(Workspace workspace) {
        Long job = workspace.selection.get().job();
        return AllocationExport.hostLines(
                scope(workspace),
                gpu -> job == null
                        ? gpu.inUse() && workspace.filter.get().highlights(gpu)
                        : gpu.holders().stream().anyMatch(holder -> holder.job().id() == job));
    }
}
