package gresdeck.app.ui.config;

import gresdeck.app.console.ClusterId;
import gresdeck.app.console.ConfigReport;
import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Latest;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** The files as last read, and the edits staged on top of them. */
final class Staging {
    /** The findings are those of the edited files. */
    record State(ConfigReport report, Draft draft, List<Finding> findings) {}

    private record Staged(String clusterName, List<ConfigEdit> edits) {}

    private record Loaded(ClusterId cluster, ConfigReport report) {}

    /** Up to this size, every node's files are compared without being asked. */
    private static final int SMALL_CLUSTER = 64;

    final ObjectProperty<Optional<State>> state = new SimpleObjectProperty<>(Optional.empty());
    final StringProperty failure = new SimpleStringProperty("");
    /** Why the last edit was not staged. */
    final StringProperty refusal = new SimpleStringProperty("");

    final BooleanProperty loading = new SimpleBooleanProperty();
    final ObjectProperty<Wish.FeatureTarget> target = new SimpleObjectProperty<>(Wish.FeatureTarget.BOTH);

    private final Workspace workspace;
    private final Map<ClusterId, Staged> editsByCluster = new LinkedHashMap<>();
    /** The cluster that is showing, once its files have been read. */
    private Optional<ClusterId> current = Optional.empty();

    private final Latest reading;
    private final Latest drafting;

    Staging(Workspace workspace) {
        this.workspace = workspace;
        reading = new Latest(workspace.background);
        drafting = new Latest(workspace.background);
        state.addListener((property, before, after) -> workspace.draft.set(
                after.map(State::draft).filter(draft -> !draft.edits().isEmpty())));
        workspace.link.session().addListener((property, before, after) -> {
            reading.forget();
            drafting.forget();
            current = Optional.empty();
            state.set(Optional.empty());
            failure.set("");
            refusal.set("");
            loading.set(false);
        });
        workspace.link.cluster().addListener((property, before, after) -> {
            if (before.isEmpty() && !editsByCluster.isEmpty()) {
                workspace.link.session().get().ifPresent(this::resume);
            }
        });
    }

    /** Other screens use the staged edits too, so they are put back without a visit to this one. */
    private void resume(Session session) {
        workspace.background.run(
                () -> ClusterId.of(session),
                cluster -> {
                    if (editsByCluster.containsKey(cluster)
                            && !loading.get()
                            && workspace.link.session().get().equals(Optional.of(session))) {
                        load(false);
                    }
                },
                failure::set);
    }

    List<ConfigEdit> edits() {
        return current.map(editsByCluster::get).map(Staged::edits).orElse(List.of());
    }

    private void keep(List<ConfigEdit> edits) {
        current.ifPresent(cluster -> editsByCluster.compute(
                cluster,
                (key, old) -> edits.isEmpty()
                        ? null
                        : new Staged(workspace.link.profile().get().name(), edits)));
        workspace.clustersWithEdits.set(
                editsByCluster.values().stream().map(Staged::clusterName).toList());
    }

    void load(boolean everyNode) {
        workspace
                .link
                .session()
                .get()
                .ifPresent(session -> workspace.cluster().ifPresent(shown -> {
                    loading.set(true);
                    reading.run(
                            () -> new Loaded(
                                    ClusterId.of(session),
                                    session.config(
                                            shown,
                                            everyNode || shown.nodes().size() <= SMALL_CLUSTER,
                                            Optional.empty())),
                            loaded -> {
                                ConfigReport report = loaded.report();
                                current = Optional.of(loaded.cluster());
                                loading.set(false);
                                failure.set("");
                                if (state.get().isEmpty()) {
                                    state.set(Optional.of(stateOf(report, List.of())));
                                }
                                compute(report, edits(), true, () -> {});
                            },
                            message -> {
                                loading.set(false);
                                failure.set(message);
                            });
                }));
    }

    /** Making an edit checks its words, so that is done here, where a refusal can be shown. */
    void stage(Supplier<List<ConfigEdit>> more, Runnable staged) {
        try {
            set(Stream.concat(edits().stream(), more.get().stream()).toList(), staged);
        } catch (BadInputException e) {
            refusal.set(e.getMessage());
        }
    }

    void remove(int position) {
        List<ConfigEdit> rest = new ArrayList<>(edits());
        rest.remove(position);
        set(rest, () -> {});
    }

    void set(List<ConfigEdit> edits, Runnable staged) {
        state.get().ifPresent(now -> compute(now.report(), edits, false, staged));
    }

    private void compute(ConfigReport report, List<ConfigEdit> edits, boolean reloaded, Runnable staged) {

        List<ConfigEdit> earlier = edits();
        keep(edits);
        drafting.run(
                () -> stateOf(report, edits),
                fresh -> {
                    refusal.set("");
                    state.set(Optional.of(fresh));
                    staged.run();
                },
                message -> {
                    keep(earlier);
                    refusal.set((reloaded ? "The files have changed, and the staged edits no longer fit them. " : "")
                            + message);
                    if (reloaded) {
                        state.set(Optional.of(stateOf(report, List.of())));
                    }
                });
    }

    private static State stateOf(ConfigReport report, List<ConfigEdit> edits) {
        Draft draft = report.draft(edits);
        return new State(
                report, draft, edits.isEmpty() ? report.faults() : ConfigCheck.run(draft.after(), report.version()));
    }
}
