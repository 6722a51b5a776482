package gresdeck.app.ui.whatif;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import gresdeck.app.console.Session;
import gresdeck.app.console.WhatIf;
import gresdeck.app.ui.common.OneAtATime;
import gresdeck.app.ui.common.Screen;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.map.GhostMap;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.JobEnvironment;
import gresdeck.model.place.SubmitOptions;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.geometry.Side;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Spinner;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Requests typed on the left appear as ghosts on the map. Nothing here touches the cluster. */
public final class WhatIfScreen extends Screen {
    private static final String TITLE = "What if";
    private static final String WORKING = "Working it out…";
    private static final int MOST_JOBS = 200;
    private static final int MOST_LISTED = 12;

    private final TextArea text = Widgets.styled(new TextArea(), "mono");
    private final Spinner<Integer> copies = new Spinner<>(1, MOST_JOBS, 1);
    private final TextField drained = Widgets.field("what-if-drained", "a hostlist");
    private final TextField ended = Widgets.field("what-if-ended", "job ids");
    private final CheckBox withEdits = Widgets.checkBox("With the staged config edits", false);
    private final CheckBox constrained = Widgets.checkBox("ConstrainDevices", false);
    private final List<String> stacked = new ArrayList<>();
    private final VBox answers = new VBox(7);
    private final Button clear = Widgets.small("Clear the stack", () -> {
        stacked.clear();
        ask();
    });
    private final OneAtATime answering;
    private final GhostMap map;
    private final HBox view;
    private Optional<WhatIf> basis = Optional.empty();
    private Optional<Answer> last = Optional.empty();
    private List<String> shownGaps = List.of();
    private int shown = -1;

    public WhatIfScreen(Workspace workspace) {
        super(workspace, TITLE, Side.NOTHING);
        answering = new OneAtATime(workspace.background, this::ask);
        map = new GhostMap(workspace);
        text.setId("request");
        text.setAccessibleText("Request");
        text.setPromptText("An sbatch, srun or salloc line, or a script");
        text.setPrefRowCount(2);
        text.setMinHeight(Region.USE_PREF_SIZE);
        text.setWrapText(true);
        text.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.TAB && !key.isShiftDown()) {
                copies.requestFocus();
                key.consume();
            }
        });
        copies.setId("copies");
        copies.setEditable(true);
        copies.setPrefWidth(84);
        copies.setAccessibleText("Copies");
        answers.setId("answers");
        VBox form = Widgets.styled(
                new VBox(
                        text,
                        Widgets.row(
                                8,
                                Widgets.fixed("Copies", "muted"),
                                copies,
                                Widgets.small("Keep, and add another", this::keep),
                                Widgets.spacer(),
                                clear),
                        new HBox(
                                10,
                                Widgets.captioned("With nodes drained", drained),
                                Widgets.captioned("With jobs ended", ended)),
                        withEdits,
                        answers),
                "pane-body");
        ScrollPane left = Widgets.styled(Widgets.scrolling(form), "pane-column");
        left.setMinWidth(460);
        left.setMaxWidth(460);
        view = new HBox(left, Widgets.growing(map));

        workspace.actions.add(
                "why",
                "Selection",
                "Why is the selected job waiting?",
                "W",
                () -> workspace.selectedJob().filter(Job::isPending).isPresent(),
                () -> WhyDialog.show(workspace, request -> {
                    stacked.clear();
                    text.setText(request);
                    workspace.screen.set(TITLE);
                }));
        Workspace.follow(
                () -> {
                    shown = -1;
                    ask();
                },
                text.textProperty(),
                copies.valueProperty(),
                drained.textProperty(),
                ended.textProperty(),
                withEdits.selectedProperty());
        Workspace.follow(
                () -> {
                    Widgets.show(withEdits, workspace.draft.get().isPresent());
                    ask();
                },
                workspace.draft,
                workspace.link.cluster(),
                workspace.filter);

        constrained.selectedProperty().addListener((property, before, after) -> last.ifPresent(this::fill));
        workspace.link.session().addListener((property, before, after) -> {
            basis = Optional.empty();
            showNoAnswer(Widgets.paragraph(WORKING, "muted"));
        });
        // Slurm would give the job a lost card like any other, so the cards that it would get are read.
        workspace.readings.pollWhile(() -> last.filter(answer -> isShowing()).stream()
                .flatMap(answer -> answer.gpuNodes().stream())
                .map(Node::name)
                .toList());
        workspace.readings.edition.addListener((property, before, after) -> last.filter(
                        answer -> isShowing() && !cardGaps(answer).equals(shownGaps))
                .ifPresent(this::fill));
        workspace.screen.addListener((property, before, after) -> {
            if (after.equals(TITLE)) {
                basis = Optional.empty();
                if (!last.map(answer -> answer.basis().cluster()).equals(workspace.cluster())) {
                    showNoAnswer(Widgets.paragraph(WORKING, "muted"));
                }
                ask();
            }
        });
    }

    private void keep() {
        if (!text.getText().isBlank()) {
            stacked.addAll(Collections.nCopies(copies.getValue(), text.getText()));
            copies.getValueFactory().setValue(1);
            text.clear();
            text.requestFocus();
        }
    }

    private void ask() {
        Optional<Session> session = workspace.link.session().get();
        if (answering.postpones()
                || !isShowing()
                || session.isEmpty()
                || workspace.cluster().isEmpty()) {
            return;
        }

        Widgets.show(clear, !stacked.isEmpty());
        Cluster cluster = workspace.cluster().orElseThrow();
        Question question = new Question(
                Stream.concat(stacked.stream(), Stream.of(text.getText())).toList(),
                copies.getValue(),
                drained.getText(),
                ended.getText(),
                workspace.draft.get().filter(draft -> withEdits.isSelected()));
        Optional<WhatIf> known = basis;
        Optional<Answer> before = last;
        answering.run(
                () -> question.answer(
                        known.map(old -> old.at(cluster))
                                .orElseGet(() -> session.get().whatIf(cluster)),
                        before.filter(unused -> known.isPresent())),
                answer -> {
                    if (session.equals(workspace.link.session().get())) {
                        if (known.isEmpty()) {
                            constrained.setSelected(answer.basis().constrainsDevices());
                        }
                        boolean moved = !before.map(Answer::placements).equals(Optional.of(answer.placements()));
                        basis = Optional.of(answer.basis());
                        last = Optional.of(answer);
                        fill(answer);
                        map.show(
                                answer.result().nodes(),
                                answer.placements().stream()
                                        .flatMap(placement -> placement.allocations().stream())
                                        .map(Allocation::node)
                                        .reduce((first, second) -> second)
                                        .filter(node -> moved));
                    }
                },
                message -> {
                    if (session.equals(workspace.link.session().get())) {
                        showNoAnswer(Widgets.callout(message, "bad"));
                    }
                });
    }

    /** An answer to another question or another reading must not stay, so the map shows the cluster as it is. */
    private void showNoAnswer(Region why) {
        last = Optional.empty();
        answers.getChildren().setAll(why);
        map.show(workspace.cluster().map(Cluster::nodes).orElse(List.of()), Optional.empty());
    }

    private List<String> cardGaps(Answer answer) {
        return workspace.readings.watch().isEmpty()
                ? List.of()
                : CardObstacles.gaps(answer.gpuNodes(), workspace.readings::of);
    }

    private void fill(Answer answer) {
        List<Forecast> forecasts = answer.result().forecasts();
        answers.getChildren().clear();
        shownGaps = cardGaps(answer);
        if (forecasts.isEmpty()) {
            answers.getChildren()
                    .add(Widgets.paragraph(
                            "Type a request such as sbatch --gres=gpu:2 --mem=64G, or paste a script, to see where Slurm would put it or why it would wait. Nothing is submitted.",
                            "muted"));
            return;
        }
        int firstInTrouble = IntStream.range(0, forecasts.size())
                .filter(i -> !forecasts.get(i).placement().starts()
                        || !forecasts.get(i).unusable().isEmpty())
                .findFirst()
                .orElse(forecasts.size() - 1);
        int chosen = shown >= 0 && shown < forecasts.size() ? shown : firstInTrouble;
        Forecast forecast = forecasts.get(chosen);
        Instant now = answer.basis().cluster().readAt();
        if (forecasts.size() > 1) {
            answers.getChildren()
                    .add(Widgets.label(
                            forecasts.stream()
                                    .collect(groupingBy(one -> one.placement().outcome(), TreeMap::new, counting()))
                                    .entrySet()
                                    .stream()
                                    .map(kind -> kind.getValue() + " "
                                            + Words.lower(kind.getKey().name())
                                                    .replaceFirst(kind.getValue() == 1 ? "$" : "s$", ""))
                                    .collect(joining(", ")),
                            "strong",
                            "section"));
            FlowPane jobs = new FlowPane(4, 4);
            int first = Math.max(0, chosen - MOST_LISTED);
            IntStream.range(first, Math.min(forecasts.size(), first + 2 * MOST_LISTED))
                    .forEach(i -> {
                        Button job = Widgets.styled(
                                Widgets.small("#" + (i + 1) + " " + ForecastView.word(forecasts.get(i)), () -> {
                                    shown = i;
                                    fill(answer);
                                }),
                                i == chosen ? Styles.ACCENT : Styles.BUTTON_OUTLINED);
                        job.setTooltip(new Tooltip(answer.requests().get(i).toString()));
                        jobs.getChildren().add(job);
                    });
            answers.getChildren()
                    .addAll(
                            jobs,
                            Widgets.paragraph(answer.requests().get(chosen).toString(), "mono", "muted"));
        }
        answers.getChildren()
                .add(Widgets.callout(
                        (forecasts.size() > 1 ? "#" + (chosen + 1) + " " : "")
                                + Words.printable(forecast.headline(now)),
                        ForecastView.tone(forecast)));
        if (forecast.placement().starts()) {
            shownGaps.forEach(
                    gap -> answers.getChildren().add(Widgets.paragraph(Words.printable(gap), "muted", "fine")));
            Allocation allocation = forecast.placement().allocations().get(0);
            answers.getChildren()
                    .addAll(
                            Widgets.row(
                                    8,
                                    Widgets.label("Environment on " + Words.printable(allocation.node()), "strong"),
                                    Widgets.spacer(),
                                    constrained),
                            ForecastView.environment(
                                    new JobEnvironment(
                                            answer.pool().cluster(),
                                            answer.basis().configs(),
                                            answer.requests().get(chosen),
                                            allocation),
                                    constrained.isSelected()));
        }
        answers.getChildren()
                .add(ForecastView.reasons(
                        forecast,
                        Stream.concat(SubmitOptions.cautions(text.getText()).stream(), answer.basis().notes().stream())
                                .toList()));
    }

    @Override
    public Region view() {
        return view;
    }

    @Override
    public void focus() {
        text.requestFocus();
    }
}
