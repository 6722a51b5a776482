package gresdeck.app.ui.whatif;

import gresdeck.app.console.Session;
import gresdeck.app.console.WhatIf;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.Draft;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;

/** Holds the What if form, and computes its answer again whenever the form or the cluster changes. */
final class WhatIfViewModel {
    /**
     * What to show. With neither an answer nor a failure, the answer is being computed.
     *
     * @param scrollTo the node of the last job, if the placements have changed
     */
    record Display(Optional<Answer> answer, String failure, Optional<String> scrollTo) {}

    final StringProperty text = new SimpleStringProperty("");
    final ObjectProperty<Integer> copies = new SimpleObjectProperty<>(1);
    final StringProperty drained = new SimpleStringProperty("");
    final StringProperty ended = new SimpleStringProperty("");
    final StringProperty more = new SimpleStringProperty("");
    final StringProperty limits = new SimpleStringProperty("");
    final StringProperty user = new SimpleStringProperty("");
    final BooleanProperty withoutPlugins = new SimpleBooleanProperty();
    final BooleanProperty withEdits = new SimpleBooleanProperty();

    /** Set from the cluster's ConstrainDevices whenever its config is read. */
    final BooleanProperty constrained = new SimpleBooleanProperty();

    final ObjectProperty<Display> display =
            new SimpleObjectProperty<>(new Display(Optional.empty(), "", Optional.empty()));

    private final ClusterConnection connection;
    private final ObservableValue<Optional<Draft>> draft;
    private final SerialTask computing;
    private final List<String> stacked = new ArrayList<>();
    private Optional<WhatIf> basis = Optional.empty();
    private boolean visible;
    private int chosen = -1;

    WhatIfViewModel(ClusterConnection connection, ObservableValue<Optional<Draft>> draft) {
        this.connection = connection;
        this.draft = draft;
        computing = new SerialTask(connection.tasks(), this::update);
        Listeners.onChange(
                () -> chosen = -1, text, copies, drained, ended, more, limits, user, withoutPlugins, withEdits);
        Listeners.onChange(
                this::update,
                text,
                copies,
                drained,
                ended,
                more,
                limits,
                user,
                withoutPlugins,
                withEdits,
                draft,
                connection.clusterProperty());
        connection.sessionProperty().subscribe((before, after) -> {
            basis = Optional.empty();
            clearAnswer("");
        });
    }

    /** Answers are computed only while the screen is visible. Each visit reads the config files again. */
    void setVisible(boolean nowVisible) {
        visible = nowVisible;
        if (visible) {
            basis = Optional.empty();
            if (!answer().map(last -> last.basis().cluster()).equals(connection.cluster())) {
                clearAnswer("");
            }
            update();
        }
    }

    Optional<Answer> answer() {
        return display.get().answer();
    }

    /** The index of the job whose details are shown. */
    int chosenJob(Answer answer) {
        return chosen >= 0 && chosen < answer.forecasts().size() ? chosen : answer.firstProblem();
    }

    void chooseJob(int index) {
        chosen = index;
    }

    /** Keeps the current request, so that the next one is placed after it. */
    void stack() {
        if (!text.get().isBlank()) {
            stacked.addAll(Collections.nCopies(copies.get(), text.get()));
            copies.set(1);
            text.set("");
        }
    }

    boolean hasStack() {
        return !stacked.isEmpty();
    }

    void clearStack() {
        stacked.clear();
        update();
    }

    void update() {
        if (!computing.deferIfBusy() && visible) {
            connection.ifRead(this::compute);
        }
    }

    private void compute(Session session, Cluster cluster) {
        List<String> texts =
                Stream.concat(stacked.stream(), Stream.of(text.get())).toList();
        Optional<Draft> edits = draft.getValue().filter(staged -> withEdits.get());
        Question question = new Question(
                texts,
                copies.get(),
                drained.get(),
                ended.get(),
                more.get(),
                limits.get(),
                user.get(),
                withoutPlugins.get(),
                edits);
        Optional<WhatIf> known = basis;
        Optional<Answer> reusable = answer().filter(last -> known.isPresent());
        Supplier<Answer> work = () -> question.answer(
                known.map(old -> old.at(cluster).with(session.scheduler()))
                        .orElseGet(() -> session.config().whatIf(cluster)),
                reusable);
        computing.run(work, fresh -> show(fresh, known.isEmpty()), this::clearAnswer);
    }

    private void show(Answer fresh, boolean configWasRead) {
        if (configWasRead) {
            constrained.set(fresh.basis().constrainsDevices());
        }
        boolean moved = !answer().map(Answer::placements).equals(Optional.of(fresh.placements()));
        basis = Optional.of(fresh.basis());
        display.set(new Display(Optional.of(fresh), "", fresh.lastNode().filter(node -> moved)));
    }

    private void clearAnswer(String failure) {
        display.set(new Display(Optional.empty(), failure, Optional.empty()));
    }
}
