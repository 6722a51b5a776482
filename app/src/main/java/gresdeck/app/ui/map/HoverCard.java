package gresdeck.app.ui.map;

import static java.util.stream.Collectors.toSet;

import gresdeck.app.ui.state.DoctorViewModel;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.query.Outage;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import javafx.animation.PauseTransition;
import javafx.geometry.Point2D;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.Pane;
import javafx.util.Duration;
import org.jspecify.annotations.Nullable;

/** Describes the node or GPU under the pointer, and highlights its job on all nodes. */
final class HoverCard {
    private static final int MAX_HOLDERS = 5;

    private final ViewState state;
    private final DoctorViewModel doctor;
    private final Pane overlay;
    private final TextPane view = Widgets.styled(new TextPane(0), "hover-card");
    /** Keeps the map from flickering while the pointer moves across it. */
    private final PauseTransition delay = new PauseTransition(Duration.millis(180));

    private @Nullable Subject subject;

    private record Subject(String node, Optional<Integer> gpu, List<Long> jobs) {}

    HoverCard(ViewState state, DoctorViewModel doctor, Pane overlay) {
        this.state = state;
        this.doctor = doctor;
        this.overlay = overlay;
        view.setVisible(false);
        view.setMaxWidth(380);
        overlay.getChildren().add(view);
    }

    void follow(MapLayout layout, Point2D at, MouseEvent event) {
        Optional<MapLayout.Card> card = layout.cardAt(at.getX(), at.getY());
        Optional<Gpu> gpu = card.flatMap(found -> layout.gpuAt(found, at.getX(), at.getY()));
        if (card.isEmpty()) {
            hide();
            return;
        }
        List<Gpu.Holder> holders = gpu.map(found -> holdersAt(found, layout.cell(card.get(), found.index()), at))
                .orElse(List.of());
        Subject now = new Subject(
                card.get().node().name(),
                gpu.map(Gpu::index),
                holders.stream().map(holder -> holder.job().id()).toList());
        if (now.equals(subject)) {
            return;
        }
        subject = now;
        Point2D pointer = overlay.sceneToLocal(event.getSceneX(), event.getSceneY());
        delay.setOnFinished(finished -> {
            state.highlightedJobs.set(
                    holders.stream().map(holder -> holder.job().id()).collect(toSet()));
            show(card.get().node(), gpu, holders, pointer);
        });
        delay.playFromStart();
    }

    private static List<Gpu.Holder> holdersAt(Gpu gpu, Box cell, Point2D at) {
        List<Box> slices = gpu.use() == Gpu.Use.SHARED ? CellPainter.slices(gpu, cell) : List.of();
        return IntStream.range(0, slices.size())
                .filter(i -> slices.get(i).contains(at.getX(), at.getY()))
                .mapToObj(i -> List.of(gpu.holders().get(i)))
                .findFirst()
                .orElse(gpu.holders());
    }

    private void show(Node node, Optional<Gpu> gpu, List<Gpu.Holder> holders, Point2D pointer) {
        List<String> lines = new ArrayList<>();
        gpu.ifPresentOrElse(
                found -> describe(found, holders, lines),
                () -> Collections.addAll(lines, node.gpuSummary(), NodeTexts.usage(node)));
        if (node.reason() != null && Outage.concerns(node)) {
            lines.add("Reason: " + node.reason().text());
        }
        Cluster cluster = state.cluster().orElseGet(Cluster::unknown);
        cluster.reservationsOn(node.name()).stream().findFirst().ifPresent(reservation -> {
            Optional<String> wait = reservation.startsIn(cluster.readAt()).map(Times::span);
            lines.add("Reservation " + reservation.name()
                    + (wait.isPresent() ? " starts in " + wait.get() : " is in force"));
        });
        doctor.about(node.name()).stream().limit(3).forEach(found -> lines.add("Doctor: " + found.title()));
        String heading = node.name()
                + gpu.map(found -> " · IDX " + found.index() + " · " + found.typeLabel())
                        .orElse(" · " + node.state().label());
        view.replace(Widgets.label(Words.printable(heading), "strong"));
        lines.forEach(line -> view.add(Widgets.label(Words.printable(line), "muted")));
        view.applyCss();
        view.autosize();
        boolean below = pointer.getY() + 26 + view.getHeight() < overlay.getHeight();
        view.relocate(
                Math.max(4, Math.min(pointer.getX() + 12, overlay.getWidth() - view.getWidth() - 4)),
                below ? pointer.getY() + 26 : pointer.getY() - view.getHeight() - 16);
        view.setVisible(true);
    }

    private void describe(Gpu gpu, List<Gpu.Holder> holders, List<String> lines) {
        for (Gpu.Holder holder : holders.stream().limit(MAX_HOLDERS).toList()) {
            Job job = holder.job();
            lines.add(gpu.describe(holder) + " · " + job.name());
            state.cluster().filter(cluster -> holders.size() == 1).ifPresent(cluster -> {
                lines.add(AllocationExport.indexMap(cluster.holdings(job)));
                lines.add(job.latestEnd()
                        .map(end -> "Ends by " + Times.clock(end, state.now.get()))
                        .orElse("No end in sight"));
            });
        }
        if (holders.isEmpty() && (gpu.obstacle() == null || gpu.use() != Gpu.Use.UNAVAILABLE)) {
            lines.add(gpu.holderSummary());
        }
        if (gpu.obstacle() != null) {
            lines.add(gpu.obstacle().detail());
        }
        if (gpu.doubt() != null) {
            lines.add("In doubt: see the inspector");
        }
    }

    void hide() {
        delay.stop();
        subject = null;
        view.setVisible(false);
        state.highlightedJobs.set(Set.of());
    }
}
