package gresdeck.app.ui.review;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.app.console.Review;
import gresdeck.app.ui.widgets.DiffView;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.StepReport;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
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

    private boolean showsCommands;

    public PlanView() {
        super(8);
        setId("plan");
    }

    void showMessage(String text, String tone) {
        getChildren().setAll(tone.isEmpty() ? Widgets.paragraph(text, "muted") : Widgets.callout(text, tone));
    }

    void showConsequences(Plan plan, String hint) {
        showConsequences(plan);
        getChildren().add(Widgets.paragraph(hint, "muted"));
    }

    private void showConsequences(Plan plan) {
        getChildren().clear();
        addAll(plan.blockers(), blocker -> Widgets.callout("Blocked: " + Words.printable(blocker.message()), "bad"));
        addAll(plan.losses(), loss -> Widgets.callout("Cannot be undone: " + Words.printable(loss), "bad"));
        addRows(plan.rows());
        plan.reach().stream()
                .reduce((first, next) -> first + ", " + next)
                .ifPresent(reach ->
                        getChildren().add(Widgets.styled(Widgets.callout("This " + reach + ".", "warning"), "strong")));
        addAll(plan.warnings(), warning -> Widgets.callout(Words.printable(warning.message()), "warning"));
        if (!plan.effects().isEmpty()) {
            getChildren()
                    .add(new VBox(
                            3,
                            plan.effects().stream()
                                    .map(text -> Widgets.paragraph(Words.printable(text)))
                                    .toArray(Label[]::new)));
        }
    }

    void show(Review review) {
        Plan plan = review.plan();
        showConsequences(plan);
        if (plan.isEmpty() && !plan.isBlocked()) {
            getChildren().add(Widgets.paragraph(review.whyEmpty(), "muted"));
        }
        List<StepReport> steps = review.report();
        addDiffs(steps);
        addHeading("What will run", steps, () -> show(review));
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

    private void addRows(List<Plan.Row> rows) {
        if (rows.isEmpty()) {
            return;
        }
        GridPane table = Widgets.styled(new GridPane(16, 5), "differences");
        for (int percent : List.of(44, 28, 28)) {
            ColumnConstraints column = new ColumnConstraints();
            column.setPercentWidth(percent);
            table.getColumnConstraints().add(column);
        }
        table.addRow(
                0,
                Widgets.label("Change", "caption"),
                Widgets.label("Needs", "caption"),
                Widgets.label("Jobs", "caption"));
        for (Plan.Row row : rows.subList(0, Math.min(rows.size(), MOST_SHOWN))) {
            table.addRow(
                    table.getRowCount(),
                    Widgets.paragraph(row.change()),
                    Widgets.paragraph(row.needs(), "muted"),
                    Widgets.paragraph(row.jobs(), "muted"));
        }
        table.getChildren().forEach(cell -> GridPane.setValignment(cell, VPos.TOP));
        getChildren().add(table);
        if (rows.size() > MOST_SHOWN) {
            getChildren().add(Widgets.paragraph("The diff has the other " + (rows.size() - MOST_SHOWN) + ".", "muted"));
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
