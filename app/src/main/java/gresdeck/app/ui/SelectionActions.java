package gresdeck.app.ui;

import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Exports;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;

/** Registers the actions that select, copy and export. Exports cover {@link ViewState#nodesInScope}. */
final class SelectionActions {
    private SelectionActions() {}

    static void register(ViewState state, Actions actions, Exports exports) {
        actions.define(ActionId.SELECT_ALL, "Selection", "Select all nodes that the filter shows")
                .key("Shortcut+A")
                .when(state::hasCluster)
                .does(() -> state.select(NodeTexts.names(state.filteredNodes())));
        actions.define(ActionId.COPY_HOSTLIST, "Selection", "Copy as a hostlist")
                .key("Shortcut+C")
                .when(() -> !state.selectedNames().isEmpty())
                .does(() -> {
                    String hostlist = Hostlist.fold(state.selectedNames());
                    exports.copy(hostlist, Words.shortened(hostlist, 60));
                });
        actions.define(ActionId.COPY_GPU_LINES, "Selection", "Copy as a host,gpu list")
                .key("Shortcut+Shift+C")
                .when(state::hasCluster)
                .does(() -> {
                    String lines = gpuLines(state);
                    exports.copy(lines, Words.count(lines.lines().count(), "host,gpu,gpu line"));
                });
        actions.define(ActionId.EXPORT_GPU_LINES, "Selection", "Export allocations as host,gpu,gpu lines…")
                .when(state::hasCluster)
                .does(() -> exports.saveAs("gpus.txt", gpuLines(state)));
        actions.define(ActionId.COPY_CSV, "Selection", "Copy allocations as CSV")
                .when(state::hasCluster)
                .does(() -> exports.copy(AllocationExport.csv(state.nodesInScope()), "the allocations as CSV"));
        actions.define(ActionId.EXPORT_CSV, "Selection", "Export allocations as CSV…")
                .key("Shortcut+E")
                .when(state::hasCluster)
                .does(() -> exports.saveAs("allocations.csv", AllocationExport.csv(state.nodesInScope())));
    }

    /** With a job selected, only that job's GPUs. */
    private static String gpuLines(ViewState state) {
        Long job = state.selection.get().job();
        return AllocationExport.hostLines(
                state.nodesInScope(),
                gpu -> job == null
                        ? gpu.inUse() && state.filter.get().highlights(gpu)
                        : gpu.holders().stream().anyMatch(holder -> holder.job().id() == job));
    }
}
