package gresdeck.app.ui.whatif;

import static gresdeck.app.ui.state.Listeners.betweenClicks;
import static gresdeck.app.ui.state.Listeners.onChange;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.map.ForecastMap;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.accounting.Association;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.JobEnvironment;
import gresdeck.model.place.Request;
import gresdeck.model.place.SubmitOptions;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Spinner;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.control.TitledPane;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Shows on a map where Slurm would place the requests that are typed on the left. Nothing is submitted. */
public final class WhatIfPage extends Page {
    private static final int MAX_JOBS = 200;
    private static final int MAX_LISTED = 12;

    private final WhatIfViewModel model;
    private final CardReadings readings;
    private final ForecastMap map;
    private final TextArea text = Widgets.textArea("request", "Request", 2);
    private final CheckBox withEdits = Widgets.checkBox("With the staged config edits", false);
    private final CheckBox constrained = Widgets.checkBox("ConstrainDevices", false);
    private final TextPane answers = new TextPane(7);
    private final TitledPane environment = new TitledPane();
    private final Button clear;
    private List<String> shownGaps = List.of();

    public WhatIfPage(
            ViewState state, UiServices ui, NodeHealth health, Colors colors, ObservableValue<Optional<Draft>> draft) {
        super(PageId.WHAT_IF, state, ui);
        model = new WhatIfViewModel(ui.connection(), draft);
        readings = health.readings();
        map = new ForecastMap(state, health, colors);
        clear = Widgets.small("Clear the stack", model::clearStack);
        ScrollPane left = Widgets.styled(Widgets.scrolling(form()), "pane-column");
        left.setMinWidth(500);
        left.setMaxWidth(500);
        setContent(text::requestFocus, new HBox(left, Widgets.growing(map)));
        state.whatIfRequest.subscribe((before, request) -> {
            if (!request.isEmpty()) {
                tryRequest(request);
                state.whatIfRequest.set("");
            }
        });

        draft.subscribe(staged -> Widgets.show(withEdits, staged.isPresent()));
        // An invalidation listener, so that an equal answer is drawn again: the filter may have changed.
        model.display.subscribe(betweenClicks(answers, this::showDisplay));
        onChange(model::update, state.filter);
        onChange(() -> model.setVisible(isShowing()), state.page);
        onChange(() -> model.answer().ifPresent(this::fill), model.constrained);
        // Slurm allocates a lost card like any other, so the cards that the jobs would get are polled.
        readings.pollWhile(() ->
                visibleAnswer().map(Answer::gpuNodes).map(NodeTexts::names).orElse(List.of()));
        onChange(
                () -> visibleAnswer()
                        .filter(answer -> !cardGaps(answer).equals(shownGaps))
                        .ifPresent(this::fill),
                readings.revision);
    }

    private VBox form() {
        Spinner<Integer> copies = new Spinner<>(1, MAX_JOBS, 1);
        copies.setId("copies");
        copies.setEditable(true);
        copies.setPrefWidth(84);
        copies.setAccessibleText("Copies");
        text.setPromptText("An sbatch, srun or salloc line, or a script");
        text.setMinHeight(Region.USE_PREF_SIZE);
        text.setWrapText(true);
        text.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.TAB && !key.isShiftDown()) {
                copies.requestFocus();
                key.consume();
            }
        });
        TextField drained = Widgets.field("what-if-drained", "a hostlist");
        TextField ended = Widgets.field("what-if-ended", "job ids");
        TextField more = Widgets.field("what-if-more", "gpu01:4");
        TextField limits = Widgets.field(
                "what-if-limits", "account/speech:GrpTRES=gres/gpu=16, or qos/NAME:… or user/NAME@ACCOUNT:…");
        model.limits.bind(limits.textProperty());
        model.more.bind(more.textProperty());
        answers.setId("answers");
        environment.setAnimated(false);
        environment.setExpanded(false);
        text.textProperty().bindBidirectional(model.text);
        copies.getValueFactory().valueProperty().bindBidirectional(model.copies);
        constrained.selectedProperty().bindBidirectional(model.constrained);
        model.drained.bind(drained.textProperty());
        model.ended.bind(ended.textProperty());
        model.withEdits.bind(withEdits.selectedProperty());
        Button keep = Widgets.small("Add another job", () -> {
            model.stack();
            text.requestFocus();
        });
        HBox stack = Widgets.row(8, Widgets.fixed("Copies", "muted"), copies, keep, Widgets.spacer(), clear);
        TextField user = Widgets.field("what-if-user", "your login");
        Widgets.complete(
                user,
                () -> model.answer().stream()
                        .flatMap(answer -> answer.basis().facts().accounting().value().stream())
                        .flatMap(known -> known.associations().stream())
                        .map(Association::user)
                        .distinct()
                        .toList());
        model.user.bind(user.textProperty());
        CheckBox withoutPlugins = Widgets.checkBox("Suppose that job_submit changes nothing", false);
        model.withoutPlugins.bind(withoutPlugins.selectedProperty());
        state.clusterProperty()
                .subscribe(read -> Widgets.show(
                        withoutPlugins,
                        read.filter(cluster -> !cluster.config().submitPlugins().isEmpty())
                                .isPresent()));
        HBox scenario = new HBox(
                10,
                Widgets.captioned("As user", user),
                Widgets.captioned("Nodes drained", drained),
                Widgets.captioned("Jobs ended", ended),
                Widgets.captioned("More nodes like", more));
        return Widgets.styled(
                new VBox(
                        text,
                        stack,
                        scenario,
                        Widgets.captioned("Limits changed", limits),
                        withEdits,
                        withoutPlugins,
                        answers),
                "pane-body");
    }

    private void tryRequest(String request) {
        model.clearStack();
        model.text.set(request);
        show();
    }

    private Optional<Answer> visibleAnswer() {
        return model.answer().filter(answer -> isShowing());
    }

    /** Without an answer, the map shows the cluster as it is. */
    private void showDisplay() {
        WhatIfViewModel.Display display = model.display.get();
        Widgets.show(clear, model.hasStack());
        if (display.answer().isPresent()) {
            fill(display.answer().get());
        } else if (display.failure().isEmpty()) {
            answers.replace(Widgets.paragraph("Working it out…", "muted"));
        } else {
            answers.showError(display.failure());
        }
        map.show(display.answer().map(answer -> answer.result().nodes()).orElseGet(state::nodes), display.scrollTo());
    }

    private List<String> cardGaps(Answer answer) {
        return Stream.concat(
                        answer.basis().unorderedAmong(answer.gpuNodes()).stream(),
                        readings.watch().isEmpty()
                                ? Stream.empty()
                                : CardObstacles.gaps(answer.gpuNodes(), readings::of, state.now.get()).stream())
                .toList();
    }

    private void fill(Answer answer) {
        answers.clear();
        shownGaps = cardGaps(answer);
        if (answer.forecasts().isEmpty() && !answer.onQueue().isEmpty()) {
            addQueueChanges(answer);
            return;
        }
        if (answer.forecasts().isEmpty()) {
            answers.addText(
                    "Type a request such as sbatch --gres=gpu:2 --mem=64G, or paste a script, to see where"
                            + " Slurm would put it or why it would wait. Nothing is submitted.",
                    "muted");
            return;
        }
        int chosen = model.chosenJob(answer);
        boolean several = answer.forecasts().size() > 1;
        Forecast forecast = answer.forecasts().get(chosen);
        Request request = answer.requests().get(chosen);
        if (several) {
            answers.add(Widgets.label(answer.tally(), "strong", "section"), jobButtons(answer, chosen));
            answers.addText(request.toString(), "mono", "muted");
        }
        String headline =
                Words.printable(forecast.headline(answer.basis().cluster().readAt()));
        answers.add(Widgets.styled(
                new VBox(
                        2,
                        Widgets.label(
                                (several ? "#" + (chosen + 1) + " " : "")
                                        + Widgets.capitalized(ForecastView.word(forecast)),
                                "verdict",
                                "toned"),
                        Widgets.paragraph(headline.replaceFirst("^(Unknown|Refused|Waits)\\. ", ""))),
                "callout",
                ForecastView.tone(forecast)));
        if (forecast.placement().starts()) {
            shownGaps.forEach(gap -> answers.addText(Words.printable(gap), "muted", "fine"));
        }
        List<String> notes = new ArrayList<>(SubmitOptions.cautions(text.getText()));
        notes.addAll(answer.basis().notes());
        answers.add(ForecastView.reasons(forecast, notes));
        if (forecast.placement().starts()) {
            Allocation allocation = forecast.placement().allocations().get(0);
            JobEnvironment job =
                    new JobEnvironment(answer.pool().cluster(), answer.basis().configs(), request, allocation);
            environment.setText("Environment variables on " + Words.printable(allocation.node()));
            // A table that is wider than the column scrolls, and does not widen it.
            ScrollPane table = new ScrollPane(ForecastView.environment(job, model.constrained.get()));
            table.setFitToWidth(true);
            environment.setContent(new VBox(8, constrained, table));
            answers.add(environment);
        }
        addQueueChanges(answer);
    }

    private void addQueueChanges(Answer answer) {
        if (!answer.onQueue().isEmpty()) {
            answers.add(Widgets.label("Who gains and who loses", "strong", "section"));
            answers.addCallout(answer.onQueue().get(0), "note");
            answer.onQueue().stream().skip(1).forEach(sentence -> answers.addText(sentence));
        }
    }

    private FlowPane jobButtons(Answer answer, int chosen) {
        FlowPane jobs = new FlowPane(4, 4);
        int first = Math.max(0, chosen - MAX_LISTED);
        int end = Math.min(answer.forecasts().size(), first + 2 * MAX_LISTED);
        IntStream.range(first, end).forEach(i -> {
            String label =
                    "#" + (i + 1) + " " + ForecastView.word(answer.forecasts().get(i));
            Button job = Widgets.small(label, () -> {
                model.chooseJob(i);
                fill(answer);
            });
            job.setTooltip(new Tooltip(answer.requests().get(i).toString()));
            jobs.getChildren().add(Widgets.styled(job, i == chosen ? Styles.ACCENT : Styles.BUTTON_OUTLINED));
        });
        return jobs;
    }
}
