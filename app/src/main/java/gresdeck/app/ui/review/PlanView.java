package gresdeck.app.ui.review;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import gresdeck.app.console.Review;
import gresdeck.app.ui.widgets.DiffView;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.StepReport;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import javafx.geometry.VPos;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Shows a plan before it runs, and a journal entry's steps during and after. */
public final class PlanView extends VBox {
    private static final int MOST_SHOWN = 60;
    private static final int FIRST_COMMANDS = 7;
    private static final int JOBS_SHOWN = 8;

    private boolean showsCommands;

    public PlanView() {
        super(8);
        setId("plan");
    }

    void showMessage(String text, String tone) {
        getChildren().setAll(tone.isEmpty() ? Widgets.paragraph(text, "muted") : Widgets.callout(text, tone));
    }

    /** The hint says what the form still lacks; it is empty once the plan can be judged in full. */
    void showConsequences(Plan plan, Cluster cluster, String hint) {
        getChildren().clear();
        if (!plan.isEmpty() || plan.isBlocked()) {
            addSummary(ReviewSummary.of(plan, cluster), hint);
        }
        addAll(plan.blockers(), blocker -> Widgets.callout(Words.printable(blocker.message()), "bad"));
        addAll(plan.losses(), loss -> Widgets.callout("Cannot be undone: " + Words.printable(loss), "bad"));
        plan.reach().stream()
                .reduce((first, next) -> first + ", " + next)
                .ifPresent(reach ->
                        getChildren().add(Widgets.styled(Widgets.callout("This " + reach + ".", "warning"), "strong")));
        addAll(plan.warnings(), warning -> Widgets.callout(Words.printable(warning.message()), "warning"));
        plan.rows().stream()
                .collect(groupingBy(Plan.Row::headings, LinkedHashMap::new, mapping(Plan.Row::cells, toList())))
                .forEach((headings, rows) -> addTable(headings, List.of(44, 28, 28), rows, MOST_SHOWN, row -> "label"));
        addTable(
                List.of("Job", "User", "What happens to it"),
                List.of(22, 12, 66),
                plan.jobs().stream()
                        .map(effect -> List.of(
                                effect.job().label() + "  "
                                        + Words.shortened(effect.job().name(), 16),
                                effect.job().user(),
                                Widgets.capitalized(effect.text())))
                        .toList(),
                JOBS_SHOWN,
                row -> switch (plan.jobs().get(row).kind()) {
                    case ENDS -> "bad-text";
                    case LOSES_ITS_START, LATER -> "warning-text";
                    case STARTS_NOW -> "good-text";
                    default -> "label";
                });
        if (!plan.effects().isEmpty()) {
            getChildren()
                    .add(new VBox(
                            3,
                            plan.effects().stream()
                                    .map(text -> Widgets.paragraph(Words.printable(text), "muted"))
                                    .toArray(Label[]::new)));
        }
    }

    private void addSummary(ReviewSummary summary, String hint) {
        HBox figures = new HBox(
                8,
                summary.figures().stream()
                        .map(figure -> Widgets.figure(figure.name(), figure.value(), "", figure.tone()))
                        .toArray(VBox[]::new));
        Label verdict = Widgets.paragraph(
                hint.isEmpty() || !summary.saysReady() ? summary.verdict() : hint, "verdict", "toned");
        verdict.setId("verdict");
        TextPane box = Widgets.styled(new TextPane(6, verdict), "callout", "review-summary", summary.tone());
        if (!hint.isEmpty() && !summary.saysReady()) {
            box.addText(hint);
        }
        box.add(figures);
        getChildren().add(box);
    }

    void show(Review review, Cluster cluster) {
        Plan plan = review.plan();
        showConsequences(plan, cluster, "");
        if (plan.isEmpty() && !plan.isBlocked()) {
            getChildren().add(Widgets.paragraph(review.whyEmpty(), "muted"));
        }
        List<StepReport> steps = review.report();
        addDiffs(steps);
        addHeading("What will run", steps, () -> show(review, cluster));
        addAll(
                steps,
                step -> step(
                        Widgets.paragraph(
                                Words.printable(step.summary()),
                                step.first()
                                                .filter(first -> first.risk().changes())
                                                .isPresent()
                                        ? "label"
                                        : "muted"),
                        step));
    }

    /** {@code tone} gives the style class of a row's last cell. */
    private void addTable(
            List<String> headings,
            List<Integer> percents,
            List<List<String>> rows,
            int most,
            IntFunction<String> tone) {
        if (rows.isEmpty()) {
            return;
        }
        GridPane table = Widgets.styled(new GridPane(16, 4), "differences");
        for (int column = 0; column < headings.size(); column++) {
            ColumnConstraints width = new ColumnConstraints();
            width.setPercentWidth(percents.get(column));
            table.getColumnConstraints().add(width);
            table.add(Widgets.label(headings.get(column), "caption"), column, 0);
        }
        addRows(table, rows, most, tone);
        getChildren().add(table);
    }

    private static void addRows(GridPane table, List<List<String>> rows, int more, IntFunction<String> tone) {
        int first = table.getRowCount() - 1;
        int end = Math.min(rows.size(), first + more);
        for (int row = first; row < end; row++) {
            for (int column = 0; column < rows.get(row).size(); column++) {
                Label cell = Widgets.paragraph(
                        Words.printable(rows.get(row).get(column)),
                        column == rows.get(row).size() - 1 ? tone.apply(row) : "label");
                GridPane.setValignment(cell, VPos.TOP);
                table.add(cell, column, row + 1);
            }
        }
        if (end < rows.size()) {
            table.add(
                    Widgets.styled(
                            Widgets.link("Show more of the other " + (rows.size() - end), () -> {
                                table.getChildren().removeIf(Hyperlink.class::isInstance);
                                addRows(table, rows, MOST_SHOWN, tone);
                            }),
                            "more"),
                    0,
                    end + 1,
                    GridPane.REMAINING,
                    1);
        }
    }

    private void addDiffs(List<StepReport> steps) {
        addAll(
                steps.stream()
                        .filter(step -> !step.diffLines().isEmpty())
                        .collect(
                                toMap(StepReport::diffLines, step -> step, (first, again) -> first, LinkedHashMap::new))
                        .values()
                        .stream()
                        .toList(),
                step -> new VBox(
                        4, Widgets.label(Words.printable(step.caption()), "caption"), DiffView.of(step.diffLines())));
    }

    private void addHeading(String text, List<StepReport> steps, Runnable showAgain) {
        Hyperlink fold = Widgets.styled(
                Widgets.link(showsCommands ? "Hide the commands" : "Show the commands", () -> {
                    showsCommands = !showsCommands;
                    showAgain.run();
                    lookup("#commands").requestFocus();
                }),
                "more");
        fold.setId("commands");
        Widgets.show(fold, steps.stream().anyMatch(step -> !step.commands().isEmpty()));
        if (!steps.isEmpty()) {
            getChildren().add(Widgets.row(12, Widgets.label(text, "caption"), fold));
        }
    }

    /** Failures come first, so that they are not lost among many steps that worked. */
    public void show(JournalEntry entry) {
        getChildren().clear();
        boolean many = entry.lines().size() > MOST_SHOWN;
        List<StepReport> steps = entry.report();
        addDiffs(entry.status() == JournalEntry.Status.RUNNING ? List.of() : steps);
        addHeading("Steps", steps, () -> show(entry));
        addAll(
                steps.stream()
                        .sorted(Comparator.comparing(
                                line -> many && line.detail().isEmpty()))
                        .toList(),
                line -> {
                    String tone = switch (line.progress()) {
                        case DONE -> "good";
                        case FAILED, REFUSED -> "bad";
                        case STARTED -> entry.status() == JournalEntry.Status.RUNNING ? "note" : "warning";
                        case NOT_RUN -> "plain";
                    };
                    boolean running = entry.status() == JournalEntry.Status.RUNNING;
                    String word = running && line.progress() == JournalEntry.Progress.STARTED
                            ? "running"
                            : running && line.progress() == JournalEntry.Progress.NOT_RUN
                                    ? "waiting"
                                    : line.progress().word();
                    VBox box = step(
                            new HBox(
                                    8,
                                    Widgets.fixed(word, "badge", tone),
                                    Widgets.growing(Widgets.paragraph(Words.printable(line.summary())))),
                            line);
                    if (!line.detail().isEmpty()) {
                        box.getChildren().add(Widgets.callout(Words.printable(line.detail()), tone));
                    }
                    return box;
                });
    }

    private VBox step(Region heading, StepReport step) {
        List<String> commands = showsCommands ? step.commands() : List.of();
        VBox box = new VBox(5, heading);

        Function<Stream<String>, String> listed = shown -> shown.map(command -> "$ " + Words.printable(command))
                .collect(joining(commands.stream().anyMatch(command -> command.length() > 100) ? "\n\n" : "\n"));
        Label text = Widgets.paragraph(listed.apply(commands.stream().limit(FIRST_COMMANDS)), "mono", "code");
        if (!commands.isEmpty()) {
            box.getChildren().add(text);
        }
        if (commands.size() > FIRST_COMMANDS) {
            box.getChildren()
                    .add(Widgets.styled(
                            Widgets.link("Show all " + commands.size() + " commands", () -> {
                                text.setText(listed.apply(commands.stream()));
                                box.getChildren().removeIf(Hyperlink.class::isInstance);
                            }),
                            "more"));
        }
        return box;
    }

    private <T> void addAll(List<T> items, Function<T, Region> builder) {
        addFrom(items, 0, builder, getChildren().size());
    }

    private <T> void addFrom(List<T> items, int first, Function<T, Region> builder, int position) {
        int end = Math.min(items.size(), first + MOST_SHOWN);
        getChildren()
                .addAll(
                        position,
                        items.subList(first, end).stream().map(builder).toList());
        if (end < items.size()) {
            Hyperlink more = new Hyperlink("Show more of the other " + (items.size() - end));
            more.setOnAction(event -> {
                int at = getChildren().indexOf(more);
                getChildren().remove(at);
                addFrom(items, end, builder, at);
            });
            getChildren().add(position + end - first, more);
        }
    }
}
