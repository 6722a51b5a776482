package gresdeck.app.ui.doctor;

import static gresdeck.app.ui.state.Listeners.betweenClicks;
import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.DoctorViewModel;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.MarkdownReport;
import gresdeck.model.doctor.Report;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** Lists the doctor's findings, the worst first, beside the details of the selected one. */
public final class DoctorScreen extends Page {
    /** Up to this many nodes, the cards are polled while the screen is showing. */
    private static final int MAX_POLLED = 48;

    private final ListView<Diagnosis> list = Widgets.styled(new ListView<>(), "entry-list", Tweaks.EDGE_TO_EDGE);
    private final DiagnosisPane detail;
    private final Label summary = Widgets.label("", "strong");
    private final CheckBox showMuted = Widgets.checkBox("", false);
    private final Label gaps = Widgets.growing(Widgets.label("", "muted", "fine"));
    private final HBox gapBar;
    private final Hyperlink idleJobs = Widgets.styled(Widgets.link("", () -> state.page.set(PageId.RUNNING)), "more");

    private final DoctorViewModel doctor;
    private final StackPane cover = Widgets.styled(new StackPane(), "cover");

    public DoctorScreen(ViewState state, UiServices ui, CardReadings readings, DoctorViewModel doctor) {
        super(PageId.DOCTOR, state, ui);

        this.doctor = doctor;
        detail = new DiagnosisPane(state, ui, doctor);
        registerActions();
        list.setId("findings");
        list.setAccessibleText("Findings");
        list.setCellFactory(Widgets.cells(this::row));
        list.getSelectionModel().selectedItemProperty().addListener((property, before, after) -> showSelected());
        showMuted.setMinWidth(Region.USE_PREF_SIZE);
        Label problem = Widgets.message("banner", "bad");
        problem.textProperty().bind(doctor.failure);
        gaps.setMaxWidth(Double.MAX_VALUE);
        gapBar = Widgets.styled(Widgets.row(10, gaps, small(ActionId.DOCTOR_GAPS, "Why…")), "pane-foot");
        HBox head = Widgets.screenHead(
                summary, showMuted, Widgets.spacer(), idleJobs, small(ActionId.DOCTOR_SAVE, "Save…"));
        StackPane middle = new StackPane(new HBox(list, Widgets.growing(detail)), cover);
        setContent(list::requestFocus, new VBox(head, problem, Widgets.tall(middle), gapBar));
        follow(betweenClicks(view(), this::fill), doctor.report, showMuted.selectedProperty(), state.filter);
        state.page.addListener((property, before, after) -> {
            if (isShowing()) {
                doctor.examineNow(false);
                fill();
                selectFor(state.selectedNames());
            }
        });
        readings.pollWhile(
                () -> isShowing() && state.nodes().size() <= MAX_POLLED ? NodeTexts.names(state.nodes()) : List.of());
    }

    private Button small(ActionId action, String text) {
        return Widgets.small(Actions.buttonId(action), text, () -> ui.actions().run(action));
    }

    private Optional<Report> report() {
        return doctor.report.get();
    }

    private void registerActions() {
        Actions actions = ui.actions();

        Supplier<String> markdown = () -> MarkdownReport.of(
                report().orElseThrow(), ui.connection().profile().name());
        actions.define(ActionId.DOCTOR_EXAMINE, id.title, "Compare every node's config files")
                .when(state::hasCluster)
                .does(() -> {
                    show();
                    ui.connection().refresh();

                    doctor.examineNow(true);
                });
        actions.define(ActionId.DOCTOR_SAVE, id.title, "Save the report as Markdown…")
                .when(() -> report().isPresent())
                .does(() -> ui.exports().saveAs("doctor.md", markdown.get()));
        actions.define(ActionId.DOCTOR_COPY, id.title, "Copy the report as Markdown")
                .when(() -> report().isPresent())
                .does(() -> ui.exports().copy(markdown.get(), "the report"));
        actions.define(ActionId.DOCTOR_GAPS, id.title, "What could not be checked…")
                .when(() ->
                        report().filter(shown -> !shown.unchecked().isEmpty()).isPresent())
                .does(this::showGaps);
        actions.define(ActionId.REQUIRE_TYPE, id.title, "Require a GPU type…")
                .when(state::hasCluster)
                .does(() -> new RequireTypeDialog(ui).show());
        actions.define(ActionId.WEAKEST_FIRST, id.title, "Prefer slower GPUs…")
                .when(state::hasCluster)
                .does(() -> new WeakestFirstDialog(ui).show());
    }

    private void showGaps() {
        TextPane body = new TextPane(0);
        report().orElseThrow().unchecked().stream().limit(60).forEach(gap -> {
            String nodes = gap.nodes().isEmpty() ? "" : " on " + Words.shortened(Hostlist.fold(gap.nodes()), 200);
            Label rules = Widgets.paragraph(String.join(", ", gap.rules()) + nodes, "mono");
            body.add(new VBox(3, rules, Widgets.paragraph(Words.printable(gap.reason()), "muted")));
        });
        Sheet sheet = new Sheet("Could not check", 720, body);
        sheet.setButtons("Close");
        ui.dialogs().show(sheet);
    }

    private void fill() {
        if (!isShowing()) {
            return;
        }
        List<Diagnosis> shown = doctor.findings(state.filter.get(), showMuted.isSelected());
        if (!shown.equals(list.getItems())) {
            replaceItems(shown);
        }
        list.refresh();
        showSelected();
        idleJobs.setText(Words.count(doctor.idleJobs(), "job") + " with idle GPUs: see Running");
        Widgets.show(idleJobs, doctor.idleJobs() > 0);
        summary.setText(report().map(Report::summary).map(Widgets::capitalized).orElse(""));
        showMuted.setText(doctor.muted().size() + " muted");
        Widgets.show(showMuted, !doctor.muted().isEmpty());
        gaps.setText(Words.count(doctor.uncheckedRules().size(), "rule") + " could not be checked in full.");
        Widgets.show(gapBar, !doctor.uncheckedRules().isEmpty());
        cover.setVisible(shown.isEmpty());
        cover.getChildren().setAll(placeholder());
    }

    /** The same finding stays selected, or the same position if that finding is gone. */
    private void replaceItems(List<Diagnosis> shown) {
        Diagnosis selected = list.getSelectionModel().getSelectedItem();
        int position = list.getSelectionModel().getSelectedIndex();
        int next = IntStream.range(0, shown.size())
                .filter(i -> selected != null && shown.get(i).muteKeys().equals(selected.muteKeys()))
                .boxed()
                .min(Comparator.comparingInt(i -> Math.abs(i - position)))
                .orElse(Math.min(shown.size() - 1, Math.max(0, position)));
        list.getItems().setAll(shown);
        list.getSelectionModel().select(next);
    }

    private VBox placeholder() {
        if (report().isEmpty()) {
            return Widgets.placeholder("Examining the cluster…", "Reading its config files.", new ProgressIndicator());
        }
        if (!report().orElseThrow().findings().isEmpty()) {
            Button clear = Widgets.button("Clear the filter", state::clearFilter);
            return Widgets.placeholder("No finding matches the filter", "Other nodes or jobs have some.", clear);
        }
        return report().orElseThrow().assessment().isClear()
                ? Widgets.placeholder("Nothing wrong", "Every rule had its data, and none found anything.")
                : Widgets.placeholder(
                        "Not checked in full",
                        "No rule found anything, but some lacked their data. They are named below.");
    }

    private void selectFor(Set<String> nodes) {
        nodes.stream().flatMap(node -> doctor.about(node).stream()).findFirst().ifPresent(found -> {
            list.getSelectionModel().select(found);
            list.scrollTo(Math.max(0, list.getSelectionModel().getSelectedIndex() - 3));
        });
    }

    private boolean isMuted(Diagnosis found) {
        return doctor.muted().contains(found);
    }

    private void showSelected() {
        Optional.ofNullable(list.getSelectionModel().getSelectedItem())
                .ifPresent(found -> detail.show(found, isMuted(found)));
    }

    private VBox row(Diagnosis found) {
        Label badge = isMuted(found) ? Widgets.fixed("muted", "badge", "plain") : Widgets.severity(found.finding());
        return Widgets.listItem(found.title(), DiagnosisPane.placeAndCost(found), badge);
    }
}
