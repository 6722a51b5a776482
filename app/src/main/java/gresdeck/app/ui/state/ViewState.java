package gresdeck.app.ui.state;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Grouping;
import gresdeck.model.text.BadInputException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableObjectValue;
import javafx.beans.value.ObservableValue;

/** What the admin is looking at: the page, the selection, the filter and the map's settings. All screens share it. */
public final class ViewState {
    /** It is told of a page before anything else is, so that the page can be built first. */
    public Consumer<PageId> beforeShowing = id -> {};

    public final ObjectProperty<PageId> page = new SimpleObjectProperty<>(PageId.MAP) {
        @Override
        public void set(PageId id) {
            beforeShowing.accept(id);
            super.set(id);
        }
    };
    public final ObjectProperty<Selection> selection = new SimpleObjectProperty<>(Selection.NONE);
    public final StringProperty filterText = new SimpleStringProperty("");

    /** What the page of finished jobs looks for. */
    public final StringProperty finishedSearch = new SimpleStringProperty("");

    /** The request on the What if page. */
    public final StringProperty whatIfRequest = new SimpleStringProperty("");

    /** From the last filter text that was valid. */
    public final ObjectProperty<Filter> filter = new SimpleObjectProperty<>(Filter.NONE);

    /** Empty while the filter text is valid. */
    public final StringProperty filterProblem = new SimpleStringProperty("");

    /** The jobs under the pointer, whose GPUs are highlighted on all nodes. */
    public final ObjectProperty<Set<Long>> highlightedJobs = new SimpleObjectProperty<>(Set.of());

    public final ObjectProperty<Coloring> coloring = new SimpleObjectProperty<>(Coloring.USER);
    public final ObjectProperty<Grouping> grouping = new SimpleObjectProperty<>(Grouping.PARTITION);

    /** Whether the cluster that is shown is an earlier one. Readings and findings, which are of the present, are then hidden. */
    public final BooleanProperty isPast = new SimpleBooleanProperty();

    /** Updated every second, to show ages. */
    public final ObservableObjectValue<Instant> now;

    private final ObservableValue<Optional<Cluster>> cluster;

    public ViewState(ObservableValue<Optional<Cluster>> cluster, ObservableObjectValue<Instant> now) {
        this.cluster = cluster;
        this.now = now;
        Listeners.onChange(this::parseFilter, filterText);
    }

    private void parseFilter() {
        try {
            filter.set(Filter.parse(filterText.get()));
            filterProblem.set("");
        } catch (BadInputException e) {
            filterProblem.set(e.getMessage());
        }
    }

    public Optional<Cluster> cluster() {
        return cluster.getValue();
    }

    public ObservableValue<Optional<Cluster>> clusterProperty() {
        return cluster;
    }

    public List<Node> nodes() {
        return cluster().map(Cluster::nodes).orElse(List.of());
    }

    public List<Node> filteredNodes() {
        return cluster().map(filter.get()::nodesOf).orElse(List.of());
    }

    public Set<String> selectedNames() {
        return selection.get().nodes();
    }

    /** In the cluster's order. */
    public List<Node> selectedNodes() {
        Set<String> names = selectedNames();
        return names.isEmpty()
                ? List.of()
                : nodes().stream().filter(node -> names.contains(node.name())).toList();
    }

    public Optional<Job> selectedJob() {
        return Optional.ofNullable(selection.get().job())
                .flatMap(id -> cluster().flatMap(read -> read.job(id)));
    }

    /** The selected nodes, or without a selection those that pass the filter. */
    public List<Node> nodesInScope() {
        return selectedNames().isEmpty() ? filteredNodes() : selectedNodes();
    }

    public boolean hasCluster() {
        return cluster().isPresent();
    }

    /** Selects the job, and opens the table that has it. */
    public void showJob(Job job) {
        if (cluster().filter(read -> !filter.get().matches(read, job)).isPresent()) {
            clearFilter();
        }
        selection.set(Selection.ofJob(job));
        page.set(job.isPending() ? PageId.QUEUE : PageId.RUNNING);
    }

    public void clearFilter() {
        filterText.set("");
    }

    public void select(Collection<String> nodes) {
        selection.set(Selection.of(nodes));
    }
}
