package gresdeck.app.ui.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.app.console.Deck;
import gresdeck.app.console.UserFiles;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Grouping;
import java.io.File;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import javafx.stage.FileChooser;

/** The state and services that all screens share. Use it on the JavaFX thread only. */
public final class Workspace {
    public final Deck deck;
    public final Faults faults = new Faults(this);
    public final Background background = new Background(faults);
    public final Choices choices;
    public final Link link;
    public final Dialogs dialogs;
    public final Notices notices = new Notices();
    public final Actions actions = new Actions();
    public final Colors colors = new Colors();
    public final ObjectProperty<Selection> selection = new SimpleObjectProperty<>(Selection.NONE);
    public final StringProperty filterText = new SimpleStringProperty("");
    /** The last filter text that made sense. */
    public final ObjectProperty<Filter> filter = new SimpleObjectProperty<>(Filter.NONE);
    /** The jobs under the pointer, whose GPUs light up on all nodes. */
    public final ObjectProperty<Set<Long>> litJobs = new SimpleObjectProperty<>(Set.of());

    public final ObjectProperty<Coloring> coloring = new SimpleObjectProperty<>(Coloring.USER);
    public final ObjectProperty<Grouping> grouping = new SimpleObjectProperty<>(Grouping.PARTITION);
    /** The config edits that have been staged and not applied. */
    public final ObjectProperty<Optional<Draft>> draft = new SimpleObjectProperty<>(Optional.empty());
    /** The names of the clusters that have staged config edits, the one that is showing or not. */
    public final ObjectProperty<List<String>> clustersWithEdits = new SimpleObjectProperty<>(List.of());

    /** The title of the screen that is showing. */
    public final StringProperty screen = new SimpleStringProperty("");
    /** Ticks every second, for ages. */
    public final ObjectProperty<Instant> now = new SimpleObjectProperty<>(Instant.now());

    public final Readings readings;
    public final Examiner examiner;
    public final CardTrouble trouble;

    public Workspace(Deck deck, Dialogs dialogs, Map<String, String> remembered) {
        choices = new Choices(remembered);
        this.deck = deck;
        this.dialogs = dialogs;
        link = new Link(deck, background, faults);
        readings = new Readings(this);
        examiner = new Examiner(this);
        trouble = new CardTrouble(this);
        choices.keep("coloring", coloring);
        choices.keep("grouping", grouping);
        choices.keepSwitch("repeat-scan", readings.repeating);
        link.profile().addListener((property, before, after) -> selection.set(Selection.NONE));
    }

    public Optional<Cluster> cluster() {
        return link.cluster().get();
    }

    /** In the cluster's order. */
    public List<Node> selectedNodes() {
        Set<String> names = selection.get().nodes();
        return names.isEmpty()
                ? List.of()
                : nodes().stream().filter(node -> names.contains(node.name())).toList();
    }

    public Optional<Job> selectedJob() {
        return Optional.ofNullable(selection.get().job())
                .flatMap(id -> cluster().flatMap(cluster -> cluster.job(id)));
    }

    public List<Node> filteredNodes() {
        return cluster().map(filter.get()::nodesOf).orElse(List.of());
    }

    private List<Node> nodes() {
        return cluster().map(Cluster::nodes).orElse(List.of());
    }

    /** Calls the action now, and whenever one of the values changes. */
    public static void follow(Runnable action, ObservableValue<?>... values) {
        for (ObservableValue<?> value : values) {
            value.addListener((property, before, after) -> action.run());
        }
        action.run();
    }

    public void copy(String text, String what) {
        Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.PLAIN_TEXT, text));
        notices.say("Copied " + what + ".");
    }

    public void saveAs(String suggestedName, String text) {
        saveAs(suggestedName, text.getBytes(UTF_8));
    }

    public void saveAs(String suggestedName, byte[] content) {
        FileChooser chooser = new FileChooser();
        chooser.setInitialFileName(suggestedName);
        File file = chooser.showSaveDialog(dialogs.window());
        if (file != null) {
            background.perform(
                    () -> UserFiles.export(file.toPath(), content),
                    () -> notices.say("Saved " + file + "."),
                    notices::warn);
        }
    }
}
