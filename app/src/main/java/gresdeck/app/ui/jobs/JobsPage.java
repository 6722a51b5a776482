package gresdeck.app.ui.jobs;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.place.WaitCause;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javafx.beans.InvalidationListener;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** The queue, or the jobs that run, with the actions on them. */
public final class JobsPage extends Page {

    private final JobsViewModel model;
    private final JobTable table;
    private final Label count = Widgets.fixed("", "strong");
    private final FlowPane causes = Widgets.styled(new FlowPane(6, 6), "causes");
    private final Button scopeButton = Widgets.small("", () -> narrowTo(Set.of()));
    private final Map<ActionId, Button> buttons = new LinkedHashMap<>();
    private Set<String> scope = Set.of();
    private List<Object> shownCauses = List.of();

    public JobsPage(PageId id, ViewState state, UiServices ui, JobsViewModel model) {
        super(id, state, ui);
        this.model = model;
        table = new JobTable(state, ui, model, isQueue());
        CheckBox onlyIdle = Widgets.checkBox("Only idle", false);
        onlyIdle.selectedProperty().bindBidirectional(model.onlyIdle);
        onlyIdle.setMinWidth(Region.USE_PREF_SIZE);
        Widgets.show(onlyIdle, !isQueue());
        setTools(scopeButton, onlyIdle, count);
        causes.setId("causes");
        if (isQueue()) {
            addButton(ActionId.JOB_SET, "Change…");
            addButton(ActionId.JOB_HOLD, "Hold…");
            addButton(ActionId.JOB_RELEASE, "Release…");
        } else {
            addButton(ActionId.JOB_REQUEUE, "Requeue…");
        }
        addButton(ActionId.JOB_TIME_LIMIT, "Time limit…");
        addButton(ActionId.JOB_CANCEL, "Cancel…");
        setContent(
                table::requestFocus,
                new VBox(
                        causes,
                        Widgets.tall(table),
                        Widgets.paneFoot(buttons.values().toArray(Button[]::new))));
        table.getSelectionModel().getSelectedItems().addListener((InvalidationListener) changed -> showButtons());
        onChange(
                () -> narrowTo(!isQueue() && state.selection.get().job() == null ? state.selectedNames() : Set.of()),
                state.page);
        follow(
                this::fill,
                state.clusterProperty(),
                state.filter,
                model.cause,
                model.onlyIdle,
                model.outlook.value,
                model.doctor.report);
        state.selection.subscribe((before, after) -> {
            if (after.equals(Selection.NONE) && !scope.isEmpty()) {
                narrowTo(Set.of());
            }
        });
        onChange(this::revealSelectedJob, state.selection, state.page);
    }

    /** A job that was found elsewhere must not be hidden by the choices above the table. */
    private void revealSelectedJob() {
        if (isShowing()
                && state.selectedJob()
                        .filter(job -> job.isPending() == isQueue()
                                && !table.getItems().contains(job))
                        .isPresent()) {
            model.cause.set(Optional.empty());
            model.onlyIdle.set(false);
        }
    }

    private boolean isQueue() {
        return id == PageId.QUEUE;
    }

    private void addButton(ActionId action, String text) {
        buttons.put(action, ui.actions().button(action, text));
    }

    private void showButtons() {
        if (isShowing()) {
            model.selectRows(table.chosen());
            buttons.forEach((action, button) -> button.setDisable(
                    table.chosen().isEmpty() || !ui.actions().get(action).isEnabled()));
        }
    }

    private void narrowTo(Set<String> nodes) {
        scope = nodes;
        fill();
        table.scrollTo(Math.max(0, table.getSelectionModel().getSelectedIndex() - 3));
    }

    /** Does nothing while the page is hidden, because sorting a large queue is slow. */
    private void fill() {
        if (!isShowing()) {
            return;
        }
        table.fill(isQueue() ? model.queue() : model.running(scope));
        count.setText(table.getItems().size() + (isQueue() ? " waiting" : " running"));
        scopeButton.setText("Only on " + Words.shortened(Hostlist.fold(scope), 20) + "  ✕");
        Widgets.show(scopeButton, !scope.isEmpty());
        table.setPlaceholder(placeholder());
        showCauses();
        showButtons();
    }

    private void showCauses() {
        Map<WaitCause.Kind, Long> groups = isQueue() ? model.causes() : Map.of();
        Optional<WaitCause.Kind> chosen = model.cause.get();
        Widgets.show(causes, isQueue());
        if (!List.of(groups, chosen).equals(shownCauses)) {
            shownCauses = List.of(groups, chosen);
            causes.getChildren()
                    .setAll(Stream.of(
                                    Stream.of(Optional.<WaitCause.Kind>empty()),
                                    groups.keySet().stream().map(Optional::of),
                                    Stream.of(chosen))
                            .flatMap(kinds -> kinds)
                            .distinct()
                            .map(kind -> Widgets.styled(
                                    Widgets.button(
                                            kind.map(one -> groups.getOrDefault(one, 0L) + " " + one.phrase)
                                                    .orElse("All"),
                                            () -> model.cause.set(kind)),
                                    "cause",
                                    kind.equals(chosen) ? Styles.ACCENT : Styles.BUTTON_OUTLINED))
                            .toList());
        }
    }

    private VBox placeholder() {
        if (state.cluster().filter(cluster -> cluster.context().jobsRead()).isEmpty()) {
            return Widgets.placeholder(
                    "Jobs are not known", "The input has no job records. Add the output of 'scontrol -d show job'.");
        }
        boolean isNarrowed = !scope.isEmpty()
                || state.filter.get() != Filter.NONE
                || (isQueue() ? model.cause.get().isPresent() : model.onlyIdle.get());
        return Widgets.placeholder(
                "No jobs",
                isNarrowed
                        ? "None matches the filter and the choices above."
                        : "Nothing is " + (isQueue() ? "waiting" : "running") + ", as far as this login can see.");
    }
}
