package gresdeck.app.ui.review;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.model.change.nodestate.CancelRebootRequest;
import gresdeck.model.change.nodestate.DownRequest;
import gresdeck.model.change.nodestate.ResumeRequest;
import gresdeck.model.change.nodestate.UndrainRequest;
import gresdeck.model.change.note.NoteRequest;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.JournalEntry;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Registers the actions that drain, return, reboot and repair nodes, and the undo of the last change. */
public final class NodeActions {
    private final ViewState state;
    private final UiServices ui;

    private NodeActions(ViewState state, UiServices ui) {
        this.state = state;
        this.ui = ui;
    }

    public static void register(ViewState state, UiServices ui) {
        NodeActions actions = new NodeActions(state, ui);
        actions.add(ActionId.DRAIN, "Drain", "D", node -> true, DrainForm::new);
        actions.add(
                ActionId.UNDRAIN,
                "Undrain",
                "U",
                node -> node.state().isDrained(),
                nodes -> new ReturnForm(nodes, UndrainRequest::new));
        actions.add(
                ActionId.RESUME,
                "Resume",
                "R",
                node -> node.state().isDown(),
                nodes -> new ReturnForm(nodes, ResumeRequest::new));
        actions.add(
                ActionId.DOWN,
                "Set down",
                "",
                node -> !node.state().isDown(),
                nodes -> new TextForm(
                        "Reason",
                        "down-reason",
                        "Power supply failed, ticket 4711",
                        "Give a reason.",
                        reason -> new DownRequest(Node.names(nodes), reason)));
        actions.add(ActionId.REBOOT, "Reboot", "B", Node::isAwake, nodes -> new RepairForm(nodes, true));
        actions.add(
                ActionId.CANCEL_REBOOT,
                "Cancel the reboot",
                "",
                node -> node.state().isRebootPending(),
                nodes -> () -> new CancelRebootRequest(Node.names(nodes)));
        actions.add(
                ActionId.REPAIR,
                "Repair",
                "Shift+R",
                node -> !node.gpus().isEmpty(),
                nodes -> new RepairForm(nodes, false));
        ui.actions()
                .define(ActionId.NOTE, "Nodes", "Leave a note…")
                .key("N")
                .when(() ->
                        ui.connection().canChange() && !state.selectedNames().isEmpty())
                .does(() -> ReviewDialog.open(
                        ui,
                        "Note on " + NodeTexts.hostlist(state.selectedNodes()),
                        "Save",
                        new TextForm(
                                "Note",
                                "note-text",
                                "Fan replaced, ticket 4711",
                                "The note goes into the journal, and shows in the inspector. Other admins see it if the journal is shared.",
                                text -> new NoteRequest(Node.names(state.selectedNodes()), text))));
        Supplier<Optional<JournalEntry>> last = () -> ui.connection().history().lastUndoable();
        ui.actions()
                .define(ActionId.UNDO, "Change", "Undo the last change…")
                .key("Shortcut+Z")
                .when(() -> ui.connection().canChange() && last.get().isPresent())
                .does(() -> ReviewDialog.undo(ui, last.get().orElseThrow()));
    }

    private void add(
            ActionId id,
            String verb,
            String key,
            Predicate<Node> applies,
            Function<List<Node>, ReviewDialog.Form> form) {
        Supplier<List<Node>> nodes =
                () -> state.selectedNodes().stream().filter(applies).toList();
        ui.actions()
                .define(id, "Nodes", verb + "…")
                .key(key)
                .when(() -> ui.connection().canChange() && !nodes.get().isEmpty())
                .does(() -> ReviewDialog.open(
                        ui, verb + " " + NodeTexts.hostlist(nodes.get()), verb, form.apply(nodes.get())));
    }
}
