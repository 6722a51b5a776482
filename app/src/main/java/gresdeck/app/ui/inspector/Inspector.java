package gresdeck.app.ui.inspector;

import static gresdeck.app.ui.state.Listeners.betweenClicks;
import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.jobs.JobsViewModel;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.gpu.NodeScan;
import java.util.List;
import java.util.Optional;
import javafx.geometry.Side;
import javafx.scene.control.Button;
import javafx.scene.control.MenuButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Shows the selected node, GPU, job or set of nodes, and the overview when nothing is selected. */
public final class Inspector extends VBox {
    private static final double DEMO_HEIGHT = 36;

    private final ViewState state;
    private final UiServices ui;
    private final NodeHealth health;
    private final TextPane body = Widgets.styled(new TextPane(0), "inspector-body");
    private final TextPane head = Widgets.styled(new TextPane(0), "inspector-head");
    private final HBox buttons = Widgets.styled(new HBox(8), "inspector-buttons");

    private final JobDetails jobDetails;
    private final NodeDetails nodeDetails;
    private final Overview overview;
    private final BriefingPane briefing;
    private Optional<NodeScan> shownScan = Optional.empty();
    private List<Diagnosis> shownFindings = List.of();

    public Inspector(ViewState state, UiServices ui, NodeHealth health, Colors colors, JobsViewModel jobs) {
        this.state = state;
        this.ui = ui;
        this.health = health;
        Runnable refillBody = betweenClicks(this, this::fillBody);
        jobDetails = new JobDetails(state, ui, jobs, health.doctor(), body, refillBody);
        briefing = new BriefingPane(
                state,
                ui,
                health.doctor(),
                jobs,
                heightProperty().map(height -> height.doubleValue() - (isDemo() ? DEMO_HEIGHT : 0)));
        nodeDetails = new NodeDetails(state, health, colors, ui, body);
        overview = new Overview(state, ui.connection(), body);
        setId("inspector");
        getStyleClass().add("inspector");
        getChildren().addAll(head, Widgets.tall(Widgets.scrolling(body)), buttons);
        follow(
                betweenClicks(this, this::fill),
                state.clusterProperty(),
                state.selection,
                state.page,
                health.monitor().verdicts(),
                ui.connection().historyProperty());
        state.coloring.addListener((property, before, after) -> {
            if (state.selectedNames().size() == 1) {
                refillBody.run();
            }
        });
        health.doctor().report.addListener((property, before, after) -> {
            if (!findings().equals(shownFindings)) {
                refillBody.run();
            }
        });
        health.readings().revision.addListener((property, before, after) -> {
            Optional<NodeScan> scan = state.selectedNames().stream().findFirst().flatMap(health.readings()::of);
            if (showsOneNode() && !scan.equals(shownScan)) {
                shownScan = scan;
                refillBody.run();
            }
        });
        health.readings().pollWhile(() -> showsOneNode() ? state.selectedNames() : List.of());
    }

    private boolean isDemo() {
        return ui.connection().profile().kind() == Profile.Kind.DEMO;
    }

    private boolean showsBriefing() {
        return state.selectedNodes().isEmpty() && state.selectedJob().isEmpty() && !state.isPast.get();
    }

    private List<Diagnosis> findings() {
        return state.selectedNames().stream()
                .findFirst()
                .map(health.doctor()::about)
                .orElse(List.of());
    }

    private boolean showsOneNode() {
        return isVisible()
                && state.selectedNames().size() == 1
                && state.selection.get().job() == null;
    }

    private void fill() {
        fillBody();
        buttons.getChildren().clear();
        if (!state.selectedNodes().isEmpty()
                || state.selectedJob().filter(Job::isPending).isPresent()) {
            addButtons(state.selectedNodes(), state.selection.get().job() != null);
        } else if (isDemo() && showsBriefing()) {
            buttons.getChildren()
                    .add(Widgets.styled(
                            Widgets.link(
                                    "This demo is made up. Connect to your cluster…",
                                    () -> ui.actions().run(ActionId.CONNECT)),
                            "more"));
        }
        Widgets.show(buttons, !buttons.getChildren().isEmpty());
    }

    private void fillBody() {
        shownFindings = findings();
        Widgets.show(head, !showsBriefing());
        if (showsBriefing()) {
            if (!body.getChildren().contains(briefing)) {
                body.replace(briefing);
            }
            return;
        }
        body.clear();
        head.clear();
        List<Node> nodes = state.selectedNodes();
        if (state.selectedJob().isPresent()) {
            jobDetails.show(state.selectedJob().orElseThrow());
        } else if (nodes.size() == 1) {
            nodeDetails.show(nodes.get(0), state.selection.get().gpu());
        } else if (state.hasCluster()) {
            overview.show(nodes);
        }
        // Each page starts with its name, which stays in view.
        Button close = Widgets.styled(Widgets.button("✕", () -> state.selection.set(Selection.NONE)), "chip-button");
        close.setAccessibleText("Clear the selection");
        body.getChildren().stream().findFirst().ifPresent(name -> head.replace(new HBox(Widgets.growing(name), close)));
    }

    /** The action that the state calls for, and the others in a menu. */
    private void addButtons(List<Node> nodes, boolean forJob) {
        boolean hasFault = nodes.stream()
                .flatMap(node -> node.gpus().stream())
                .anyMatch(gpu -> gpu.cardObstacle()
                        .filter(found -> found.kind() != Obstacle.Kind.PROHIBITED)
                        .isPresent());
        if (forJob) {
            add(
                    nodes.isEmpty() ? ActionId.JOB_SET : ActionId.JOB_TIME_LIMIT,
                    nodes.isEmpty() ? "Change…" : "Time limit…");
        } else if (hasFault) {
            add(ActionId.REPAIR, "Repair…");
        } else if (nodes.stream().allMatch(node -> node.state().isDown())) {
            add(ActionId.RESUME, "Resume…");
        } else if (nodes.stream().allMatch(node -> node.state().isDrained())) {
            add(ActionId.UNDRAIN, "Undrain…");
        } else {
            add(ActionId.DRAIN, "Drain…");
        }
        MenuButton more = new MenuButton("More");
        more.setId("more-actions");
        more.setPopupSide(Side.TOP);
        more.setOnShowing(event ->
                more.getItems().setAll(ui.actions().enabledItems(forJob ? Actions.FOR_JOBS : Actions.FOR_NODES)));
        buttons.getChildren().add(more);
    }

    private void add(ActionId action, String text) {
        Button button = Widgets.growing(ui.actions().button(action, text));
        button.setMaxWidth(Double.MAX_VALUE);
        buttons.getChildren().add(button);
    }
}
