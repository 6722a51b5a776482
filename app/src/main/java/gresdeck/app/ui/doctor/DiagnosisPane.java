package gresdeck.app.ui.doctor;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.review.ExportDialog;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.DoctorViewModel;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.config.check.Finding;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Shows one finding in full, with the buttons that act on it. */
final class DiagnosisPane extends VBox {
    private final ViewState state;
    private final UiServices ui;
    private final DoctorViewModel doctor;
    private final TextPane body = Widgets.styled(new TextPane(0), "detail");
    private @Nullable Shown shown;

    private record Shown(Diagnosis found, boolean muted) {}

    DiagnosisPane(ViewState state, UiServices ui, DoctorViewModel doctor) {
        this.state = state;
        this.ui = ui;
        this.doctor = doctor;
        setId("finding");
        setPrefWidth(0);
        body.setMaxWidth(980);
        getChildren().add(Widgets.tall(Widgets.scrolling(body)));
    }

    static String placeAndCost(Diagnosis found) {
        return found.place() + (found.cost() == 0 ? "" : " · " + Words.count(found.cost(), "GPU"));
    }

    /** An unchanged finding is not rebuilt, since its buttons would lose the focus. */
    void show(Diagnosis found, boolean muted) {
        if (new Shown(found, muted).equals(shown)) {
            return;
        }
        shown = new Shown(found, muted);
        Finding finding = found.finding();
        Label place = Widgets.label(placeAndCost(found), "muted");
        Label rule = Widgets.fixed(finding.rule(), "mono", "muted");
        HBox subtitle = Widgets.row(10, Widgets.severity(finding), place, Widgets.spacer(), rule);
        body.replace(new VBox(6, Widgets.paragraph(found.title(), "title"), subtitle));
        body.addText(Words.printable(finding.message()));
        if (!found.evidence().isEmpty()) {
            TextPane evidence = new TextPane(5, Widgets.label("Evidence", "caption"));
            evidence.addAll(found.evidence().stream().limit(20).map(DiagnosisPane::bullet));
            body.add(evidence);
        }
        TextPane fix = new TextPane(7, Widgets.label("Fix", "caption"));
        fix.addText(Words.printable(finding.fix()));
        if (!found.snippet().isEmpty()) {

            fix.addText(found.snippet(), "code", "mono");
        }
        body.add(fix, buttons(found, muted));
    }

    private static HBox bullet(String line) {
        return new HBox(8, Widgets.fixed("•", "muted"), Widgets.growing(Widgets.paragraph(Words.shortened(line, 600))));
    }

    private FlowPane buttons(Diagnosis found, boolean muted) {
        List<Button> buttons = new ArrayList<>();
        if (found.callsForRepair() && ui.connection().canChange()) {
            buttons.add(Widgets.button("repair-finding", "Repair…", () -> {
                state.select(found.finding().nodes());
                ui.actions().run(ActionId.REPAIR);
            }));
        }

        found.plan().ifPresent(request -> {
            buttons.add(Widgets.button(
                    "review-fix",
                    found.callsForRepair() ? "Only drain…" : "Review the fix…",
                    () -> ReviewDialog.open(ui, found.title(), "Apply", () -> request)));
            if (request instanceof ConfigRequest configure) {
                buttons.add(Widgets.button("Export it…", () -> ExportDialog.showFor(ui, configure.edits())));
            }
        });
        if (found.finding().rule().equals("untyped-requests")) {
            buttons.add(ui.actions().button(ActionId.REQUIRE_TYPE, "Require a type…"));
            buttons.add(ui.actions().button(ActionId.WEAKEST_FIRST, "Prefer slower GPUs…"));
        } else if (!found.snippet().isEmpty()) {
            buttons.add(Widgets.button(
                    "Copy the snippet", () -> ui.exports().copy(found.snippet() + "\n", "the snippet")));
        }
        buttons.stream().findFirst().ifPresent(first -> first.getStyleClass().add(Styles.ACCENT));
        if (!found.finding().nodes().isEmpty()) {
            buttons.add(Widgets.button("Show on map", () -> {
                state.select(found.finding().nodes());
                ui.actions().run(ActionId.SHOW_ON_MAP);
            }));
        }
        buttons.add(Widgets.button("mute", muted ? "Unmute" : "Mute", () -> doctor.mute(found, !muted)));
        return new FlowPane(8, 8, buttons.toArray(Button[]::new));
    }
}
