package gresdeck.app.ui.review;

import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Registers the actions that take nodes out of service and back. */
public final class NodeActions {
    private NodeActions() {}

    public static void register(Workspace workspace) {
        add(workspace, "drain", "Drain", "D", node -> true, DrainForm::new);
        add(
                workspace,
                "undrain",
                "Undrain",
                "U",
                node -> node.state().isDrained(),
                nodes -> new ReturnForm(nodes, Wish.Undrain::new));
        add(
                workspace,
                "resume",
                "Resume",
                "R",
                node -> node.state().isDown(),
                nodes -> new ReturnForm(nodes, Wish.Resume::new));
        workspace.actions.add(
                "undo",
                "Change",
                "Undo the last change…",
                "Shortcut+Z",
                () -> workspace.link.canChange()
                        && workspace.link.history().get().lastUndoable().isPresent(),
                () -> workspace
                        .link
                        .history()
                        .get()
                        .lastUndoable()
                        .ifPresent(entry -> ReviewDialog.undo(workspace, entry)));
    }

    private static void add(
            Workspace workspace,
            String id,
            String verb,
            String key,
            Predicate<Node> applies,
            Function<List<Node>, ReviewDialog.Form> form) {
        Supplier<List<Node>> nodes =
                () -> workspace.selectedNodes().stream().filter(applies).toList();
        workspace.actions.add(
                id,
                "Change",
                verb + " the selected nodes…",
                key,
                () -> workspace.link.canChange() && !nodes.get().isEmpty(),
                () -> ReviewDialog.open(
                        workspace,
                        verb + " "
                                + Hostlist.fold(
                                        nodes.get().stream().map(Node::name).toList()),
                        verb,
                        form.apply(nodes.get())));
    }
}
