package gresdeck.app.ui.config;

import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.model.access.Profile;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.RemoveNodes;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Registers the actions that add and retire nodes, edit partitions, and roll out a folder. */
final class ConfigActions {
    private ConfigActions() {}

    static void register(ViewState state, UiServices ui) {
        Actions actions = ui.actions();
        String section = PageId.CONFIGURATION.title;
        BooleanSupplier canEdit = () -> canEdit(ui);
        BooleanSupplier hasNodes = () -> canEdit(ui) && !state.selectedNames().isEmpty();
        actions.define(ActionId.ADD_NODES, section, "Add nodes…")
                .when(canEdit)
                .does(() -> new AddNodesDialog(ui, state.cluster().orElseThrow(), Node.names(state.selectedNodes()))
                        .show());
        actions.define(ActionId.RETIRE, "Nodes", "Retire…")
                .when(hasNodes)
                .does(() -> review(ui, "Retire", List.of(new RemoveNodes(Node.names(state.selectedNodes())))));
        actions.define(ActionId.MOVE_TO_PARTITION, "Nodes", "Change the partitions…")
                .when(hasNodes)
                .does(() -> MoveNodesForm.open(ui, Node.names(state.selectedNodes()), ""));
        actions.define(ActionId.PARTITION_CREATE, section, "Create a partition…")
                .when(canEdit)
                .does(() -> PartitionForm.create(ui, Node.names(state.selectedNodes())));
        actions.define(ActionId.APPLY_FOLDER, section, "Roll out the files of a folder…")
                .when(canEdit)
                .does(() -> ui.dialogs().chooseFolder().ifPresent(folder -> apply(ui, folder)));
        actions.define(ActionId.DEPLOY, section, "Deploy the checkout…")
                .when(() -> ui.connection().canChange() && !checkout(ui).isEmpty())
                .does(() -> apply(ui, Path.of(checkout(ui))));
    }

    /** Empty unless the profile has one. */
    static String checkout(UiServices ui) {
        Profile profile = ui.connection().profile();
        return profile.kind() == Profile.Kind.FILES ? "" : profile.site().configFolder();
    }

    /** A folder of config files can be edited too, and a read-only profile can export. */
    static boolean canEdit(UiServices ui) {
        return ui.connection().cluster().isPresent()
                && ui.connection().pastProperty().get().isEmpty();
    }

    private static void apply(UiServices ui, Path folder) {
        ui.connection()
                .ifRead((session, cluster) -> ui.connection()
                        .tasks()
                        .run(() -> session.config().editsFor(cluster, folder), edits -> review(ui, "Apply", edits)));
    }

    static void review(UiServices ui, String verb, List<ConfigEdit> edits) {
        ConfigRequest request = ConfigRequest.of(edits);
        ReviewDialog.open(ui, request.title(), verb, () -> request);
    }
}
