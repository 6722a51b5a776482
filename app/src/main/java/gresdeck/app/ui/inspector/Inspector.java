package gresdeck.app.ui.inspector;

import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.gpu.NodeScan;
import java.util.List;
import java.util.Optional;
import javafx.application.Platform;
import javafx.scene.control.Button;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.VBox;

/** Shows the selected node, GPU, job or set of nodes, and the cluster as a whole when nothing is selected. */
public final class Inspector extends VBox {
    private final Workspace workspace;
    private final VBox body = Widgets.styled(new VBox(), "inspector-body");
    private final GridPane buttons = Widgets.styled(new GridPane(), "inspector-buttons");

    private Optional<NodeScan> shownScan = Optional.empty();
    private List<Diagnosis> shownFindings = List.of();
    /** A rebuild between press and release would swallow the click. */
    private boolean postponed;

    public Inspector(Workspace workspace) {
        this.workspace = workspace;
        setId("inspector");
        getStyleClass().add("inspector");
        ColumnConstraints half = new ColumnConstraints();
        half.setPercentWidth(50);
        buttons.getColumnConstraints().addAll(half, half);
        getChildren().addAll(Widgets.tall(Widgets.scrolling(body)), buttons);
        Workspace.follow(
                () -> unlessPressed(this::fill),
                workspace.link.cluster(),
                workspace.selection,
                workspace.screen,
                workspace.trouble.withStrays());
        workspace.coloring.addListener((property, before, after) -> {
            if (workspace.selection.get().nodes().size() == 1) {
                unlessPressed(this::fillBody);
            }
        });
        workspace.examiner.report.addListener((property, before, after) -> {
            if (workspace.selection.get().nodes().stream()
                    .limit(1)
                    .anyMatch(node -> !workspace.examiner.about(node).equals(shownFindings))) {
                unlessPressed(this::fillBody);
            }
        });
        pressedProperty().addListener((property, before, pressed) -> {
            if (!pressed && postponed) {
                postponed = false;
                Platform.runLater(this::fill);
            }
        });
        workspace.readings.edition.addListener((property, before, after) -> {
            Optional<NodeScan> scan =
                    workspace.selection.get().nodes().stream().findFirst().flatMap(workspace.readings::of);
            if (showsOneNode() && !scan.equals(shownScan)) {
                shownScan = scan;
                unlessPressed(this::fillBody);
            }
        });
        workspace.readings.pollWhile(
                () -> showsOneNode() ? workspace.selection.get().nodes() : List.of());
    }

    private void unlessPressed(Runnable rebuild) {
        if (isPressed()) {
            postponed = true;
        } else {
            rebuild.run();
        }
    }

    private boolean showsOneNode() {
        return isVisible()
                && workspace.selection.get().nodes().size() == 1
                && workspace.selection.get().job() == null;
    }

    private void fill() {
        fillBody();
        buttons.getChildren().clear();
        if (!workspace.selectedNodes().isEmpty()
                || workspace.selectedJob().filter(Job::isPending).isPresent()) {
            offer(workspace.selectedNodes(), workspace.selection.get().job() != null);
        }
    }

    private void fillBody() {
        body.getChildren().clear();
        shownFindings = workspace.selection.get().nodes().stream()
                .findFirst()
                .map(workspace.examiner::about)
                .orElse(List.of());
        workspace.cluster().ifPresent(cluster -> {
            List<Node> nodes = workspace.selectedNodes();
            Selection selection = workspace.selection.get();
            Optional<Job> job = Optional.ofNullable(selection.job()).flatMap(cluster::job);
            if (job.isPresent()) {
                new JobDetails(workspace, cluster, body).show(job.get());
            } else if (nodes.size() == 1) {
                new NodeDetails(workspace, cluster, body).show(nodes.get(0), selection.gpu());
            } else {
                new Overview(workspace, cluster, body).show(nodes);
            }
        });
    }

    private void offer(List<Node> nodes, boolean forJob) {
        if (nodes.isEmpty()) {
            add("why", "Why is it waiting?");
            GridPane.setColumnSpan(buttons.getChildren().get(0), 2);
            return;
        }
        add("drain", "Drain…");
        if (nodes.stream().anyMatch(node -> node.state().isDrained())) {
            add("undrain", "Undrain…");
        }
        if (nodes.stream().anyMatch(node -> node.state().isDown())) {
            add("resume", "Resume…");
        }
        add("features", "Features…");
        if (workspace.screen.get().equals("Map")
                && !forJob
                && nodes.stream().anyMatch(node -> !node.gpus().isEmpty())) {
            add("compute-mode", "Compute mode…");
        }
        add("copy-hostlist", "Copy hostlist");
        add(forJob ? "show-on-map" : "show-jobs", forJob ? "Show on map" : "Show jobs");
        if (buttons.getChildren().size() % 2 == 1) {
            add("copy-gpu-lines", "Copy GPU lines");
        }
    }

    private void add(String action, String text) {
        Button button = workspace.actions.button(action, text);
        button.setMaxWidth(Double.MAX_VALUE);
        int position = buttons.getChildren().size();
        buttons.add(button, position % 2, position / 2);
    }
}
