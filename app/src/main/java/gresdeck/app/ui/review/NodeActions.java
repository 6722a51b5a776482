package gresdeck.app.ui.review;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.model.change.nodestate.ResumeRequest;
import gresdeck.model.change.nodestate.UndrainRequest;
import gresdeck.model.change.note.NoteRequest;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Words;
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
        actions.add("Drain", "D", node -> true, DrainForm::new);
        actions.add(
                "Undrain", "U", node -> node.state().isDrained(), nodes -> new ReturnForm(nodes, UndrainRequest::new));
        actions.add("Resume", "R", node -> node.state().isDown(), nodes -> new ReturnForm(nodes, ResumeRequest::new));
        actions.add("Reboot", "B", Node::isAwake, nodes -> new RepairForm(nodes, true));
        actions.add("Repair", "Shift+R", node -> !node.gpus().isEmpty(), nodes -> new RepairForm(nodes, false));
        ui.actions()
                .define("note", "Change", "Leave a note on the selected nodes…")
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
                .define("undo", "Change", "Undo the last change…")
                .key("Shortcut+Z")
                .when(() -> ui.connection().canChange() && last.get().isPresent())
                .does(() -> ReviewDialog.undo(ui, last.get().orElseThrow()));
    }

    private void add(String verb, String key, Predicate<Node> applies, Function<List<Node>, ReviewDialog.Form> form) {
        Supplier<List<Node>> nodes =
                () -> state.selectedNodes().stream().filter(applies).toList();
        ui.actions()
                .define(Words.lower(verb), "Change", verb + " the selected nodes…")
                .key(key)
                .when(() -> ui.connection().canChange() && !nodes.get().isEmpty())
                .does(() -> ReviewDialog.open(
                        ui, verb + " " + NodeTexts.hostlist(nodes.get()), verb, form.apply(nodes.get())));
    }
}
