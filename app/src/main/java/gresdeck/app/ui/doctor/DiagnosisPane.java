package gresdeck.app.ui.doctor;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.config.ExportDialog;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.model.config.check.Finding;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import javafx.scene.control.Button;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** One finding in full, with the ways to act on it. */
final class DiagnosisPane extends VBox {
    private final Workspace workspace;
    private final VBox body = Widgets.styled(new VBox(), "detail");
    private List<Object> shown = List.of();

    DiagnosisPane(Workspace workspace) {
        this.workspace = workspace;
        setId("finding");
        setPrefWidth(0);
        body.setMaxWidth(980);
        getChildren().add(Widgets.tall(Widgets.scrolling(body)));
    }

    /** An unchanged finding is not built again, which would take the focus from its buttons. */
    void show(Diagnosis found, boolean muted) {
        if (shown.equals(List.of(found, muted))) {
            return;
        }
        shown = List.of(found, muted);
        Finding finding = found.finding();
        body.getChildren()
                .setAll(
                        new VBox(
                                6,
                                Widgets.paragraph(found.title(), "title"),
                                Widgets.row(
                                        10,
                                        Widgets.severity(finding),
                                        Widgets.label(
                                                found.place()
                                                        + (found.cost() == 0
                                                                ? ""
                                                                : " · " + Words.count(found.cost(), "GPU")),
                                                "muted"),
                                        Widgets.spacer(),
                                        Widgets.fixed(finding.rule(), "mono", "muted"))),
                        Widgets.paragraph(Words.printable(finding.message())));
        if (!found.evidence().isEmpty()) {
            VBox evidence = new VBox(5, Widgets.label("Evidence", "caption"));
            found.evidence().stream()
                    .limit(20)
                    .forEach(line -> evidence.getChildren()
                            .add(new HBox(
                                    8,
                                    Widgets.fixed("•", "muted"),
                                    Widgets.growing(Widgets.paragraph(Words.shortened(line, 600))))));
            body.getChildren().add(evidence);
        }
        VBox fix = new VBox(7, Widgets.label("Fix", "caption"), Widgets.paragraph(Words.printable(finding.fix())));
        if (!found.snippet().isEmpty()) {
            fix.getChildren().add(Widgets.paragraph(found.snippet(), "code", "mono"));
        }
        body.getChildren().addAll(fix, buttons(found, muted));
    }

    private FlowPane buttons(Diagnosis found, boolean muted) {
        List<Button> buttons = new ArrayList<>();
        found.plan().ifPresent(wish -> {
            buttons.add(Widgets.button(
                    "review-fix",
                    "Review the fix…",
                    () -> ReviewDialog.open(workspace, found.title(), "Apply", () -> wish)));
            if (wish instanceof Wish.Configure configure) {
                buttons.add(Widgets.button("Export it…", () -> ExportDialog.showFor(workspace, configure.edits())));
            }
        });
        if (found.finding().rule().equals("untyped-requests")) {
            buttons.addAll(List.of(
                    workspace.actions.button("require-type", "Require a type…"),
                    workspace.actions.button("weakest-first", "Weakest first…")));
        } else if (!found.snippet().isEmpty()) {
            buttons.add(
                    Widgets.button("Copy the snippet", () -> workspace.copy(found.snippet() + "\n", "the snippet")));
        }
        buttons.stream().findFirst().ifPresent(first -> first.getStyleClass().add(Styles.ACCENT));
        if (!found.finding().nodes().isEmpty()) {
            buttons.add(Widgets.button("Show on map", () -> {
                workspace.selection.set(Selection.of(found.finding().nodes()));
                workspace.actions.run("show-on-map");
            }));
        }
        buttons.add(Widgets.button("mute", muted ? "Unmute" : "Mute", () -> workspace.examiner.mute(found, !muted)));
        return new FlowPane(8, 8, buttons.toArray(Button[]::new));
    }
}
