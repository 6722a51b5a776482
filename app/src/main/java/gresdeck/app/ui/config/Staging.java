package gresdeck.app.ui.config;

import gresdeck.app.console.ClusterId;
import gresdeck.app.console.ConfigReport;
import gresdeck.app.console.Session;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.ConfigMeaning;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.check.Drift;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Detection;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.config.edit.ReplaceText;
import gresdeck.model.text.BadInputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** The view-model of the Configuration screen: the files as last read, and the edits staged on top of them. */
public final class Staging {
    /** The findings are those of the edited files. */
    record State(
            ConfigReport report,
            Draft draft,
            List<Finding> findings,
            List<Difference> differences,
            Map<List<FileChange>, List<Deployment.Host>> changes) {
        static State of(ConfigReport report, Draft draft) {
            List<Finding> findings =
                    draft.edits().isEmpty() ? report.faults() : ConfigCheck.run(draft.after(), report.version());
            return new State(
                    report,
                    draft,
                    findings,
                    draft.edits(ReplaceText.class).isEmpty()
                            ? List.of()
                            : ConfigMeaning.of(draft.before()).differencesTo(ConfigMeaning.of(draft.after())),
                    draft.changes());
        }

        /** The word to show beside a node's name, by node. */
        Map<String, String> marks() {
            Map<String, String> marks = new HashMap<>();
            // A file that is only newer than a node's slurmd may say the same of that node.
            report.drift().stream()
                    .filter(finding -> !finding.rule().equals(Drift.UNAPPLIED))
                    .forEach(finding -> finding.nodes().forEach(node -> marks.put(node, "differs")));
            draft.edits().forEach(edit -> edit.nodes().forEach(node -> marks.put(node, "edited")));
            differences.stream()
                    .filter(one -> one.subject() == Difference.Subject.NODE)
                    .forEach(one -> one.names().forEach(node -> marks.put(node, "edited")));
            findings.stream()
                    .filter(Finding::isError)
                    .forEach(finding -> finding.nodes().forEach(node -> marks.put(node, "error")));
            return marks;
        }
    }

    private record Staged(String clusterName, List<ConfigEdit> edits) {}

    private record Loaded(ClusterId cluster, ConfigReport report) {}

    /** Up to this many nodes, the files of every node are always compared. */
    private static final int SMALL_CLUSTER = 64;

    /** Present while the current cluster has staged edits. */
    public final ObjectProperty<Optional<Draft>> draft = new SimpleObjectProperty<>(Optional.empty());

    final ObjectProperty<Optional<State>> state = new SimpleObjectProperty<>(Optional.empty());

    /** Why the files could not be read. */
    final StringProperty failure = new SimpleStringProperty("");

    /** Why the last edit was not staged. */
    final StringProperty refusal = new SimpleStringProperty("");

    final BooleanProperty loading = new SimpleBooleanProperty();
    final BooleanProperty detecting = new SimpleBooleanProperty();
    final ObjectProperty<ConfigRequest.FeatureTarget> target =
            new SimpleObjectProperty<>(ConfigRequest.FeatureTarget.BOTH);

    private final ClusterConnection connection;

    private final LatestTask reading;
    private final LatestTask drafting;
    private final Map<ClusterId, Staged> editsByCluster = new LinkedHashMap<>();

    /** Present once the files of the open cluster have been read. */
    private Optional<ClusterId> current = Optional.empty();

    private boolean visible;
    private boolean outdated = true;

    public Staging(ClusterConnection connection) {
        this.connection = connection;
        reading = new LatestTask(connection.tasks());
        drafting = new LatestTask(connection.tasks());
        state.subscribe(now ->
                draft.set(now.map(State::draft).filter(staged -> !staged.edits().isEmpty())));
        Listeners.onChange(this::reset, connection.sessionProperty());
        Listeners.onChange(() -> loadIfOutdated(true), connection.historyProperty());
        connection.clusterProperty().subscribe((before, after) -> {
            if (before.isEmpty() && !editsByCluster.isEmpty()) {
                connection.session().ifPresent(this::restoreEdits);
            }
            loadIfOutdated(!before.map(Settings::of).equals(after.map(Settings::of)));
        });
    }

    private void reset() {
        detecting.set(false);
        current = Optional.empty();
        state.set(Optional.empty());
        failure.set("");
        refusal.set("");
        loading.set(false);
    }

    /** The parts of a reading that come from the files. The files are read again only when these change. */
    private record Settings(String hash, List<OfNode> nodes, List<Partition> partitions) {
        private record OfNode(List<String> features, List<GresItem> gres, long weight, IdxTable table) {}

        static Settings of(Cluster cluster) {
            return new Settings(
                    cluster.config().get("HASH_VAL"),
                    cluster.nodes().stream()
                            .map(node -> new OfNode(
                                    node.features(),
                                    node.gres().configured(),
                                    node.weight(),
                                    node.gres().table()))
                            .toList(),
                    cluster.context().partitions());
        }
    }

    /** The files are kept up to date only while the screen is visible. */
    void setVisible(boolean nowVisible) {
        visible = nowVisible;
        loadIfOutdated(true);
    }

    private void loadIfOutdated(boolean changed) {
        outdated |= changed;
        if (outdated && visible && connection.cluster().isPresent()) {
            outdated = false;
            load(false);
        }
    }

    /** What if also uses the staged edits, so they are restored even while this screen is hidden. */
    private void restoreEdits(Session session) {
        Consumer<ClusterId> identified = cluster -> {
            if (editsByCluster.containsKey(cluster) && !loading.get()) {
                load(false);
            }
        };
        connection.tasks().run(() -> ClusterId.of(session), identified, failure::set);
    }

    List<ConfigEdit> edits() {
        return current.map(editsByCluster::get).map(Staged::edits).orElse(List.of());
    }

    /** The names of all clusters that have staged edits, open or not. */
    public List<String> clustersWithEdits() {
        return editsByCluster.values().stream().map(Staged::clusterName).toList();
    }

    /** Those of the nodes that slurm.conf lists, in its order. */
    List<String> configured(Set<String> nodes) {
        return state.get().stream()
                .flatMap(now -> now.draft().after().main().nodes().keySet().stream())
                .filter(nodes::contains)
                .toList();
    }

    private void store(List<ConfigEdit> edits) {
        Staged staged = new Staged(connection.profile().name(), edits);
        current.ifPresent(cluster -> editsByCluster.compute(cluster, (key, old) -> edits.isEmpty() ? null : staged));
    }

    void load(boolean everyNode) {
        connection.ifRead((session, shown) -> {
            boolean all = everyNode || shown.nodes().size() <= SMALL_CLUSTER;
            Supplier<Loaded> read =
                    () -> new Loaded(ClusterId.of(session), session.config().report(shown, all, Optional.empty()));
            loading.set(true);
            reading.run(read, this::show, message -> {
                loading.set(false);
                failure.set(message);
            });
        });
    }

    private void show(Loaded loaded) {
        current = Optional.of(loaded.cluster());
        loading.set(false);
        failure.set("");
        if (state.get().isEmpty()) {
            state.set(Optional.of(State.of(loaded.report(), loaded.report().draft(List.of()))));
        }
        redraft(loaded.report(), edits(), true, () -> {});
    }

    /** Takes a supplier because creating an edit validates its input, and a refusal must be shown. */
    void stage(Supplier<List<ConfigEdit>> more, Runnable staged) {
        try {
            set(Stream.concat(edits().stream(), more.get().stream()).toList(), staged);
        } catch (BadInputException e) {
            refusal.set(e.getMessage());
        }
    }

    void replace(Supplier<List<ConfigEdit>> all) {
        try {
            set(all.get(), () -> {});
        } catch (BadInputException e) {
            refusal.set(e.getMessage());
        }
    }

    /** Stages the edits that make the files list the nodes' cards. {@code missing} is told of configured GPUs that were not found. */
    void detect(List<String> nodes, boolean dropMissing, Consumer<String> note, Consumer<String> missing) {
        state.get()
                .ifPresent(now -> connection.ifRead((session, cluster) -> {
                    Supplier<Runnable> work = () -> {
                        try {
                            Detection.Result found = session.config().detect(cluster, now.draft(), nodes, dropMissing);
                            return () -> {
                                found.notes().forEach(note);
                                stage(found::edits, () -> {});
                            };
                        } catch (Detection.MissingCardsException e) {
                            return () -> missing.accept(e.getMessage());
                        }
                    };
                    Consumer<Runnable> finish = outcome -> {
                        detecting.set(false);
                        outcome.run();
                    };
                    detecting.set(true);
                    connection.tasks().run(work, finish, message -> finish.accept(() -> refusal.set(message)));
                }));
    }

    void remove(int position) {
        List<ConfigEdit> rest = new ArrayList<>(edits());
        rest.remove(position);
        set(rest, () -> {});
    }

    void set(List<ConfigEdit> edits, Runnable staged) {
        state.get().ifPresent(now -> redraft(now.report(), edits, false, staged));
    }

    private void redraft(ConfigReport report, List<ConfigEdit> edits, boolean reloaded, Runnable staged) {
        List<ConfigEdit> earlier = edits();
        store(edits);
        Consumer<State> done = fresh -> {
            refusal.set("");
            state.set(Optional.of(fresh));
            staged.run();
        };
        Optional<Session> session = connection.session();
        Cluster cluster = connection.cluster().orElseGet(Cluster::unknown);
        drafting.run(
                () -> State.of(
                        report,
                        session.map(open -> open.config().draft(cluster, report, edits))
                                .orElseGet(() -> report.draft(edits))),
                done,
                message -> {
                    store(earlier);
                    refusal.set((reloaded ? "The files have changed, and the staged edits no longer fit them. " : "")
                            + message);
                    if (reloaded) {
                        state.set(Optional.of(State.of(report, report.draft(List.of()))));
                    }
                });
    }
}
