package gresdeck.app.ui.doctor;

import static java.util.stream.Collectors.toSet;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.Screen;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Node;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.doctor.MarkdownReport;
import gresdeck.model.doctor.Report;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javafx.geometry.Side;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** What is wrong with the cluster, the worst first, each with its evidence and its fix. */
public final class DoctorScreen extends Screen {
    public static final String TITLE = "Doctor";
    /** Up to this many nodes, the cards are read while the screen shows. */
    private static final int MOST_POLLED = 48;

    private final ListView<Diagnosis> list = Widgets.styled(new ListView<>(), "entry-list", Tweaks.EDGE_TO_EDGE);
    private final DiagnosisPane detail;
    private final Label summary = Widgets.label("", "strong");
    private final CheckBox showMuted = Widgets.checkBox("", false);
    private final Label gaps = Widgets.growing(Widgets.label("", "muted", "fine"));
    private final HBox gapBar;
    private final StackPane cover = Widgets.styled(new StackPane(), "cover");
    private final VBox view;

    public DoctorScreen(Workspace workspace) {
        super(workspace, TITLE, Side.NOTHING);
        detail = new DiagnosisPane(workspace);
        registerActions();
        list.setId("findings");
        list.setAccessibleText("Findings");
        list.setCellFactory(Widgets.cells(this::row));
        list.getSelectionModel().selectedItemProperty().addListener((property, before, after) -> showSelected());
        showMuted.setMinWidth(Region.USE_PREF_SIZE);
        ProgressBar progress = new ProgressBar();
        progress.progressProperty().bind(workspace.readings.progress);
        Workspace.follow(
                () -> Widgets.show(progress, workspace.readings.progress.get() >= 0), workspace.readings.progress);
        Label problem = Widgets.paragraph("", "banner", "bad");
        Workspace.follow(
                () -> {
                    problem.setText(workspace.examiner.failure.get());
                    Widgets.show(problem, !problem.getText().isEmpty());
                },
                workspace.examiner.failure);
        gaps.setMaxWidth(Double.MAX_VALUE);
        gapBar = Widgets.styled(Widgets.row(10, gaps, small("doctor-gaps", "Why…")), "pane-foot");
        view = new VBox(
                Widgets.styled(
                        Widgets.row(
                                8,
                                summary,
                                showMuted,
                                progress,
                                Widgets.spacer(),
                                small("doctor-examine", "Examine every node"),
                                small("require-type", "Require a type…"),
                                small("weakest-first", "Weakest first…"),
                                small("doctor-save", "Save…")),
                        "screen-head"),
                problem,
                Widgets.tall(new StackPane(new HBox(list, Widgets.growing(detail)), cover)),
                gapBar);
        Workspace.follow(this::fill, workspace.examiner.report, showMuted.selectedProperty(), workspace.filter);
        workspace.screen.addListener((property, before, after) -> {
            if (isShowing()) {
                workspace.examiner.examineNow(false);
                fill();
                selectFor(workspace.selection.get().nodes());
            }
        });
        workspace.readings.pollWhile(() ->
                workspace
                        .cluster()
                        .filter(cluster -> isShowing() && cluster.nodes().size() <= MOST_POLLED)
                        .stream()
                        .flatMap(cluster -> cluster.nodes().stream())
                        .map(Node::name)
                        .toList());
    }

    private Button small(String action, String text) {
        return Widgets.styled(
                Widgets.button("action-" + action, text, () -> workspace.actions.run(action)), Styles.SMALL);
    }

    private Optional<Report> report() {
        return workspace.examiner.report.get();
    }

    private void registerActions() {
        Actions actions = workspace.actions;
        BooleanSupplier hasCluster = () -> workspace.cluster().isPresent();
        Supplier<String> markdown = () -> MarkdownReport.of(
                report().orElseThrow(), workspace.link.profile().get().name());
        actions.add("doctor-examine", TITLE, "Examine every node: its files and its cards", "", hasCluster, () -> {
            workspace.screen.set(TITLE);
            workspace.link.refresh();
            workspace.readings.scanAll(false);
            workspace.examiner.examineNow(true);
        });
        actions.add(
                "doctor-save",
                TITLE,
                "Save the report as Markdown…",
                "",
                () -> report().isPresent(),
                () -> workspace.saveAs("doctor.md", markdown.get()));
        actions.add(
                "doctor-copy",
                TITLE,
                "Copy the report as Markdown",
                "",
                () -> report().isPresent(),
                () -> workspace.copy(markdown.get(), "the report"));
        actions.add(
                "doctor-gaps",
                TITLE,
                "What could not be checked…",
                "",
                () -> report().filter(shown -> !shown.unchecked().isEmpty()).isPresent(),
                this::showGaps);
        actions.add(
                "require-type",
                TITLE,
                "Require a GPU type…",
                "",
                hasCluster,
                () -> new RequireTypeDialog(workspace).show());
        actions.add(
                "weakest-first",
                TITLE,
                "Hand out the weakest GPUs first…",
                "",
                hasCluster,
                () -> new WeakestFirstDialog(workspace).show());
    }

    private void showGaps() {
        Sheet sheet = new Sheet(
                "Could not check",
                720,
                new VBox(report().orElseThrow().unchecked().stream()
                        .limit(60)
                        .map(gap -> new VBox(
                                3,
                                Widgets.paragraph(
                                        String.join(", ", gap.rules())
                                                + (gap.nodes().isEmpty()
                                                        ? ""
                                                        : " on " + Words.shortened(Hostlist.fold(gap.nodes()), 200)),
                                        "mono"),
                                Widgets.paragraph(Words.printable(gap.reason()), "muted")))
                        .toArray(VBox[]::new)));
        sheet.setButtons(sheet::close, Widgets.spacer(), sheet.cancelButton("Close"));
        workspace.dialogs.show(sheet);
    }

    private void fill() {
        if (!isShowing()) {
            return;
        }
        Set<String> filtered =
                workspace.filteredNodes().stream().map(Node::name).collect(toSet());
        List<Diagnosis> shown =
                report().map(all -> showMuted.isSelected() ? all.all() : all.findings()).orElse(List.of()).stream()
                        .filter(found -> workspace.filter.get() == Filter.NONE
                                || found.finding().nodes().isEmpty()
                                || found.finding().nodes().stream().anyMatch(filtered::contains))
                        .toList();
        if (!shown.equals(list.getItems())) {
            Diagnosis selected = list.getSelectionModel().getSelectedItem();
            int position = list.getSelectionModel().getSelectedIndex();
            list.getItems().setAll(shown);
            list.getSelectionModel()
                    .select(IntStream.range(0, shown.size())
                            .filter(i ->
                                    selected != null && shown.get(i).muteKeys().equals(selected.muteKeys()))
                            .boxed()
                            .min(Comparator.comparingInt(i -> Math.abs(i - position)))
                            .orElse(Math.min(shown.size() - 1, Math.max(0, position)))
                            .intValue());
        }
        list.refresh();
        showSelected();
        int muted = report().map(all -> all.muted().size()).orElse(0);
        List<String> unchecked = report().stream()
                .flatMap(all -> all.unchecked().stream())
                .flatMap(gap -> gap.rules().stream())
                .distinct()
                .toList();
        summary.setText(report().map(Report::summary)
                .map(text -> Character.toUpperCase(text.charAt(0)) + text.substring(1))
                .orElse(""));
        showMuted.setText(muted + " muted");
        Widgets.show(showMuted, muted > 0);
        gaps.setText("Could not check in full: " + String.join(", ", unchecked));
        Widgets.show(gapBar, !unchecked.isEmpty());
        cover.setVisible(shown.isEmpty());
        cover.getChildren()
                .setAll(
                        report().isEmpty()
                                ? Widgets.placeholder(
                                        "Examining the cluster…", "Reading its config files.", new ProgressIndicator())
                                : !report().orElseThrow().findings().isEmpty()
                                        ? Widgets.placeholder(
                                                "No finding matches the filter",
                                                "Other nodes have some.",
                                                Widgets.button("Clear the filter", () -> workspace.filterText.set("")))
                                        : Widgets.placeholder(
                                                "Nothing wrong",
                                                unchecked.isEmpty()
                                                        ? "Every rule had its data, and none found anything."
                                                        : "No rule found anything. Some lacked their data, and are named below."));
    }

    private void selectFor(Set<String> nodes) {
        nodes.stream()
                .flatMap(node -> workspace.examiner.about(node).stream())
                .findFirst()
                .ifPresent(found -> {
                    list.getSelectionModel().select(found);
                    list.scrollTo(Math.max(0, list.getSelectionModel().getSelectedIndex() - 3));
                });
    }

    private boolean isMuted(Diagnosis found) {
        return report().filter(all -> all.muted().contains(found)).isPresent();
    }

    private void showSelected() {
        Optional.ofNullable(list.getSelectionModel().getSelectedItem())
                .ifPresent(found -> detail.show(found, isMuted(found)));
    }

    private VBox row(Diagnosis found) {
        return Widgets.styled(
                new VBox(
                        3,
                        Widgets.label(found.title(), "strong"),
                        Widgets.row(
                                8,
                                Widgets.label(
                                        found.place()
                                                + (found.cost() == 0 ? "" : " · " + Words.count(found.cost(), "GPU")),
                                        "muted",
                                        "fine"),
                                Widgets.spacer(),
                                isMuted(found)
                                        ? Widgets.fixed("muted", "badge", "plain")
                                        : Widgets.severity(found.finding()))),
                "middle");
    }

    @Override
    public Region view() {
        return view;
    }

    @Override
    public void focus() {
        list.requestFocus();
    }
}
